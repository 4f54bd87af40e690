"""What went wrong, which bot's fault it was, and how to see it again."""

"""What compiled bots call."""

"""All that a bot's author touches: the view, its sequences, and randomness."""

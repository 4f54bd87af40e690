"""The shipped strategies. Each is an ordinary bot file."""

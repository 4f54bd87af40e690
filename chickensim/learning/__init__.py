"""`dataset`, which writes bots' choices down for others to learn from, and `train`, which learns a bot."""

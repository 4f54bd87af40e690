"""The tools of a bot's author, each a function and a command."""

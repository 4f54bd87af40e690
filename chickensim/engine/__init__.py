"""The game itself, free of I/O. The same source runs as plain Python and, through the compiler, as native code."""

# Raise this with any change to what a seed gives: the deals, the seatings, a seat's random stream or the play.
ENGINE_VERSION = 1

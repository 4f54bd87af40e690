"""The game itself, free of I/O. The same source runs as plain Python and, through the compiler, as native code."""

"""The game itself, free of I/O. The same source runs as plain Python and, through the compiler, as native code."""

# Raised whenever a seed would play different rounds, so that a run never mixes the two.
ENGINE_VERSION = 1

"""The speed and memory benchmark: `make bench`. docs/performance.md gives the method and the figures."""

"""Trains the networks of `champion` and `search/master`. docs/strong-bots.md gives the method and the cost."""

import os

# The matrices are too small to gain from threads, and one thread sums in a fixed order. NumPy reads these on import.
for _variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_variable, "1")

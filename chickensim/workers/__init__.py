"""The processes that run bots, on this machine or on a Dask cluster, and their supervision."""

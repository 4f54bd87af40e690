"""Compiles the engine, with numba. Importing it teaches numba the project's types and functions."""

from chickensim.compiler.backend import intrinsics, library, lookups, masks, structs

__all__ = ["intrinsics", "library", "lookups", "masks", "structs"]

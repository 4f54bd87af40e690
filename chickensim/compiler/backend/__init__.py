"""numba's side of the compiler. Importing it teaches numba the project's types and functions."""

from chickensim.compiler.backend import intrinsics, library, masks, structs, values

__all__ = ["intrinsics", "library", "masks", "structs", "values"]

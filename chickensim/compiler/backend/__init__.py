"""numba's side of the compiler. Importing it teaches numba the project's types and functions."""

from chickensim.compiler.backend import comparing, intrinsics, library, lookups, masks, structs, values

__all__ = ["comparing", "intrinsics", "library", "lookups", "masks", "structs", "values"]

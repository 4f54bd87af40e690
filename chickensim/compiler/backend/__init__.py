"""numba's side of the compiler. Importing it teaches numba the project's types and functions."""

from chickensim.compiler.backend import comparing, intrinsics, library, masks, structs, values

__all__ = ["comparing", "intrinsics", "library", "masks", "structs", "values"]

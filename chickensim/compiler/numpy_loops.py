"""Finds the inner loops of NumPy's ufuncs, which compiled bots call so as to round as NumPy does."""

import ctypes
import functools
from typing import Any

import numpy as np

PREFIX = "numpy."


class _Ufunc(ctypes.Structure):
    """The start of `PyUFuncObject`, from NumPy's C interface, after the header that every object has."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("nin", "nout", "nargs", "identity")),
        ("functions", ctypes.POINTER(ctypes.c_void_p)),
        ("data", ctypes.POINTER(ctypes.c_void_p)),
        ("ntypes", ctypes.c_int),
    )


@functools.cache
def loop_and_data(symbol: str) -> Any:
    """For a symbol such as `numpy.exp.d`, the addresses of that ufunc's loop for that dtype and of the loop's data.

    Raises LookupError if there is no such loop.
    """
    _, name, code = symbol.split(".")
    ufunc = getattr(np, name)
    fields, signature = _Ufunc.from_address(id(ufunc) + object.__basicsize__), f"{code * ufunc.nin}->{code}"
    # No pointer is followed unless the numbers on both sides of it are where they should be.
    if (fields.nin, fields.nargs, fields.ntypes) == (ufunc.nin, ufunc.nargs, ufunc.ntypes) and signature in ufunc.types:
        index = ufunc.types.index(signature)
        if fields.functions[index]:
            return (ctypes.c_void_p * 2)(fields.functions[index], fields.data[index] if fields.data else None)
    raise LookupError(f"this NumPy has no loop for np.{name} that compiled code can call")


def run(symbol: str, arrays: tuple[np.ndarray, ...], sizes: tuple[int, ...], steps: tuple[int, ...]) -> None:
    """Call a loop from Python, just as compiled code calls it. The last array takes the result."""
    loop, data = loop_and_data(symbol)
    tables = [np.array(each, np.intp) for each in ([array.ctypes.data for array in arrays], sizes, steps)]
    ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)(loop)(*(table.ctypes.data for table in tables), data)

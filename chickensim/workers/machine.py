"""What two machines must have in common for a bot to make the same moves on both.

NumPy, BLAS and the C library each choose their code by the CPU, and no version number tells which. So they are tried.
"""

import functools
import hashlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

# The code that is chosen depends on the length too.
_LENGTHS = (3, 7, 16, 33, 100, 300, 3000)
_FLOATS: tuple[Any, ...] = (np.float32, np.float64)
_ROUNDING = "exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh arcsin arccos arctan cbrt"
_ROUNDING_IN_MATH = "exp expm1 log log2 log10 log1p sin cos tan tanh asin acos atan erf lgamma"


@functools.cache
def traits() -> dict[str, str]:
    """By what it is a trait of, a text that is the same on machines that agree in it."""
    trials = {
        "the way NumPy breaks ties": _ties(),
        "the rounding of NumPy's functions": _functions(),
        "the rounding of matrix products": _products(),
        "the rounding of the module math": _math(),
    }
    return {"the version of NumPy": np.__version__} | {name: _digest(results) for name, results in trials.items()}


def _digest(results: Iterable[Any]) -> str:
    return hashlib.sha256(b"".join(np.asarray(result).tobytes() for result in results)).hexdigest()


def _numbers(count: int) -> np.ndarray:
    """Scattered between 0 and 1, and alike everywhere."""
    return (np.arange(1, count + 1, dtype=np.int64) * 48_271 % 65_537) / 65_537


def _ties() -> Iterator[Any]:
    for length in _LENGTHS:
        for dtype in (np.int8, np.int16, np.int32, np.int64, *_FLOATS):
            keys = (_numbers(length) * 4).astype(np.int64).astype(dtype)
            yield from (np.argsort(keys), np.argpartition(keys, length // 2), np.partition(keys, length // 2))
        for dtype in _FLOATS:
            zeros = np.copysign(0, _numbers(length) - 0.5).astype(dtype)
            yield from (np.sort(zeros), zeros.max(), zeros.min(), np.maximum(zeros, 0), np.minimum(zeros, 0))


def _functions() -> Iterator[Any]:
    for dtype in _FLOATS:
        numbers = _numbers(_LENGTHS[-1]).astype(dtype)
        yield from (getattr(np, name)(numbers) for name in _ROUNDING.split())
        yield from (
            np.power(numbers, numbers),
            np.arctan2(numbers, 1 - numbers),
            np.interp(numbers, [0, 1], [0.1, 0.7]),
        )
        yield from (numbers[:length].sum() for length in _LENGTHS)


def _products() -> Iterator[Any]:
    """Small ones, since BLAS shares a large one among threads, and bots get only one."""
    for dtype in _FLOATS:
        for length in _LENGTHS[:-1]:
            rows = _numbers(9 * length).astype(dtype).reshape(9, length)
            yield from (rows[0] @ rows[1], rows @ rows[0], rows[:4] @ rows.T, np.einsum("ij,j", rows, rows[0]))


def _math() -> Iterator[Any]:
    numbers = _numbers(_LENGTHS[-1]).tolist()
    yield from (list(map(getattr(math, name), numbers)) for name in _ROUNDING_IN_MATH.split())
    yield [number**number for number in numbers]

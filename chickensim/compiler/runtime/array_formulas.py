"""NumPy's functions that are a formula in its simpler ones. Each takes NumPy's steps, so as to round as it does."""

import bisect
import math
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime.arrays import Array
from chickensim.compiler.runtime.primitives import Static, at_compile_time, cast, hand_back, split_unions
from chickensim.compiler.runtime.reductions import one_dimensional
from chickensim.compiler.runtime.registry import implements

_SCALARS_ARE_WEAK = int(np.__version__.partition(".")[0]) >= 2
_LARGEST_FLOAT = float(np.finfo(np.float64).max)


def _is_float32(value: Any) -> bool:
    return (value._kind.cls if isinstance(value, Array) else type(value)) is np.float32


@split_unions
def _as_float64(value: Any) -> Any:
    """With float32 among them, NumPy's formulas take other steps."""
    given = np.asarray(value) if isinstance(value, list | tuple | range) else value
    if _is_float32(given):
        hand_back("this function of NumPy's does not compile for float32")
    return np.asarray(given, np.float64) if isinstance(given, np.ndarray) else cast(given, np.float64)


@implements(np.isclose)
def is_close(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08) -> Any:
    keeps_float32 = _SCALARS_ARE_WEAK and _is_float32(a) and (_is_float32(b) or type(b) in (int, float))
    one, other = (a, b * 1.0) if keeps_float32 else (_as_float64(a), _as_float64(b))
    is_near = abs(one - other) <= cast(atol, float) + cast(rtol, float) * abs(other)
    return is_near & np.isfinite(other) | (one == other)


@implements(np.allclose)
def are_all_close(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08) -> bool:
    close = is_close(a, b, rtol, atol)
    return bool(close.all() if isinstance(close, np.ndarray) else close)


@implements(np.array_equal)
def are_equal(a1: Any, a2: Any) -> bool:
    one, other = np.asarray(a1), np.asarray(a2)
    return one.shape == other.shape and bool((one == other).all())


@implements(np.nan_to_num)
def made_finite(x: Any, *, nan: Any = 0.0, posinf: Any = _LARGEST_FLOAT, neginf: Any = -_LARGEST_FLOAT) -> Any:
    array: Any = np.asarray(x)
    if array._kind.cls is not np.float64:
        hand_back("nan_to_num() compiles for float64")
    finite = np.where(array == math.inf, cast(posinf, float), np.where(array == -math.inf, cast(neginf, float), array))
    return np.where(np.isnan(array), cast(nan, float), finite)


@implements(np.ptp)
def spread(a: Any, axis: Static = None) -> Any:
    return np.max(a, axis) - np.min(a, axis)


@implements(np.trace)
def trace(a: Any) -> Any:
    return np.diagonal(a).sum()


@implements(np.average)
def average(a: Any, axis: Static = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(a, axis)
    values, shares = _as_float64(a), _as_float64(weights)
    if shares.ndim != 1 or values.ndim > (1 if axis is None else 2):
        hand_back("average() compiles with a vector of weights, along an axis of a vector or a matrix")
    if len(shares) != values.shape[0 if axis is None else axis] or shares.sum() == 0:
        hand_back("average() is given the wrong number of weights, or ones that add up to 0")
    is_by_row = values.ndim == 2 and axis in (0, -2)
    return (values * (shares[:, None] if is_by_row else shares)).sum(axis) / shares.sum()


@implements(np.median)
def median(a: Any) -> Any:
    ordered = np.sort(_as_float64(a).flatten())
    if np.isnan(ordered).any():
        hand_back("a median is taken of NaN")
    return ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1].mean()


@implements(np.linspace)
def evenly_spaced(start: Any, stop: Any, num: Any = 50) -> Any:
    first, last, count = _as_float64(start), _as_float64(stop), operator.index(num)
    if count < 1:
        hand_back("linspace() is asked for no numbers")
    indices, gaps = np.arange(count).astype(np.float64), max(count - 1, 1)
    step = float(last - first) / gaps
    made = (indices * step if step else indices / gaps * (last - first)) + first
    if count > 1:
        made[-1] = last
    return made


@at_compile_time
def _check_interp_is_unfused() -> None:
    """Where the C compiler fuses a product with a sum, NumPy rounds once where this formula rounds twice."""
    spots = np.arange(1, 40) / 41
    if not np.array_equal(np.interp(spots, [0, 1], [0.1, 0.8]), (0.8 - 0.1) * spots + 0.1):
        raise ValueError("interp() does not compile on this machine")


@implements(np.interp)
def interpolated(x: Any, xp: Any, fp: Any) -> Any:
    _check_interp_is_unfused()
    spots, knots, values = _as_float64(x), one_dimensional(_as_float64(xp)), one_dimensional(_as_float64(fp))
    if not len(knots) or len(knots) != len(values) or not (np.diff(knots) > 0).all():
        hand_back("interp() compiles for points that rise, with a value each")
    if isinstance(spots, np.ndarray):
        return np.array([_between(spot, knots, values) for spot in one_dimensional(spots)], np.float64)
    return _between(spots, knots, values)


def _between(spot: Any, knots: Any, values: Any) -> Any:
    at = bisect.bisect_right(knots, spot) - 1
    if spot == spot and (at < 0 or at == len(knots) - 1 or knots[at] == spot):
        return values[max(at, 0)]
    value = (values[at + 1] - values[at]) / (knots[at + 1] - knots[at]) * (spot - knots[at]) + values[at]
    if value != value:
        hand_back("interp() gives NaN")
    return value


@implements(np.searchsorted)
def sorted_index(a: Any, v: Any, side: Static = "left") -> Any:
    ordered, wanted = one_dimensional(_as_float64(a)), _as_float64(v)
    if side not in ("left", "right") or not (ordered[1:] >= ordered[:-1]).all() or not (abs(ordered) < 2**53).all():
        hand_back("searchsorted() compiles for a sorted vector of modest numbers")
    is_beyond = operator.ge if side == "left" else operator.gt
    if isinstance(wanted, np.ndarray):
        return np.logical_not(is_beyond(ordered, one_dimensional(wanted)[:, None])).sum(axis=1)
    return np.logical_not(is_beyond(ordered, wanted)).sum()


@implements(np.lexsort)
def indices_by_keys(keys: Any) -> Any:
    if not len(keys):
        hand_back("lexsort() is given no keys")
    order = np.arange(len(keys[0]))
    for key in keys:
        if len(key) != len(order):
            raise ValueError
        order = order[np.argsort(one_dimensional(key)[order], kind="stable")]
    return order

"""What Python's library may do to its arguments, as far as finding a bot's state needs to know."""

import collections
import enum
import functools
import inspect
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from chickensim.compiler.frontend.origin import is_authored, module_of

CONTAINERS = (list, dict, set, bytearray, collections.deque, np.ndarray)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The methods of containers that leave them as they are.
READING_METHODS = _words("""
    get keys values items copy count index most_common total elements fromkeys union intersection difference
    symmetric_difference issubset issuperset isdisjoint __getitem__ __contains__ __len__ __iter__ all any argmax
    argmin argsort astype clip cumprod cumsum diagonal dot flatten item max mean min nonzero prod ravel repeat reshape
    round searchsorted squeeze std sum swapaxes take tobytes tolist trace transpose var view _replace _asdict
""")
# The functions and methods that change their first argument, or may keep the others in it.
CHANGING = _words("""
    append appendleft extend extendleft insert add update setdefault shuffle heappush heappop heapify heapreplace
    heappushpop insort insort_left insort_right setitem delitem setattr delattr __setattr__ __setitem__ put putmask
    place copyto fill_diagonal put_along_axis at iadd isub imul iand ior ixor iconcat itruediv
""")
EXTENDING = _words("extend extendleft update")
# Those whose result holds nothing of their arguments, and those whose result is a new container of their items.
MAKING_NUMBERS = _words("""
    array astype flatten tolist zeros ones empty full zeros_like len range int float bool str isinstance round abs
    float32 float64 int32 int64 count index any all argmax argmin append add extend sort
""")
COPYING = _words("""
    list tuple set frozenset sorted reversed filter keys values deque union difference intersection sample choices
    nlargest nsmallest islice
""")
# Those that return an item or a later argument, and those whose result may hold an argument itself.
PICKING = _words("max min get setdefault pop popleft next reduce choice getitem heappop heapreplace heappushpop cast")
HOLDING = _words("dict fromkeys repeat SimpleNamespace _replace accumulate zip_longest sum")
# Those that call a positional argument, and those that make a function of one.
CALLING = _words("""
    map starmap filter filterfalse reduce accumulate takewhile dropwhile groupby defaultdict iter call play_out
    apply_along_axis fromfunction nlargest nsmallest
""")
WRAPPING = _words("partial cache lru_cache wraps cmp_to_key vectorize")
CACHE = functools.cache
# Those whose result may share its memory with an array.
VIEWING = _words("""
    asarray asanyarray ascontiguousarray reshape ravel squeeze transpose swapaxes moveaxis view diagonal diag flip
    expand_dims broadcast_to atleast_1d atleast_2d atleast_3d split matrix_power ix_ einsum array_split hsplit vsplit
    dsplit flipud fliplr rot90 rollaxis real imag trim_zeros broadcast_arrays require frombuffer asfortranarray
    as_strided sliding_window_view permute_dims matrix_transpose unstack nditer
""")
_HARMLESS_PACKAGES = _words("""
    builtins math cmath itertools functools operator statistics collections copy heapq bisect random numpy logging json
    pprint dataclasses typing enum fractions decimal string textwrap warnings time types chickensim
""")
_UNBOUNDED = _words("exec eval globals vars __import__")


def is_understood(function: Any) -> bool:
    """Whether a library's function changes an argument only as CHANGING says."""
    package = module_of(getattr(function, "replaces", function)).partition(".")[0].lstrip("_")
    return package in _HARMLESS_PACKAGES


@functools.cache
def position_of_out(name: str) -> int | None:
    """Where NumPy's function of this name, or the method of an array, takes the array that it writes its result in."""
    if name in ("dot", "concatenate"):
        return 2
    function = vars(np).get(name)
    is_python = isinstance(getattr(function, "__wrapped__", None), FunctionType)
    names = inspect.getfullargspec(function.__wrapped__).args if is_python else []  # type: ignore[union-attr]
    return names.index("out") if "out" in names else None


def can_reach_anything(function: Any) -> bool:
    return isinstance(function, BuiltinMethodType) and function.__name__ in _UNBOUNDED


def can_change(value: object) -> bool:
    """Whether compiled code could read something of it that other code could later change."""
    if isinstance(value, type | ModuleType | FunctionType):
        return is_authored(value)
    is_instance = is_authored(type(value)) and not isinstance(value, tuple | MethodType)
    return is_instance or isinstance(value, (*CONTAINERS, SimpleNamespace))


def holds_data(value: object) -> bool:
    """Whether it is a container or an instance that can change, rather than code."""
    return can_change(value) and not isinstance(value, type | ModuleType | FunctionType | enum.Enum)

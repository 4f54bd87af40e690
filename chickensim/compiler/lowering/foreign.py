"""Has Python itself call a pure function of the library that the runtime lacks, which costs some microseconds.

The type of its result is found by calling it now, on samples. Each real result is checked against that type.
"""

import itertools
import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from chickensim.compiler.callback import Call, ResultType
from chickensim.compiler.frontend.origin import module_of
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.classes import SomeIterator, describe, own_class, python_class
from chickensim.compiler.lowering.constants import original_of
from chickensim.compiler.lowering.functions import call_runtime
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import FLOATS, INT, NUMBERS, Const, Operand, known, members_of, scalar_class
from chickensim.compiler.runtime import foreign, lists
from chickensim.compiler.runtime.arrays import Array
from chickensim.compiler.runtime.registry import LIBRARY
from chickensim.compiler.runtime.shapes import BY_ROWS, IN_ARENA, TRANSPOSED, UNSURE, array_kind, derived_order
from chickensim.compiler.runtime.tuples import Tuple

# All that these modules offer is pure.
_PURE_MODULES = {math: dir(math), statistics: statistics.__all__, np.linalg: np.linalg.__all__}
# So are NumPy's ufuncs, the functions of it that the runtime has, and these.
_PURE_IN_NUMPY = """
    allclose argpartition argwhere around array_equal array_equiv average block choose column_stack compress convolve
    corrcoef correlate cov cross delete diag diag_indices diff digitize dstack ediff1d einsum extract eye geomspace
    gradient histogram identity indices inner insert interp intersect1d isclose ix_ kron lexsort linspace logspace
    median meshgrid nan_to_num nanargmax nanargmin nanmax nanmean nanmedian nanmin nanpercentile nanprod nanquantile
    nanstd nansum nanvar outer packbits pad partition percentile polyfit polyval ptp quantile ravel_multi_index repeat
    resize roll round searchsorted select setdiff1d setxor1d std take tensordot tile trace trapezoid tri tril
    tril_indices trim_zeros triu triu_indices union1d unique unpackbits unravel_index vander var vdot
"""
# How an array is laid out does not change the way in which these round.
_BLIND_TO_LAYOUT = """
    getitem sort partition median percentile quantile unique take take_along_axis select choose pad insert tile
    round max min amax amin cumsum cumprod accumulate concatenate stack vstack hstack column_stack append
    delete roll repeat diff triu tril diag nan_to_num interp ptp
    inv pinv solve det slogdet eigh eigvalsh svd cholesky lstsq
"""
# The lengths of sample that are tried, until the function accepts one.
_SIZES = (3, 2, 1, 16)


def is_pure_function(value: Any) -> bool:
    """Whether a function is known to change nothing, so that Python can be asked for a single call of it."""
    if isinstance(value, type) or not callable(value):
        return False
    name, package = getattr(value, "__name__", ""), module_of(value).partition(".")[0]
    if isinstance(value, np.ufunc) or isinstance(getattr(value, "__self__", None), np.ufunc):
        return name != "at"
    if any(getattr(module, name, None) is value and name in names for module, names in _PURE_MODULES.items()):
        return True
    return (
        package == "numpy" and getattr(np, name, None) is value and (name in _PURE_IN_NUMPY.split() or value in LIBRARY)
    )


def call_in_python(
    builder: Builder, function: Any, arguments: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand:
    def call(*values: Operand) -> Operand:
        if module_of(function) == "statistics":
            values = tuple(_listed(builder, value) for value in values)
        result_type = _SampleCall(builder, function, values, tuple(keywords)).result_type()
        request = builder.program.memo.setdefault(key := Call(function, tuple(keywords), result_type), known(key))
        return _result(
            builder, call_runtime(builder, foreign.ask_python, request, *values), result_type, itertools.count()
        )

    return builder.split_all([*arguments, *keywords.values()], call)


def _listed(builder: Builder, value: Operand) -> Operand:
    return call_runtime(builder, lists.new_list, value) if own_class(value.type) is SomeIterator else value


def _result(builder: Builder, reply: Operand, result_type: ResultType, indices: Iterator[int]) -> Operand:
    """Read a result of this type out of Python's reply. `indices` counts the words of the reply."""
    if issubclass(result_type.cls, tuple):
        return aggregate(result_type.cls, [_result(builder, reply, part, indices) for part in result_type.parts])
    if result_type.cls is int:
        return call_runtime(builder, foreign.integer_in, reply, known(next(indices)))
    index, *_ = itertools.islice(indices, 1 + 2 * result_type.ndim)
    kind = array_kind(result_type.element, result_type.ndim, False, result_type.order, IN_ARENA)
    array = call_runtime(builder, foreign.array_in, reply, known(index), known(kind))
    if result_type.cls is np.ndarray:
        return array
    return call_runtime(builder, foreign.converted, array, known(result_type.cls), known(result_type.element))


class _SampleCall:
    """A call on samples of the arguments' types, which shows what type its result has."""

    def __init__(
        self, builder: Builder, function: Callable[..., Any], values: Sequence[Operand], keywords: tuple[str, ...]
    ) -> None:
        self._builder, self._function, self._values, self._keywords = builder, function, values, keywords
        self._name = getattr(function, "__name__", "")
        self._size = 0
        self._orders: set[str] = set()

    def result_type(self) -> ResultType:
        for self._size in _SIZES:
            samples = [self._sample(value.type) for value in self._values]
            first_named = len(samples) - len(self._keywords)
            named = dict(zip(self._keywords, samples[first_named:], strict=True))
            try:
                result = self._function(*samples[:first_named], **named)
            except Exception:
                continue
            return self._type_of(result)
        raise Unsupported(f"{self._name}() does not compile with these arguments")

    def _sample(self, whole: Any) -> Any:
        # Of a union, a float is the likeliest to decide the type of the result.
        kind: Any = max(members_of(whole), key=lambda member: scalar_class(member) in FLOATS)
        cls = own_class(kind)
        if isinstance(kind, Const):
            return self._known(kind.value)
        if cls in NUMBERS:
            return cls(0.5 if cls in FLOATS else 1)
        if cls is Array:
            return self._array(kind.fields[0].value)
        if cls is tuple or python_class(kind) is slice:
            # Integers in a tuple are mostly a shape, which should fit the other samples.
            parts = tuple(self._size if field is INT else self._sample(field) for field in kind.fields)
            return parts if cls is tuple else slice(*parts)
        if cls is Tuple:
            return tuple(self._sample(kind.fields[0]))
        if cls is lists.List:
            storage = memory.field_type(self._builder, kind, "_items")
            if items := storage and self._builder.inferred(storage):
                return [self._sample(items) for _ in range(self._size)]
        elif python_class(kind) in (range, tuple):
            return [self._sample(INT)] * self._size
        raise Unsupported(f"{self._name}() of {describe(kind)} does not compile")

    def _known(self, value: Any) -> Any:
        if type(original := original_of(self._builder, value)) is list:
            return original
        is_class = isinstance(value, type) and module_of(value).partition(".")[0] in ("builtins", "numpy")
        is_plain = type(value) in (*NUMBERS, str) or value is None or value is ... or isinstance(value, np.dtype)
        if not (is_class or is_plain or value is np.r_ or value is np.c_):
            raise Unsupported(f"{self._name}() of {type(value).__name__} does not compile")
        return value

    def _array(self, kind: Any) -> np.ndarray:
        """A square one can be inverted, and its integers are good as indices."""
        self._orders.add(kind.order)
        indices = np.indices((self._size,) * kind.ndim)
        numbers = indices[0] if kind.ndim == 1 else (indices == indices[0]).all(axis=0)
        array = ((numbers + 0.5) / (self._size + 1) if kind.cls in FLOATS else numbers).astype(kind.cls)
        # A view of it is then read-only too, which is how a result that shares its memory is told from a new array.
        array.flags.writeable = False
        return array if kind.order == BY_ROWS else array.T

    def _type_of(self, result: Any) -> ResultType:
        cls = type(result)
        if isinstance(result, tuple):
            return ResultType(cls, tuple(map(self._type_of, result)))
        element = result.dtype.type if cls is np.ndarray else type(result[0]) if cls is list and result else cls
        is_array = cls is np.ndarray
        if element not in NUMBERS or (is_array and not (result.ndim and result.flags.writeable)):
            raise Unsupported(f"what {self._name}() gives here does not compile")
        if element in FLOATS and UNSURE in self._orders and self._name not in _BLIND_TO_LAYOUT.split():
            raise Unsupported(f"how NumPy would lay out an array in {self._name}() is not known to compiled code")
        if not is_array:
            return ResultType(cls, element=element)
        order = derived_order(result.ndim, BY_ROWS if result.flags.c_contiguous else TRANSPOSED, *self._orders)
        return ResultType(cls, element=element, ndim=result.ndim, order=order)

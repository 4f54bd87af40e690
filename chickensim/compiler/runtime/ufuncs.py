"""NumPy's functions that work element by element. Those that can round in more than one way run NumPy's own loops."""

import math
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.primitives import (
    assume,
    at_compile_time,
    c_math,
    cast,
    hand_back,
    in_python,
    run_numpy_loop,
    split_unions,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each
from chickensim.compiler.runtime.shapes import BY_ROWS, element_class
from chickensim.core.bits import pick

BY_NUMPYS_LOOPS = (np.exp, np.exp2, np.expm1, np.log, np.log2, np.log10, np.log1p, np.tanh, np.sin, np.cos, np.arctan)
WHICH_ZERO = "which of 0.0 and -0.0 NumPy picks here is not known to compiled code"


def _operand(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, list | tuple | range) else value


def _sample(value: Any) -> Any:
    """What `_classes` needs to know of an operand."""
    assume("dtypes")
    return value._kind if isinstance(value, Array) else type(value)


@at_compile_time
def _classes(function: Any, *operands: Any) -> tuple[type, type]:
    """The class in which NumPy works, and that of its result."""
    if not all(isinstance(each, shapes.ArrayKind) or issubclass(each, int | float | np.generic) for each in operands):
        raise TypeError("NumPy's functions compile only for numbers and arrays")
    samples: list[Any] = [np.ones(1, each.cls) if isinstance(each, shapes.ArrayKind) else each(1) for each in operands]
    common = np.result_type(*samples)
    return element_class(common), element_class(function(*samples).dtype if function else common)


def _shape_of(operands: Any) -> Any:
    shape = ()
    for operand in operands:
        shape = shapes.broadcast(shape, operand.shape if isinstance(operand, Array) else ())
    return shape


def _order_of(value: Any) -> Any:
    return value._kind.order if isinstance(value, Array) and value.ndim > 1 else BY_ROWS


def _stretched(value: Any, shape: Any) -> Any:
    """A number as it is, and an array as a dense one of this shape."""
    if not isinstance(value, Array):
        return value
    if value._kind.is_dense and value.shape == shape:
        return value._view(0, shape, (), BY_ROWS)
    made = new_array(shape, value._kind.cls, BY_ROWS)
    made._fill_from(value)
    return made


def _laid_out(made: Any, operands: Any) -> Any:
    if made.ndim > 1:
        assume("array layouts")
    order = BY_ROWS
    for operand in operands:
        order = shapes.derived_order(made.ndim, order, _order_of(operand))
    if order == BY_ROWS:
        return made
    models: Any = ()
    for operand in operands:
        if isinstance(operand, Array) and operand.ndim > 1:
            models = (*models, shapes.telling_strides(operand, made.ndim))
    return made._laid_out(order, models)


def _at(value: Any, index: int) -> Any:
    return value._data[index] if isinstance(value, Array) else value


def _apply(function: Any, cls: Any, *operands: Any) -> Any:
    shape = _shape_of(operands)
    if not len(shape):
        return cast(function(*operands), cls)
    sources, made = each(lambda operand: _stretched(operand, shape), operands), new_array(shape, cls, BY_ROWS)
    for index in range(made.size):
        elements: Any = ()
        for source in sources:
            elements = (*elements, _at(source, index))
        made._data[index] = cast(function(*elements), cls)
    return _laid_out(made, operands)


@split_unions
def _unary(ufunc: Any, function: Any, value: Any) -> Any:
    return _apply(function, _classes(ufunc, _sample(value))[1], value)


@split_unions
def _binary(ufunc: Any, function: Any, left: Any, right: Any) -> Any:
    common, result = _classes(ufunc, _sample(left), _sample(right))
    # A number that does not fit is refused even where there is no element.
    one, other = (
        (left if isinstance(left, Array) else cast(left, common)),
        (right if isinstance(right, Array) else cast(right, common)),
    )
    return _apply(lambda first, second: function(cast(first, common), cast(second, common)), result, one, other)


def _define_unary(ufunc: Any, function: Any) -> None:
    @implements(ufunc)
    def on_each(value: Any, /, out: Any = None, *, where: Any = None) -> Any:
        return _put(_unary(ufunc, function, _operand(value)), out, where)


def _put(result: Any, out: Any, where: Any) -> Any:
    if out is None and where is None:
        return result
    if not isinstance(out, Array) or not (where is None or _operand(where)._kind.cls is np.bool_):
        hand_back("`where` compiles with an array of bools, and an array for `out`")
    return out._update(result if where is None else _chosen(_operand(where), result, out))


def _define_binary(ufunc: Any, function: Any) -> None:
    picks_one = ufunc in (np.maximum, np.minimum)

    @implements(ufunc)
    def on_pairs(left: Any, right: Any, /, out: Any = None, *, where: Any = None) -> Any:
        one, other = _operand(left), _operand(right)
        result = _binary(ufunc, function, one, other)
        return _put(_with_numpys_zeros(result, ufunc, one, other) if picks_one else result, out, where)

    @implements(ufunc.at)
    def at_indices(a: Any, indices: Any, b: Any, /) -> None:
        chosen = np.arange(a.size).reshape(a.shape)[indices]
        positions: Any = chosen if isinstance(chosen, Array) else np.full(1, chosen)
        amounts, target, positions = _stretched(_operand(b), positions.shape), a.ravel(), positions.flatten()
        if not a._kind.is_dense or _classes(ufunc, _sample(a), _sample(amounts)) != (a._kind.cls, a._kind.cls):
            hand_back("at() of a slice, or with a wider dtype, does not compile")
        if picks_one and (has_negative_zero(a) or has_negative_zero(amounts)):
            hand_back(WHICH_ZERO)
        for rank in range(len(positions)):
            target[positions[rank]] = function(target[positions[rank]], cast(_at(amounts, rank), a._kind.cls))


@split_unions
def has_negative_zero(value: Any) -> bool:
    if not isinstance(value, Array):
        return isinstance(value, float | np.floating) and bool((value == 0) & (c_math("copysign", 1.0, value) < 0))
    if value._kind.cls is not np.float64 and value._kind.cls is not np.float32:
        return False
    dense, found = value._dense(), False
    for index in range(dense.size):
        found |= has_negative_zero(dense._data[index])
    return found


def _with_numpys_zeros(result: Any, function: Any, *operands: Any) -> Any:
    """0.0 and -0.0 are equal, and which of them NumPy picks depends on the CPU. So it is asked if any is -0.0."""
    is_doubtful = False
    for operand in operands:
        is_doubtful |= has_negative_zero(operand)
    if not is_doubtful:
        return result
    if not isinstance(result, Array):
        return cast(in_python(function, *operands), type(result))
    result._fill_from(in_python(function, *operands))
    return result


def greater_of(one: Any, other: Any) -> Any:
    return pick((one >= other) | (one != one), one, other)


def lesser_of(one: Any, other: Any) -> Any:
    return pick((one <= other) | (one != one), one, other)


def _exact(name: str) -> Any:
    return lambda number: c_math(name, number) if name == "sqrt" or isinstance(number, float | np.floating) else number


for _ufunc, _function in {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.true_divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.left_shift: operator.lshift,
    np.right_shift: operator.rshift,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.maximum: greater_of,
    np.minimum: lesser_of,
    np.logical_and: lambda one, other: bool(one) & bool(other),
    np.logical_xor: lambda one, other: bool(one) ^ bool(other),
    np.logical_or: lambda one, other: bool(one) | bool(other),
}.items():
    _define_binary(_ufunc, _function)

for _ufunc, _function in {
    np.negative: operator.neg,
    np.absolute: abs,
    np.invert: operator.invert,
    np.logical_not: operator.not_,
    np.square: lambda number: number * number,
    np.isnan: math.isnan,
    np.isinf: math.isinf,
    np.isfinite: math.isfinite,
    **{getattr(np, _name): _exact(_name) for _name in ("sqrt", "floor", "ceil", "rint")},
}.items():
    _define_unary(_ufunc, _function)


@at_compile_time
def numpy_loop(ufunc: Any, cls: Any) -> tuple[str, int]:
    """The symbol of a ufunc's loop for a class, and the size of its elements."""
    if not issubclass(cls, np.floating):
        raise TypeError(f"{ufunc.__name__}() compiles only for floats")
    return f"numpy.{ufunc.__name__}.{np.dtype(cls).char}", np.dtype(cls).itemsize


@split_unions
def _by_numpy(ufunc: Any, *operands: Any) -> Any:
    assume("ufunc loops")
    shape, cls = _shape_of(operands), _classes(ufunc, *each(_sample, operands))[1]
    symbol, size = numpy_loop(ufunc, cls)
    made = new_array(shape if len(shape) else (1,), cls, BY_ROWS)
    buffers: Any = ()
    steps: Any = ()
    for operand in operands:
        is_array = isinstance(operand, Array)
        # Its vector instructions may leave such layouts to other code.
        if is_array and not operand._kind.is_dense and min(operand._steps) < 0:
            hand_back("this function of a reversed array does not compile")
        if is_array and len(operands) > 1 and operand.shape != shape:
            made._fill_from(in_python(ufunc, *operands))
            return _laid_out(made, operands)
        source: Any = operand._converted(cls) if is_array else np.full(1, operand, cls)
        buffers, steps = (*buffers, source._data), (*steps, size if is_array else 0)
    run_numpy_loop(symbol, (*buffers, made._data), (made.size,), (*steps, size if len(shape) else 0))
    return _laid_out(made, operands) if len(shape) else made._data[0]


def _define_by_numpy(ufunc: Any) -> None:
    @implements(ufunc)
    def on_each(value: Any, /, out: Any = None, *, where: Any = None) -> Any:
        return _put(_by_numpy(ufunc, _operand(value)), out, where)


for _rounding in BY_NUMPYS_LOOPS:
    _define_by_numpy(_rounding)


@implements(np.power)
def power(base: Any, exponent: Any, /) -> Any:
    return _power(_operand(base), _operand(exponent))


@split_unions
def _power(base: Any, exponent: Any) -> Any:
    cls = _classes(np.power, _sample(base), _sample(exponent))[1]
    if isinstance(base, Array) and base._kind.cls is np.bool_:
        hand_back("a power of an array of bools does not compile")
    if cls is not np.float64 and cls is not np.float32:
        return _binary(np.power, operator.pow, base, exponent)
    return _by_numpy(np.power, base, exponent)


@implements(np.where)
def where(condition: Any, /, *options: Any) -> Any:
    return _chosen(_operand(condition), *each(_operand, options)) if len(options) else np.nonzero(condition)


@split_unions
def _chosen(condition: Any, if_true: Any, if_false: Any) -> Any:
    cls = _classes(None, _sample(if_true), _sample(if_false))[0]
    if not len(_shape_of((condition, if_true, if_false))):
        hand_back("where() of single numbers does not compile")
    return _apply(
        lambda holds, one, other: pick(holds, cast(one, cls), cast(other, cls)), cls, condition, if_true, if_false
    )


@implements(np.clip)
def clipped(
    a: Any, /, a_min: Any = None, a_max: Any = None, out: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    least, most = min if a_min is None else a_min, max if a_max is None else a_max
    if least is None and most is None:
        hand_back("clip() is given no limit")
    given, floor, ceiling = _operand(a), _operand(least), _operand(most)
    raised = given if floor is None else _binary(np.maximum, greater_of, given, floor)
    result = raised if ceiling is None else _binary(np.minimum, lesser_of, raised, ceiling)
    return _put(_with_numpys_zeros(result, np.clip, given, floor, ceiling), out, None)


@implements(np.isin)
def is_in(element: Any, test_elements: Any) -> Any:
    if not isinstance(test_elements, list | tuple | range | Array):
        hand_back("isin() compiles with a list, tuple, range or array")
    wanted = test_elements.flatten() if isinstance(test_elements, Array) else test_elements
    given: Any = np.asarray(element)
    if given._kind.cls is np.float32:
        hand_back("isin() of float32 does not compile")
    return _apply(lambda number: any(number == cast(other, type(other)) for other in wanted), np.bool_, given.copy())

"""A `Value` as an LLVM struct of its fields, with its Python methods, properties and operators compiled on demand."""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.imputils import (
    RefType,
    impl_ret_borrowed,
    iternext_impl,
    lower_builtin,
    lower_cast,
    lower_constant,
    lower_getattr_generic,
)
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import register_model, typeof_impl

from chickensim.compiler.backend.extending import Plan, call_of, declare, emit_call, primitive, share
from chickensim.compiler.backend.masks import MaskType
from chickensim.core.bits import MOST_WORDS
from chickensim.core.values import Keyed, Value, build


class ValueType(types.Hashable):
    def __init__(self, cls: type[Value], fields: tuple[Any, ...]) -> None:
        self.cls = cls
        self.fields = fields
        super().__init__(f"{cls.__name__}<{', '.join(map(str, fields))}>")

    @property
    def key(self) -> Any:
        return self.cls, self.fields

    def member(self, name: str) -> Any:
        """The method or property of that name, if the class has one in Python."""
        member = inspect.getattr_static(self.cls, name, None)
        return member if inspect.isfunction(member) or isinstance(member, property) else None

    def unify(self, context: Any, other: Any) -> Any:
        if not (isinstance(other, ValueType) and other.cls is self.cls):
            return None
        fields = tuple(context.unify_pairs(*pair) for pair in zip(self.fields, other.fields, strict=True))
        return None if None in fields else value_type(self.cls, fields)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.unify(context, other) == other else None


class IterableValueType(ValueType, types.IterableType):
    @property
    def iterator_type(self) -> Any:
        return WalkerType(self)

    @property
    def dtype(self) -> Any:
        """numba's `set.update` asks for this."""
        return self.iterator_type.yield_type


class CallableValueType(ValueType, types.Callable):
    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        if kws:
            return None
        args = tuple(map(types.unliteral, args))
        result = call_of(self.member("_call"), self, types.Tuple(args))[0].return_type
        return result(*args).replace(recvr=self)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return CallableValueType


@lower_builtin(CallableValueType, CallableValueType, types.VarArg(types.Any))
def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    called, arguments = signature.args[0], types.Tuple(signature.args[1:])
    packed = context.make_tuple(builder, arguments, values[1:])
    return emit_call(context, builder, called.member("_call"), [called, arguments], [values[0], packed])


class WalkerType(types.SimpleIteratorType):
    def __init__(self, walked: ValueType) -> None:
        self.walked = walked
        super().__init__(f"iter({walked})", call_of(walked.member("_first"), walked)[0].return_type)

    def unify(self, context: Any, other: Any) -> Any:
        """Inference may find that the walked set is wider than it first seemed."""
        walked = isinstance(other, WalkerType) and self.walked.unify(context, other.walked)
        return WalkerType(walked) if walked else None


def value_type(cls: type[Value], fields: tuple[Any, ...]) -> ValueType:
    if hasattr(cls, "_call"):
        return CallableValueType(cls, fields)
    return (IterableValueType if hasattr(cls, "_first") else ValueType)(cls, fields)


@register_model(ValueType)
@register_model(IterableValueType)
@register_model(CallableValueType)
class ValueModel(models.StructModel):
    def __init__(self, manager: Any, value: ValueType) -> None:
        super().__init__(manager, value, [(f"field{index}", field) for index, field in enumerate(value.fields)])


@register_model(WalkerType)
class WalkerModel(models.StructModel):
    def __init__(self, manager: Any, walker: WalkerType) -> None:
        # `whole` holds the references that `rest` borrows.
        super().__init__(manager, walker, [("whole", walker.walked), ("rest", types.EphemeralPointer(walker.walked))])


def _pack(context: Any, builder: Any, value: ValueType, fields: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, list(fields), context.get_value_type(value))


@typeof_impl.register(Value)
def _type_of_constant(value: Value, context: Any) -> ValueType:
    fields = (
        MaskType(MOST_WORDS) if name == "_mask" else typeof_impl(getattr(value, name), context)
        for name in value.__slots__
    )
    return value_type(type(value), tuple(fields))


@lower_constant(ValueType)
def _constant(context: Any, builder: Any, value: ValueType, constant: Value) -> Any:
    named = zip(constant.__slots__, value.fields, strict=True)
    fields = [context.get_constant_generic(builder, field, getattr(constant, name)) for name, field in named]
    return _pack(context, builder, value, fields)


@lower_cast(ValueType, ValueType)
def _cast(context: Any, builder: Any, source: ValueType, target: ValueType, value: Any) -> Any:
    fields = zip(cgutils.unpack_tuple(builder, value), source.fields, target.fields, strict=True)
    return _pack(context, builder, target, (context.cast(builder, *field) for field in fields))


@primitive(build)
def _build(cls: Any, *fields: Any) -> Plan:
    built = value_type(cls.typing_key, fields)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return impl_ret_borrowed(context, builder, built, _pack(context, builder, built, values[1:]))

    return built(cls, *fields), emit


@infer_getattr
class _Members(AttributeTemplate):
    key = ValueType

    def generic_resolve(self, value: ValueType, name: str) -> Any:
        if name in value.cls.__slots__:
            return value.fields[value.cls.__slots__.index(name)]
        member = value.member(name)
        if isinstance(member, property):
            return call_of(member.fget, value)[0].return_type  # type: ignore[arg-type]
        return member and types.BoundFunction(_METHODS[member], value)


@lower_getattr_generic(ValueType)
def _get_member(context: Any, builder: Any, value: ValueType, struct: Any, name: str) -> Any:
    if name not in value.cls.__slots__:
        return emit_call(context, builder, value.member(name).fget, [value], [struct])
    index = value.cls.__slots__.index(name)
    return impl_ret_borrowed(context, builder, value.fields[index], builder.extract_value(struct, index))


_METHODS: dict[Callable[..., Any], type] = {}


def share_class(cls: type[Value]) -> None:
    """Let compiled code name a class, call its constructor if it has one, and call its methods."""
    for _, method in inspect.getmembers_static(cls, inspect.isfunction):
        if method not in _METHODS:
            share(method)
            _METHODS[method] = _method_template(method)

    def typer(args: Any, kws: Any) -> Any:
        return call_of(cls.__new__, types.none, *args, **kws)[0].as_method().replace(recvr=None)

    @lower_builtin(cls, types.VarArg(types.Any))
    def construct(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arg_types = [types.none, *signature.args]
        return emit_call(context, builder, cls.__new__, arg_types, [context.get_dummy_value(), *values])

    declare(cls, typer)


def _method_template(method: Callable[..., Any]) -> type:
    class Method(AbstractTemplate):
        key = method

        def generic(self, args: Any, kws: Any) -> Any:
            return call_of(method, self.this, *args, **kws)[0].as_method()

    return Method


@lower_builtin("getiter", IterableValueType)
def _begin_walk(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    walker = context.make_helper(builder, signature.return_type)
    walker.whole = values[0]
    walker.rest = cgutils.alloca_once_value(builder, values[0])
    return impl_ret_borrowed(context, builder, signature.return_type, walker._getvalue())


@lower_builtin("iternext", WalkerType)
@iternext_impl(RefType.NEW)
def _walk_on(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    walked = signature.args[0].walked
    place = context.make_helper(builder, signature.args[0], values[0]).rest
    rest = builder.load(place)
    more = emit_call(context, builder, walked.member("__bool__"), [walked], [rest])
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(emit_call(context, builder, walked.member("_first"), [walked], [rest]))
        later = emit_call(context, builder, walked.member("_rest"), [walked], [rest])
        builder.store(later, place)
        context.nrt.decref(builder, walked, later)


def _define_operator(operation: Any, name: str, fallback: Callable[..., Any] | None = None) -> None:
    @primitive(operation, (ValueType, types.VarArg(types.Any)))
    def plan(*args: Any) -> Plan | None:
        if not (args and isinstance(args[0], ValueType)):
            return None
        function = args[0].member(name) or fallback
        return call_of(function, *args) if function else None


def _always(value: Any) -> bool:
    return True


def _is_false(value: Any) -> bool:
    return not bool(value)


def _is_there_and_true(maybe: Any) -> bool:
    return maybe is not None and bool(present(maybe))


def _define_truth_of_optional(operation: Any, function: Callable[[Any], bool]) -> None:
    """numba would take `if turn.move:` to promise that the move is not None."""

    @primitive(operation, (types.Optional,))
    def plan(*args: Any) -> Plan | None:
        is_optional = len(args) == 1 and isinstance(args[0], types.Optional) and isinstance(args[0].type, ValueType)
        return call_of(function, *args) if is_optional else None


# These come first, since numba offers an optional's content to any definition that refuses the optional.
_define_truth_of_optional(bool, _is_there_and_true)
_define_truth_of_optional(operator.not_, _is_false)
for _name in ("and", "or", "xor", "sub"):
    _define_operator(getattr(operator, f"__{_name}__"), f"__{_name}__")
    _define_operator(getattr(operator, f"__i{_name}__"), f"__{_name}__")
_define_operator(operator.contains, "__contains__")
_define_operator(len, "__len__")
_define_operator(hash, "__hash__")
_define_operator(bool, "__bool__", _always)
_define_operator(operator.not_, "", _is_false)


def _sliced(sequence: Any, part: slice) -> Any:
    return list(sequence)[part]


@primitive(operator.getitem, (ValueType, types.Any))
def _get_item(value: Any, index: Any) -> Plan | None:
    if not (isinstance(value, ValueType) and value.member("__getitem__")):
        return None
    return call_of(_sliced if isinstance(index, types.SliceType) else value.member("__getitem__"), value, index)


def _define_order(operation: Any, by_key: Callable[[Any, Any], bool]) -> None:
    @primitive(operation, (ValueType, ValueType))
    def plan(left: Any, right: Any) -> Plan | None:
        if not (isinstance(left, ValueType) and isinstance(right, ValueType) and left.cls is right.cls):
            return None
        return call_of(vars(left.cls).get(f"__{operation.__name__}__", by_key), left, right)


_define_order(operator.lt, lambda left, right: left._key < right._key)
_define_order(operator.le, lambda left, right: left._key <= right._key)
_define_order(operator.gt, lambda left, right: left._key > right._key)
_define_order(operator.ge, lambda left, right: left._key >= right._key)


def present(maybe: Any) -> Any:
    """What an optional holds."""


@primitive(present)
def _present(maybe: Any) -> Plan:
    held = _held(maybe)
    return held(held), lambda context, builder, signature, values: impl_ret_borrowed(context, builder, held, values[0])


def _held(maybe: Any) -> Any:
    return maybe.type if isinstance(maybe, types.Optional) else maybe


def _same_key(left: Any, right: Any) -> bool:
    return left._key == right._key


def _both_none(left: Any, right: Any) -> bool:
    return left is None and right is None


def _same_or_both_none(left: Any, right: Any) -> bool:
    if left is None or right is None:
        return left is None and right is None
    return present(left) == present(right)


def _unequal(left: Any, right: Any) -> bool:
    return not left == right  # noqa: SIM201


def _comparable(left: Any, right: Any) -> bool:
    """Two values of one class, or one and None. Anything else is left to plain Python, which knows the answer."""
    held = [_held(side) for side in (left, right) if side != types.none]
    classes = {side.cls if isinstance(side, ValueType) else object for side in held}
    return len(classes) == 1 and issubclass(classes.pop(), Keyed)


_SIDES = (ValueType, types.Optional, types.NoneType)
_PAIRS = [(left, right) for left in _SIDES for right in _SIDES if not left is right is types.NoneType]


@primitive(operator.eq, *_PAIRS)
def _equal(left: Any, right: Any) -> Plan | None:
    if not _comparable(left, right):
        return None
    if types.none in (left, right):
        return call_of(_both_none, left, right)
    optional = isinstance(left, types.Optional) or isinstance(right, types.Optional)
    return call_of(_same_or_both_none if optional else _same_key, left, right)


@primitive(operator.ne, *_PAIRS)
def _not_equal(left: Any, right: Any) -> Plan | None:
    return call_of(_unequal, left, right) if _comparable(left, right) else None


@lower_builtin(operator.is_, types.Optional, ValueType)
@lower_builtin(operator.is_, ValueType, types.Optional)
@lower_builtin(operator.is_, ValueType, ValueType)
def _identical(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    plan = _equal(*signature.args)
    return plan[1](context, builder, signature, values) if plan else cgutils.false_bit

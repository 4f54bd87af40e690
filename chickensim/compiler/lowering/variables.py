"""Reading and assigning a function's variables, and making the functions that capture them."""

from chickensim.compiler.frontend.desugar import FunctionExpr
from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.frontend.source import MISSING, resolve_name
from chickensim.compiler.lowering import memory, outside_variables
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.constants import constant
from chickensim.compiler.lowering.functions import escaping
from chickensim.compiler.lowering.program import Routine, Unsupported
from chickensim.compiler.lowering.types import UNBOUND, Operand, Record, members_of
from chickensim.compiler.runtime.primitives import Cell


def read_variable(builder: Builder, name: str) -> Operand:
    routine = builder.routine
    if routine.scope.owner_of(name) is None:
        holder = outside_variables.holder_of_name(routine.function, name)
        return outside_variables.read(builder, holder, name, lambda: _outside_constant(builder, name))
    unassigned = f"'{name}' is read before it is assigned"
    value = builder.variables.get(name, UNBOUND)
    if name in routine.scope.cells:
        return outside_variables.read_cell(builder, value, name)
    bound = [member for member in members_of(value.type) if member is not UNBOUND.type]
    if not bound:
        raise Unsupported(unassigned)
    # It is assigned on only some of the paths to here. The runtime's code is trusted not to read it otherwise.
    if len(bound) < len(members_of(value.type)) and routine.origin is Origin.AUTHOR:
        builder.guard(builder.emit(f"icmp ne i32 {value.parts[0]}, {builder.tag(UNBOUND.type)}"), unassigned)
    return builder.narrow(value, bound)


def _outside_constant(builder: Builder, name: str) -> Operand:
    value = resolve_name(builder.routine.function, name)
    if value is MISSING:
        raise Unsupported(f"the name '{name}' is not defined")
    return constant(builder, value)


def assign_variable(builder: Builder, name: str, value: Operand) -> Operand:
    """The result is the value as the variable has it."""
    scope, value = builder.routine.scope, escaping(builder, value)
    if scope.owner_of(name) is None:
        outside_variables.assign(builder, outside_variables.holder_of_name(builder.routine.function, name), name, value)
    elif name in scope.cells:
        memory.write_field(builder, builder.variables[name], "content", value)
    else:
        builder.bind(name, value)
    return value


def receive_arguments(builder: Builder, values: list[Operand]) -> None:
    """Bind a function's captured variables and then its parameters, and make its cells."""
    scope = builder.routine.scope
    names = [*scope.free, *(parameter.arg for parameter in scope.parameters)]
    builder.variables = given = dict(zip(names, values, strict=True))
    for name in sorted(scope.cells & scope.locals):
        builder.bind(name, memory.new_record(builder, Record(Cell, (builder.allocation_site(), name), False)))
        if name in given:
            assign_variable(builder, name, given[name])


def closure(builder: Builder, node: FunctionExpr, defaults: list[Operand]) -> Operand:
    """A function as a value: an aggregate of its free variables and its defaults, with its code in the type."""
    outer = builder.routine
    scope = outer.scope.inner[node]
    captured = []
    for name in scope.free:
        if name in builder.variables:
            builder.bind(name, escaping(builder, builder.variables[name]))
        captured.append(builder.variables.get(name, UNBOUND))
    return aggregate(Routine(scope, outer.function, outer.origin), [*captured, *defaults])

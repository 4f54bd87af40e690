"""Two ways to give a Python callable a compiled meaning: from LLVM instructions, or from its own source."""

import dis
import functools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, Signature, infer_global

from chickensim.compiler.backend.internals import EntryCompiler, PartCompiler

# Takes numba's (context, builder, signature, arguments), and returns an LLVM value that the caller owns.
Emit = Callable[[Any, Any, Signature, Any], Any]
Plan = tuple[Signature, Emit]


def declare(key: Any, typer: Callable[[Any, Any], Signature | None]) -> None:
    """Tell type inference what `key(*args, **kws)` returns."""
    members = {"key": key, "generic": lambda self, args, kws: typer(args, kws)}
    infer_global(key, types.Function(type("Template", (AbstractTemplate,), members)))


def primitive(key: Any, *patterns: tuple[Any, ...]) -> Callable[[Callable[..., Plan | None]], Any]:
    """Define `key(...)` by a planner, which takes the argument types and returns None if they are not for it.

    A key that numba also defines, such as an operator, needs `patterns`: the classes of the argument types.
    """

    def define(planner: Callable[..., Plan | None]) -> Callable[..., Plan | None]:
        def typer(args: Any, kws: Any) -> Signature | None:
            plan = None if kws else planner(*map(types.unliteral, args))
            return plan and plan[0]

        def lower(context: Any, builder: Any, signature: Signature, args: Any) -> Any:
            plan = planner(*map(types.unliteral, signature.args))
            assert plan is not None
            return plan[1](context, builder, signature, args)

        declare(key, typer)
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(key, *pattern)(lower)
        return planner

    return define


def module_variable(module: Any, name: str, initial: Any, linkage: str) -> Any:
    """A global that the functions of one bot, or of the engine, share."""
    if name not in module.globals:
        variable = ir.GlobalVariable(module, initial.type, name)
        variable.initializer, variable.linkage, variable.align = initial, linkage, 8
    return module.globals[name]


def has_loop(function: Callable[..., Any]) -> bool:
    return any("BACKWARD" in instruction.opname for instruction in dis.get_instructions(function))


def jit(function: Callable[..., Any], is_entry: bool = False, **options: bool) -> Any:
    compiler = EntryCompiler if is_entry else PartCompiler
    return numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, pipeline_class=compiler, **options)


@functools.cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    function = getattr(function, "compiled_twin", function)
    return jit(function, forceinline=not has_loop(function) or hasattr(function, "inlined"))


def call_of(function: Callable[..., Any], *args: Any, **kws: Any) -> Plan:
    """The plan for calling a function that is compiled from its source, once for each set of argument types."""
    dispatcher = _dispatcher(function)
    pysig, folded = dispatcher.fold_argument_types(args, kws)
    folded = tuple(map(types.unliteral, folded))
    dispatcher.compile(folded)
    compiled = dispatcher.overloads[folded]

    def emit(context: Any, builder: Any, signature: Signature, values: Any) -> Any:
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, compiled.signature, values)

    return compiled.signature.replace(pysig=pysig), emit


def emit_call(context: Any, builder: Any, function: Callable[..., Any], arg_types: Any, values: Any) -> Any:
    signature, emit = call_of(function, *arg_types)
    return emit(context, builder, signature, values)


def share(function: Callable[..., Any]) -> None:
    """Let compiled code call a function, which is compiled from its source when first needed."""

    def lower(context: Any, builder: Any, signature: Signature, values: Any) -> Any:
        return emit_call(context, builder, function, signature.args, values)

    declare(function, lambda args, kws: call_of(function, *args, **kws)[0])
    lower_builtin(function, types.VarArg(types.Any))(lower)

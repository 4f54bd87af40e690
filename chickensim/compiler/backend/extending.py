"""Two ways to give a Python callable a compiled meaning: from LLVM instructions, or from its own source."""

import dis
import functools
from collections.abc import Callable
from typing import Any

import numba
from numba.core import types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, Signature, infer_global

from chickensim.compiler.backend.internals import EntryCompiler, PartCompiler

# Takes numba's (context, builder, signature, arguments), and returns an LLVM value that the caller owns.
Emit = Callable[[Any, Any, Signature, Any], Any]
Plan = tuple[Signature, Emit]


def _declare(key: Any, typer: Callable[[Any], Signature | None]) -> None:
    """Tell type inference what `key(*args)` returns. The engine passes no argument by name, and leaves none out."""
    members = {"key": key, "generic": lambda self, args, kws: None if kws else typer(args)}
    infer_global(key, types.Function(type("Template", (AbstractTemplate,), members)))


def primitive(key: Any, *patterns: tuple[Any, ...]) -> Callable[[Callable[..., Plan | None]], Any]:
    """Define `key(...)` by a planner, which takes the argument types and returns None if they are not for it.

    A key that numba also defines, such as an operator, needs `patterns`: the classes of the argument types.
    """

    def define(planner: Callable[..., Plan | None]) -> Callable[..., Plan | None]:
        def typer(args: Any) -> Signature | None:
            plan = planner(*map(types.unliteral, args))
            return plan and plan[0]

        def lower(context: Any, builder: Any, signature: Signature, args: Any) -> Any:
            plan = planner(*map(types.unliteral, signature.args))
            assert plan is not None
            return plan[1](context, builder, signature, args)

        _declare(key, typer)
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(key, *pattern)(lower)
        return planner

    return define


def _has_loop(function: Callable[..., Any]) -> bool:
    return any("BACKWARD" in instruction.opname for instruction in dis.get_instructions(function))


def jit(function: Callable[..., Any], is_entry: bool = False, **options: bool) -> Any:
    compiler = EntryCompiler if is_entry else PartCompiler
    return numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, pipeline_class=compiler, **options)


@functools.cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    return jit(function, forceinline=not _has_loop(function) or hasattr(function, "inlined"))


def share(function: Callable[..., Any]) -> None:
    """Let compiled code call a function, which is compiled from its source once for each set of argument types."""

    def compiled_for(args: Any) -> Any:
        dispatcher, args = _dispatcher(function), tuple(map(types.unliteral, args))
        dispatcher.compile(args)
        return dispatcher.overloads[args]

    def lower(context: Any, builder: Any, signature: Signature, values: Any) -> Any:
        compiled = compiled_for(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, compiled.signature, values)

    _declare(function, lambda args: compiled_for(args).signature)
    lower_builtin(function, types.VarArg(types.Any))(lower)

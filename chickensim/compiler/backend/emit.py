"""From a function to machine code that stands alone."""

import ast
import os
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba.core import ir, types

from chickensim.compiler.backend.explain import explain
from chickensim.compiler.backend.extending import has_loop, jit
from chickensim.compiler.backend.internals import machine_code_of
from chickensim.compiler.backend.structs import ArrayType, StructType
from chickensim.compiler.frontend.idioms import rewrite
from chickensim.compiler.frontend.program import Program, Uncompilable
from chickensim.compiler.linker import MachineCode
from chickensim.compiler.runtime.support import Parameter
from chickensim.core.structs import Struct
from chickensim.engine.table import Table

_MOST_INLINED_BYTES = 1500

# LLVM would turn `min`, `max` and other conditional moves in a loop into branches, which a game of chance mispredicts.
if llvm.get_process_triple().startswith("x86"):
    llvm.set_option("chickensim", "-x86-cmov-converter=false")


def compile_function(function: Callable[..., Any], struct: type[Struct], words: int) -> MachineCode:
    """Compile one of the project's own functions, which takes a struct and returns an integer."""
    return _machine_code(jit(function, is_entry=True), (StructType(struct, words),))


def compile_program(program: Program, words: int) -> MachineCode:
    """Compile a bot, or raise Uncompilable."""
    functions = rewrite(program)
    namespace: dict[str, Any] = dict(program.bindings)
    for function in functions:
        _keep_only_lines(function.tree, function.tree.lineno)
        module = ast.Module([function.tree], [])
        exec(compile(module, f"<source {function.source}>", "exec"), namespace)
        plain = namespace[function.tree.name]
        is_entry, inline = function.tree.name == program.entry, function.inline or _is_small(plain)
        namespace[function.tree.name] = jit(plain, is_entry, boundscheck=True, forceinline=inline)
    try:
        code = _machine_code(namespace[program.entry], (StructType(Table, words), ArrayType(Parameter, words)))
    except (Uncompilable, MemoryError):
        raise
    except Exception as error:
        if os.environ.get("CHICKENSIM_DEBUG"):
            traceback.print_exc()
        raise explain(error, program) from error
    for function in functions:
        _refuse_lossy_stores(namespace[function.tree.name], function.source)
    return code


def _is_small(function: Any) -> bool:
    return not has_loop(function) and len(function.__code__.co_code) < _MOST_INLINED_BYTES


def _refuse_lossy_stores(dispatcher: Any, source: int) -> None:
    """numba silently cuts a float that is stored in a list of integers, and an integer in a list of bools."""
    for compiled in dispatcher.overloads.values():
        typed = compiled.type_annotation
        for store in typed.calltypes:
            if isinstance(store, ir.SetItem | ir.StaticSetItem):
                items, item = (types.unliteral(typed.typemap[each.name]) for each in (store.target, store.value))
                if isinstance(items, types.List) and _is_cut(getattr(item, "dtype", item), items.dtype):
                    reason = "a list is given a wider kind of number than it began with; begin it with 0.0, or 0"
                    raise Uncompilable(source, store.loc.line, reason)


def _is_cut(item: Any, room: Any) -> bool:
    wider = {types.Boolean: (types.Integer, types.Float), types.Integer: (types.Float,)}
    return isinstance(item, wider.get(type(room), ()))


def _keep_only_lines(node: ast.AST, outer_line: int) -> None:
    """Rewriting leaves ranges that are missing or run backwards, which Python refuses."""
    line = getattr(node, "lineno", outer_line)
    vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    for child in ast.iter_child_nodes(node):
        _keep_only_lines(child, line)


def _machine_code(dispatcher: Any, arg_types: tuple[Any, ...]) -> MachineCode:
    with warnings.catch_warnings(action="ignore"):
        dispatcher.compile(types.int64(*arg_types))
    return machine_code_of(dispatcher.overloads[arg_types])

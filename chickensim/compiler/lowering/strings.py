"""The tables in which compiled code looks up what it needs to know of a string.

A string is only its number in the program's list of strings. A method such as `upper` is applied to every one of them
while compiling, and in play it is a load from the table of the results.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from chickensim.compiler.lowering import numbers, operators
from chickensim.compiler.lowering.builder import Builder
from chickensim.compiler.lowering.calls import intrinsic, known_value
from chickensim.compiler.lowering.program import Program, Unsupported
from chickensim.compiler.lowering.types import INT, STR, Opaque, Operand, scalar_class
from chickensim.compiler.runtime import primitives

PREFIX = "@text."

_NO_RESULT = -(2**63)
_MOST_STRINGS = 20_000
# A method such as `replace` could make longer strings without end.
_MOST_LENGTHENINGS = 2


def complete_table(program: Program) -> None:
    """Add the strings that the tabulated methods make of those which are there."""
    newest, generation = list(program.strings), 0
    while newest and len(program.strings) < _MOST_STRINGS:
        results = [(text, _result(method, text)) for text in newest for method in program.string_methods]
        may_grow, generation = generation < _MOST_LENGTHENINGS, generation + 1
        made = (result for text, result in results if type(result) is str and (may_grow or len(result) <= len(text)))
        newest = [text for text in dict.fromkeys(made) if text not in program.strings]
        program.strings.update({text: number for number, text in enumerate(newest, len(program.strings))})


def _result(method: Callable[[str], Any], text: str) -> Any:
    with contextlib.suppress(TypeError, ValueError, IndexError):
        return method(text)


def _look_up(builder: Builder, text: Operand, table: str, column: Callable[[], list[int]]) -> Operand:
    def line() -> str:
        entries = column()
        return f"{table} = private constant [{len(entries)} x i64] [{', '.join(f'i64 {each}' for each in entries)}]"

    def of(each: Operand) -> Operand:
        if scalar_class((each := operators.enum_value(each)).type) is not str:
            raise Unsupported("the content of text that is put together in play is not known to compiled code")
        address = builder.emit(f"getelementptr inbounds i64, ptr {table}, i64 {numbers.ssa_name(builder, each)}")
        return Operand(INT, (builder.emit(f"load i64, ptr {address}"),))

    builder.program.globals[table] = line
    return builder.split(text, of)


@intrinsic(primitives.opaque_string)
def _opaque_string(builder: Builder) -> Operand:
    return Operand(Opaque(str))


@intrinsic(primitives.string_property)
def _string_property(builder: Builder, text: Operand, fact: Operand) -> Operand:
    strings, name = builder.program.strings, fact.type.value

    def column() -> list[int]:
        ranks = {each: rank for rank, each in enumerate(sorted(strings))}
        return [ranks[each] if name == "rank" else primitives.string_property(each, name) for each in strings]

    return _look_up(builder, text, PREFIX + name, column)


@intrinsic(primitives.tabulated)
def _tabulated(builder: Builder, text: Operand, cls: Operand, *given: Operand) -> Operand:
    program, key = builder.program, ("tabulated", *(each.type for each in given))
    function, *arguments = (known_value(each.type) for each in given)
    if key not in program.memo:
        program.memo[key] = len(program.string_methods)
        program.string_methods.append(lambda each: function(each, *arguments))

    def entry(result: Any) -> int:
        if isinstance(result, str):
            return program.strings.get(result, _NO_RESULT)
        return int(result) if isinstance(result, int) and abs(result) < -_NO_RESULT else _NO_RESULT

    result_for = functools.partial(_result, program.string_methods[program.memo[key]])
    table = f"{PREFIX}{program.memo[key]}"
    found = _look_up(builder, text, table, lambda: [entry(result_for(each)) for each in program.strings])
    builder.guard(builder.emit(f"icmp ne i64 {found.parts[0]}, {_NO_RESULT}"), "a method of a string has no result")
    return Operand(STR, found.parts) if cls.type.value is str else numbers.cast(builder, found, cls.type.value)

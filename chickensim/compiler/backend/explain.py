"""From a page of numba's error text to a place and one sentence."""

import re

from chickensim.compiler.frontend.program import Program, Uncompilable

_STYLE = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'<source (\d+)>(?:", line | \()(\d+)')

_AS_A_LOOP = "write it out with loops, numbers and lists"
_MISSING = "check its spelling, or write it out as a loop"
_CHANGES_A_CONSTANT = "it changes a value from outside the function, and a bot must keep no state; work on a local copy"
_NESTED = "use a NumPy array for a table, such as counts[seat, number]"

# The first pattern that matches gives the reason.
_REASONS = [
    (r"Unknown attribute '(?:append|extend|add|pop|clear|update)' of type (?:Uni)?Tuple", _CHANGES_A_CONSTANT),
    (r"as value is forbidden|>>> setitem\(DictType.*(?:list|set)\(", "a dict cannot hold lists or sets; " + _NESTED),
    (r">>> (?:eq|ne)\((?:Tile|Move)<", "a Tile or Move equals only another; compare move.tile with Tile(6, 4)"),
    (r"Cannot infer the type of variable 'items__0", "nothing shows what these lists or sets will hold; " + _NESTED),
    (r"Unknown attribute '(\w+)' of type (?:Optional\w*\()?(\w+)", "{1} has no compiled attribute '{0}'; " + _MISSING),
    (r"Untyped global name '(\w+)'", "{0} does not compile when it is used like this; write it out, or " + _NESTED),
    (r"Cannot unify (.+?) and (.+?) for '(\w+)", "'{2}' holds both {0} and {1}; keep each variable to one type"),
    (r"Cannot unify (.+?) and (.+?) for", "an expression may be {0} or {1}; keep it to one type"),
    (r"Can't unify return type", "the function returns values of different types; keep it to one"),
    (r"[Cc]annot safely cast (\w+) to (\w+)", "a {0} is stored among {1}s; start them as {0}s too, such as 0.0"),
    (r"Cannot infer the type of variable '(\w+)", "nothing shows what '{0}' will hold; give it a first item"),
    (
        r"cannot type infer runaway recursion",
        "a recursive function needs a return that comes before its recursive call",
    ),
    (r"Undecided type", "nothing shows what a new list, set or dict will hold; " + _NESTED),
    (r"exception_match", "`except` compiles only as `except Exception`; test with `if` beforehand"),
    (r">>> setitem\((?:readonly|UniTuple|Tuple|FrozenDict)", _CHANGES_A_CONSTANT),
    (r">>> (\w+)\((.*)\)", "{0}({1}) does not compile; " + _AS_A_LOOP),
    (r"Invalid use of (\w+) with parameters \((.*)\)", "{0}({1}) does not compile; " + _AS_A_LOOP),
    (r"unsupported opcode \(MATCH_", "`case` compiles with plain values, and with tuples for `match (a, b)`; use `if`"),
    (r"unsupported opcode \((\w+)\)", "this construct ({0}) does not compile; " + _AS_A_LOOP),
]

_PLAIN_NAMES = [
    (r"<iv=[^<>]*>", ""),
    (r"(?<=[A-Z][a-z])(\w*)<[^<>]*>", r"\1"),
    (r"(?<=[A-Z][a-z])(\w*)<[^<>]*>", r"\1"),
    (r"Literal\[(\w+)\]\([^()]*\)", r"\1"),
    (r"\bunicode_type\b", "str"),
    (r"\b(int|float)64\b", r"\1"),
    (r"\b(?:UniTuple|Moves|Numbers|History)\b", "tuple"),
    (r"\bCodedRules\b", "Rules"),
    (r"\bDictType\b", "dict"),
    (r"\bimpl_", ""),
    (r"__\d+\b", ""),
]


def explain(error: Exception, program: Program) -> Uncompilable:
    text = _STYLE.sub("", str(error))
    # Inner calls come first in the text, and they are the nearest to the cause.
    place = _PLACE.search(text)
    source, line = (int(place[1]), int(place[2])) if place else (0, program.first_line)
    reason = _reason(text) or f"numba refuses it ({_first_line(text) or type(error).__name__}); {_AS_A_LOOP}"
    reason = re.sub(r"_cs_\w+", lambda name: program.spellings.get(name[0], "a value"), reason)
    for pattern, plain in _PLAIN_NAMES:
        reason = re.sub(pattern, plain, reason)
    return Uncompilable(source, line, reason[:300])


def _reason(text: str) -> str:
    for pattern, wording in _REASONS:
        if found := re.search(pattern, text):
            return wording.format(*found.groups())
    return ""


def _first_line(text: str) -> str:
    lines = (line.strip() for line in text.splitlines())
    return next((line for line in lines if line and not line.startswith("Failed in")), "")

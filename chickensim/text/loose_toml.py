"""Rewrites TOML as people type it into TOML proper, in one pass and line for line, and holds it to the limits."""

import json
import re
from collections.abc import Iterable, Iterator

from chickensim.errors import InputError, shown
from chickensim.limits import MAX_NUMBER_LENGTH, MAX_TOML_DEPTH, MAX_TOML_TOKENS
from chickensim.text.names import match_name

_GAP = re.compile(r"(?:[\s\u200b]++|#[^\n]*+)++")
_STRING = re.compile(
    r'''"""(?:[^"\\]|\\(?s:.)|"(?!""))*+"{3,5}|"(?!"")(?:[^"\\\n]|\\.)*+"'''
    r"""|'''(?:[^']|'(?!''))*+'{3,5}|'(?!'')[^'\n]*+'"""
)
_CURLY_STRING = re.compile(
    r'["\u201c-\u201e]([^"\u201c-\u201e\n]*+)["\u201c-\u201e]'
    r"|['\u2018\u2019]([^'\u2018\u2019\n]*+)['\u2018\u2019]"
)
_BARE_KEY = re.compile(r"[\w\u2010-\u2015-]++(?:[^\S\n]++[\w\u2010-\u2015-]++)*+")
# By the bracket that is open.
_BARE_VALUE = {
    "": re.compile(r"""(?!["'])[^#\n]++"""),
    "[": re.compile(r"""[^"'\[\]{},#\n]++"""),
    "{": re.compile(r"""[^"'\[\]{},#\n]++"""),
}
_NUMBER_OR_FLAG = re.compile(
    r"true|false|[+-]?(inf|nan)|0[xob][0-9a-fA-F_]++"
    r"|[+-]?(0|[1-9][0-9_]*+)(\.[0-9][0-9_]*+)?([eE][+-]?[0-9][0-9_]*+)?"
)
_DIGIT_GROUP = re.compile(r"0[0-9]{2}")
_CLEAR_COMMENT = re.compile(r"(?<=\s)#(?=\s|\Z)(?![^\S\n]*+\d)")


def strict_toml(text: str, name: str, free_text: Iterable[str] = ()) -> str:
    """The text with its keys and words in quotes. What cannot be mended is left for the parser to refuse.

    The keys in `free_text` take values that might hold a `#`, so there only a clear comment is taken for one.
    """
    scanner = _Scanner(text, free_text)
    try:
        return "".join(scanner.tokens())
    except InputError as error:
        line = text.count("\n", 0, scanner.position) + 1
        raise InputError(f"{name}:{line}: {error}") from None


class _Scanner:
    def __init__(self, text: str, free_text: Iterable[str]) -> None:
        self._text, self._free_text = text, list(free_text)
        self.position = 0
        self._brackets = [""]
        self._key: list[str] = []
        self._wants_key = True

    def tokens(self) -> Iterator[str]:
        for _ in range(MAX_TOML_TOKENS + 1):
            if gap := self._take(_GAP):
                yield "\n" * gap.count("\n") or " "
                if "\n" in gap and not self._brackets[-1]:
                    self._begin_key()
            token = self._key_token() if self._wants_key else self._value_token()
            if token is None:
                yield self._text[self.position :]
                return
            if max(len(self._key), len(self._brackets) - 1) > MAX_TOML_DEPTH:
                raise InputError(f"a key or a value is nested more than {MAX_TOML_DEPTH} deep, which is the limit.")
            yield token
        raise InputError(f"the file has more than {MAX_TOML_TOKENS:,} keys, values and signs, which is the limit.")

    def _key_token(self) -> str | None:
        if bare := self._take(_BARE_KEY):
            self._key.append(bare)
            return _quoted(bare)
        if string := self._string():
            self._key.append(string[1:-1])
            return string
        sign = self._sign(".=}" if self._brackets[-1] else ".=[]")
        self._wants_key = sign not in ("=", "}")
        if sign == "}":
            self._brackets.pop()
        return sign

    def _value_token(self) -> str | None:
        sign = self._sign("[{]}," if self._brackets[-1] else "[{")
        if sign is None:
            return self._string() or self._bare_value()
        if sign in "[{":
            self._brackets.append(sign)
        elif sign in "]}":
            self._brackets.pop()
        if sign in "{," and self._brackets[-1] == "{":
            self._begin_key()
        return sign

    def _bare_value(self) -> str | None:
        value = self._take(_BARE_VALUE[self._brackets[-1]]).replace("\u200b", "").strip()
        if not value:
            return None
        if _NUMBER_OR_FLAG.fullmatch(value):
            if len(value) > MAX_NUMBER_LENGTH:
                raise InputError(f"a number has more than {MAX_NUMBER_LENGTH} digits, which is the limit.")
            return value
        if self._brackets[-1] == "[" and _DIGIT_GROUP.fullmatch(value):
            raise InputError("in a list, a comma begins the next item. Write thousands without one, like 2000.")
        if ", " in value:
            raise InputError(f"{shown(value)} may be a list or text. Put a list in [brackets], and text in quotes.")
        meets_hash = self._text.startswith("#", self.position) and not _CLEAR_COMMENT.match(self._text, self.position)
        if meets_hash and self._key and match_name(self._key[-1], self._free_text):
            raise InputError(
                f"the # after {shown(value)} may be part of the text, or begin a comment. Put the text in quotes."
            )
        return _quoted(value)

    def _string(self) -> str | None:
        if straight := self._take(_STRING):
            return straight
        if self._text.startswith(('"""', "'''"), self.position):
            return None
        curly = self._take(_CURLY_STRING)
        return _quoted(curly[1:-1]) if curly else None

    def _begin_key(self) -> None:
        self._key, self._wants_key = [], True

    def _sign(self, signs: str) -> str | None:
        sign = self._text[self.position : self.position + 1]
        if not sign or sign not in signs:
            return None
        self.position += 1
        return sign

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self.position)
        if match is None:
            return ""
        self.position = match.end()
        return match[0]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

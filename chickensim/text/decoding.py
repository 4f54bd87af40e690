"""Reads the text of a user's file, in whichever encoding their editor saved it."""

import codecs
import math
import os
import re
import sys
from pathlib import Path
from typing import BinaryIO

from chickensim.errors import InputError
from chickensim.limits import MAX_TOML_BYTES
from chickensim.text.progress import note

_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_CODE_FENCE = re.compile(r"\A(\s*)```\w*[ \t]*$|^```\s*\Z", re.MULTILINE)


def read_text(path: str | os.PathLike[str], max_bytes: int = MAX_TOML_BYTES) -> str:
    """A file's text, whatever its encoding, with every line ending in a plain newline."""
    name = os.fspath(path)
    try:
        file = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if file.is_dir():
            raise InputError(f"{name or '.'} is a folder, and a file is needed.")
        with file.open("rb") as stream:
            return _read_stream(stream, name, max_bytes)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None


def read_standard_input(max_bytes: int) -> str:
    """The text that is piped in, decoded and tidied as `read_text` does for a file."""
    return _read_stream(sys.stdin.buffer, "standard input", max_bytes)


def decode_text(data: bytes | bytearray, name: str, warn: bool = False) -> str:
    """The text that these bytes hold as UTF-8, UTF-16, UTF-32 or Windows-1252. `name` is for the messages."""
    if b"\0" in data[:4] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _decode_wide(data, name)
    # Not left to the detector, which takes some short files in a code page, or even in UTF-8, for UTF-16.
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        if warn:
            note(f"{name} is not UTF-8, and is read as Windows-1252. For any other code page, save it as UTF-8.")
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


def _decode_wide(data: bytes | bytearray, name: str) -> str:
    import charset_normalizer  # few files need it, and every command and worker would wait for it

    match = charset_normalizer.from_bytes(bytes(data), cp_isolation=_WIDE_ENCODINGS, threshold=math.inf).best()
    if match is None:
        raise InputError(f"{name} begins as UTF-32 or UTF-16 text, but is damaged or cut short.")
    return str(match)


def _read_stream(stream: BinaryIO, name: str, max_bytes: int) -> str:
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        if len(data) > max_bytes:
            raise InputError(f"{name} is larger than the limit of {max_bytes / 2**20:g} MB.")
    # Files joined with `cat` have a mark at each seam, and DOS tools end a file with Ctrl-Z.
    text = decode_text(data, name, warn=True)
    text = text.replace("\ufeff", "").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if control := _CONTROL_CHARACTER.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"{name}:{line}: this is not plain text: it holds the control character {control[0]!r}.")
    # Text copied from a page or a chat often brings its Markdown fence along.
    return _CODE_FENCE.sub(r"\1", text) if "```" in text else text

"""Read files, names and numbers as people type and save them."""

import codecs
import os
import re
import sys
from pathlib import Path
from typing import BinaryIO

from chickensim.errors import InputError
from chickensim.limits import MAX_TOML_BYTES

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Without a mark, a wide encoding shows in which of the first four bytes are zero.
_ZERO_PATTERNS = {
    (False, True, True, True): "utf-32-le",
    (True, True, True, False): "utf-32-be",
    (False, True, False, True): "utf-16-le",
    (True, False, True, False): "utf-16-be",
}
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
    """Like `read_text`, for what is piped in."""
    return _read_stream(sys.stdin.buffer, "standard input", max_bytes)


def _read_stream(stream: BinaryIO, name: str, max_bytes: int) -> str:
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        if len(data) > max_bytes:
            raise InputError(f"{name} is larger than the limit of {max_bytes / 2**20:g} MB.")
    # Files joined with `cat` have a mark at each seam, and DOS tools end a file with Ctrl-Z.
    text = _decode(data, name).replace("\ufeff", "").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if control := _CONTROL_CHARACTER.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"{name}:{line}: this is not plain text: it holds the control character {control[0]!r}.")
    # Text copied from a page or a chat often brings its Markdown fence along.
    return _CODE_FENCE.sub(r"\1", text) if "```" in text else text


def _decode(data: bytearray, name: str) -> str:
    marked = (encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if data.startswith(mark))
    wide = next(marked, None) or _ZERO_PATTERNS.get(tuple(byte == 0 for byte in data[:4]))  # type: ignore[arg-type]
    try:
        return data.decode(wide or "utf-8")
    except UnicodeDecodeError:
        if wide:
            raise InputError(f"{name} begins as {wide.upper()} text, but is damaged or cut short.") from None
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")

"""Reads the text of a user's file, in whichever encoding their editor saved it."""

import codecs
import os
import re
import sys
from pathlib import Path
from typing import BinaryIO

from chickensim.errors import InputError
from chickensim.limits import MAX_TOML_BYTES
from chickensim.text.progress import note

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"]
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
            return read_stream(stream, name, max_bytes)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None


def read_standard_input(max_bytes: int) -> str:
    """The text that is piped in, decoded and tidied as `read_text` does for a file."""
    return read_stream(sys.stdin.buffer, "standard input", max_bytes)


def decode_text(data: bytes | bytearray, name: str, warn: bool = False) -> str:
    """The text that these bytes hold as UTF-8, UTF-16, UTF-32 or Windows-1252. `name` is for the messages.

    With `warn`, the user is told when the text is taken for Windows-1252, since any other code page looks the same.
    """
    import chardet  # It is slow to import, and many commands read no file of the user's.

    # DOS tools end a text file with Ctrl-Z, which chardet would take for a sign of a binary file.
    found = chardet.detect(data.rstrip(b"\x1a"), include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if found is None:
        raise InputError(f"{name} is not plain text. Save it as a text file in UTF-8.")
    is_code_page = codecs.lookup(found).name == "cp1252"
    if is_code_page and warn and not data.isascii():
        note(f"{name} is not UTF-8, and is read as Windows-1252. For any other code page, save it as UTF-8.")
    try:
        # A comment in another code page may hold bytes that Windows-1252 lacks, and it does no harm.
        return data.removeprefix(codecs.BOM_UTF8).decode(found, "replace" if is_code_page else "strict")
    except UnicodeDecodeError:
        raise InputError(f"{name} begins as {found.upper()} text, but is damaged or cut short.") from None


def read_stream(stream: BinaryIO, name: str, max_bytes: int) -> str:
    """`read_text`, for a file that is open. `name` is for the messages."""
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

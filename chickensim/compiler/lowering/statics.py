"""The objects from the top of a bot's file, as data in its module.

Most are constant. Those that the code writes to lie together in the image, of which each seat has its own copy.
"""

import re
from collections.abc import Iterator

from chickensim.compiler.lowering.program import Program
from chickensim.compiler.lowering.types import POINTER
from chickensim.compiler.runtime.collector import HEADER_BYTES

IMAGE, FIRST_IMAGE = "@image", "@first_image"

_PADDING = "[0 x i128]"  # takes no room, and aligns what follows


def data_of_statics(program: Program) -> list[str]:
    """Types must be final by now, since they decide the layouts."""
    image, lines, contents = program.layout(IMAGE), [], []
    for name, static in program.statics.items():
        llvm_type, content = static.definition()
        if static.kind not in program.written:
            lines.append(f"{name} = private constant {llvm_type} {content}, align {static.alignment}")
            continue
        _, index = image.indices(name, (_PADDING, llvm_type))
        address = f"getelementptr inbounds (%whole_image, ptr {IMAGE}, i32 0, i32 1, i32 {index})"
        lines.append(f"{name} = private alias i8, ptr {address}")
        contents += [f"{_PADDING} zeroinitializer", f"{llvm_type} {content}"]
    if program.remembers:
        # It has a header like any other object, so the collector can start from it.
        pointers = f"ptrtoint (ptr {pointer_map(program, image.name)} to i64)"
        header = f"[{HEADER_BYTES // 8} x i64]"
        words = ", ".join(f"i64 {word}" for word in (0, _offset(image.name, "1"), pointers, 0, 0, 0))
        whole = f"%whole_image {{{header} [{words}], {image.name} {{{', '.join(contents)}}}}}, align 64"
        lines.insert(0, f"%whole_image = type {{{header}, {image.name}}}")
        lines += [f"{IMAGE} = internal global {whole}", f"{FIRST_IMAGE} = private constant {whole}"]
    return lines


def pointer_map(program: Program, llvm_type: str) -> str:
    """The name of the data that tells the collector where the pointers are in one of this type."""
    name = program.memo.setdefault(("pointer map", llvm_type), f"@pointer_map{len(program.globals)}")

    def line() -> str:
        offsets = [_offset(llvm_type, f"0{path}") for path in _pointer_paths(program, llvm_type)]
        words = [f"i64 {word}" for word in (_offset(llvm_type, "1"), len(offsets), *offsets)]
        return f"{name} = private constant [{len(words)} x i64] [{', '.join(words)}]"

    program.globals[name] = line
    return name


def _offset(llvm_type: str, indices: str) -> str:
    return f"ptrtoint (ptr getelementptr ({llvm_type}, ptr null, i32 {indices}) to i64)"


def _pointer_paths(program: Program, llvm_type: str) -> Iterator[str]:
    """For each pointer within a type, the indices that lead to it."""
    parts = []
    if llvm_type == POINTER:
        yield ""
    elif llvm_type.startswith("%"):
        parts = [part for each in program.layouts.values() if each.name == llvm_type for _, part, _ in each.fields]
    elif array := re.fullmatch(r"\[(\d+) x (.*)\]", llvm_type):
        paths = list(_pointer_paths(program, array[2]))
        yield from (f", i32 {index}{path}" for path in paths for index in range(int(array[1])))
    elif POINTER in llvm_type:
        parts = llvm_type.strip("{}").split(", ")
    for index, part in enumerate(parts):
        yield from (f", i32 {index}{path}" for path in _pointer_paths(program, part))

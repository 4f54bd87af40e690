"""Where a report goes, and its files in each format."""

import base64
import contextvars
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from chickensim.errors import InputError, did_you_mean, shown
from chickensim.report.charts import draw_charts
from chickensim.report.findings import Findings
from chickensim.report.page import compose
from chickensim.report.plotting import WIDTH, image_bytes
from chickensim.report.viewer import viewer_fragment
from chickensim.text import escaping
from chickensim.text.escaping import printable
from chickensim.text.files import write_whole
from chickensim.text.names import match_name
from chickensim.text.paths import is_path

FORMATS = ("html", "md", "csv", "png", "svg")

_PAGE_SUFFIXES = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}


@dataclass(frozen=True)
class Destination:
    """A file for a page, and a folder for tables or charts."""

    path: Path
    format: str

    @classmethod
    def of(cls, out: str | os.PathLike[str] | None, format: str | None, run_folder: Path | None) -> "Destination":
        """The destination that `--out` and `--format` name. Raises InputError."""
        if format is not None:
            format = _format_named(format)
        if out is None:
            stem, format = run_folder / "report" if run_folder else Path("chickensim-report"), format or "html"
            return cls(Path(f"{stem}.{format}" if format in _PAGE_SUFFIXES.values() else f"{stem}-{format}"), format)
        if not is_path(out):
            raise InputError(f"--out must be a path, not {shown(out)}.")

        path = Path(os.path.expanduser(out))  # noqa: PTH111 - Path.expanduser raises for an unknown user
        is_folder = os.path.isdir(path) or os.fspath(out).endswith(("/", os.sep))  # noqa: PTH112 - never raises
        suffix = "" if is_folder else path.suffix.lower()
        implied = _PAGE_SUFFIXES.get(suffix)
        if implied and format not in (None, implied):
            raise InputError(f"--out {path} and --format {format} disagree. Leave one of them out.")
        if suffix[1:] in FORMATS and not implied:
            raise InputError(
                f"--out {path} is one file, but each table or chart gets its own."
                f" Name a folder: --format {suffix[1:]} --out {path.with_suffix('')}"
            )
        if suffix and not implied and not format:
            raise InputError(f"--out {path} must end in .html or .md, or be a folder. Or else give --format.")
        format = format or implied or "html"
        return cls(path / f"report.{format}" if format in _PAGE_SUFFIXES.values() and not suffix else path, format)


def write_report(
    find: Callable[[], Findings], out: str | os.PathLike[str] | None, format: str | None, run_folder: Path | None
) -> Path:
    """Write a report, and return its path. Raises InputError.

    The destination is checked before `find` replays any deal, and nothing is written until everything is drawn.
    """
    destination = Destination.of(out, format, run_folder)
    findings = find()
    files = _files(findings, destination)
    if not files:
        what = "tables" if destination.format == "csv" else "charts"
        raise InputError(f"this run has no {what} to export. {findings.missing or 'It has no finished deal.'}")
    for path, content in files.items():
        _write(path, content.encode() if isinstance(content, str) else content)
    return destination.path


def _format_named(format: object) -> str:
    name = match_name(str(format).removeprefix("."), (*FORMATS, "markdown"))
    if name is None:
        raise InputError(f"--format cannot be {shown(format)}. {did_you_mean(str(format), FORMATS)}")
    return "md" if name == "markdown" else name


def _files(findings: Findings, destination: Destination) -> Mapping[Path, str | bytes]:
    path, format = destination.path, destination.format
    if format == "csv":
        return {path / f"{name}.csv": escaping.csv_text(table) for name, table in findings.tables.items()}
    if format in ("png", "svg"):
        return {path / f"{name}.{format}": image_bytes(chart, format) for name, chart in draw_charts(findings).items()}
    charts, images = _drawn_while_coaching(findings, *(("svg", 100) if format == "html" else ("png", 120)))
    if format == "html":
        return {path: _html(findings, charts, images)}
    folder = f"{path.stem}-images"
    page = _render(
        "report.md.jinja", findings, escaping.markdown_text, charts=charts, folder=quote(os.fsencode(folder))
    )
    return {**{path.with_name(folder) / f"{name}.png": image for name, image in images.items()}, path: page}


def _drawn_while_coaching(findings: Findings, format: str, dpi: int) -> tuple[dict[str, Figure], dict[str, bytes]]:
    """The charts and their images. Drawing keeps this process busy, and the coach keeps the workers busy."""

    def draw() -> tuple[dict[str, Figure], dict[str, bytes]]:
        charts = draw_charts(findings)
        return charts, {name: image_bytes(chart, format, dpi) for name, chart in charts.items()}

    with ThreadPoolExecutor(1) as thread:
        drawing = thread.submit(contextvars.copy_context().run, draw)
        if findings.deals:
            _ = findings.coached
        return drawing.result()


def _html(findings: Findings, charts: Mapping[str, Figure], svgs: Mapping[str, bytes]) -> str:
    images = {
        name: {
            "title": chart.get_label(),
            "data": base64.b64encode(svgs[name]).decode(),
            "width": round(96 * chart.get_figwidth()),
            "height": round(96 * chart.get_figheight()),
            "wide": chart.get_figwidth() > WIDTH,
        }
        for name, chart in charts.items()
    }
    colours = {printable(name): colour for name, colour in findings.colours.items()}
    return _render(
        "report.html.jinja", findings, printable, charts=images, viewer=lambda rounds: viewer_fragment(rounds, colours)
    )


def _render(template: str, findings: Findings, text: Callable[[str], str], **values: Any) -> str:
    templates = Environment(
        loader=PackageLoader("chickensim.report"),
        autoescape=".html" in template,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"text": text, "printable": printable, "code": escaping.markdown_code}
    descriptions = {bot.name: bot.description for bot in findings.run.bots}
    return templates.get_template(template).render(
        page=compose(findings), colours=findings.colours, descriptions=descriptions,
        markdown_table=escaping.markdown_table, **values,
    )  # fmt: skip


def _write(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        reason = f"{error.filename} is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write {path}: {reason}. Choose another place with --out.") from None

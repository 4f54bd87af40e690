"""The files that a finished study leaves: a tidy table, a chart for each part, and a page."""

import re

import pandas as pd

from chickensim.report.plotting import image_bytes
from chickensim.study.charts import chart_of
from chickensim.study.findings import FIGURES
from chickensim.study.plan import Study
from chickensim.study.tables import interval_note, rows_of, setting_text, table_of
from chickensim.text.escaping import csv_text, markdown_table, markdown_text

TABLE, PAGE = "results.csv", "README.md"
_DECIMALS = 5


def file_names(study: Study) -> list[str]:
    return [TABLE, PAGE, *_chart_names(study)]


def _chart_names(study: Study) -> list[str]:
    words = ["-".join(re.findall("[a-z0-9]+", part.title.lower()))[:60] or "chart" for part in study.parts]
    return [f"{number}-{name}.svg" for number, name in enumerate(words, 1)]


def files_of(study: Study, frame: pd.DataFrame) -> dict[str, bytes]:
    table = csv_text(frame.round(dict.fromkeys(FIGURES, _DECIMALS)), index=False)
    charts = [image_bytes(chart_of(part, rows_of(frame, part)), "svg") for part in study.parts]
    return dict(zip(file_names(study), [table.encode(), _page(study, frame).encode(), *charts], strict=True))


def _page(study: Study, frame: pd.DataFrame) -> str:
    blocks = [f"# {markdown_text(study.title)}", markdown_text(study.question)]
    for part, chart in zip(study.parts, _chart_names(study), strict=True):
        rows = rows_of(frame, part)
        blocks += [
            f"## {markdown_text(part.title)}" * (part.title != study.title),
            markdown_text(part.question),
            markdown_text(f"Played with: {setting_text(part, rows)}."),
            f"![A chart of {markdown_text(part.measures[0].name)}]({chart})",
            markdown_table(*table_of(part, rows)),
        ]
    command = "chickensim experiment" + " --isolate" * study.isolated
    measures = dict.fromkeys(measure for part in study.parts for measure in part.measures)
    blocks += [
        "## How to read this",
        "\n".join(f"- `{measure.name}`: {measure.meaning}." for measure in measures),
        f"{interval_note(frame)} [{TABLE}]({TABLE}) holds every figure.",
        f"Written by `{command}` from {markdown_text(study.file_name)}, with seed {study.seed}.",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"

"""The committed studies, the guide that is written from them, and the bot that plays its rules."""

import re
import textwrap
from pathlib import Path

import pandas as pd
import pytest
from in_process import job_for

from chickensim import position
from chickensim.analysis.tally import MEASURES, units
from chickensim.bots import kitchen_table
from chickensim.jobs.batch import play_deals
from chickensim.roster.shipped import shipped_bots
from chickensim.study.plan import read_study

ROOT = Path(__file__).resolve().parents[2]
STUDIES = ["ladder", "folk-advice", "house-rules", "luck-and-skill"]
FIGURE = re.compile(r"\[([-+\d][^\]]*)\]\(([\w-]+)/README\.md#([\w-]+)\)")


def table_of(study):
    return pd.read_csv(ROOT / "results" / study / "results.csv")


def guide():
    return (ROOT / "results/README.md").read_text(encoding="utf-8")


def test_the_guide_is_what_the_tables_give(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from experiments.guide import guide_text

    assert guide() == guide_text()


def test_every_figure_in_the_guide_is_in_the_table_that_it_links_to():
    tables = {study: table_of(study) for study in STUDIES}
    figures = FIGURE.findall(guide())
    assert len(figures) > 80
    for text, study, anchor in figures:
        rows = tables[study][tables[study]["part"].str.lower().str.replace(" ", "-") == anchor]
        assert f"## {rows['part'].iloc[0]}\n" in (ROOT / "results" / study / "README.md").read_text(encoding="utf-8")
        means = rows["mean"]
        reaches = rows["joint_high"].fillna(rows["high"]) - means
        if "±" in text:
            pairs = zip(means, reaches, strict=True)
            found = {f"{mean * by:+z.1f} ± {max(reach * by, 0.1):.1f}" for mean, reach in pairs for by in (1, 10)}
            assert text in found
        elif " to " in text:
            margins = rows[rows["measure"] == "margin"].pivot(index="players", columns="bot", values="mean")
            assert text.split()[0] in {f"{share:.0%}" for share in margins["kitchen_table"] / margins["champion"]}
        else:
            assert text in {f"{mean:.0%}" if "%" in text else f"{mean:.1f}" for mean in means}
    assert re.findall(r"\d\.\d|± \d|(?<!95)%", FIGURE.sub("", guide())) == []


@pytest.mark.parametrize("name", STUDIES)
def test_each_committed_table_covers_its_study_in_full(name):
    study, table = read_study(ROOT / "experiments" / f"{name}.toml"), table_of(name)
    assert list(table["part"].unique()) == [part.title for part in study.parts]
    for part in study.parts:
        rows = table[table["part"] == part.title]
        assert len(rows.drop_duplicates(["rules", "players", *part.options])) == len(part.cells)
        assert set(rows["measure"]) == {measure.name for measure in part.measures}
        assert set(rows["bot"]) == {bot.name for bot in part.bots}
        assert rows["rounds"].min() >= part.rounds


def test_the_ladder_has_every_shipped_bot_under_every_preset():
    for _, rows in table_of("ladder").groupby("rules"):
        assert set(rows["bot"]) == {Path(name).name for name in shipped_bots()}


def test_a_committed_figure_can_be_played_again():
    row = table_of("ladder").query("rules == 'texas' and players == 4 and bot == 'kitchen_table'").iloc[0]
    job = job_for(["kitchen_table"], against="heaviest", seed=read_study(ROOT / "experiments/ladder.toml").seed)
    total = play_deals(job, 0, int(row["deals"])).tally.sums[MEASURES.index("margin"), 0]
    assert total / units(job.rules)["margin"] / row["deals"] == pytest.approx(row["mean"], abs=1e-5)


def test_the_studies_in_the_manual_can_be_read(tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/experiments.md").read_text(encoding="utf-8"), re.DOTALL)
    cells = []
    for example in examples:
        (tmp_path / "study.toml").write_text(textwrap.dedent(example))
        cells.append([len(part.cells) for part in read_study(tmp_path / "study.toml").parts])
    assert cells == [[3], [3, 2]]


@pytest.mark.parametrize(
    ("rule", "view", "with_it", "without_it"),
    [
        ("doubles", {"hand": "3-3 8-7 8-1 7-1", "ends": [3, 8, 8]}, "3-3", "8-7"),
        ("guards", {"hand": "8-7 8-1 2-1", "ends": [8, 8]}, "8-1", "8-7"),
        ("shutting", {"hand": "8-7 5-7 8-1 5-1", "ends": [5, 8, 8]}, "5-7", "8-7"),
        ("shutting", {"hand": "8-7 2-1 8-1 2-7", "ends": [1, 8, 8], "players": 2}, "1-8", "8-7"),
        ("blanks", {"hand": "8-7 0-7 8-1 0-1", "ends": [0, 0, 8, 8]}, "0-7", "8-7"),
        ("blanks", {"hand": "8-7 8-0 7-1 0-0", "ends": [8, 8]}, "8-0", "8-7"),
    ],
)
def test_each_kitchen_table_rule_changes_the_move_as_the_guide_says(rule, view, with_it, without_it):
    assert str(kitchen_table.choose(position(**view))) == with_it
    assert str(kitchen_table.choose(position(**view), **{rule: False})) == without_it

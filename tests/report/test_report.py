"""The report as its users meet it: odd runs, odd names, each format, the command and a browser."""

import csv
import dataclasses
import html
import io
import json
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser import DESKTOP, PHONE, SMALL_PHONE, chromium, open_page, out_of_sight  # noqa: F401
from in_process import job_for
from markdown_it import MarkdownIt
from matplotlib.figure import Figure
from pasting import assert_gains, copied, pasted
from test_report_figures import findings_of, run_of

import chickensim
from chickensim.analysis.tally import Tally
from chickensim.coaching import budget
from chickensim.errors import InputError
from chickensim.faults.fault import Fault
from chickensim.report import advice
from chickensim.report.formats import Destination, write_report
from chickensim.report.page import compose
from chickensim.report.palette import bot_colours
from chickensim.text.escaping import csv_text, markdown_code, markdown_table, markdown_text, printable

ODD_NAMES = ['=1+1</script><img src=x onerror="alert(1)">', r"$\frac$ *a* | [b](c) `d` \$ {{e}}", "_鶏\x1b_"]
ODD_DOCSTRING = "<b>bold</b> & **strong** ![x](y)"
TWO = ["random_move", "heaviest"]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def small_run(bots, deals, **options):
    return run_of(job_for(bots, plain=True, **options), deals)


def text_of(findings):
    page = compose(findings)
    parts = [page.headline, *page.verdict, *page.cautions]
    for section in page.sections:
        parts += [*section.paragraphs, *(code for _, code in section.code)]
        parts += [cell for table in section.tables for row in table.rows for cell in row]
    text = "\n".join(parts)
    assert not re.search(r"\b(nan|inf|None)\b", text)
    return text


def written(findings, path, format=None):
    return write_report(lambda: findings, path, format, None)


@pytest.fixture(scope="module")
def run():
    return small_run(["heaviest", "random_move", "doubles_first"], 30)


@pytest.fixture(scope="module")
def odd(run):
    renamed = zip(run.bots, ODD_NAMES, strict=True)
    bots = tuple(dataclasses.replace(bot, name=name, description=ODD_DOCSTRING) for bot, name in renamed)
    return findings_of(dataclasses.replace(run, bots=bots), FOLLOWED_ROUNDS=90)


def without_replay(run, **changes):
    return findings_of(dataclasses.replace(run, engine_version=0, **changes))


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_the_page_works_offline_and_names_stay_text(odd, open_page, tmp_path_factory, size):  # noqa: F811
    path = tmp_path_factory.getbasetemp() / "odd.html"
    page = open_page(path if path.exists() else written(odd, path), size)
    assert set(ODD_NAMES[:2]) < set(page.locator("#standings .bot").all_text_contents())
    assert page.locator("#style q").all_text_contents() == [ODD_DOCSTRING] * 3
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 15
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]

    page.select_option("select.rv-title", index=1)
    turns = len(odd.sample.worst[odd.order[0]].record.turns)
    assert page.inner_text(".rv-count") == f"0 / {turns}"
    assert page.inner_text(".rv-command").startswith("chickensim watch ")
    assert page.locator("[data-table=head_to_head] thead th").all_text_contents()[1:] == list(map(printable, odd.names))
    page.locator("#rounds").evaluate("section => (section.scrollIntoView(), document.activeElement.blur())")
    page.keyboard.press("End")
    assert page.inner_text(".rv-count") == f"{turns} / {turns}"
    page.keyboard.press("Home")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert page.inner_text(".rv-count") == f"3 / {turns}"
    page.set_viewport_size({"width": SMALL_PHONE[0], "height": SMALL_PHONE[1]})
    page.locator(".round-viewer").evaluate("viewer => viewer.scrollIntoView()")
    assert out_of_sight(page) == []


def test_names_stay_text_in_charts(odd, tmp_path):
    folder = written(odd, tmp_path, "svg")
    for name in ("margin", "head_to_head", "sources_by_tile"):
        text = "".join(each.text for each in ElementTree.parse(folder / f"{name}.svg").findall(".//{*}text"))
        assert ODD_NAMES[1].replace(" ", "") in text.replace(" ", "")


def test_names_stay_text_in_markdown(odd, tmp_path):
    rendered = MARKDOWN.render(written(odd, tmp_path / "my (1) report.md").read_text(encoding="utf-8"))
    tags = set(re.findall(r"<(\w+)", rendered))
    assert tags <= {"h1", "h2", "p", "ul", "li", "img", "table", "thead", "tbody", "tr", "th", "td", "pre", "code"}
    assert {*ODD_NAMES[:2]} < {html.unescape(cell) for cell in re.findall("<td>(.*)</td>", rendered)}
    assert ODD_DOCSTRING in html.unescape(rendered)
    images = re.findall(r'<img src="my%20%281%29%20report-images/(.*?)"', rendered)
    assert sorted(images) == sorted(path.name for path in (tmp_path / "my (1) report-images").iterdir())
    assert len(images) == rendered.count("<img") == 15


@pytest.mark.parametrize(
    "text", ["# a", "1. a", "- a", "---", "> a", "a_b _c_", "~~a~~", "&lt;", "a\\", "<http://a.b>"]
)
def test_markdown_escaping(text):
    assert MARKDOWN.render(markdown_text(text)) == f"<p>{html.escape(text)}</p>\n"
    assert f"<td>{html.escape(text)}</td>" in MARKDOWN.render(markdown_table(["a"], [[text]]))
    assert MARKDOWN.render(markdown_code(f"```\n{text}")) == f"<pre><code>```\n{html.escape(text)}\n</code></pre>\n"


def test_names_stay_text_in_a_spreadsheet(odd, tmp_path):
    folder = written(odd, tmp_path / "tables", "csv")
    assert {path.stem for path in folder.iterdir()} == set(odd.tables)
    cells = [
        cell for path in folder.iterdir() for row in csv.reader(io.StringIO(path.read_text("utf-8"))) for cell in row
    ]
    assert f"'{ODD_NAMES[0]}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    assert pd.read_csv(folder / "standings.csv")["margin"].tolist() == pytest.approx(
        [*odd.tables["standings"]["margin"]]
    )
    frame = pd.DataFrame({"@a": ["-b", "c;=d"], "e": [-1.5, np.inf]})
    assert csv_text(frame, index=False) == "'@a,e\n'-b,-1.5\nc;'=d,\n"


def test_thirty_bots_have_thirty_colours():
    assert len(set(bot_colours(map(str, range(30))).values())) == 30


def test_ten_rounds_claim_nothing(tmp_path):
    findings = findings_of(small_run(["heaviest", "random_move", "variety"], 1, players=2))
    text = text_of(findings)
    for words in ("Too close to call", "One deal gives no intervals", "too few deals", "no clear effect", "± ?"):
        assert words in text
    assert not re.search(r"± \d|is real|often than|Rock, paper", text)
    assert written(findings, tmp_path).stat().st_size > 0


def test_a_stopped_run_says_so_and_its_command_plays_what_was_played(run):
    text = text_of(without_replay(run, rounds=10_000, dropped=(Fault("broken", "raised KeyError"),)))
    assert "stopped after 900 of its 10,000 rounds" in text
    assert "--rounds 900 " in text
    assert "Dropped, and in none of these figures: broken raised KeyError" in text


def test_a_run_of_no_deals(run, tmp_path):
    findings = findings_of(dataclasses.replace(run, tally=Tally.empty(3)))
    assert "No result yet" in written(findings, tmp_path).read_text(encoding="utf-8")
    with pytest.raises(InputError, match="no tables to export"):
        written(findings, tmp_path, "csv")


def test_one_bot_alone_wins_nothing():
    findings = findings_of(small_run(["heaviest"], 12))
    assert text_of(findings).startswith("heaviest against itself\nheaviest held every seat")
    assert not {"gaps", "head_to_head"} & set(findings.tables)


def test_twins_are_not_told_apart():
    text = text_of(findings_of(small_run(["long_suit", "long_suit:loyalty=1.5"], 12, against="heaviest", players=2)))
    assert text.startswith("Too close to call")
    assert "exactly level" in text
    assert "Nothing in this sample clearly sets long_suit:loyalty=1.5 apart" in text


def test_a_cycle_is_called_only_when_every_lead_is_clear(run):
    def with_leads(*leads):
        deals, lead = 400, np.zeros((3, 3), np.int64)
        lead[[0, 1, 2], [1, 2, 0]] = leads
        lead -= lead.T
        met = np.full((3, 3), deals)
        pairs = np.stack([met, met, deals * lead, met, deals * lead, deals * (lead**2 + 100**2)])
        return text_of(without_replay(run, tally=dataclasses.replace(run.tally, pairs=pairs)))

    cycle = re.search("Rock, paper, scissors: (.*?) points", with_leads(50, 40, 30))[1]
    assert set(re.split(", | and ", cycle)) == {
        "heaviest beats random_move by 5.00",
        "random_move beats doubles_first by 4.00",
        "doubles_first beats heaviest by 3.00",
    }
    assert "clear in 2 of the 3 pairings. Each pair" in with_leads(50, 40, 11)


def test_under_another_engine_the_tallies_are_given_and_the_rest_is_said_to_be_missing(run, tmp_path):
    findings = without_replay(run)
    assert set(findings.tables) == {"standings", "gaps", "head_to_head"}
    page = written(findings, tmp_path).read_text(encoding="utf-8")
    assert "version 0 of the engine played them" in page
    assert "this report lacks the spread of scores" in page


def test_a_replay_that_disagrees_with_the_run_is_not_used(run):
    swapped = dataclasses.replace(run, bots=(run.bots[1], run.bots[0], run.bots[2]))
    one_more_turn = dataclasses.replace(run, tally=dataclasses.replace(run.tally, turns=run.tally.turns + 1))
    other_first_deal = dataclasses.replace(run, first_deal="0123")
    for changed, scored in ((swapped, 870), (one_more_turn, 900), (other_first_deal, 90)):
        findings = findings_of(changed, FOLLOWED_ROUNDS=1, SCORED_ROUNDS=scored)
        assert findings.sample is None
        assert "came out differently" in findings.missing


MOODY = "import os\ndef choose(view):\n    return view.moves[int(os.environ['REPORT_MOOD'])]"
TIMED = "import time\ndef choose(view):\n    return view.moves[time.perf_counter_ns() // 1000 % 2]"


@pytest.mark.parametrize(("source", "why"), [(MOODY, "odd raised KeyError"), (TIMED, "odd does not play a deal")])
def test_a_bot_that_cannot_be_replayed_costs_only_its_own_sections(write_bot, monkeypatch, source, why):
    monkeypatch.setenv("REPORT_MOOD", "0")
    run = small_run(["random_move", write_bot("odd", source), "heaviest"], 12)
    monkeypatch.delenv("REPORT_MOOD")
    findings = findings_of(run)
    assert f"odd could not be replayed: {why}" in text_of(findings)
    assert "odd" in findings.tables["standings"].index
    style, sources = findings.tables["style"], findings.tables["sources"]
    assert list(style.index) == ["heaviest", "random_move"]
    assert style["takes_heaviest"].iloc[0] == 1 > style["takes_heaviest"].iloc[1]
    theirs = chickensim.tourney(["random_move", "heaviest"], rounds=240, seed=1, jobs=1, plain=True).standings
    assert sources["points"].tolist() == pytest.approx(theirs["points"].tolist())


def test_a_lone_bot_that_breaks_in_the_replay_costs_the_sample(write_bot, monkeypatch):
    monkeypatch.setenv("REPORT_MOOD", "0")
    run = small_run([write_bot("moody", MOODY)], 2)
    monkeypatch.delenv("REPORT_MOOD")
    assert "deals could not be replayed: moody raised KeyError" in text_of(findings_of(run))


def test_it_opens_with_the_users_own_bots_and_code_that_gains_what_it_says(write_bot, tmp_path, monkeypatch, open_page):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    mine, twin = (write_bot(name, "def choose(view):\n    return view.moves[-1]") for name in ("mine", "twin"))
    monkeypatch.setattr(advice, "_BRIEF", dataclasses.replace(advice._BRIEF, rounds=40_000))
    findings = findings_of(run_of(job_for([mine, "heaviest", twin]), 40), coached=True)
    sections = {section.key: section for section in compose(findings).sections}
    ((change, bots),) = sections["change"].changes.items()
    assert set(bots) == {"mine", "twin"}
    assert re.match("chickensim coach (mine|twin).py", sections["change"].code[0][1])
    differences = sections["style"].paragraphs[1:]
    assert len(differences) > 2
    assert all(
        "mine (" in each and "twin (" in each for each in differences if "heaviest tile" in each or "double m" in each
    )
    text = written(findings, tmp_path / "page.md").read_text(encoding="utf-8")
    assert text.count(f"### {change}") == 1
    assert str(tmp_path) not in text

    page = open_page(written(findings, tmp_path / "page.html"), PHONE)
    places = page.locator("#own dd")
    assert sorted(page.locator("#own dt").all_inner_texts()) == ["mine", "twin"]
    assert places.last.inner_text().startswith("Rank 2")
    assert places.last.bounding_box()["y"] < PHONE[1] / 2
    first = page.locator(".change dd").first
    first.locator("summary").click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    promised = re.search(r"It gains (.*?) points", first.inner_text())[1]
    assert_gains(promised, pasted(mine, copied(page)), mine)


def test_a_users_bot_among_the_shipped_ones_is_the_users_own(write_bot, tmp_path):
    mine, heaviest = job_for([write_bot("mine", "def choose(view):\n    return view.moves[-1]"), "heaviest"]).entrants
    among_them = dataclasses.replace(mine, source=dataclasses.replace(mine.source, shipped_folder=str(tmp_path)))
    copy = dataclasses.replace(heaviest, source=dataclasses.replace(heaviest.source, shipped_folder=str(tmp_path)))
    assert list(map(advice.is_shipped, (mine, among_them, heaviest, copy))) == [False, False, True, True]


def test_of_two_bots_it_says_who_leads_and_a_few_deals_crown_nobody():
    assert re.search(r"heaviest leads random_move by \d", text_of(without_replay(small_run(TWO, 30))))
    few = text_of(without_replay(small_run(TWO, 6, players=2)))
    assert few.startswith("Too close to call")
    assert "Neither is clearly ahead" in few
    assert not re.search(r"100.0% ±|\b0.0% ±|is real|is settled", few)


def test_slow_bots_cut_the_sample_short(run):
    findings = findings_of(run, SECONDS=(0, 0))
    assert findings.sample.scores.deals == 1
    assert "cut short for time" in text_of(findings)


@pytest.mark.parametrize(
    ("out", "format", "path", "found"),
    [
        (None, None, "run/report.html", "html"),
        (None, "CSV", "run/report-csv", "csv"),
        (None, "markdown", "run/report.md", "md"),
        ("a/b.MD", None, "a/b.MD", "md"),
        ("new", None, "new/report.html", "html"),
        ("v1.2/", "md", "v1.2/report.md", "md"),
        ("pictures", "png", "pictures", "png"),
    ],
)
def test_destinations(out, format, path, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    destination = Destination.of(out, format, tmp_path / "run")
    assert (destination.path.absolute(), destination.format) == (tmp_path / path, found)


@pytest.mark.parametrize(
    ("out", "format", "message"),
    [
        ("a.pdf", None, "must end in .html or .md"),
        ("a.md", "html", "disagree"),
        ("a.csv", None, "--format csv --out a"),
        (None, "htm", "Did you mean 'html'"),
        ("", None, "must be a path"),
    ],
)
def test_bad_destinations(out, format, message):
    with pytest.raises(InputError, match=message):
        Destination.of(out, format, None)


def test_a_place_that_cannot_be_written_loses_nothing(run, tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="cannot write"):
        written(without_replay(run), tmp_path / "file", "csv")
    assert (tmp_path / "file").read_text() == "mine"


def test_from_python_with_a_function_for_a_bot(tmp_path, monkeypatch):
    def last_move(view):
        return view.moves[-1]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(budget, "seconds_a_choice", lambda *_: 9.0)
    result = chickensim.tourney([last_move, "heaviest"], set={"arms": 4}, rounds=40, seed=0, jobs=1, plain=True)
    page = html.unescape(re.sub("</?span>", "", result.report().read_text(encoding="utf-8")))
    assert (
        "chickensim.tourney([last_move, 'heaviest'], rules='texas', set={'arms': 4}, players=4, rounds=40, seed=0,"
        " plain=True)"
    ) in page
    assert "matched those tallies exactly" in page
    assert "Too slow to coach here: last_move" in page
    assert result.tables()["standings"].equals(result.standings)
    assert isinstance(result.charts()["head_to_head"], Figure)


@pytest.mark.long
def test_the_command_reports_on_the_latest_run_with_its_saved_bots(cli, write_bot, tmp_path):
    assert "there is no run" in cli("report", status=2).stderr
    bot = write_bot("it's mine", '"""Mine."""\ndef choose(view, end=0):\n    return view.moves[end]')
    options = ["--against", "heaviest", "--set", "toes=2", "--rounds", 80, "--seed", 3, "--plain"]
    first = json.loads(cli("tourney", f"{bot}:end=-1", *options, "--jobs", 1, "--json").stdout)
    (tmp_path / "it's mine.py").rename(tmp_path / "away")
    page = (tmp_path / cli("report", "--format", "md", "--jobs", 1).stdout.strip()).read_text(encoding="utf-8")
    assert "matched those tallies exactly" in page

    (tmp_path / "away").rename(tmp_path / "it's mine.py")
    again = cli(*shlex.split(re.search("^chickensim (tourney .*)", page, re.M)[1]), "--jobs", 1, "--json")
    assert json.loads(again.stdout)["bots"] == first["bots"]
    margin, seat, command = re.search(r"margin of (\S+) from seat (\d).*?chickensim (watch .*?)\n", page, re.S).groups()
    points = json.loads(cli(*shlex.split(command), "--json").stdout)["points"]
    assert float(margin) == pytest.approx((sum(points) - 4 * points[int(seat)]) / 3, abs=0.051)

    (tmp_path / first["out"] / "tallies.parquet").write_bytes(b"cut")
    assert "tallies.parquet" in cli("report", first["out"], status=2).stderr

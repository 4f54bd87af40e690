import collections
import json
import textwrap
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from in_process import job_for

import chickensim
from chickensim import InputError
from chickensim.jobs.batch import play_deals
from chickensim.store.study_folder import StudyFolder
from chickensim.study import runner
from chickensim.study.cell_totals import CellTotals, details_for
from chickensim.study.measures import measure_named
from chickensim.study.plan import read_study

STUDY = """
    format = 1
    title = "Loyalty"
    question = "Does it pay?"
    seed = 7
    rounds = 4000
    bots = ["long_suit", "random_move"]
    against = "heaviest"
    baseline = "heaviest"
    measures = ["gain", "margin", "blocked", "wins_of_3"]

    [vary]
    players = [2, 3]
    arms = [3, 4]
    parameters.loyalty = [0.5, 2]
"""
HEAVY = "def choose(view, weight=1.0):\n    return max(view.moves, key=lambda move: weight * move.points)\n"


@pytest.fixture
def write_study(tmp_path):
    def write(text, name="study.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def spans(monkeypatch):
    """The stretches of deals that studies ask for."""
    asked, deals_in_order = [], runner.deals_in_order

    def noting(pool, job, deals):
        asked.append(deals)
        return deals_in_order(pool, job, deals)

    monkeypatch.setattr(runner, "deals_in_order", noting)
    return asked


def test_a_study_writes_its_table_chart_and_page_and_agrees_with_tourney(cli, write_study, tmp_path):
    write_study(STUDY)
    done = cli("experiment", "study.toml", "--jobs", 2)
    out = tmp_path / "results/runs/study"
    table = pd.read_csv(out / "results.csv")
    assert len(table) == 4 * (3 * 4 + 3)
    assert ((table["low"] <= table["mean"]) & (table["mean"] <= table["high"])).all()

    cell = table.query("players == 3 and arms == 4 and `bot.loyalty` == 2").set_index("measure")
    options = {"against": "heaviest", "players": 3, "set": {"arms": 4}, "rounds": 4000, "seed": 7, "jobs": 1}
    result = chickensim.tourney(["long_suit:loyalty=2"], **options).to_dict()
    assert cell.loc["margin", ["mean", "low", "high"]].to_dict() == pytest.approx(result["bots"][0]["margin"], abs=1e-5)
    assert cell.loc["blocked", "mean"] == pytest.approx(result["blocked"], abs=1e-5)

    gain = cell.loc["gain"]
    assert gain["mean"] == cell.loc["margin", "mean"]
    # Twelve gains: Student's t at 2.5% / 12 over that at 2.5%, for 134 deals.
    assert (gain["joint_high"] - gain["mean"]) / (gain["high"] - gain["mean"]) == pytest.approx(1.474, abs=0.002)
    figure = f"{gain['mean']:+.2f} ± {gain['joint_high'] - gain['mean']:.2f}"
    assert figure in done.stdout and figure in (out / "README.md").read_text(encoding="utf-8")
    assert "long_suit:loyalty=2.0" in "".join(ElementTree.parse(out / "1-loyalty.svg").getroot().itertext())

    again = cli("experiment", "study.toml", "--json", "--jobs", 1)
    assert "4 of 4 cells are already played" in again.stderr
    assert [row["mean"] for row in json.loads(again.stdout)["rows"]] == pytest.approx(list(table["mean"]), abs=1e-5)


def test_a_stopped_study_resumes_to_the_same_figures_and_a_trial_loses_nothing(
    write_study, tmp_path, monkeypatch, spans
):
    study, out = write_study(STUDY.replace("arms = [3, 4]", "")), tmp_path / "out"
    whole = chickensim.experiment(study, jobs=1)
    assert [path.name for path in tmp_path.iterdir()] == ["study.toml"]

    after = CellTotals.after

    def interrupted(totals, played, job, measures):
        if job.rules.players == 3 and played.start:
            raise KeyboardInterrupt
        return after(totals, played, job, measures)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CellTotals, "after", interrupted)
        chickensim.experiment(study, out=out, jobs=1)
    spans.clear()
    pd.testing.assert_frame_equal(chickensim.experiment(study, out=out, jobs=2), whole, check_exact=True)
    assert spans == [range(1, 134)]

    assert set(chickensim.experiment(study, out=out, rounds=600, jobs=1)["rounds"]) == {600}
    spans.clear()
    pd.testing.assert_frame_equal(chickensim.experiment(study, out=out, jobs=1), whole, check_exact=True)
    assert spans == []


def test_only_the_cells_of_an_edited_bot_are_played_again(write_study, write_bot, tmp_path, spans, capsys):
    parts = '[[part]]\nbots = ["mine.py"]\n[[part]]\nbots = ["variety"]\n'
    study = write_study(f'rounds = 400\nagainst = "heaviest"\nmeasures = "margin"\n{parts}', "beside/study.toml")
    options = {"out": tmp_path / "out", "jobs": 1, "plain": True}
    write_bot("beside/mine", HEAVY)
    before = chickensim.experiment(study, **options)
    write_bot("beside/mine", HEAVY.replace("max", "min"))
    after = chickensim.experiment(study, **options)
    assert len(spans) == 3
    assert "1 of its 2 cells start afresh" in capsys.readouterr().err
    assert after["mean"][0] < before["mean"][0] - 10
    assert after["mean"][1] == before["mean"][1]


def test_users_text_stays_text_and_two_deals_are_enough_to_write_everything(write_study, tmp_path):
    study = write_study("""
        title = "<b>$x$</b> ../up"
        rounds = 1
        against = "heaviest"
        measures = ["wins_of_9", "margin_with_double_blank", "turns"]
        bots = { "=SUM(A1) | $y$" = "variety" }
        vary.arms = [2, 3, 4]
    """)
    frame = chickensim.experiment(study, out=tmp_path / "out", jobs=1)
    assert frame.query("measure == 'wins_of_9'")["mean"].isna().all()
    page = (tmp_path / "out/README.md").read_text(encoding="utf-8")
    assert "<b>" not in page and r"=SUM(A1) \| \$y\$ | ? |" in page
    assert ",'=SUM(A1)" in (tmp_path / "out/results.csv").read_text()
    assert "=SUM(A1) | $y$" in "".join(ElementTree.parse(tmp_path / "out/1-b-x-b-up.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("last_part", "message"),
    [
        ('bots = ["variety:depth=2"]', r"study.toml:5: .* no parameter 'depth'"),
        ("vary.parameters.bredth = [1, 2]", r"study.toml:5: .*Did you mean 'breadth'"),
        ('vary.parameters.breadth = [1, "wide"]', r"study.toml:5: .* cannot be 'wide'"),
        ('bots = "variety:breadth=1"\nvary.parameters.breadth = 2', r"study.toml:6: breadth is varied, but"),
        ('baseline = "variety"', r"study.toml:5: the baseline is the only bot"),
    ],
)
def test_a_bad_parameter_in_the_last_part_is_found_before_any_play(write_study, tmp_path, spans, last_part, message):
    study = write_study(f'bots = ["variety"]\n[[part]]\nplayers = 2\n[[part]]\n{last_part}')
    with pytest.raises(InputError, match=message):
        chickensim.experiment(study, out=tmp_path / "out", jobs=1)
    assert spans == [] and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\nnovelty = 1", "study.toml:2: this study is in format 2"),
        ("round = 5", "study.toml:2: unknown key 'round'. Did you mean 'rounds'"),
        ("rounds = 200.000", "study.toml:2: rounds is ambiguous: 200.000 may mean 200000 or 200"),
        ("title = Study #3", "study.toml:2: the # after 'Study' may be part of the text"),
        pytest.param("[[part]]\n" * 2000, "at most 1,000 parts, not 2,000", id="parts"),
        pytest.param(f"vary.blank = {list(range(1000))}\n" + "[[part]]\n" * 11, "10,000 cells in all", id="cells"),
        pytest.param(f"[[part]]\nbots = {['variety'] * 10_000}", "at most 200 bots, not 10,000", id="bots"),
        pytest.param(f"vary.parameters.x = {list(range(201))}", "at most 200 bots", id="values"),
        ("rounds = 0", "study.toml:2: rounds must be"),
        ("arms = 4", "study.toml:2: arms is an option of the rules"),
        ("players = [2, 3]", r"study.toml:2: .*under \[vary\]"),
        ("[vary]\nplayers = [2, 8]", "study.toml:2: with players = 8: 8 players with hand = 7 need"),
        ("[vary]\nplayers = []", "study.toml:3: the list is empty"),
        ("[vary]\nplayers = [2, '2']", "comes up twice"),
        ("[vary]\nloyalty = [1, 2]", r"study.toml:3: .*\[vary.parameters\]"),
        ("players = 2\nvary.players = [2, 3]", "both fixed and varied"),
        ("measures = ['margins']", "Did you mean 'margin'"),
        ("measures = ['gain']", "needs a baseline"),
        ("measures = ['wins_of_3']", "keep their seats"),
        ("[[part]]\nrounds = 5\n[[part]]\nrounds = 'x'", "study.toml:5: rounds must be"),
        ("[[part]]\ntitle = 'A'\n[[part]]\ntitle = 'A'", "study.toml:5: two parts"),
        ("[[part]]\nbots = ['nobody']", "study.toml:3: there is no bot 'nobody'"),
        ("against = 4", "study.toml:2: text in quotes"),
        (f"[vary]\ndouble_blank = {list(range(50))}\nblank = {list(range(50))}", "more than 2,000 cells"),
    ],
)
def test_a_bad_file_gets_its_place_and_cause(write_study, text, message):
    with pytest.raises(InputError, match=message):
        read_study(write_study(f'bots = ["heaviest"]\n{text}'))


@pytest.mark.parametrize("rounds", ["2k", "2,000", "2 000", "2000.0"])
def test_a_study_needs_no_quotes(write_study, rounds):
    text = f"""
        question = Does it pay?  # we doubt it
        rounds = {rounds}
        bots = [variety, long_suit:loyalty=2]
        vary.draw = [one, until playable]
        vary.parameters.breadth = [1.250, 2]
    """
    study = read_study(write_study(text))
    [part] = study.parts
    assert (study.question, part.rounds, part.parameters) == ("Does it pay?", 2000, {"breadth": ["1.250", "2"]})
    assert [bot.name for bot in part.bots] == ["variety", "long_suit:loyalty=2"]
    assert [cell.rules.draw for cell in part.cells] == ["one", "until-playable"]


def test_parts_take_what_they_lack_from_the_study_and_scale_together(write_study):
    write_study('base = "trains"\narms = 3', "rules/house.toml")
    path = write_study(
        """
        Bots = heaviest
        Rounds = "1M"
        rules = "house.toml"
        against = "variety"
        vary.Players = [2, 3]
        [[part]]
        set = { "Double Blank" = 25 }
        [[part]]
        rounds = "10k"
        players = 5
        against = ""
        """,
        "rules/study.toml",
    )
    first, second = read_study(path).scaled_to(1000).parts
    tables = [(cell.rules.players, cell.rules.arms, cell.rules.double_blank) for cell in first.cells + second.cells]
    assert tables == [(2, 3, 25), (3, 3, 25), (5, 3, 0)]
    assert (first.rounds, first.against.name, second.rounds, second.against) == (1000, "variety", 10, None)


def test_a_folder_replaces_and_removes_only_what_the_study_wrote(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match=r"README\.md was not written by this study"):
        StudyFolder(tmp_path, "a.toml", ["README.md"], isolated=False)
    with pytest.raises(InputError, match="is a file"):
        StudyFolder(tmp_path / "README.md", "a.toml", [], isolated=False)
    for chart in ("old.svg", "new.svg"):
        folder = StudyFolder(tmp_path, "a.toml", [chart], isolated=False)
        folder.claim()
        folder.publish({chart: b"chart"})
    assert {path.name for path in tmp_path.iterdir()} == {"README.md", "new.svg", "study.json"}
    assert (tmp_path / "README.md").read_text() == "mine"
    with pytest.raises(InputError, match=r"holds the results of a\.toml"):
        StudyFolder(tmp_path, "b.toml", [], isolated=False)


def test_damaged_progress_is_not_believed(tmp_path, capsys):
    folder = StudyFolder(tmp_path, "a.toml", [], isolated=False)
    folder.save_progress({"cell": [1234]})
    assert folder.load_progress([]) == {"cell": [1234]}
    saved = tmp_path / "progress.json"
    saved.write_text(saved.read_text().replace("[1234]", "[1235]"))
    assert folder.load_progress([]) == {}
    assert capsys.readouterr().err.count("starts afresh") == 1


@pytest.mark.parametrize("against", ["heaviest", None])
def test_every_measure_agrees_with_a_count_from_the_records_however_the_deals_are_split(against):
    names = ["turns", "blocked", "round_wins", "margin_when_first", "margin_with_double_blank"]
    measures = [measure_named(name) for name in names + ["wins_of_3"] * bool(against)]
    job = job_for(["variety", "random_move"], *details_for(measures), players=3, against=against)
    totals = CellTotals.empty(job)
    for span in [(0, 1), (1, 2), (2, 10), (10, 14)]:
        totals = totals.after(play_deals(job, *span), job, measures)
        totals = CellTotals.from_plain(json.loads(json.dumps(totals.to_plain())))

    seatings, records = job.schedule.seatings(job.seed, 0, 14), iter(play_deals(job, 0, 14).details["records"])
    seen, scores = collections.defaultdict(list), np.zeros(seatings.shape)
    for deal, game, _ in np.ndindex(*seatings.shape[:2], 10):
        record = next(records)
        scores[deal, game] += record.points
        lowest = [seat for seat in range(3) if record.points[seat] == min(record.points)]
        winners = [record.turns[-1].seat] if record.end == "out" else lowest
        for seat, bot in enumerate(seatings[deal, game]):
            margin = (sum(record.points) - record.points[seat]) / 2 - record.points[seat]
            seen["turns", bot].append(len(record.turns))
            seen["blocked", bot].append(record.end == "blocked")
            seen["round_wins", bot].append((seat in winners) / len(winners))
            seen["margin_when_first", bot] += [margin] * (seat == record.first)
            seen["margin_with_double_blank", bot] += [margin] * ((0, 0) in record.hands[seat])
    for match, game, seat in np.ndindex(4, *seatings.shape[1:]):
        total = scores[3 * match : 3 * match + 3, game].sum(axis=0)
        seen["wins_of_3", seatings[0, game, seat]].append((total[seat] == total.min()) / (total == total.min()).sum())

    for measure in measures:
        estimate = totals.estimate(measure, job)
        assert list(estimate.mean) == pytest.approx([np.mean(seen[measure.name, bot]) for bot in (0, 1)]), measure.name
        assert (estimate.low < estimate.high).all()

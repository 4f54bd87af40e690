"""The run folder."""

import dataclasses
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from processes import figures

import chickensim
from chickensim import InputError
from chickensim.analysis.tally import Tally
from chickensim.engine import ENGINE_VERSION
from chickensim.limits import MAX_BOTS
from chickensim.store import parquet
from chickensim.store import run_folder as store

FIXTURES = Path(__file__).parents[1] / "fixtures"
SOUND = ["heaviest", "random_move"]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    out = tmp_path_factory.mktemp("store") / "run"
    return chickensim.tourney(SOUND, players=3, rounds=2000, seed=9, jobs=1, out=out, keep_rounds=True)


@pytest.fixture
def copy(result, tmp_path):
    return shutil.copytree(result.out, tmp_path / "run")


def test_load_gives_the_runs_own_result(result):
    loaded = chickensim.load(result.out)
    assert loaded.to_dict() == result.to_dict()
    pd.testing.assert_frame_equal(loaded.head_to_head, result.head_to_head)


def test_the_manifest_can_be_read_by_eye(result):
    manifest = json.loads((result.out / store.MANIFEST).read_text())
    assert (manifest["format"], manifest["seed"], manifest["rules"]["highest"]) == (1, 9, 9)
    assert manifest["versions"]["numpy"] == np.__version__
    [(original, saved)] = manifest["bots"][0]["files"].items()
    assert (result.out / saved["copy"]).read_bytes() == Path(original).read_bytes()


def test_tallies_and_kept_rounds_open_in_pandas_and_agree_with_the_standings(result):
    tallies, rounds = pd.read_parquet(result.out / store.TALLIES), pd.read_parquet(result.out / store.ROUNDS)
    assert len(rounds.drop_duplicates(["deal", "seating", "round"])) == len(rounds) == result.rounds
    totals = tallies[tallies.bot.isna()].set_index("quantity").value.to_dict()
    blocked = rounds.went_out.isna().sum()
    assert totals == {"deals": rounds.deal.max(), "rounds": 2000, "blocked": blocked, "turns": rounds.turns.sum()}
    seats = pd.wide_to_long(rounds, ["bot", "points"], ["deal", "seating", "round"], "seat", sep="_")
    points = seats.groupby("bot").points
    assert points.sum().to_dict() == tallies.query("quantity == 'points'").set_index("bot").value.to_dict()
    assert points.mean().to_dict() == pytest.approx(result.standings.points.to_dict())


def test_a_kept_round_is_the_one_that_watch_shows(result, cli):
    row = pd.read_parquet(result.out / store.ROUNDS).query("deal == 7 and seating == 2 and round == 4").iloc[0]
    where = ("--players", 3, "--seed", 9, "--deal", 7, "--round", 4)
    record = json.loads(cli("watch", row.bot_0, row.bot_1, row.bot_2, *where, "--json").stdout)
    assert record["points"] == [row.points_0, row.points_1, row.points_2]
    assert (record["double"], record["first"], len(record["turns"])) == (row.double, row["first"], row.turns)


def test_the_largest_tallies_are_small_and_come_back_exactly(result):
    run = store.read_run(result.out)
    empty, random = Tally.empty(MAX_BOTS), np.random.default_rng(1)
    arrays = [random.integers(-(2**62), 2**62, array.shape) for array in dataclasses.astuple(empty)[4:]]
    bots = tuple(dataclasses.replace(run.bots[0], name=f"bot {number}") for number in range(MAX_BOTS))
    run = dataclasses.replace(
        run, bots=bots, tally=Tally(10**8, 10**11, 5, 6, *arrays), move_times=random.random((6, MAX_BOTS))
    )
    content = parquet.tallies_file(run)
    assert len(content) < 5 * 2**20
    back = parquet.with_tallies(dataclasses.replace(run, tally=empty), content).tally
    assert all(map(np.array_equal, dataclasses.astuple(back), dataclasses.astuple(run.tally)))


def test_out_never_overwrites(copy, result, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    cases = {copy: "already holds a run", tmp_path: "is not empty", tmp_path / "notes.txt": "it is a file"}
    for out, message in (cases | {tmp_path / "notes.txt" / "run": "Not a directory"}).items():
        with pytest.raises(InputError, match=message):
            store.RunFolder.create(out)
    assert figures(chickensim.load(copy)) == figures(result)
    assert sorted([path.name for path in tmp_path.iterdir()]) == ["notes.txt", "run"]


def test_runs_that_start_together_get_their_own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with store.RunFolder.create(store.NEW_RUN) as one, store.RunFolder.create(store.NEW_RUN) as other:
        assert one.path != other.path


def test_the_latest_run_is_the_one_saved_last(result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="there is no run under"):
        store.latest_run()
    for name in "abc":
        shutil.copytree(result.out, store.RUNS / name)
    (store.RUNS / "b" / store.TALLIES).touch()
    assert store.latest_run() == store.find_run("b") == store.RUNS / "b"


def edit_manifest(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        (store.MANIFEST, lambda content: content[:200], "manifest.json is damaged"),
        (store.MANIFEST, lambda content: b"[]", "manifest.json is damaged"),
        (store.MANIFEST, lambda content: b'{"format": 1}', "missing required field `rules`"),
        (store.MANIFEST, edit_manifest(format=2), "Upgrade chickensim"),
        (store.MANIFEST, edit_manifest(seed=10), "do not belong to the rules, seed and bots"),
        (store.MANIFEST, edit_manifest(rules={"blank": 5}), "do not belong to the rules, seed and bots"),
        (store.TALLIES, lambda content: content[:-50], "tallies.parquet is damaged"),
        (store.TALLIES, lambda content: b"", "tallies.parquet is damaged"),
        ("bots/*/heaviest.py", lambda content: content + b"# mine now", "heaviest.py has been changed"),
    ],
)
def test_damage_is_one_clear_error(copy, file, damage, message):
    [path] = copy.glob(file)
    path.write_bytes(damage(path.read_bytes()))
    for function in (chickensim.load, chickensim.resume):
        with pytest.raises(InputError, match=re.escape(message)):
            function(copy)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])])
@pytest.mark.parametrize(("part", "rounds"), [(0, None), (1, 3000)])
def test_kept_rounds_that_are_lost_are_played_again(copy, result, damage, part, rounds, capsys):
    chickensim.resume(copy, rounds=2400, jobs=1)
    kept = pd.read_parquet(copy / store.ROUNDS)
    damage(sorted(copy.glob("rounds/*"))[-part])
    resumed = chickensim.resume(copy, rounds=rounds, jobs=1)
    errors = capsys.readouterr().err
    assert "are missing or damaged" in errors and "Warning" not in errors
    again = pd.read_parquet(copy / store.ROUNDS)
    pd.testing.assert_frame_equal(again[:2400], kept)
    assert len(again) == resumed.rounds == (rounds or 2400)


def test_kept_rounds_that_come_out_differently_are_warned_of(write_bot, tmp_path, monkeypatch, capsys):
    bot = write_bot("moody", "import os\ndef choose(view):\n    return view.moves[int(os.environ['MOOD'])]")
    monkeypatch.setenv("MOOD", "0")
    chickensim.tourney(bot, rounds=200, seed=1, jobs=1, plain=True, out=tmp_path / "run", keep_rounds=True)
    shutil.rmtree(tmp_path / "run" / store.ROUNDS)
    monkeypatch.setenv("MOOD", "1")
    chickensim.resume(tmp_path / "run", jobs=1)
    assert "the kept rounds no longer add up to the standings" in capsys.readouterr().err


def test_a_path_that_is_no_run(tmp_path):
    for path, message in ((tmp_path, "it has no manifest.json"), (tmp_path / "typo", "there is no such folder")):
        with pytest.raises(InputError, match=message):
            chickensim.resume(path)
    assert [path.name for path in tmp_path.iterdir()] == []


def test_a_kill_in_the_middle_of_a_drop_leaves_no_old_figures_under_new_names(copy, monkeypatch):
    run = store.read_run(copy)
    monkeypatch.setattr(store.RunFolder, "describe", lambda *arguments: None)
    with store.RunFolder(copy) as folder:
        folder.start_afresh(dataclasses.replace(run, bots=run.bots[:1], tally=Tally.empty(1)))
    assert chickensim.load(copy).deals == 0
    assert not list(copy.glob("rounds/*"))
    assert "0 rounds" in repr(chickensim.load(copy))


def test_a_run_of_format_1_still_opens():
    """Never make this fixture afresh: it stands for the folders that people already have."""
    saved, expected = (
        chickensim.load(FIXTURES / "run-format-1"),
        json.loads((FIXTURES / "run-format-1.json").read_text()),
    )
    assert (saved.rounds, saved.seed, list(saved.dropped)) == (expected["rounds"], expected["seed"], ["broken"])
    for measure in ("points", "margin", "wins"):
        means = {bot["name"]: bot[measure]["mean"] for bot in expected["bots"]}
        assert saved.standings[measure].to_dict() == pytest.approx(means, abs=1e-12)


def test_the_engine_plays_as_it_did_unless_its_version_says_otherwise(tmp_path):
    folder = shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    saved = store.read_run(folder)
    (folder / store.TALLIES).unlink()
    if saved.engine_version == ENGINE_VERSION:
        chickensim.resume(folder, jobs=1)
        assert np.array_equal(store.read_run(folder).tally.squares, saved.tally.squares), "raise ENGINE_VERSION"
    else:
        with pytest.raises(InputError, match="plays differently"):
            chickensim.resume(folder)

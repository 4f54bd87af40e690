"""The rules files, records, league, dataset and trained bot of the second release give the figures that it gave."""

import json
import sys

import pyarrow.parquet as pq
import pytest
from releases import SECOND, assert_holds, copy_of, figures_of

import chickensim
from chickensim.leagues.advice import uncoached
from chickensim.leagues.register import Register
from chickensim.store.league_folder import LeagueFolder

TABLE = {"rules": "double-six", "players": 2}
SAME_PLAY = {**TABLE, "seed": 3, "jobs": 1, "plain": True}
LIGHTEST = SECOND / "study" / "lightest.py"


@pytest.mark.parametrize("name", ["family.toml", "short.toml"])
def test_a_rules_file_gives_the_same_rules(name, cli):
    done = cli("rules", SECOND / "rules" / name, "--players", 2, "--json")
    assert_holds(json.loads(done.stdout), figures_of(SECOND / "rules")[name])


def test_records_pass_their_check_and_lose_nothing():
    file = SECOND / "records.jsonl"
    written = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    assert_holds([record.to_dict() for record in chickensim.replay(file, quiet=True)], written)


def test_a_league_keeps_its_results_and_plays_only_a_newcomers_pairs(tmp_path):
    folder, expected = copy_of(SECOND / "league", tmp_path), figures_of(SECOND / "league")
    options = {"jobs": 1, "coach": False, "isolate": False}
    reopened = chickensim.league(folder, **options)
    assert_holds(reopened.to_dict(), {**expected["saved"], "out": str(folder), "played": 0})
    joined = chickensim.league(folder, "heaviest", **options)
    assert_holds(joined.to_dict(), {**expected["joined"], "out": str(folder)})


@pytest.mark.long
def test_a_leagues_advice_keeps_its_words_and_gains_but_not_the_count_that_was_never_measured(tmp_path):
    folder = copy_of(SECOND / "league", tmp_path)
    saved = json.loads((folder / "league.json").read_text(encoding="utf-8"))
    entry = next(entry for entry in saved["entries"] if entry["state"] == "admitted" and not entry.get("is_program"))
    tip = {"text": "Lay a double when you can: add 20 points for a double.", "python": "def lays_double(view): ..."}
    entry["coached"] = {"tips": [tip | {"mean": 2.0, "low": 1.5, "high": 2.5}], "habits": ["Hold your doubles back."]}
    (folder / "league.json").write_text(json.dumps(saved), encoding="utf-8")
    chickensim.league(folder, coach=False)
    page = (folder / "feedback" / f"{entry['stem']}.html").read_text(encoding="utf-8")
    assert "Lay a double when you can.<" in page
    assert "+2.00 ± 0.50" in page
    assert not any(words in page for words in ("add 20", "def lays_double", "Hold your"))
    with LeagueFolder(folder) as kept:
        assert entry["name"] in [each.name for each in uncoached(Register(kept.read(), kept, False))]


def test_a_dataset_is_what_the_same_seed_gives_today(tmp_path):
    made = chickensim.dataset(["heaviest", LIGHTEST], out=tmp_path / "today.parquet", rounds=14, **SAME_PLAY)
    assert_holds(made.to_dict(), {**figures_of(SECOND / "dataset"), "out": made.out})
    today, released = pq.read_table(made.out), pq.read_table(SECOND / "dataset.parquet")
    assert today.select(released.column_names).equals(released)
    assert_holds(*(json.loads(table.schema.metadata[b"chickensim"]) for table in (today, released)))


def test_a_trained_bot_makes_the_same_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_of(SECOND / "trained", tmp_path))
    result = chickensim.tourney("learned.py", against="heaviest", rounds=28, **SAME_PLAY)
    assert_holds(result.to_dict(), figures_of(SECOND / "trained")["played"])


@pytest.mark.long
def test_a_training_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    pytest.importorskip("jax", reason="an Intel Mac cannot install JAX")
    monkeypatch.setattr(sys.modules[chickensim.train.__module__], "compare", lambda *bots, **options: "compared")
    bot, before = copy_of(SECOND / "trained", tmp_path) / "learned.py", figures_of(SECOND / "trained")
    training = chickensim.train(out=bot, set={"highest": 7}, against="champion", steps=2, jobs=1, **TABLE)
    assert (training.steps, training.seed) == (2, 1)
    assert training.rounds > before["rounds"]
    assert_holds(training.curve[0], before["curve"][0])

"""The parts of the migrations. `tests/released/` tries them whole, on what each release made."""

import dataclasses
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from in_process import job_for

import chickensim
from chickensim.bots._network import read_policy, weights_under
from chickensim.leagues.fingerprints import released_fingerprint, shipped_entry
from chickensim.learning.session import _described
from chickensim.players.preparation import prepare_bot
from chickensim.roster import shipped_imports
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.shipped_imports import installed_files
from chickensim.roster.spec import parse_bot
from chickensim.rules import load_rules
from chickensim.rules.spelling import spelled_out
from chickensim.store.fingerprints import CellIdentity, defining_options
from chickensim.store.league_folder import LeagueFolder
from chickensim.store.migrations.shipped_bots import as_released, released_files
from chickensim.store.migrations.studies import _former_fingerprint, upgrade_progress
from chickensim.store.migrations.trainings import BEGUN_BY_0_1_0, upgrade_checkpoint
from chickensim.store.run_folder import RunFolder, read_run

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIRST, SECOND = FIXTURES / "released", FIXTURES / "released-9de5a7e"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def test_the_archive_is_the_one_that_was_released():
    listing = repr([(name, sha256(content)) for name, content in sorted(released_files().items())])
    assert sha256(listing.encode()) == "e57d5c1fb1d7757bde1285c0d20a14e1ca5010d75e6287de0eebed85b560bd26"


def test_a_league_knows_a_shipped_bot_by_the_fingerprint_that_it_had():
    changed = set()
    for name in (name for name in shipped_bots() if f"{name}.py" in released_files()):
        entry = shipped_entry(name, name, name, {}).entry
        hashes = {f"{Path(name).name}.py": sha256(released_files()[f"{name}.py"])}
        assert released_fingerprint(entry) == sha256(json.dumps([name, hashes]).encode())
        changed |= {name} if entry.fingerprint != released_fingerprint(entry) else set()
    assert changed == {"champion", "search/master"}


def test_a_shipped_bot_with_other_weights_is_another_bot_to_a_league_and_to_a_training(monkeypatch):
    (bot,) = job_for(["champion"], plain=True, trial=False, against="heaviest").entrants[:1]
    (path,) = [path for path in bot.source.files if path.endswith("duel.npz")]
    retrained = dataclasses.replace(bot.source, files={**bot.source.files, path: b"other"})
    assert _described(dataclasses.replace(bot, source=retrained)) != _described(bot)
    as_before = sha256(released_files()["champion.py"] + repr(dict(bot.parameters)).encode())[:8]
    released = prepare_bot(as_released(parse_bot("champion", "it")), load_rules(), plain=True)
    assert _described(released) == f"champion (version {as_before})" != _described(bot)

    def fingerprints():
        return [shipped_entry(name, name, name, {}).entry.fingerprint for name in ("champion", "heaviest")]

    before, files = fingerprints(), installed_files()
    monkeypatch.setattr(shipped_imports, "installed_files", lambda: {**files, "duel.npz": b"other"})
    assert [old == new for old, new in zip(before, fingerprints(), strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("run", "bot", "champion"),
    [
        (FIRST / "function-with-champion", "mostly_champion", "_generalist.py"),
        (SECOND / "functions", "mostly_champion", "champion.py"),
        (SECOND / "functions", "imports_late", "champion.py"),
    ],
)
def test_an_old_function_gets_the_champion_of_its_release(run, bot, champion):
    (source,) = [each.source for each in read_run(run).bots if each.name == bot]
    assert source.shipped["champion.py"] == released_files()[champion]
    assert source.shipped["_network.py"] == released_files()["_network.py"]


@pytest.mark.parametrize("fixture", [FIRST / "function-with-champion", SECOND / "isolated", SECOND / "unloaded"])
def test_a_run_that_is_saved_again_holds_its_shipped_files_itself(fixture, tmp_path):
    path = shutil.copytree(fixture, tmp_path / "run")
    opened = read_run(path)
    with RunFolder(path) as folder:
        folder.describe(opened)
    assert [bot.source for bot in read_run(path).bots] == [bot.source for bot in opened.bots]
    assert all(bot["shipped"] is not None for bot in json.loads((path / "manifest.json").read_bytes())["bots"])
    assert list(path.glob("bots/*/chickensim.bots/*.py"))
    assert {each.name for each in path.glob("bots/*")} == {each.name for each in fixture.glob("bots/*")}


@pytest.mark.parametrize("fixture", [FIXTURES / "league-format-1", SECOND / "league"])
def test_a_league_that_is_saved_again_gives_every_key(fixture, tmp_path):
    with LeagueFolder(shutil.copytree(fixture, tmp_path / "league")) as folder:
        opened = folder.read()
        folder.save(opened)
        assert folder.read() == opened
    before, after = (json.loads((each / "league.json").read_bytes()) for each in (fixture, folder.root))
    for old, new in zip(before["entries"], after["entries"], strict=True):
        assert new.items() > old.items()
        assert tuple(new) == opened.entries[0].__struct_fields__


def isolated(bot):
    return dataclasses.replace(bot, source=dataclasses.replace(bot.source, isolated=True))


@pytest.fixture(scope="module")
def cell():
    job = job_for(["heaviest", "long_suit"], plain=True, trial=False)
    return CellIdentity(job.rules, job.seed, repr(job.schedule), job.entrants, ["margin"])


def test_a_cells_fingerprint_covers_all_that_decides_its_totals(cell):
    first, second = cell.bots
    changes = [
        {"engine_version": cell.engine_version + 1},
        {"rules": load_rules(cell.rules, options={"game_length": 3})},
        {"rules": load_rules(players=cell.rules.players + 1)},
        {"seed": cell.seed + 1},
        {"schedule": "another"},
        {"measures": ["margin", "turns"]},
        {"bots": [second, first]},
        {"bots": [first, dataclasses.replace(second, parameters={"loyalty": 99})]},
        {"bots": [first, dataclasses.replace(second, differs=True)]},
        {"bots": [first, isolated(second)]},
        {"bots": [first, dataclasses.replace(second, source=dataclasses.replace(second.source, shipped={"a": b""}))]},
    ]
    assert len({dataclasses.replace(cell, **change).fingerprint for change in [{}, *changes]}) == len(changes) + 1


def test_old_totals_are_not_taken_over_by_another_engine_or_by_isolated_bots(cell):
    saved, later = {_former_fingerprint(cell): ["totals"]}, dataclasses.replace(cell, engine_version=2)
    assert upgrade_progress(saved, [dataclasses.replace(cell, engine_version=1)]).keys() > saved.keys()
    assert upgrade_progress(saved, [later]) == saved
    assert upgrade_progress(saved, [dataclasses.replace(cell, bots=list(map(isolated, cell.bots)))]) == saved


def test_an_option_that_is_added_later_changes_no_hash():
    later = dataclasses.make_dataclass("Rules", [("jokers", int, 0)], bases=(chickensim.Rules,), frozen=True)
    rules = load_rules()
    assert defining_options(later(**dataclasses.asdict(rules))) == defining_options(rules)
    assert defining_options(later(**dataclasses.asdict(rules), jokers=2))["jokers"] == 2


def test_an_old_checkpoint_has_its_rules_spelled_as_today_and_keeps_its_policy():
    with np.load(SECOND / "trained" / "learned.checkpoint.npz") as file:
        about, (upgraded, arrays) = (
            json.loads(str(file["about"])),
            upgrade_checkpoint(json.loads(str(file["about"])), dict(file)),
        )
    today = spelled_out(load_rules("double-six", 2, {"highest": 7}))
    assert upgraded["settings"] == about["settings"] | {"rules": today, BEGUN_BY_0_1_0: True}
    assert about["settings"]["rules"] != today
    np.testing.assert_equal(weights_under(arrays, "policy/weights"), read_policy(SECOND / "trained" / "learned.npz"))

"""Rules are called what the user called them, and are explained as they play."""

import dataclasses
import pickle

import pytest
from hypothesis import given
from strategies import tables

import chickensim
from chickensim.rules import load_rules
from chickensim.rules.explanation import explain
from chickensim.rules.spelling import rules_arguments, rules_name, spelled_out, spelling_of
from chickensim.store.migrations.trainings import _respelled

FAMILY = 'players = 5\nhighest = 12\nhand = { 5 = 12 }\narms = 4\nopening = "highest-held"\ndrawn_in_foot = "keep"'


@pytest.fixture
def family(write_bot):
    return write_bot("home/family.toml", FAMILY)


def test_a_file_and_a_preset_keep_their_names(family):
    assert rules_name(load_rules(family)) == "family.toml, 5 players"
    assert rules_name(load_rules(family, 5, {"toes": 2, "arms": 4})) == "family.toml with toes=2, 5 players"
    like_the_short_game = {"highest": 6, "hand": 5, "arms": 4, "opening": "draw-laps"}
    assert rules_name(load_rules("Texas", 3, like_the_short_game)).startswith("texas with highest=6, hand=5")


def test_a_name_is_no_part_of_the_rules(family):
    rules = load_rules(family)
    unnamed = load_rules(rules.options(), 5)
    assert (rules, hash(rules), repr(rules)) == (unnamed, hash(unnamed), repr(unnamed))
    assert rules_name(pickle.loads(pickle.dumps(load_rules(rules)))) == "family.toml, 5 players"
    assert rules_name(dataclasses.replace(rules, toes=1)).startswith("texas with highest=12")
    assert rules_arguments(rules)[:4] == ["--rules", "texas", "--set", "highest=12"]


def test_a_saved_run_and_advice_keep_the_name(write_bot, tmp_path):
    rules = write_bot("ours.toml", "toes = 2")
    chickensim.tourney("heaviest", rules=rules, rounds=10, jobs=1, out=tmp_path / "run")
    assert repr(chickensim.load(tmp_path / "run")).startswith("ours.toml, 4 players")
    assert repr(chickensim.advise("9-4", ends=[4], rules=rules, jobs=1)).startswith("ours.toml, 4 players")


@given(tables())
def test_rules_that_are_spelled_out_can_be_read_back(table):
    rules = load_rules(*table)
    spelling = spelling_of(rules)
    assert load_rules({"base": spelling.preset, **spelling.changes}, rules.players) == rules
    assert _respelled(spelled_out(rules)) == spelled_out(rules)


def test_under_highest_held_no_round_is_said_to_have_a_double_of_its_own(family):
    held, aside = (" ".join(explain(rules, "ours").split()) for rules in (load_rules(family), load_rules()))
    assert "The deal decides which double opens each" in held and "from the highest down" not in held
    assert "The seat after its holder plays first" in held
    assert "from the highest down" in aside and "its holder" not in aside

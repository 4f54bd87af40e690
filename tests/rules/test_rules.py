import re
import subprocess
import sys
from pathlib import Path

import pytest
import referee
from hypothesis import given, settings
from strategies import WORDS, tables

from chickensim.errors import InputError
from chickensim.rules import CHOICES, PRESETS, Rules, load_rules, parse_settings
from chickensim.rules.explanation import describe_presets, explain, list_presets
from chickensim.rules.spelling import spelling_of

TEXAS = {
    "highest": 9,
    "hand": 7,
    "opening": "set-aside",
    "leader": "rotate",
    "arms": 6,
    "toes": 3,
    "reserve": 0,
    "draw": "one",
    "drawn_in_opening": "play",
    "drawn_in_foot": "play",
    "drawn_in_open": "play",
    "double_blank": 50,
    "blank": 0,
    "dead_foot": "drain",
    "out_on_double": 0,
    "order": "down",
    "game_length": "all",
    "blocked": "all-stuck",
}
MANUAL = Path(__file__).parents[2] / "docs" / "rules.md"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.toml"


def test_texas_is_the_default():
    assert (load_rules().options(), load_rules().players) == (TEXAS, 4)


@pytest.mark.parametrize(("players", "hand"), [(2, 21), (3, 14), (4, 11), (5, 8), (6, 7), (7, 6), (8, 5)])
def test_trains(players, hand):
    changes = {"hand": hand, "leader": "random", "arms": players, "reserve": 1 + (players == 2), "double_blank": 0}
    assert load_rules("trains", players).options() == TEXAS | changes


def test_double_six():
    changes = {"highest": 6, "hand": 5, "opening": "draw-laps", "arms": 4, "drawn_in_foot": "keep"}
    assert load_rules("Double_Six").options() == TEXAS | changes


@settings(derandomize=True, deadline=None, max_examples=60)
@given(tables())
def test_any_valid_table_loads_and_agrees_with_the_referee(table):
    options, players = table
    rules = load_rules(options, players)
    tiles = referee.whole_set(rules.highest)
    assert rules.options() == options
    assert {rules} == {load_rules(rules)}
    assert rules.tile_count == len(tiles)
    assert list(rules.doubles) == referee.game_doubles(options)
    assert [rules.points(*tile) for tile in tiles] == [referee.tile_points(options, tile) for tile in tiles]


def test_choices_keep_their_order():
    assert {option: list(words) for option, words in CHOICES.items()} == WORDS


def test_options_override_a_file_and_a_file_its_base(file):
    file.write_text('BASE = "Trains"\nToes = "2"\ndouble blank = 50\nopening = Draw Laps\n[hand]\n3 = "9"\n')
    changes = {"toes": 4, "double_blank": 50, "opening": "draw-laps", "hand": 9}
    assert load_rules(str(file), 3, {"toes": 4}).options() == load_rules("trains", 3).options() | changes


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("arm = 4", "unknown option 'arm'. Did you mean 'arms'?"),
        ('base = "train"', "base must be a preset, not 'train'. Did you mean 'trains'?"),
        ('opening = "draw-lap"', "opening cannot be 'draw-lap'. Did you mean 'draw-laps'?"),
        ("leader = 1", "leader cannot be 1. Choose from: rotate, random."),
        ("highest = 19", "highest must be from 3 to 18, not 19."),
        ("highest = 2", "highest must be from 3 to 18, not 2."),
        ("hand = 0", "hand must be at least 1, not 0."),
        ("arms = 13", "arms must be from 1 to 12, not 13."),
        ('arms = "player"', "arms must be a whole number or 'players', not 'player'."),
        ("toes = 5", "toes must be from 1 to 4, not 5."),
        ("toes = true", "toes must be a whole number, not true."),
        ("toes = 2.5", "toes must be a whole number, not 2.5."),
        ("toes = {4 = 3}", "toes must be a whole number"),
        ("reserve = 191", "reserve must be from 0 to 190, not 191."),
        ("double_blank = -1", "double_blank must be from 0 to 1000, not -1."),
        ("out_on_double = 1001", "out_on_double must be from 0 to 1000, not 1001."),
        ("hand = {2 = 9}", "the table for hand has no entry for 4 players."),
        ("hand = {4 = 9, 2 = 0}", "hand for 2 players must be at least 1, not 0."),
        ("hand = {4 = 9, 13 = 1}", "a player count in the table for hand must be from 2 to 12, not 13."),
        ("hand = {4 = 9, 04 = 8}", "the table for hand gives 4 players twice."),
        ("hand = 14", "4 players with hand = 14 need 56 tiles, but a double-9 set has 54 besides the opening double."),
        ("highest = 5", "arms is 6, but with highest = 5 only 5 tiles fit a double."),
        ("Blank = 25", "blank is given twice, as 'blank' and 'Blank'."),
        ("double_blank = 1.000", "double_blank is ambiguous: 1.000 may mean 1000 or 1."),
        pytest.param("arms = 4" + " " * 500_000 + "x", "arms must be a whole number, not '4  ", id="spaces"),
        pytest.param(" " * 500_000 + "arm = 4", "unknown option 'arm'", id="indent"),
        ("players = 13", "players must be from 2 to 12, not 13."),
        ("players = 8", "8 players with hand = 7 need 56 tiles"),
        ("game_length = 0", "game_length must be from 1 to 38, not 0."),
        ("game_length = 11", "game_length is 11, but highest = 9 and order = down give only 10 rounds."),
        ("game_length = half", "game_length must be a whole number or 'all', not 'half'."),
    ],
)
def test_a_bad_line_is_named(file, line, message):
    file.write_text(f"# {line}\nblank = 0\n{line}\n")
    with pytest.raises(InputError, match=re.escape(f"{file}:3: {message}")):
        load_rules(file)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("texs",), "Did you mean 'texas'"),
        (("absent.toml",), "no such file"),
        ((7,), "rules must be"),
        (("texas", 1), "players must be from 2 to 12, not 1"),
        (("texas", 13), "players must be from 2 to 12, not 13"),
        (("texas", 4, {"players": 3}), "players is not an option of the rules"),
        (("texas", 8), "need 56 tiles"),
        (("trains", 8, {"highest": 7, "hand": 2}), r"arms is 8 \(one for each player\)"),
        (("texas", 4, {"opening": 16**9000}), "opening cannot be a number of over 60 digits"),
        (("texas", 4, {"opening": [16**9000]}), "opening cannot be a list too large to show"),
        (("texas", 4, {"base": "trains"}), "unknown option 'base'"),
        (("texas", 4, ["arms=4"]), "options must be a mapping"),
        ((load_rules("trains", 4), 3), "resolved for 4 players, not 3"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        load_rules(*arguments)


def test_a_files_players_hold_unless_others_are_given(file):
    file.write_text("base = trains\nPlayers = 3\n")
    assert load_rules(file) == load_rules("trains", 3) == load_rules(load_rules(file))
    assert load_rules(file, 5) == load_rules("trains", 5)


def test_a_whole_game_stays_whole_when_its_set_is_changed():
    assert len(load_rules(load_rules(), options={"highest": 12}).doubles) == 13
    assert load_rules(options={"order": "down-and-up", "game_length": 12}).doubles[-4:] == (1, 0, 0, 1)


def test_every_option_is_given_even_at_its_default():
    assert Rules(4, *TEXAS.values()) == load_rules()
    assert repr(load_rules()).endswith("order='down', game_length='all', blocked='all-stuck')")


@settings(max_examples=40)
@given(tables())
def test_any_rules_can_be_spelled_from_a_preset(table):
    rules = load_rules(*table)
    spelling = spelling_of(rules)
    assert load_rules(spelling.preset, rules.players, parse_settings(spelling.settings)) == rules


def test_an_empty_file_is_not_taken_for_the_default(file):
    file.write_text("# arms = 4\n")
    with pytest.raises(InputError, match="holds no rules"):
        load_rules(file)


def test_the_whole_set_can_be_dealt_unless_the_double_is_set_aside():
    assert load_rules("double-six", 4, {"hand": 7, "reserve": 5}).hand == 7
    with pytest.raises(InputError, match="need 28 tiles, but a double-6 set has 27"):
        load_rules("double-six", 4, {"hand": 7, "opening": "set-aside"})


def test_settings():
    typed = ["arms=3", "ARMS = players", "hand={2=21,3=14}", "Dead-Foot='end round'"]
    assert parse_settings(typed) == {"arms": "players", "hand": {2: 21, 3: 14}, "dead_foot": "end-round"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [("arms", "KEY=VALUE"), ("arms=", "arms must be"), ("hand={2=", "not a table"), ("tose=2", "mean 'toes'")],
)
def test_bad_settings(setting, message):
    with pytest.raises(InputError, match=f"--set.*{message}"):
        parse_settings([setting])


def test_presets_are_listed_with_the_tables_they_seat():
    assert [preset["players"] for preset in describe_presets()] == [list(range(2, most + 1)) for most in (7, 8, 5)]
    assert re.search(r"^double-six +2 to 5 +A short game", list_presets(), re.MULTILINE)


def test_each_word_has_its_own_explanation():
    for option, words in CHOICES.items():
        texts = [explain(load_rules(options={option: word}), "texas") for word in words]
        meanings = {
            re.search(rf"\n{option} +{word} +([^(]+)", text)[1] for word, text in zip(words, texts, strict=True)
        }
        assert len(meanings) == len(words)


def test_the_manual_names_everything_and_its_example_loads(file):
    manual = MANUAL.read_text()
    names = [*PRESETS, *load_rules().options(), *(word for words in CHOICES.values() for word in words)]
    assert [name for name in names if f"`{name}`" not in manual] == []
    file.write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert load_rules(file, 3).hand == 10


def test_rules_and_records_load_no_heavy_library():
    imports = "import sys, chickensim.records.reading, chickensim.rules.explanation; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", imports], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "numba", "pandas"}.isdisjoint(modules)

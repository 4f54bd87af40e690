import json

from chickensim.roster.shipped import shipped_bots
from chickensim.rules import PRESETS, load_rules


def test_bots_lists_every_shipped_bot(cli):
    bots = {bot["name"]: bot for bot in json.loads(cli("bots", "--json").stdout)["bots"]}
    assert list(bots) == list(shipped_bots())
    assert (bots["heaviest"]["parameters"], list(bots["long_suit"]["parameters"])) == ({}, ["loyalty"])
    text = cli("bots").stdout
    for name, bot in bots.items():
        assert bot["description"]
        assert any(line.startswith(name) and line.endswith(bot["description"]) for line in text.splitlines())
    assert f"loyalty={bots['long_suit']['parameters']['loyalty']}" in text


def test_rules_lists_the_presets(cli):
    assert [line.split()[0] for line in cli("rules").stdout.splitlines()[1:4]] == list(PRESETS)
    seats = {preset["name"]: preset["players"] for preset in json.loads(cli("rules", "--json").stdout)["presets"]}
    assert seats == {"texas": [2, 3, 4, 5, 6, 7], "trains": [2, 3, 4, 5, 6, 7, 8], "double-six": [2, 3, 4, 5]}


def test_rules_explains_every_option_as_resolved(cli):
    arguments = ["rules", "trains", "--players", 3, "--set", "toes=2"]
    options = load_rules("trains", 3, {"toes": 2}).options()
    lines = [line.split()[:2] for line in cli(*arguments).stdout.splitlines()]
    assert all([option, str(value)] in lines for option, value in options.items())
    assert json.loads(cli(*arguments, "--json").stdout)["rules"] == options


def test_rules_suggests_the_nearest_name(cli):
    assert "trains" in cli("rules", "train", status=2).stderr

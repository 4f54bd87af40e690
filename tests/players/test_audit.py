"""A compiled bot that departs from plain Python is caught while it plays."""

from processes import figures
from strategies import TWO_FACED

import chickensim

TABLE = {"players": 2, "seed": 10, "against": "heaviest"}


def test_the_figures_are_those_of_plain_python_at_any_jobs_and_after_a_resume(write_bot, tmp_path, capfd, cli):
    bot = write_bot("mine", TWO_FACED)
    plain = chickensim.tourney(bot, rounds=4000, plain=True, **TABLE)
    short = chickensim.tourney(bot, rounds=100, jobs=1, out=tmp_path / "run", **TABLE)
    assert short.standings["compiled"]["mine"], "the trial and the first deals should miss the difference"

    resumed = cli("resume", "run", "--rounds", 4000, "--jobs", 1, "--json")
    assert resumed.stderr.count("mine failed an audit") == 1
    assert figures(resumed.stdout) == figures(plain) == figures(chickensim.load(tmp_path / "run"))

    assert figures(chickensim.tourney(bot, rounds=4000, jobs=2, **TABLE)) == figures(plain)
    assert "played again in plain Python" in capfd.readouterr().err


def test_a_comparison_starts_again_too(write_bot, capfd):
    bots = write_bot("mine", TWO_FACED), write_bot("first", "def choose(view):\n    return view.moves[0]\n")
    found = chickensim.compare(*bots, tolerance=0, jobs=1, **TABLE)
    assert "mine failed an audit" in capfd.readouterr().err
    assert found == chickensim.compare(*bots, tolerance=0, plain=True, jobs=1, **TABLE)
    assert found.winner == "mine"

"""A study whose bot fails an audit."""

import pandas as pd
from strategies import TWO_FACED

import chickensim


def test_what_the_bot_played_compiled_is_not_built_on(write_bot, tmp_path, capfd):
    write_bot("mine", TWO_FACED)
    study = write_bot("study.toml", 'bots = ["mine.py"]\nagainst = "heaviest"\nplayers = 2\nseed = 10\nrounds = 4000')
    plain = chickensim.experiment(study, plain=True)
    chickensim.experiment(study, rounds=100, out=tmp_path / "out")
    assert "failed an audit" not in capfd.readouterr().err
    pd.testing.assert_frame_equal(chickensim.experiment(study, out=tmp_path / "out"), plain)
    assert "mine failed an audit" in capfd.readouterr().err

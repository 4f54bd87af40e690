import re
import runpy

import pytest

import chickensim
from chickensim import InputError, Move, Tile, TileSet, Turn, View


def test_the_template_plays_and_has_a_parameter(tmp_path):
    path = chickensim.new(tmp_path / "more" / "mine")
    assert path == tmp_path / "more" / "mine.py"
    choose = runpy.run_path(str(path))["choose"]
    view = chickensim.position("9-5 9-4 4-1 4-2", [9])
    assert (str(choose(view, loyalty=0)), str(choose(view, loyalty=1))) == ("9-5", "9-4")


def test_every_name_in_its_comments_exists(tmp_path):
    comments = [line for line in chickensim.new(tmp_path / "mine.py").read_text().splitlines() if line[:1] == "#"]
    names = set(re.findall(r"\.([a-z_]+)", "\n".join(comments)))
    offered = {
        name for kind in (View, Move, Tile, TileSet, Turn, chickensim.position("1-0").rules) for name in dir(kind)
    }
    assert len(names) > 20
    assert names <= offered


def test_it_never_writes_over_a_file(cli, tmp_path):
    assert "chickensim check 'my bot.py'" in cli("new", "my bot.py").stdout
    (tmp_path / "my bot.py").write_text("precious")
    assert "exists already" in cli("new", "my bot", status=2).stderr
    assert (tmp_path / "my bot.py").read_text() == "precious"


@pytest.mark.parametrize("name", ["", ".", "..", "bots/", "mine.txt", "file.py/mine.py", "a" * 300, "a\0"])
def test_bad_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file.py").touch()
    with pytest.raises(InputError):
        chickensim.new(name)
    assert [path.name for path in tmp_path.iterdir()] == ["file.py"]

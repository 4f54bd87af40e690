"""Absolute paths are cut from texts, and temporary folders do not outlast their owners."""

import subprocess
import sys

import pytest

from chickensim import InputError
from chickensim.text.files import write_whole
from chickensim.text.paths import hiding_folders
from chickensim.text.temporary import TemporaryFolder, claim


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("No such file: '/home/Ms Smith/class/in/data.txt'", "No such file: '…/data.txt'"),
        ("in /home/Ms Smith", "in …"),
        ("key:/data/x/y", "key:…/y"),
        ('File "/opt/python/lib/json/decoder.py", line 3', 'File "…/decoder.py", line 3'),
        (r"'C:\\Users\\smith\\bot.py'", "'…/bot.py'"),
        ("<b>1/2/3</b><b>x</b> in team/bot.py:4, see https://example.org/a/b",) * 2,
    ],
)
def test_a_path_is_cut_to_its_last_part(text, shown):
    hide = hiding_folders(["/home/Ms Smith", "/"])
    assert hide(text) == hide(shown) == shown


def test_an_output_has_one_writer_and_a_killed_ones_draft_is_removed(tmp_path):
    program = """
import pathlib, sys
from chickensim.text.temporary import claim
with claim(pathlib.Path("out.parquet")) as folder:
    (folder / "draft").write_text("half")
    print(flush=True)
    sys.stdin.read()
"""
    (tmp_path / "chickensim-notes").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) as writer:
        writer.stdout.readline()
        with pytest.raises(InputError, match=r"another process is writing .*out\.parquet"):
            claim(tmp_path / "out.parquet")
        with claim(tmp_path / "other.parquet"), TemporaryFolder.beside(tmp_path / "other"):
            assert [path.read_text() for path in tmp_path.glob("*/draft")] == ["half"]
        writer.kill()
    write_whole(tmp_path / "other", b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chickensim-notes", "other"]

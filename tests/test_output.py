"""What a command does when its output cannot be written."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("arguments", [["rules", "--json"], ["rules", "texas"], ["--help"]])
def test_a_full_disk_is_one_clear_error(arguments):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "chickensim", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (1, "Error: the output cannot be written: No space left on device.\n")

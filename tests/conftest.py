import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

# As in a worker. It is part of the cache's keys, so the tests and their workers now share what they compile.
os.environ["NUMBA_DISABLE_JIT"] = "0"
# Each core has a process of tests already, and BLAS's spare threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def write_bot(tmp_path):
    """write_bot(name, source) puts a file in this test's own folder, and returns its path as text."""

    def write(name, source):
        path = tmp_path / (name if "." in name else f"{name}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return str(path)

    return write


@pytest.fixture
def cli(tmp_path):
    """cli("tourney", ...) runs the real command in this test's own folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-P", "-m", "chickensim", *map(str, arguments)]
        options = {"cwd": tmp_path, "timeout": 300, **options}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run

"""One addition to the build that pyproject.toml describes: an editable install that type checkers can follow.

setuptools serves an editable install through an import hook, which is how `bots/` becomes `chickensim.bots`. mypy and
editors never run such hooks, and look only along `sys.path`. So the install also puts the checkout there.

Python itself must not import from that entry, or our `bots/` and `experiments/` would hide a user's folders of the same
names. The entry therefore gets a finder that finds nothing. It is spelled `chickensim/..`, so that the checkout's usual
spelling still works for someone who runs Python inside it.
"""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

# Python runs a line of a .pth file at start-up if it begins with `import`.
START_UP_LINE = (
    "import os, sys, importlib.machinery; sys.path.append({entry!a}); "
    "sys.path_importer_cache[{entry!a}] = importlib.machinery.FileFinder(os.devnull)\n"
)


class BuildForTypeCheckers(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            entry = str(Path(__file__).resolve().parent / "chickensim" / "..")
            site_packages = Path(self.get_finalized_command("install").install_lib)
            (site_packages / "chickensim-checkout.pth").write_text(START_UP_LINE.format(entry=entry), encoding="ascii")


setup(cmdclass={"build_py": BuildForTypeCheckers})

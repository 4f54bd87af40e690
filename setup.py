"""One addition to the build that pyproject.toml describes: an editable install that type checkers can follow.

setuptools serves an editable install through an import hook, which is how `bots/` becomes `chickensim.bots`. mypy and
editors never run such hooks and look only along `sys.path`, so the install also adds the checkout to that.
"""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithCheckoutOnPath(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            site_packages = Path(self.get_finalized_command("install").install_lib)
            checkout = Path(__file__).resolve().parent
            # Before 3.13, Python reads a .pth file in the locale's encoding.
            (site_packages / "chickensim-checkout.pth").write_text(f"{checkout}\n", encoding="locale")


setup(cmdclass={"build_py": BuildWithCheckoutOnPath})

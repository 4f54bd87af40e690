"""Runs the commands and the code of the manual's pages, and holds them to the output that the pages show."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from in_process import job_for, play_deals

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page):
    """(the prose before it, its language, its text) for each fenced block."""
    return re.findall(r"(.*?)```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_tutorial(cli, tmp_path):
    outputs, output = {}, ""
    for prose, language, text in blocks("tutorial.md"):
        if language == "python":
            (tmp_path / re.findall(r"`(\w+\.py)`:", prose)[-1]).write_text(text, encoding="utf-8")
        elif language == "text":
            assert re.fullmatch(".*".join(map(re.escape, text.strip().split("..."))), output.strip(), re.DOTALL), output
        elif text.startswith("pytest"):
            subprocess.run([sys.executable, "-m", *shlex.split(text)], cwd=tmp_path, check=True, capture_output=True)
        else:
            _, command, *arguments = shlex.split(text)
            output = outputs[command] = cli(command, *arguments).stdout

    tuned = re.search(r"doubles\.py:loyalty=(.+),care=(.+)", outputs["tune"])
    assert float(tuned[1]) > 2
    assert float(tuned[2]) < 0
    assert re.search(r"^1 +doubles:", outputs["tourney"], re.MULTILINE)


@pytest.mark.long
@pytest.mark.parametrize("page", ["workbench", "rl", "rules", "records", "tournaments", "reports", "improving"])
def test_the_code_of_the_reference_pages(page, write_bot, tmp_path):
    code = "".join(text for _, language, text in blocks(f"{page}.md") if language == "python")
    assert "chickensim" in code
    subprocess.run([sys.executable, write_bot("example", code)], cwd=tmp_path, check=True)


@pytest.mark.long
@pytest.mark.parametrize("page", ["bots.md", "lookahead.md", "../README.md"])
def test_the_example_bots_play_in_compiled_code(page, write_bot):
    bots = [text for _, language, text in blocks(page) if language == "python" and "def choose" in text]
    assert bots
    for number, code in enumerate(bots):
        job = job_for([write_bot(f"example{number}", code)])
        assert job.entrants[0].compiled, job.entrants[0].why_plain
        assert not play_deals(job, 0, 1).handed_back


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md"), DOCS.parent / "results/README.md"]:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, anchor)

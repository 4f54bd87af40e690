"""Plays the four studies into results/, and writes the guide from their tables: `python -m experiments.results`."""

import subprocess
import sys

from experiments.guide import HERE, RESULTS, write_guide

STUDIES = ("folk-advice", "house-rules", "luck-and-skill", "ladder")

if __name__ == "__main__":
    for study in STUDIES:
        command = ["chickensim", "experiment", HERE / f"{study}.toml", "--out", RESULTS / study, *sys.argv[1:]]
        if status := subprocess.run([sys.executable, "-m", *map(str, command)], stdout=subprocess.DEVNULL).returncode:
            sys.exit(status)
    write_guide()

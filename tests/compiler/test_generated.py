"""Generated programs give the same values compiled and plain. `make fuzz` runs as many more as you like."""

import pytest
from probing import Probe, positions
from programs import THEMES, run_batch
from remembering_programs import run_bots


@pytest.mark.long
@pytest.mark.parametrize("seed", range(len(THEMES)), ids=[kinds or "numbers" for kinds, _ in THEMES])
def test_generated_programs_give_pythons_values(seed):
    counts, differences = run_batch(seed, share=0.4)
    assert not differences, "\n".join(differences)
    assert counts["alike"] > counts["handed back"]


@pytest.mark.long
# Chosen for what they keep: closures and generators, views of arrays, a tree, and instances as keys.
@pytest.mark.parametrize("seed", [51, 375, 519])
def test_generated_bots_remember_as_if_imported_for_each_seat(seed):
    counts, differences = run_bots(seed, sizes=[2], deals=3)
    assert not differences, "\n".join(differences)
    assert counts["moves compiled"] > 2 * counts["moves handed back"]


def test_the_comparison_sees_the_last_bit_of_a_float():
    probe = Probe("NUDGE = 0.0\ndef case0(view, a, b, x):\n    return [(a, x + NUDGE)]\n", 1)
    (table,) = positions(1)
    assert probe.compare(0, table, 1, 2, 1.0).kind == "alike"
    probe.module.NUDGE = 2.0**-52
    assert probe.compare(0, table, 1, 2, 1.0).kind == "differs"

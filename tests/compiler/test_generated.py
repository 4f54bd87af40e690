"""Generated programs give the same values compiled and plain. `make fuzz` runs as many more as you like."""

import pytest
from probing import Probe, positions
from programs import THEMES, run_batch


@pytest.mark.parametrize("seed", range(len(THEMES)), ids=[kinds or "numbers" for kinds, _ in THEMES])
def test_generated_programs_give_pythons_values(seed):
    counts, differences = run_batch(seed, share=0.4)
    assert not differences, "\n".join(differences)
    assert counts["alike"] > counts["handed back"]


def test_the_comparison_sees_the_last_bit_of_a_float():
    probe = Probe("NUDGE = 0.0\ndef case0(view, a, b, x):\n    return [(a, x + NUDGE)]\n", 1)
    (table,) = positions(1)
    assert probe.compare(0, table, 1, 2, 1.0).kind == "alike"
    probe.module.NUDGE = 2.0**-52
    assert probe.compare(0, table, 1, 2, 1.0).kind == "differs"

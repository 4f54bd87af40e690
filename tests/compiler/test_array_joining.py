import itertools

import numpy as np

from chickensim.compiler.runtime.array_joining import _order_of
from chickensim.compiler.runtime.shapes import BY_ROWS, TRANSPOSED, array_kind


def test_a_vector_among_the_parts_does_not_hide_that_another_is_transposed():
    """NumPy lays such a stack out by columns, which decides the order in which its rows are added up."""
    assert np.vstack([np.ones((3, 3)).T, np.ones(3)]).flags.f_contiguous
    kinds = [array_kind(np.float64, 1, True, BY_ROWS, False), array_kind(np.float64, 2, False, TRANSPOSED, True)]
    assert {_order_of(*each) for each in itertools.permutations(kinds)} == {TRANSPOSED}

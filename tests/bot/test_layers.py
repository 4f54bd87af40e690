"""`dense_layer` against NumPy's product, and compiled against plain."""

import numpy as np
import pytest
from compiler.probing import Probe, positions

from chickensim import dense_layer, quantize

# Every size of block, odd counts of inputs, strided arrays, no rows, and inputs at the ends of float32's range.
CASES = """
from chickensim import dense_layer, quantize

rng = np.random.default_rng(0)
INPUTS, BIASES = (rng.normal(size=(5, size)).astype(np.float32) for size in (119, 119))
WEIGHTS = rng.normal(size=(119, 119)).astype(np.float32)
SIZES = (1, 2, 3, 7, 16, 50, 119)
ROUNDED = [quantize(WEIGHTS[:count, :width]) for count in SIZES for width in SIZES]

def case0(view, a, b, x):
    count, width = SIZES[a], SIZES[b]
    return dense_layer(INPUTS[0, :count] * np.float32(x), WEIGHTS[:count, :width], BIASES[0, :width])

def case1(view, a, b, x):
    count, width, rows = SIZES[a], SIZES[b], (a + b) % 5
    inputs = INPUTS[:rows, :count] * np.float32(x)
    return dense_layer(inputs, WEIGHTS.T[:count, :width], BIASES[:rows, :width], relu=a > b).ravel()

def case2(view, a, b, x):
    weights = ROUNDED[len(SIZES) * a + b]
    return dense_layer(INPUTS[1, : SIZES[a]] * np.float32(x), weights, BIASES[1, : SIZES[b]] * np.float32(x), True)

def case3(view, a, b, x):
    inputs = INPUTS[: (a + b) % 5, : SIZES[a]] * np.float32(x)
    return dense_layer(inputs, ROUNDED[len(SIZES) * a + b], np.zeros(SIZES[b], np.float32)).ravel()

def case4(view, a, b, x):
    return dense_layer(INPUTS[0, :2], ROUNDED[8]._replace(shape=(a, b)), BIASES[0, :2])

def case5(view, a, b, x):
    return dense_layer(INPUTS[:a, :2], WEIGHTS[:2, :2], BIASES[:b, :2]).ravel()
"""


@pytest.fixture(scope="module")
def probe():
    return Probe(CASES, 6)


@pytest.mark.parametrize("case", range(4))
def test_a_layer_is_the_same_compiled_and_plain(probe, case):
    (table,) = positions(1)
    for scale in (1.0, 0.0, -1e30, 1e-42):
        outcomes = {probe.compare(case, table, a, b, scale) for a in range(7) for b in range(7)}
        assert outcomes == {("alike", "")}


def test_compiled_code_refuses_what_plain_python_does(probe):
    (table,) = positions(1)
    calls = [(2, 6, 6, np.nan), (3, 6, 6, np.inf), (4, 2, 500, 0), (4, 0, 2, 0), (5, 3, 2, 0)]
    assert {probe.compare(case, table, a, b, x).kind for case, a, b, x in calls} == {"raises"}


@pytest.mark.parametrize(("rounding", "tolerance"), [(np.asarray, 1e-5), (quantize, 0.01)])
def test_a_layer_is_the_matrix_product(rounding, tolerance):
    rng = np.random.default_rng(1)
    inputs, weights, bias = (rng.normal(size=size).astype(np.float32) for size in ((3, 41), (41, 9), 9))
    expected = np.maximum(inputs.astype(float) @ weights + bias, 0)
    assert dense_layer(inputs, rounding(weights), bias, relu=True) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("count", [1, 16, 17, 1000, 4096])
def test_the_largest_sum_does_not_overflow(count):
    weights = quantize(np.ones((count, 1)) * [3, -3])
    outputs = dense_layer(np.full(count, 7, np.float32), weights, np.zeros(2, np.float32))
    assert outputs == pytest.approx([21 * count, -21 * count], rel=0.01)


def test_arrays_of_another_dtype_or_shape_are_refused():
    vector, matrix = np.ones(2, np.float32), np.ones((2, 2), np.float32)
    with pytest.raises(TypeError, match="arrays of float32"):
        dense_layer(np.ones(2), matrix, vector)
    with pytest.raises(ValueError, match="a bias to match"):
        dense_layer(vector, matrix, matrix)
    for weights in (vector, matrix * np.nan, matrix[:0]):
        with pytest.raises(ValueError, match="a matrix of finite numbers"):
            quantize(weights)

"""The compiled forward pass against NumPy's."""

from itertools import pairwise

import numpy as np
import pytest

from wildsuit.agents.networks.layers import NETWORK, WORKSPACE, forward, pack
from wildsuit.agents.networks.simd import SLAB
from wildsuit.envs.compiler.jit import kernel


@kernel
def run(network, inputs, rows, varying, workspace, outputs):
    forward(network, inputs, rows, varying, workspace, outputs)


def checked_outputs(layers, units, varying, tanh=False):
    network, outputs = pack(layers, tanh=tanh), np.empty((len(units), len(layers[-1][1])), "f4")
    inputs = np.append(units, np.full(SLAB, np.nan)).astype(np.float32)
    workspace = np.full(WORKSPACE, np.nan, np.float32)
    run(network.ctypes.data, inputs, len(units), varying, workspace, outputs.ravel())
    for weight, bias in layers[:-1]:
        units = units @ weight.T + bias
        units = np.tanh(units) if tanh else units.clip(0)
    np.testing.assert_allclose(outputs, units @ layers[-1][0].T + layers[-1][1], 1e-5, 1e-4)
    return outputs


def random_layers(sizes, rng):
    return [(rng.normal(0, i**-0.5, (o, i)), rng.normal(size=o)) for i, o in pairwise(sizes)]


@pytest.mark.parametrize("tanh", [False, True])
@pytest.mark.parametrize(
    "sizes", [(5, 2), (64, 64, 1), (90, 7, 130, 3), (129, 2048, 2048, 2), (9, 32, 48, 96, 112, 2)]
)
def test_rows_give_what_numpy_does_and_equal_rows_exactly_the_same(sizes, tanh):
    rng, varying = np.random.default_rng(0), sizes[0] - 2
    units = rng.normal(size=(9, sizes[0])) * (rng.random((9, sizes[0])) < 0.4)
    units[:, varying:] = 0.5
    units[7:] = units[:2]
    outputs = checked_outputs(random_layers(sizes, rng), units, varying, tanh)
    assert (outputs[7:] == outputs[:2]).all()  # Or rounding would choose between equal moves.


def test_dormant_units_count_once_the_inputs_are_large_enough_to_wake_them():
    rng = np.random.default_rng(0)
    layers = random_layers((8, 32, 100, 40, 2), rng)
    weight, bias = layers[1]
    weight[::2], bias[::2] = weight[::2] / 20, -abs(bias[::2]) - 0.5
    assert pack(layers)[: NETWORK.itemsize].view(NETWORK)["awake"][0, 1] <= 64
    units = rng.normal(size=(200, 8)) * np.geomspace(0.1, 100, 200)[:, None]
    woken = ((units @ layers[0][0].T + layers[0][1]).clip(0) @ weight.T + bias)[:, ::2] > 0
    assert 0.1 < woken.any(axis=1).mean() < 0.9
    checked_outputs(layers, units, 8)

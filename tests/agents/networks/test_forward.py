"""The compiled forward pass against NumPy's."""

from itertools import pairwise

import numpy as np
import pytest

from wildsuit.agents.networks.layers import WORKSPACE, forward, header_at, output, pack
from wildsuit.agents.networks.simd import SLAB, TILE
from wildsuit.envs.compiler.jit import kernel


@kernel
def last_outputs(network, inputs, workspace, results):
    forward(network, inputs, len(results), workspace)
    for row in range(len(results)):
        results[row] = output(network, workspace, row, header_at(network).outputs - 1)


@pytest.mark.parametrize("tanh", [False, True])
@pytest.mark.parametrize("sizes", [(5, 2), (64, 64, 1), (90, 7, 130, 3), (129, 2048, 65, 64, 2)])
def test_any_number_of_rows_gives_what_numpy_does(sizes, tanh):
    rng = np.random.default_rng(0)
    layers = [(rng.normal(0, i**-0.5, (o, i)), rng.normal(size=o)) for i, o in pairwise(sizes)]
    network = pack(layers, tanh=tanh)
    for rows in range(1, TILE + 1):
        units = rng.normal(size=(rows, sizes[0])) * (rng.random((rows, sizes[0])) < 0.4)
        inputs = np.append(units, np.full(SLAB, np.nan)).astype(np.float32)
        results = np.empty(rows)
        last_outputs(network.ctypes.data, inputs, np.full(WORKSPACE, np.nan, np.float32), results)
        for weight, bias in layers[:-1]:
            units = units @ weight.T + bias
            units = np.tanh(units) if tanh else units.clip(0)
        np.testing.assert_allclose(
            results, units @ layers[-1][0][-1] + layers[-1][1][-1], atol=1e-4
        )

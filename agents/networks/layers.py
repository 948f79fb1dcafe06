"""A small dense network's forward pass, for a few rows at a time.

A network is one block of memory: a NETWORK header, then float32 weights. Hidden layers are cut
into slabs of 64 outputs, each its biases and then one row per input. The last layer has one row
per output, bias last, so that only the outputs that are wanted get computed.
"""

import math
from collections.abc import Sequence

import numpy as np

from wildsuit.envs.compiler.intrinsics import aligned_copy, array_at, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.state import Array, Struct, record

from .simd import SLAB, TILE, multiply_slab, not_zero

MAX_HIDDEN_LAYERS = 8
MAX_LAYER_WIDTH = 2048
_PITCH = MAX_LAYER_WIDTH + 16  # From row to row. A power of two would crowd the processor's cache.
WORKSPACE = 2 * TILE * _PITCH
_BLOCKS = MAX_LAYER_WIDTH // SLAB
HEADER_BYTES = 192

NETWORK = record(
    tanh="?",
    observation="i1",  # The version that it was trained on.
    objective="i1",  # An `Objective`.
    temperature="f4",  # At 0 it plays its favourite.
    learnt="i8",  # See overrides.py.
    play_key="i8",  # Of the rules that it was trained for.
    for_matches="?",  # It was trained on matches, rather than on single games.
    next_offset="i8",  # The bytes from here to the next network of a chain, or 0.
    inputs="i8",
    outputs="i8",
    weight_count="i8",
    depth="i8",
    widths=("i8", MAX_HIDDEN_LAYERS),
)


def pack(layers: Sequence[tuple[Array, Array]], **header_fields: float) -> Array:
    """The block of memory for these (weight, bias) pairs, with weights shaped as torch's are."""
    header = np.zeros(1, NETWORK)
    header["inputs"] = width = layers[0][0].shape[1]
    parts = []
    for depth, (weight, bias) in enumerate(layers[:-1]):
        padded = np.zeros((1 + width, -(-len(bias) // SLAB) * SLAB), np.float32)
        padded[0, : len(bias)] = bias
        padded[1 : 1 + weight.shape[1], : len(bias)] = weight.T
        header["widths"][0, depth] = width = padded.shape[1]
        parts += np.hsplit(padded, width // SLAB)
    weight, bias = layers[-1]
    parts.append(np.column_stack([np.pad(weight, [(0, 0), (0, width - weight.shape[1])]), bias]))
    weights = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
    header["outputs"], header["depth"] = len(bias), len(layers) - 1
    header["weight_count"] = len(weights)
    for name, value in header_fields.items():
        header[name] = value
    return aligned(header.tobytes().ljust(HEADER_BYTES, b"\0") + weights.tobytes())


def chained(networks: Sequence[Array]) -> Array:
    """Packed networks as one block, in which each leads to the next."""
    blocks = [np.pad(each, (0, -len(each) % 64)) for each in networks]
    for block in blocks[:-1]:
        block[: NETWORK.itemsize].view(NETWORK)["next_offset"] = len(block)
    return aligned(b"".join(block.tobytes() for block in blocks))


def aligned(data: bytes) -> Array:
    """The bytes, starting on a cache line."""
    return aligned_copy(np.frombuffer(data, np.uint8))


@inline
def header_at(network: int) -> Struct:
    return array_at(network, 1, NETWORK)[0]


@compiled
def forward(network: int, inputs: Array, rows: int, workspace: Array) -> None:
    """Leave the last hidden layer's activations in the workspace, for up to `TILE` rows.

    The rows lie end to end, and `SLAB` more floats follow them.
    """
    header, active = header_at(network), scratch(_BLOCKS, np.int64)
    weights = array_at(network + HEADER_BYTES, header.weight_count, np.float32)
    current, width, pitch = inputs, header.inputs, header.inputs
    for depth in range(header.depth):
        following = workspace[(header.depth - 1 - depth) % 2 * TILE * _PITCH :]
        blocks = active[: _find_active(current, rows, width, pitch, active)]
        for slab in range(0, header.widths[depth], SLAB):
            results = following[slab:]
            multiply_slab(current, pitch, rows, blocks, weights, results, _PITCH, not header.tanh)
            weights = weights[(1 + width) * SLAB :]
        current, width, pitch = following, header.widths[depth], _PITCH
        for row in range(rows * header.tanh):
            for unit in range(row * pitch, row * pitch + width):
                current[unit] = math.tanh(current[unit])
    for row in range(rows * (header.depth == 0)):
        for unit in range(width):
            workspace[row * _PITCH + unit] = inputs[row * pitch + unit]


@inline
def _find_active(units: Array, rows: int, width: int, pitch: int, active: Array) -> int:
    """For each `SLAB` units, the set of those that are not zero in every row. Most are."""
    blocks = (width + SLAB - 1) // SLAB
    for block in range(blocks):
        found = not_zero(units[block * SLAB :], rows, pitch)
        left = width - block * SLAB
        active[block] = found if left >= SLAB else found & (1 << left) - 1
    return blocks


@inline
def output(network: int, workspace: Array, row: int, index: int) -> float:
    """One of a row's outputs, after `forward`."""
    header, units = header_at(network), workspace[row * _PITCH :]
    width = header.widths[header.depth - 1] if header.depth else header.inputs
    weights = array_at(network + HEADER_BYTES, header.weight_count, np.float32)
    own = weights[len(weights) - (header.outputs - index) * (width + 1) :]
    total = own[width]
    for unit in range(width):
        total += own[unit] * units[unit]
    return float(total)

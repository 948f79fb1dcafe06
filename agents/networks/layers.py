"""A small dense network's forward pass, which leaves out work that cannot change the result.

- An input of zero is skipped, and after ReLU most are zero.
- The rows of one call are much alike, so only the first goes through the first layer whole. Each
  other adds to its sums the few columns in which it differs, as in the NNUE of chess engines.
- Long training leaves many units all but dead. One unit stands in for them: see `_with_sentinel`.

A network is one block of memory: a NETWORK header, then float32 weights. A hidden layer is its
biases and then one row per input. The last layer has one row per output, and then its biases.
"""

import math
from collections.abc import Sequence

import numpy as np

from wildsuit.envs.compiler.intrinsics import aligned_copy, array_at, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.state import Array, Struct, record

from .simd import LINE, MAX_SUMS, SLAB, dot, multiply, not_zero

MAX_HIDDEN_LAYERS = 8
MAX_LAYER_WIDTH = 2048
TILE = 8  # Rows that take turns at a layer's weights while those are in the processor's cache.
_ROOM = TILE * (MAX_LAYER_WIDTH + SLAB)  # For their units in one layer, with a sentinel.
WORKSPACE = 2 * _ROOM + MAX_LAYER_WIDTH
_SETS = _ROOM // SLAB
_NO_FLOOR = float(np.finfo(np.float32).min)
_DORMANT = 0.1  # A unit counts as dormant if no weight reaches this share of its negative bias.
HEADER_BYTES = 192

NETWORK = record(
    tanh="?",
    edition="i1",  # Of the features.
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
    widths=("i4", MAX_HIDDEN_LAYERS),
    awake=("i4", MAX_HIDDEN_LAYERS),  # The units up to the sentinel, or all.
)


def pack(layers: Sequence[tuple[Array, Array]], **header_fields: float) -> Array:
    """The block of memory for these (weight, bias) pairs, with weights shaped as torch's are."""
    if len(layers) == 1:  # It gets a hidden layer, as x is relu(x) - relu(-x).
        (weight, bias), same = layers[0], np.eye(len(layers[0][1]))
        hidden = np.vstack([weight, -weight]), np.hstack([bias, -bias])
        layers = hidden, (np.hstack([same, -same]), np.zeros_like(bias))
        header_fields["tanh"] = False
    header = np.zeros(1, NETWORK)
    header["inputs"] = width = layers[0][0].shape[1]
    parts, (weight, bias) = [], layers[0]
    for depth, (next_weight, next_bias) in enumerate(layers[1:]):
        awake = len(bias)
        if depth and not header_fields.get("tanh"):
            weight, bias, next_weight, awake = _with_sentinel(weight, bias, next_weight)
        units = _whole(len(bias), LINE)
        padded = np.zeros((1 + width, _pitch(units)), np.float32)
        padded[0, : len(bias)] = bias
        padded[1 : 1 + weight.shape[1], : len(bias)] = weight.T
        parts.append(padded)
        header["widths"][0, depth], header["awake"][0, depth] = units, _whole(awake, LINE)
        weight, bias, width = next_weight, next_bias, units
    parts += [np.pad(weight, [(0, 0), (0, width - weight.shape[1])]), bias]
    weights = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
    header["outputs"], header["depth"] = len(bias), len(layers) - 1
    header["weight_count"] = len(weights)
    for name, value in header_fields.items():
        header[name] = value
    return aligned(header.tobytes().ljust(HEADER_BYTES, b"\0") + weights.tobytes())


def _with_sentinel(
    weight: Array, bias: Array, next_weight: Array
) -> tuple[Array, Array, Array, int]:
    """The same layer with its dormant units last, and the number of units before them.

    The last of those is new, and feeds nothing. For each input it has the greatest of the dormant
    units' weights, on the scale of their biases. Inputs after ReLU are never negative, so while
    this sentinel is zero, so are they all.
    """
    scaled = weight / np.maximum(-bias, 1e-9)[:, None]
    reach = np.where(bias < -1e-9, scaled.max(axis=1), np.inf)
    awake = _whole(int(np.sum(reach >= _DORMANT)) + 1, LINE)
    if awake >= len(bias):
        return weight, bias, next_weight, len(bias)
    order, place = np.argsort(-reach), awake - 1
    return (
        np.insert(weight[order], place, scaled[order[place:]].max(axis=0), axis=0),
        np.insert(bias[order], place, -1),
        np.insert(next_weight[:, order], place, 0, axis=1),
        awake,
    )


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


@inline
def _whole(count: int, step: int) -> int:
    return (count + step - 1) // step * step


@inline
def _pitch(units: int) -> int:
    """From one input's weights to the next. An even number of lines would crowd the cache."""
    return units | LINE


@compiled
def forward(
    network: int, inputs: Array, rows: int, varying: int, workspace: Array, outputs: Array
) -> None:
    """Write the rows' outputs end to end. Equal rows get exactly equal ones.

    The rows lie end to end too, and `SLAB` more floats follow them. They differ only in their
    first `varying` columns.
    """
    header, first_sums = header_at(network), workspace[2 * _ROOM :]
    weights = array_at(network + HEADER_BYTES, header.weight_count, np.float32)
    units, floor = header.widths[0], _NO_FLOOR if header.tanh else 0.0
    _layer(inputs, 1, header.inputs, weights, _pitch(units), weights, _NO_FLOOR, first_sums, units)
    for first in range(0, rows, TILE):
        current, following, count = workspace, workspace[_ROOM:], min(TILE, rows - first)
        for row in range(count):
            given, changes = inputs[(first + row) * header.inputs :], current[row * varying :]
            for column in range(varying):
                changes[column] = given[column] - inputs[column]
        layer, width, used = weights, header.inputs, varying  # Inputs beyond `used` are 0.
        for depth in range(header.depth):
            units, size = header.widths[depth], header.awake[depth]
            pitch, biases = _pitch(units), layer if depth else first_sums
            while True:
                _layer(current, count, used, layer, pitch, biases, floor, following, size)
                if size == units or not _sentinel_fires(following, count, size):
                    break
                size = units
            layer, width, used = layer[(1 + width) * pitch :], units, size
            current, following = following, current
            for unit in range(count * used * header.tanh):
                current[unit] = math.tanh(current[unit])
        for index in range(header.outputs):
            own, bias = layer[index * width :], layer[header.outputs * width + index]
            for row in range(count):
                total = bias + dot(current[row * used :][:used], own)
                outputs[(first + row) * header.outputs + index] = total


@inline
def _sentinel_fires(units: Array, rows: int, width: int) -> bool:
    """Whether any row's last unit does."""
    found = False
    for row in range(rows):
        found |= units[(row + 1) * width - 1] > 0
    return found


@inline
def _layer(
    inputs: Array,
    rows: int,
    width: int,
    layer: Array,
    pitch: int,
    biases: Array,
    floor: float,
    outputs: Array,
    units: int,
) -> None:
    """A hidden layer's first `units`, for rows that lie end to end. A `floor` of 0 is ReLU."""
    active, sets, done = scratch(_SETS, np.int64), _whole(width, SLAB) // SLAB, 0
    for block in range(sets):
        within = ~(-2 << min(width - block * SLAB, SLAB) - 1)
        for row in range(rows):
            active[row * sets + block] = not_zero(inputs[row * width + block * SLAB :]) & within
    while done < units:
        size, weights = units - done if units - done <= MAX_SUMS else SLAB, layer[pitch + done :]
        for row in range(rows):
            own, part = active[row * sets :][:sets], outputs[row * units + done :][:size]
            multiply(inputs[row * width :], own, weights, biases[done:], part, pitch, floor)
        done += size

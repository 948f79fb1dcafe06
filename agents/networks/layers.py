"""A small dense network's forward pass, for one input at a time.

A network is one block of memory: a NETWORK header, then float32 weights. Hidden layers are cut
into slabs of 64 outputs, each its biases and then one row per input. The last layer has one row
per output, bias last, so that only the outputs that are wanted get computed.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import array_at, intrinsic, scratch, spread
from wildsuit.envs.engine.state import Array, Struct, record

SLAB = 64  # Eight AVX2 registers: enough sums in flight to keep the multipliers busy.
MAX_HIDDEN_LAYERS = 8
MAX_LAYER_WIDTH = 2048
WORKSPACE = 2 * MAX_LAYER_WIDTH
HEADER_BYTES = 128

NETWORK = record(
    scores_moves="?",  # It reads a move's description. Otherwise, the observation.
    tanh="?",
    observation="i1",  # Its version.
    temperature="f4",  # At 0 it plays its favourite.
    learnt_phases="i8",  # As a set: those in which it has learnt when not to play a card.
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


def aligned(data: bytes) -> Array:
    """The bytes, starting on a cache line."""
    room = np.empty(len(data) + 64, np.uint8)
    start = -room.ctypes.data % 64
    room[start : start + len(data)] = np.frombuffer(data, np.uint8)
    return room[start : start + len(data)]


@inline
def header_at(network: int) -> Struct:
    return array_at(network, 1, NETWORK)[0]


@compiled
def forward(network: int, inputs: Array, workspace: Array) -> None:
    """Leave the last hidden layer's activations at the start of the workspace."""
    header = header_at(network)
    weights = array_at(network + HEADER_BYTES, header.weight_count, np.float32)
    current, places = inputs[: header.inputs], scratch(MAX_LAYER_WIDTH, np.int64)
    for depth in range(header.depth):
        start = (header.depth - 1 - depth) % 2 * MAX_LAYER_WIDTH
        following = workspace[start : start + header.widths[depth]]
        active = places[: _list_active(current, places)]
        for slab in range(0, len(following), SLAB):
            _multiply_slab(current, active, weights, following[slab:], not header.tanh)
            weights = weights[(1 + len(current)) * SLAB :]
        if header.tanh:
            for unit in range(len(following)):
                following[unit] = math.tanh(following[unit])
        current = following
    if header.depth == 0:
        for unit in range(header.inputs):
            workspace[unit] = inputs[unit]


@inline
def _list_active(units: Array, places: Array) -> int:
    """Most units are zero, and fetching their weights would be most of the work."""
    count = 0
    for unit in range(len(units)):
        places[count] = unit
        count += units[unit] != 0
    return count


@inline
def output(network: int, workspace: Array, index: int) -> float:
    """One of the outputs, after `forward`."""
    header = header_at(network)
    width = header.widths[header.depth - 1] if header.depth else header.inputs
    weights = array_at(network + HEADER_BYTES, header.weight_count, np.float32)
    row = weights[len(weights) - (header.outputs - index) * (width + 1) :]
    total = row[width]
    for unit in range(width):
        total += row[unit] * workspace[unit]
    return float(total)


@intrinsic
def _multiply_slab(
    _typing: Any, inputs: Any, active: Any, slab: Any, outputs: Any, relu: Any
) -> Any:
    """`outputs[:64] = slab[0] + inputs @ slab[1:]`, with the sums in registers throughout."""
    vector = ir.VectorType(ir.FloatType(), SLAB)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        given, places, weights, results = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], args[:4], strict=True)
        )
        rows = builder.bitcast(weights.data, vector.as_pointer())
        sums = cgutils.alloca_once_value(builder, builder.load(rows, align=4))
        with cgutils.for_range(builder, places.nitems) as loop:
            place = builder.load(builder.gep(places.data, [loop.index]))
            value = spread(builder, builder.load(builder.gep(given.data, [place])), SLAB)
            row = builder.gep(rows, [builder.add(place, place.type(1))])
            product = builder.fmul(value, builder.load(row, align=4), flags=["contract"])
            builder.store(builder.fadd(builder.load(sums), product, flags=["contract"]), sums)
        total, zero = builder.load(sums), vector(None)
        rectified = builder.select(builder.fcmp_ordered(">", total, zero), total, zero)
        target = builder.bitcast(results.data, vector.as_pointer())
        builder.store(builder.select(args[4], rectified, total), target, align=4)

    return types.none(inputs, active, slab, outputs, types.boolean), emit

"""The inner loops of the features and the forward pass, in vector instructions."""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from wildsuit.envs.engine.jit import intrinsic
from wildsuit.envs.engine.machine import spread

SLAB = 64  # Outputs. It is also the bits in a set of inputs.
TILE = 4  # Rows that go through the network together, and share each fetch of a weight.


@intrinsic
def not_zero(_typing: Any, units: Any) -> Any:
    """The set of the first 64 floats that are not zero."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats = _load(builder, context.make_array(units)(context, builder, args[0]).data, SLAB)
        return builder.bitcast(
            builder.fcmp_ordered("!=", floats, floats.type(None)), ir.IntType(64)
        )

    return types.int64(units), emit


@intrinsic
def masked_sum(_typing: Any, amounts: Any, _chosen: Any) -> Any:
    """The sum of those of the first 64 floats that are in the set, in no fixed order."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats = _load(builder, context.make_array(amounts)(context, builder, args[0]).data, SLAB)
        chosen = builder.bitcast(args[1], ir.VectorType(ir.IntType(1), SLAB))
        sums = builder.select(chosen, floats, floats.type(None))
        while (half := sums.type.count // 2) > 0:
            places = ir.VectorType(cgutils.int32_t, half)
            parts = (places(list(range(start, start + half))) for start in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, part) for part in parts))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return types.float32(amounts, types.int64), emit


@intrinsic
def multiply_slab(
    _typing: Any,
    inputs: Any,
    _pitch: Any,
    _rows: Any,
    active: Any,
    slab: Any,
    outputs: Any,
    _out_pitch: Any,
    _relu: Any,
) -> Any:
    """For each row, `outputs[:64] = slab[0] + inputs @ slab[1:]`, over the `active` inputs."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        given, pitch, count, sets, weights, results, out_pitch, relu = (
            context.make_array(kind)(context, builder, arg)
            if isinstance(kind, types.Array)
            else arg
            for kind, arg in zip(signature.args, args, strict=True)
        )
        for rows in range(1, TILE + 1):
            with builder.if_then(builder.icmp_signed("==", count, count.type(rows))):
                lanes = _lanes(rows)
                sources = _rows_of(builder, given.data, pitch, rows)
                with cgutils.for_range(builder, count.type(SLAB // lanes)) as part:
                    first = builder.mul(part.index, count.type(lanes))
                    sums = _sums(builder, sources, sets, builder.gep(weights.data, [first]), lanes)
                    targets = _rows_of(builder, builder.gep(results.data, [first]), out_pitch, rows)
                    for total, target in zip(sums, targets, strict=True):
                        _store(builder, total, relu, target)

    number = types.int64
    return types.none(inputs, number, number, active, slab, outputs, number, types.boolean), emit


def _lanes(rows: int) -> int:
    """The most outputs whose sums stay in registers, for so many rows."""
    room = 256 if binding.get_host_cpu_features().get("avx512f") else 96
    return next(lanes for lanes in (64, 32, 16) if lanes * rows <= room)


def _rows_of(builder: Any, first: Any, pitch: Any, rows: int) -> list[Any]:
    return [builder.gep(first, [builder.mul(pitch, pitch.type(row))]) for row in range(rows)]


def _sums(builder: Any, sources: list[Any], sets: Any, weights: Any, lanes: int) -> list[Any]:
    number = sets.nitems.type
    sums = [cgutils.alloca_once_value(builder, _load(builder, weights, lanes)) for _ in sources]
    with cgutils.for_range(builder, sets.nitems) as block:
        left = cgutils.alloca_once_value(
            builder, builder.load(builder.gep(sets.data, [block.index]))
        )
        with cgutils.for_range(builder, builder.ctpop(builder.load(left))):
            bits = builder.load(left)
            builder.store(builder.and_(bits, builder.sub(bits, number(1))), left)
            start = builder.mul(block.index, number(SLAB))
            unit = builder.add(start, builder.cttz(bits, cgutils.true_bit))
            place = builder.mul(builder.add(unit, number(1)), number(SLAB))
            row = _load(builder, builder.gep(weights, [place]), lanes)
            for source, total in zip(sources, sums, strict=True):
                value = spread(builder, builder.load(builder.gep(source, [unit])), lanes)
                product = builder.fmul(value, row, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
    return [builder.load(total) for total in sums]


def _load(builder: Any, place: Any, lanes: int) -> Any:
    vector = ir.VectorType(ir.FloatType(), lanes)
    return builder.load(builder.bitcast(place, vector.as_pointer()), align=4)


def _store(builder: Any, total: Any, relu: Any, place: Any) -> None:
    zero = total.type(None)
    rectified = builder.select(builder.fcmp_ordered(">", total, zero), total, zero)
    target = builder.bitcast(place, total.type.as_pointer())
    builder.store(builder.select(relu, rectified, total), target, align=4)

"""The inner loops of the features and the forward pass, in vector instructions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from wildsuit.envs.compiler.intrinsics import spread
from wildsuit.envs.compiler.jit import intrinsic

SLAB = 64  # Outputs. It is also the bits in a set of inputs.
TILE = 5  # Rows that go through the network together, and share each fetch of a weight.


@intrinsic
def not_zero(_typing: Any, units: Any, _rows: Any, _pitch: Any) -> Any:
    """The set of the first 64 columns of floats that are not zero in every one of so many rows."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = context.make_array(units)(context, builder, args[0]).data
        bits = ir.VectorType(cgutils.int32_t, SLAB)
        merged = cgutils.alloca_once_value(builder, bits(None))
        with cgutils.for_range(builder, args[1]) as row:
            floats = _load(builder, builder.gep(first, [builder.mul(row.index, args[2])]), SLAB)
            builder.store(builder.or_(builder.load(merged), builder.bitcast(floats, bits)), merged)
        floats = builder.bitcast(builder.load(merged), floats.type)
        found = builder.fcmp_unordered("!=", floats, floats.type(None))
        return builder.bitcast(found, ir.IntType(SLAB))

    return types.int64(units, types.int64, types.int64), emit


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
                lanes, columns = _shape(rows)
                sources = _rows_of(builder, given.data, pitch, rows)
                with cgutils.for_range(builder, count.type(SLAB // lanes // columns)) as part:
                    start = builder.mul(part.index, count.type(lanes * columns))
                    starts = [builder.add(start, start.type(n * lanes)) for n in range(columns)]
                    biases = [builder.gep(weights.data, [each]) for each in starts]
                    sums = _sums(builder, sources, sets, biases, lanes)
                    for first, column in zip(starts, sums, strict=True):
                        top = builder.gep(results.data, [first])
                        targets = _rows_of(builder, top, out_pitch, rows)
                        for total, target in zip(column, targets, strict=True):
                            _store(builder, builder.load(total), relu, target)

    number = types.int64
    return types.none(inputs, number, number, active, slab, outputs, number, types.boolean), emit


def _shape(rows: int) -> tuple[int, int]:
    """The floats in a register, and how many registers of sums each of so many rows can have.

    Each row takes one more for its input, and one is left for the weights.
    """
    lanes, registers = (16, 32) if binding.get_host_cpu_features().get("avx512f") else (8, 16)
    return lanes, next(n for n in (8, 4, 2) if n * lanes <= SLAB and rows * (n + 1) < registers)


def _rows_of(builder: Any, first: Any, pitch: Any, rows: int) -> list[Any]:
    return [builder.gep(first, [builder.mul(pitch, pitch.type(row))]) for row in range(rows)]


def _sums(builder: Any, sources: list[Any], sets: Any, biases: list[Any], lanes: int) -> list[Any]:
    """For each register's width of outputs, a variable for each row. Weights follow the biases."""
    sums = [
        [cgutils.alloca_once_value(builder, _load(builder, bias, lanes)) for _ in sources]
        for bias in biases
    ]
    with _each_member(builder, sets) as unit:
        values = [spread(builder, builder.load(builder.gep(row, [unit])), lanes) for row in sources]
        place = builder.mul(builder.add(unit, unit.type(1)), unit.type(SLAB))
        for bias, column in zip(biases, sums, strict=True):
            weights = _load(builder, builder.gep(bias, [place]), lanes)
            for value, total in zip(values, column, strict=True):
                product = builder.fmul(value, weights, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
            # LLVM would fetch all the weights first, and so push sums out of the registers.
            builder.fence("seq_cst", "singlethread")
    return sums


@contextmanager
def _each_member(builder: Any, sets: Any) -> Iterator[Any]:
    """A loop over the bits of an array of sets, in order."""
    with cgutils.for_range(builder, sets.nitems) as block:
        whole = builder.load(builder.gep(sets.data, [block.index]))
        left = cgutils.alloca_once_value(builder, whole)
        with cgutils.for_range(builder, builder.ctpop(whole)):
            bits = builder.load(left)
            builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
            start = builder.mul(block.index, bits.type(SLAB))
            yield builder.add(start, builder.cttz(bits, cgutils.true_bit))


def _load(builder: Any, place: Any, lanes: int) -> Any:
    vector = ir.VectorType(ir.FloatType(), lanes)
    return builder.load(builder.bitcast(place, vector.as_pointer()), align=4)


def _store(builder: Any, total: Any, relu: Any, place: Any) -> None:
    zero = total.type(None)
    rectified = builder.select(builder.fcmp_ordered(">", total, zero), total, zero)
    target = builder.bitcast(place, total.type.as_pointer())
    builder.store(builder.select(relu, rectified, total), target, align=4)

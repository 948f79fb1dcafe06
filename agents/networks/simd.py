"""The inner loops of the features and the forward pass, as vectors that LLVM cuts to size."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from wildsuit.envs.compiler.intrinsics import spread
from wildsuit.envs.compiler.jit import intrinsic

SLAB = 64  # The floats that one set stands for.
LINE = 16  # The floats in a cache line.
MAX_SUMS = 7 * LINE  # With one input, they fill the registers of AVX2.


@intrinsic
def not_zero(_typing: Any, units: Any) -> Any:
    """The set of the first 64 floats that are not zero."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats = _load(builder, context.make_array(units)(context, builder, args[0]).data, SLAB)
        found = builder.fcmp_unordered("!=", floats, floats.type(None))
        return builder.bitcast(found, ir.IntType(SLAB))

    return types.int64(units), emit


@intrinsic
def masked_sum(_typing: Any, amounts: Any, _chosen: Any) -> Any:
    """The sum of those of the first 64 floats that are in the set, in no fixed order."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats = _load(builder, context.make_array(amounts)(context, builder, args[0]).data, SLAB)
        chosen = builder.bitcast(args[1], ir.VectorType(ir.IntType(1), SLAB))
        return _total(builder, builder.select(chosen, floats, floats.type(None)))

    return types.float32(amounts, types.int64), emit


@intrinsic
def dot(_typing: Any, units: Any, weights: Any) -> Any:
    """The sum of each unit times its weight. The units are whole `LINE`s."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays, size = _arrays(context, builder, signature, args), cgutils.intp_t
        sums = cgutils.alloca_once_value(builder, ir.VectorType(ir.FloatType(), LINE)(None))
        with cgutils.for_range_slice(builder, size(0), arrays[0].nitems, size(LINE)) as (at, _):
            lines = (_load(builder, builder.gep(each.data, [at]), LINE) for each in arrays)
            _add_product(builder, sums, *lines)
        return _total(builder, builder.load(sums))

    return types.float32(units, weights), emit


@intrinsic
def multiply(
    _typing: Any,
    inputs: Any,
    active: Any,
    weights: Any,
    biases: Any,
    outputs: Any,
    _pitch: Any,
    _floor: Any,
) -> Any:
    """`outputs[:] = maximum(biases + inputs @ weights, floor)`, over the `active` inputs.

    Those are an array of sets. The outputs are whole `LINE`s, up to `MAX_SUMS`, and each input's
    weights start `pitch` floats after the last one's.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        given, sets, matrix, bases, results = _arrays(context, builder, signature, args)
        pitch, floor = args[5], spread(builder, args[6], LINE)
        for count in range(LINE, MAX_SUMS + 1, LINE):  # A loop each, with the sums in registers.
            with builder.if_then(builder.icmp_signed("==", results.nitems, pitch.type(count))):
                starts = [[pitch.type(start)] for start in range(0, count, LINE)]
                firsts = [_load(builder, builder.gep(bases.data, at), LINE) for at in starts]
                sums = [cgutils.alloca_once_value(builder, first) for first in firsts]
                with _each_member(builder, sets) as unit:
                    value = spread(builder, builder.load(builder.gep(given.data, [unit])), LINE)
                    row = builder.gep(matrix.data, [builder.mul(unit, pitch)])
                    for at, total in zip(starts, sums, strict=True):
                        line = _load(builder, builder.gep(row, at), LINE)
                        _add_product(builder, total, value, line)
                for at, total in zip(starts, map(builder.load, sums), strict=True):
                    kept = builder.select(builder.fcmp_ordered(">", total, floor), total, floor)
                    place = builder.bitcast(builder.gep(results.data, at), kept.type.as_pointer())
                    builder.store(kept, place, align=4)

    return types.none(inputs, active, weights, biases, outputs, types.int64, types.float32), emit


@contextmanager
def _each_member(builder: Any, sets: Any) -> Iterator[Any]:
    """A loop over the bits of an array of sets, in order."""
    with cgutils.for_range(builder, sets.nitems) as block:
        left = cgutils.alloca_once_value(
            builder, builder.load(builder.gep(sets.data, [block.index]))
        )
        test, body, end = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        bits = builder.load(left)
        builder.cbranch(cgutils.is_not_null(builder, bits), body, end)
        builder.position_at_end(body)
        builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
        start = builder.mul(block.index, bits.type(SLAB))
        yield builder.add(start, builder.cttz(bits, cgutils.true_bit))
        builder.branch(test)
        builder.position_at_end(end)


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    pairs = zip(signature.args, args, strict=True)
    return [
        context.make_array(t)(context, builder, x) for t, x in pairs if isinstance(t, types.Array)
    ]


def _add_product(builder: Any, total: Any, one: Any, other: Any) -> None:
    product = builder.fmul(one, other, flags=["contract"])
    builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)


def _total(builder: Any, sums: Any) -> Any:
    while (half := sums.type.count // 2) > 0:
        places = ir.VectorType(cgutils.int32_t, half)
        parts = (places(list(range(start, start + half))) for start in (0, half))
        sums = builder.fadd(*(builder.shuffle_vector(sums, sums, part) for part in parts))
    return builder.extract_element(sums, cgutils.int32_t(0))


def _load(builder: Any, place: Any, lanes: int) -> Any:
    vector = ir.VectorType(ir.FloatType(), lanes)
    return builder.load(builder.bitcast(place, vector.as_pointer()), align=4)

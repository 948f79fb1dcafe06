"""The few processor-level operations that Numba does not offer as functions."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from .jit import intrinsic

CACHE_LINE, _HUGE_PAGE = 64, 1 << 21
# After wider vectors than these, some Xeons run all code a quarter slower for a while.
_VECTOR_BITS, _ARITHMETIC_BITS = 256, 128


def aligned_zeros(size: int, dtype: Any) -> Any:
    """An array that starts on a cache line or, if it is large, fills huge pages.

    NumPy asks Linux for those from 4 MB on. They spare each table of a batch a miss in the TLB.
    """
    length = size * np.dtype(dtype).itemsize
    unit = _HUGE_PAGE if length > _HUGE_PAGE // 2 else CACHE_LINE
    room = np.zeros(length + -length % unit + unit, np.uint8)
    return room[-room.ctypes.data % unit :][:length].view(dtype)


def aligned_copy(array: Any) -> Any:
    copy = aligned_zeros(len(array), array.dtype)
    copy[:] = array
    return copy


@intrinsic
def popcount(_typing: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.int64), lambda _context, builder, _sig, args: builder.ctpop(args[0])


@intrinsic
def lowest(_typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def copy_record(_typing: Any, target: Any, source: Any) -> Any:
    """Overwrite one record with another of its type."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        size = context.get_constant(types.intp, target.size)
        cgutils.raw_memcpy(builder, args[0], args[1], size, 1)

    return types.none(target, target), emit


@intrinsic
def clear_record(_typing: Any, target: Any) -> Any:
    """Fill a record with zeros."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], context.get_constant(types.intp, target.size), 0)

    return types.none(target), emit


@intrinsic
def copy_columns(_typing: Any, row: Any, start: Any, source: Any) -> Any:
    """Copy a record's array of 32 bytes or more into a row of its type, from this column on."""
    lanes = _VECTOR_BITS // row.dtype.bitwidth

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        first = builder.gep(context.make_array(row)(context, builder, args[0]).data, [args[1]])
        given = context.make_array(source)(context, builder, args[2]).data
        for done in _strokes(source.nitems, lanes):  # A call of memcpy would slow a step by 5%.
            columns = builder.load(_vector_at(builder, given, done, lanes), align=1)
            builder.store(columns, _vector_at(builder, first, done, lanes), align=1)

    return types.none(row, types.intp, source), emit


@intrinsic
def put_bytes(_typing: Any, row: Any, _start: Any, _number: Any) -> Any:
    """Write the eight bytes of a number into a row of bytes, from the lowest."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        first = builder.gep(context.make_array(row)(context, builder, args[0]).data, [args[1]])
        builder.store(args[2], builder.bitcast(first, args[2].type.as_pointer()), align=1)

    return types.none(row, types.intp, types.int64), emit


@intrinsic
def subsets(_typing: Any, sets: Any, count: Any, bits: Any) -> Any:
    """Which of an array's first sets lie wholly within `bits`, as a set. `count` is constant."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        outside = spread(builder, builder.not_(args[2]), count.literal_value)
        first = context.make_array(sets)(context, builder, args[0]).data
        each = builder.load(builder.bitcast(first, outside.type.as_pointer()), align=8)
        within = builder.icmp_unsigned("==", builder.and_(each, outside), outside.type(None))
        return builder.zext(builder.bitcast(within, ir.IntType(count.literal_value)), args[2].type)

    return types.int64(sets, count, types.int64), emit


@intrinsic
def prefetch(_typing: Any, address: Any, size: Any) -> Any:
    """Start to bring a constant number of bytes into the processor's cache. Any address will do."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer, int32 = cgutils.voidptr_t, cgutils.int32_t
        prototype = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        fetch = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        for offset in range(0, size.literal_value, CACHE_LINE):
            line = builder.inttoptr(builder.add(args[0], args[0].type(offset)), pointer)
            builder.call(fetch, [line, int32(0), int32(3), int32(1)])  # Read, keep near, data.

    return types.none(types.int64, size), emit


@intrinsic
def paint(_typing: Any, row: Any, start: Any, width: Any, sets: Any, values: Any) -> Any:
    """Write a constant number of a row's columns, many at a time and with no branch.

    Column `start + n` gets the value of the last of the sets that has bit `n`, or else 0.
    """
    if not isinstance(width, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        first = builder.gep(context.make_array(row)(context, builder, args[0]).data, [args[1]])
        coats = list(zip(*(cgutils.unpack_tuple(builder, each) for each in args[3:]), strict=True))
        lanes = min(_VECTOR_BITS // row.dtype.bitwidth, 1 << width.literal_value.bit_length() - 1)
        for done in _strokes(width.literal_value, lanes):
            columns = ir.VectorType(context.get_data_type(row.dtype), lanes)(None)
            for bits, value in coats:
                covered = _bits_as_lanes(builder, bits, done, lanes)
                columns = builder.select(covered, spread(builder, value, lanes), columns)
            builder.store(columns, _vector_at(builder, first, done, lanes), align=1)

    sets_type, values_type = (types.UniTuple(t, len(sets)) for t in (types.int64, row.dtype))
    return types.none(row, types.intp, width, sets_type, values_type), emit


def _bits_as_lanes(builder: Any, bits: Any, first: int, lanes: int) -> Any:
    """A vector of truths. Short ones test a word that is spread once for several of them."""
    if lanes != _VECTOR_BITS // 32:
        part = builder.trunc(builder.lshr(bits, bits.type(first)), ir.IntType(lanes))
        return builder.bitcast(part, ir.VectorType(ir.IntType(1), lanes))
    skipped = min(first - first % 24, 32)
    word = builder.trunc(builder.lshr(bits, bits.type(skipped)), cgutils.int32_t)
    words = spread(builder, word, lanes)
    own = words.type([1 << first - skipped + lane for lane in range(lanes)])
    return builder.icmp_unsigned("==", builder.and_(words, own), own)


@intrinsic
def scale(_typing: Any, row: Any, start: Any, width: Any, source: Any, scales: Any) -> Any:
    """Set a constant number of a row's float32s, each to its byte in `source` times its scale."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes = min(_ARITHMETIC_BITS // 32, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def vector(argument: int, done: int) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, args[argument])
            return _vector_at(builder, builder.gep(array.data, [args[1]]), done, lanes)

        for done in _strokes(width.literal_value, lanes):
            factors = builder.load(vector(4, done), align=1)
            numbers = builder.uitofp(builder.load(vector(3, done), align=1), factors.type)
            builder.store(builder.fmul(numbers, factors), vector(0, done), align=1)

    return types.none(row, types.intp, width, source, scales), emit


def _vector_at(builder: Any, first: Any, column: int, lanes: int) -> Any:
    place = builder.gep(first, [cgutils.intp_t(column)])
    return builder.bitcast(place, ir.VectorType(place.type.pointee, lanes).as_pointer())


def _strokes(width: int, lanes: int) -> tuple[int, ...]:
    """Where each vector starts. LLVM aborts on some odd sizes, so the last two overlap."""
    return *range(0, width - lanes, lanes), width - lanes


def spread(builder: Any, value: Any, lanes: int) -> Any:
    """An LLVM vector with this value in every lane."""
    empty = ir.VectorType(value.type, lanes)(None)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes)(None))


@intrinsic
def scratch(_typing: Any, size: Any, dtype: Any) -> Any:
    """An uninitialised array of constant size on the stack. It must not outlive its function."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        item_type = context.get_data_type(array_type.dtype)
        with builder.goto_entry_block():
            data = builder.alloca(item_type, size=size.literal_value)
        data.align = 32
        return _array(context, builder, array_type, data, args[0])

    return array_type(size, dtype), emit


@intrinsic
def array_at(_typing: Any, address: Any, size: Any, dtype: Any) -> Any:
    """The array that Python keeps alive at this address."""
    array_type = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = builder.inttoptr(args[0], context.get_data_type(array_type.dtype).as_pointer())
        return _array(context, builder, array_type, data, args[1])

    return array_type(types.int64, types.int64, dtype), emit


@intrinsic
def call_at(_typing: Any, address: Any, arguments: Any) -> Any:
    """Call the C function at this address, which takes records and int64s and returns an int64."""
    parameters = [each if isinstance(each, types.Record) else types.int64 for each in arguments]

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        prototype = ir.FunctionType(args[0].type, [value.type for value in values])
        return builder.call(builder.inttoptr(args[0], prototype.as_pointer()), values)

    return types.int64(types.int64, types.Tuple(parameters)), emit


def _array(context: Any, builder: Any, array_type: Any, data: Any, size: Any) -> Any:
    item_size = context.get_constant(types.intp, context.get_abi_sizeof(data.type.pointee))
    array = context.make_array(array_type)(context, builder)
    populate_array(array, data, shape=[size], strides=[item_size], itemsize=item_size, meminfo=None)
    return array._getvalue()

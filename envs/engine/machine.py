"""The few processor-level operations that Numba does not offer as functions."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic
from numba.np.arrayobj import populate_array

intrinsic: Any = _intrinsic  # A decorated function is called without its first parameter.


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
        prototype = cgutils.ir.FunctionType(args[0].type, [value.type for value in values])
        return builder.call(builder.inttoptr(args[0], prototype.as_pointer()), values)

    return types.int64(types.int64, types.Tuple(parameters)), emit


def _array(context: Any, builder: Any, array_type: Any, data: Any, size: Any) -> Any:
    item_size = context.get_constant(types.intp, context.get_abi_sizeof(data.type.pointee))
    array = context.make_array(array_type)(context, builder)
    populate_array(array, data, shape=[size], strides=[item_size], itemsize=item_size, meminfo=None)
    return array._getvalue()

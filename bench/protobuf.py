"""TensorFlow's messages in protobuf's binary format, so that the benchmark needs no TensorFlow."""

import struct
from collections.abc import Sequence

FLOAT, INT32, STRING, BOOL, RESOURCE = 1, 3, 7, 10, 20


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    digits = bytearray()
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])


def field(number: int, *values: int | str | bytes) -> bytes:
    """The field once for each value."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        else:
            payload = value.encode() if isinstance(value, str) else value
            parts += [varint(number << 3 | 2), varint(len(payload)), payload]
    return b"".join(parts)


def entry(key: str, value: str | bytes) -> bytes:
    """An item of a map."""
    return field(1, key) + field(2, value)


def shape(*sizes: int) -> bytes:
    return field(2, *(field(1, size) for size in sizes))


def node(name: str, op: str, inputs: Sequence[str], **attrs: bytes) -> bytes:
    items = (entry(key, value) for key, value in attrs.items())
    return field(1, name) + field(2, op) + field(3, *inputs) + field(5, *items)


# Each of the rest gives an AttrValue.


def of_string(text: str) -> bytes:
    return field(2, text)


def of_int(number: int) -> bytes:
    return field(3, number)


def of_ints(*numbers: int) -> bytes:
    return field(1, field(3, *numbers))


def of_bool(flag: bool) -> bytes:
    return field(5, flag)


def of_type(dtype: int) -> bytes:
    return field(6, dtype)


def of_types(*dtypes: int) -> bytes:
    return field(1, field(6, *dtypes))


def of_shape(*sizes: int) -> bytes:
    return field(7, shape(*sizes))


def of_function(name: str) -> bytes:
    return field(10, field(1, name))


def of_tensor(dtype: int, sizes: Sequence[int], content: bytes) -> bytes:
    return field(8, field(1, dtype) + field(2, shape(*sizes)) + field(4, content))


def of_int_tensor(sizes: Sequence[int], *numbers: int) -> bytes:
    return of_tensor(INT32, sizes, struct.pack(f"<{len(numbers)}i", *numbers))


def of_string_tensor(sizes: Sequence[int], *texts: str) -> bytes:
    return field(8, field(1, STRING) + field(2, shape(*sizes)) + field(8, *texts))

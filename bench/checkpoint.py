"""A MetaGraph of layers whose kernels are variables, and its checkpoint, to time freezing."""

import random
import struct
from pathlib import Path

from graphs import FLOAT, VERSIONS, attr, field, kernel_bytes, layers, node, shape, varint

TABLE_MAGIC = 0xDB4775248B80FB57
ROWS_PER_BLOCK = 1000


def crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc


CRC_TABLE = [crc_of_byte(byte) for byte in range(256)]


def masked_crc(content: bytes) -> bytes:
    crc = 0xFFFFFFFF
    for byte in content:
        crc = CRC_TABLE[crc & 0xFF ^ byte] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def table(rows: list[tuple[bytes, bytes]]) -> bytes:
    out = bytearray()

    def add_block(part: list[tuple[bytes, bytes]]) -> bytes:
        block = b"".join(b"\0" + varint(len(k)) + varint(len(v)) + k + v for k, v in part)
        block += struct.pack("<II", 0, 1)  # One place at which a search can start.
        place = varint(len(out)) + varint(len(block))
        out.extend(block + b"\0" + masked_crc(block + b"\0"))
        return place

    parts = [rows[i : i + ROWS_PER_BLOCK] for i in range(0, len(rows), ROWS_PER_BLOCK)]
    index = [(part[-1][0], add_block(part)) for part in parts]
    footer = add_block([]) + add_block(index)
    return bytes(out) + footer.ljust(40, b"\0") + struct.pack("<Q", TABLE_MAGIC)


def write_model(folder: Path, count: int, side: int) -> None:
    names: list[str] = []

    def variable(name: str, side: int, _: random.Random) -> bytes:
        names.append(name)
        attrs = attr("dtype", 6, FLOAT) + attr("shape", 7, shape(side, side))
        return node(name, "VariableV2", [], attrs)

    graph = b"".join(layers(count, side, variable)) + VERSIONS
    (folder / "model.meta").write_bytes(field(1, field(5, "2.19.1")) + field(2, graph))
    values = kernel_bytes(side, random.Random(0))  # The same for all, as Python's CRC is slow.
    with (folder / "model.data-00000-of-00001").open("wb") as file:
        file.writelines([values] * count)
    entry = field(1, FLOAT) + field(2, shape(side, side)) + field(5, len(values))
    entry += varint(6 << 3 | 5) + masked_crc(values)
    header = field(1, 1) + field(3, field(1, 1))  # One shard, and the format's version.
    rows = [(n.encode(), entry + field(4, i * len(values))) for i, n in enumerate(sorted(names))]
    (folder / "model.index").write_bytes(table([(b"", header), *rows]))

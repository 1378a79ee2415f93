"""Writes a graph as a SavedModel, with its weights in a checkpoint."""

import struct
from pathlib import Path

import protobuf as pb
from graphs import FLOAT, Graph
from protobuf import entry, field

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
    """The index of a checkpoint, in LevelDB's format."""
    out = bytearray()

    def add_block(part: list[tuple[bytes, bytes]]) -> bytes:
        block = b"".join(b"\0" + pb.varint(len(k)) + pb.varint(len(v)) + k + v for k, v in part)
        block += struct.pack("<II", 0, 1)  # One place at which a search can start.
        place = pb.varint(len(out)) + pb.varint(len(block))
        out.extend(block + b"\0" + masked_crc(block + b"\0"))
        return place

    parts = [rows[i : i + ROWS_PER_BLOCK] for i in range(0, len(rows), ROWS_PER_BLOCK)]
    index = [(part[-1][0], add_block(part)) for part in parts]
    footer = add_block([]) + add_block(index)
    return bytes(out) + footer.ljust(40, b"\0") + struct.pack("<Q", TABLE_MAGIC)


class Model(Graph):
    """A graph whose weights are resource variables."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.variables: dict[str, tuple[tuple[int, ...], bytes]] = {}

    def add_weights(self, name: str, *sizes: int) -> str:
        self.variables[name] = sizes, self.random_floats(sizes)
        shape, shared_name = pb.of_shape(*sizes), pb.of_string(name)
        self.add(name, "VarHandleOp", dtype=FLOAT, shape=shape, shared_name=shared_name)
        return self.add(f"{name}/Read/ReadVariableOp", "ReadVariableOp", name, dtype=FLOAT)

    def add_strings(self, name: str, sizes: list[int], *texts: str) -> str:
        value = pb.of_string_tensor(sizes, *texts)
        return self.add(name, "Const", dtype=pb.of_type(pb.STRING), value=value)

    def add_saver(self) -> bytes:
        """Gives its SaverDef."""
        names = list(self.variables)
        dtypes = pb.of_types(*[pb.FLOAT] * len(names))
        path = self.add_strings("save/path", [], "model")
        keys = self.add_strings("save/keys", [len(names)], *names)
        slices = self.add_strings("save/slices", [len(names)], *[""] * len(names))
        values = [f"{name}/Read/ReadVariableOp" for name in names]
        self.add("save/SaveV2", "SaveV2", path, keys, slices, *values, dtypes=dtypes)
        self.add("save/done", "Identity", path, "^save/SaveV2", T=pb.of_type(pb.STRING))
        self.add("save/RestoreV2", "RestoreV2", path, keys, slices, dtypes=dtypes)
        for i, name in enumerate(names):
            self.add(f"{name}/assign", "AssignVariableOp", name, f"save/RestoreV2:{i}", dtype=FLOAT)
        self.nodes.append(pb.node("save/restore", "NoOp", [f"^{name}/assign" for name in names]))
        tensors = field(1, "save/path:0") + field(2, "save/done:0") + field(3, "save/restore")
        return tensors + field(7, 2)

    def signature(self, output: str) -> bytes:
        def tensor(key: str, name: str) -> bytes:
            shape = pb.shape(-1, 8, 8, self.channels)
            return entry(key, field(1, f"{name}:0") + field(2, pb.FLOAT) + field(3, shape))

        return field(1, tensor("x", "x")) + field(2, tensor("y", output))

    def write_checkpoint(self, folder: Path) -> None:
        rows = [(b"", field(1, 1) + field(3, field(1, 1)))]  # One shard, and the format's version.
        with (folder / "variables.data-00000-of-00001").open("wb") as file:
            for name, (sizes, content) in sorted(self.variables.items()):
                row = field(1, pb.FLOAT) + field(2, pb.shape(*sizes)) + field(4, file.tell())
                row += field(5, len(content)) + pb.varint(6 << 3 | 5) + masked_crc(content)
                rows.append((name.encode(), row))
                file.write(content)
        (folder / "variables.index").write_bytes(table(rows))

    def save(self, folder: Path) -> None:
        (folder / "variables").mkdir(parents=True)
        self.write_checkpoint(folder / "variables")
        variables = (
            field(1, f"{name}:0")
            + field(2, f"{name}/assign")
            + field(3, f"{name}/Read/ReadVariableOp:0")
            + field(5, True)
            for name in self.variables
        )
        outputs = {"serving_default": "y"} | {name: name for name in self.outputs}
        saver = self.add_saver()
        meta_graph = (
            field(1, field(4, "serve") + field(5, "2.19.1"))
            + field(2, self.encode())
            + field(3, saver)
            + field(4, entry("variables", field(2, field(1, *variables))))
            + field(5, *(entry(key, self.signature(name)) for key, name in outputs.items()))
        )
        (folder / "saved_model.pb").write_bytes(field(1, 1) + field(2, meta_graph))

"""Checks that NumPy and Python's safetensors read back what the crate writes.

Needs numpy and safetensors. Run it from anywhere: python tools/check_saved_files.py
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import safetensors
from safetensors.numpy import load_file

GRID = np.arange(24).reshape(2, 3, 4)
LONG = np.arange(60_000, dtype="i4").reshape(300, 200)
ODD_NAMES = ["", " ", "größe/0", "../up", "/root", "a\\b", '"quoted"\n', "x.npy", "東京 🙂/"]
TYPES = {"bool": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "u8": "u1", "u16": "u2", "u32": "u4",
         "u64": "u8", "usize": "u8", "f16": "f2", "f32": "f4", "f64": "f8"}  # fmt: skip
EXPECTED = {name: GRID.astype(code) for name, code in TYPES.items()} | {
    "c32": (GRID * (1 - 1j)).astype("c8"),
    "c64": GRID * (1 - 1j),
    "permuted": GRID.astype("f4").transpose(2, 0, 1),
    "reversed": GRID.astype("f4")[:, ::-1],
    "broadcast": np.broadcast_to(GRID.astype("f4"), (2, 2, 3, 4)),
    "long": LONG,
    "long_transposed": LONG.T,
    "scalar": np.array(2.5),
    "vector": np.array([1, 2, 3], "u1"),
    "empty": np.zeros((0, 3), "f4"),
}


def check(folder: Path) -> None:
    for name, want in EXPECTED.items():
        found = [np.load(folder / f"{name}.npy")]
        found += [np.load(folder / f"{name}{suffix}")["x"] for suffix in (".npz", ".deflated.npz")]
        if name != "c64":
            found.append(load_file(folder / f"{name}.safetensors")["x"])
        for got in found:
            np.testing.assert_array_equal(got, want, err_msg=name, strict=True)

    # NumPy has no bfloat16, which is the high half of a float32.
    ((_, raw),) = safetensors.deserialize((folder / "bf16.safetensors").read_bytes())
    assert (raw["dtype"], raw["shape"]) == ("BF16", [2, 3, 4])
    np.testing.assert_array_equal((np.frombuffer(raw["data"], "<u2").astype("u4") << 16).view("f4"), GRID.ravel())

    for named in (np.load(folder / "names.npz"), load_file(folder / "names.safetensors")):
        assert {name: named[name].tolist() for name in named} == {name: [k] for k, name in enumerate(ODD_NAMES)}
    assert safetensors.safe_open(folder / "names.safetensors", "numpy").metadata() == {"format": "pt"}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = ["cargo", "test", "--quiet", "--all-features", "--test", "io", "what_is_saved_reads_back"]
        root = Path(__file__).resolve().parent.parent
        subprocess.run(command, cwd=root, env=os.environ | {"SHAPEBOUND_SAVE_TO": folder}, check=True)
        check(Path(folder))
        print(f"NumPy and safetensors read back all {len(os.listdir(folder))} files")


if __name__ == "__main__":
    main()

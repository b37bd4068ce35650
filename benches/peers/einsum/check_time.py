#!/usr/bin/env python3
"""Print the CPU time that 50 different patterns add to `cargo check`, over the same file with only their operands."""

import os
import resource
import subprocess
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
PACKAGE = FOLDER / "target" / "check-time"
MANIFEST = f"""[package]
name = "check-time"
edition = "2024"
[workspace]
[dependencies]
shapebound.path = '{FOLDER.parents[2]}'
"""
# Each comes five times, with another length for N, so that the compiler can reuse no proof.
PATTERNS = [
    ('einsum!("bqe,bke->bqk", a, b)', "dyn B, N, 64", "dyn B, 80, 64"),
    ('einsum!("...qe,...ke->...qk", a, b)', "dyn B, 8, N, 64", "dyn B, 8, 80, 64"),
    ('einsum!("bi,oij,bj->bo", a, b, a)', "dyn B, N", "10, N, N"),
    ('einsum!("ab,bc,cd,de->ae", a, b, a, b)', "N, 20", "20, N"),
    ('einsum!("bii->b", a)', "dyn B, N, N"),
    ('rearrange!(a, "b c (h p) (w q) -> b (h w) (p q c)", p = 16, q = 16)', "dyn B, 3, N, 224"),
    ('rearrange!(a, "b s (h e) -> b h s e", h = 4)', "dyn B, 77, N"),
    ('rearrange!(a, "b (h p) (w q) c -> (b h w) (p q) c", p = 8, q = 8)', "dyn B, N, 56, 96"),
    ('rearrange!(a, "h w -> h w c", c = 3)', "N, 640"),
    ('reduce!(a, "b c (h 2) (w 2) -> b c h w", mean)', "dyn B, 64, N, 112"),
]


def source(with_patterns: bool) -> str:
    lines = ["#![allow(unused)]", "use shapebound::prelude::*;", "struct B;", "fn main() {}"]
    for number, (call, *shapes) in enumerate(PATTERNS * 5):
        operands = [f"{name}: &Tensor<f32, shape![{shape}]>" for name, shape in zip("ab", shapes, strict=False)]
        signature = ", ".join(operands).replace("N", str(16 * (number + 2)))
        lines.append(f"fn f{number}({signature}) {{ let _ = {call if with_patterns else 'a'}; }}")
    return "\n".join(lines)


def check_seconds(with_patterns: bool) -> float:
    (PACKAGE / "src" / "main.rs").write_text(source(with_patterns))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["cargo", "check", "--quiet"], cwd=PACKAGE, env=os.environ | {"CARGO_INCREMENTAL": "0"}, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    (PACKAGE / "src").mkdir(parents=True, exist_ok=True)
    (PACKAGE / "Cargo.toml").write_text(MANIFEST)
    check_seconds(False)
    without, with_them = (min(check_seconds(each) for _ in range(5)) for each in (False, True))
    print(f"50 patterns add {with_them - without:.2f} s of CPU time: {with_them:.2f} s against {without:.2f} s")

#!/usr/bin/env python3
"""Time whole programs on shapebound beside a plain Rust loop, NumPy and Numba. `--help` lists the options.

Needs only Python's standard library: it installs npbench/requirements.txt under npbench/target, and runs
npbench/compare.py with those packages.
"""

import subprocess
import sys
import venv
from pathlib import Path


def run_comparison(name: str, script: str = "compare.py") -> int:
    folder = Path(__file__).resolve().with_name(name)
    environment = folder / "target" / "python"
    if not (environment / "bin" / "pip").exists():
        venv.create(environment, with_pip=True)
    python = environment / "bin" / "python"
    install = ["install", "--quiet", "--disable-pip-version-check", "--requirement", str(folder / "requirements.txt")]
    subprocess.run([python, "-m", "pip", *install], stdout=sys.stderr, check=True)
    return subprocess.run([python, folder / script, *sys.argv[1:]], check=False).returncode


if __name__ == "__main__":
    sys.exit(run_comparison("npbench"))

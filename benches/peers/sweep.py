#!/usr/bin/env python3
"""Time shapebound beside NumPy and PyTorch on workloads drawn from a seed. `--help` lists the options.

Needs only Python's standard library: it installs sweep/requirements.txt under sweep/target, and runs sweep/compare.py
with those packages.
"""

import sys

from programs import run_comparison

if __name__ == "__main__":
    sys.exit(run_comparison("sweep"))

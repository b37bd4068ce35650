#!/usr/bin/env python3
"""Time matrix products beside MKL, OpenBLAS and faer. `--help` lists the options.

Needs only Python's standard library: it installs products/requirements.txt under products/target, and runs
products/compare.py with those packages.
"""

import sys

from programs import run_comparison

if __name__ == "__main__":
    sys.exit(run_comparison("products"))

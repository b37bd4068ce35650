#!/usr/bin/env python3
"""Time attention and its gradient beside PyTorch, with peak memory. `--help` lists the options.

Needs only Python's standard library: it installs products/requirements.txt under products/target, and runs
products/compare_attention.py with those packages.
"""

import sys

from programs import run_comparison

if __name__ == "__main__":
    sys.exit(run_comparison("products", "compare_attention.py"))

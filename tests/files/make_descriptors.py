#!/usr/bin/env python3
"""Write descriptors.txt: each code that NumPy writes, then the other spellings that it reads. For 64-bit Linux."""

import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np

warnings.simplefilter("ignore", DeprecationWarning)
letters = [order + letter for order in ["", "<", ">", "=", "|"] for letter in np.typecodes["All"]]
spellings = defaultdict(list)
for name in [*letters, *np.sctypeDict]:
    spellings[np.dtype(name).str].append(name)
rows = [" ".join([code, *names]) + "\n" for code, names in sorted(spellings.items())]
(Path(__file__).parent / "descriptors.txt").write_text("".join(rows))

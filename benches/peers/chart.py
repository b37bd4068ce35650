#!/usr/bin/env python3
"""Draw our lead over the fastest peer in each workload, from the lines that `--json` prints.

Usage: chart.py OUT.svg < lines.jsonl      (needs matplotlib)
"""

import json
import sys

import matplotlib.pyplot as plt


def main() -> None:
    rows = [json.loads(line) for line in sys.stdin]
    names = list(dict.fromkeys(row["workload"] for row in rows))
    plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 0.24 * len(names) + 1), layout="constrained")
    for threads, label, shift in [(1, "one thread", -0.2), (2, "two threads", 0.2)]:
        own = [row for row in rows if row["threads"] == threads]
        leads = [min(row["peers"].values()) / row["ours"] for row in own]
        places = [names.index(row["workload"]) + shift for row in own]
        axes.barh(places, [lead - 1 for lead in leads], height=0.38, left=1, label=label)
    ticks = [0.5, 1, 2, 5, 10, 20, 50]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.set_title("shapebound's lead over the fastest Rust peer; bars to the left are losses")
    axes.legend(loc="lower right")
    figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()

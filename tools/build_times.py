"""Times the builds that have a budget, each from a clean checkout, for the first release and for HEAD.

python3 tools/build_times.py                 # check, edit and digits
python3 tools/build_times.py tests --commits HEAD
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# Settings of Cargo and the compiler that a newcomer would not have.
SETTINGS = ("CARGO_BUILD_", "CARGO_INCREMENTAL", "CARGO_PROFILE_", "CARGO_TARGET_DIR", "RUSTC_WRAPPER", "RUSTFLAGS")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}


class Seconds(NamedTuple):
    cpu: float
    wall: float


def cargo(folder: Path, *arguments: str) -> Seconds:
    def now() -> Seconds:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Seconds(usage.ru_utime + usage.ru_stime, time.monotonic())

    start = now()
    run = subprocess.run(["cargo", *arguments], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise SystemExit(f"{run.stdout}{run.stderr}\n`cargo {' '.join(arguments)}` failed")
    end = now()
    return Seconds(end.cpu - start.cpu, end.wall - start.wall)


def check_after_an_edit(checkout: Path) -> Seconds:
    user = checkout.parent / "user"
    cargo(checkout.parent, "new", "--vcs=none", "user")
    cargo(user, "add", "shapebound", f"--path={checkout}")
    (user / "Cargo.lock").write_bytes((checkout / "Cargo.lock").read_bytes())
    model = (checkout / "examples/vit_block.rs").read_text()
    assert "0.37 *" in model, "the edit must change the model"
    times = []
    for edit in range(6):
        (user / "src/main.rs").write_text(model.replace("0.37 *", f"0.37{edit} *"))
        times.append(cargo(user, "check"))
    # The first check was a clean one.
    return Seconds(*map(statistics.median, zip(*times[1:], strict=True)))


BUILDS: dict[str, Callable[[Path], Seconds]] = {
    "check": lambda checkout: cargo(checkout, "check"),
    "edit": check_after_an_edit,
    "digits": lambda checkout: cargo(checkout, "run", "--release", "--example", "digits"),
    "tests": lambda checkout: cargo(checkout, "test", "--all-features"),
}


def measure(build: str, commit: str) -> Seconds:
    with tempfile.TemporaryDirectory() as folder:
        checkout = Path(folder) / "shapebound"
        checkout.mkdir()
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=checkout, check=True)
        cargo(checkout, "fetch")
        return BUILDS[build](checkout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="*", default=["check", "edit", "digits"], help=", ".join(BUILDS))
    parser.add_argument("--commits", nargs="+", default=["a491899", "HEAD"], help="ratios are to the first")
    options = parser.parse_args()
    if unknown := set(options.builds) - set(BUILDS):
        parser.error(f"no build is named {unknown.pop()}; there are: {', '.join(BUILDS)}")

    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print("| build | commit | CPU-seconds | ratio | seconds on two cores |\n|---|---|--:|--:|--:|")
    for build in options.builds:
        first = None
        for commit in options.commits:
            cpu, wall = measure(build, commit)
            first = first or cpu
            print(f"| {build} | {commit} | {cpu:.2f} | {cpu / first:.2f} | {wall:.2f} |", flush=True)


if __name__ == "__main__":
    main()

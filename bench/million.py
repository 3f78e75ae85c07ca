"""Time, memory and held-out accuracy on a table of a million rows and 50 columns, beside LightGBM.

    python bench/million.py [--threads N]

SCALE's time includes reading the file. LightGBM is handed arrays, and only its fitting is timed.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

ROWS, HELD_OUT = 1_000_000, 100_000
# The digits of each column: 35 fractions, 9 whole numbers and 5 categories.
DIGITS = [6] * 35 + [2] * 9 + [1] * 5
CHUNK = 50_000


def labels(kind: str, cells: Any, rng: np.random.Generator, noisy: bool) -> Any:
    x, whole, category = cells[:35] / 1e6, cells[35:44], cells[44:]
    if kind == "odds":
        odds = 6 * x[0] - 4 * x[1] + 3 * x[2] + 8 * x[3] * x[4] + 2 * (category[0] == 3) - 0.03 * whole[0] - 3
        return odds > rng.logistic(0, 1, cells.shape[1])
    rules = (x[0] > 0.6) & (whole[0] < 70) | (category[0] == 3) & (x[1] < 0.4) | (x[2] > 0.9) & (x[3] > x[4])
    return rules ^ (noisy & (rng.random(cells.shape[1]) < 0.05))


def write(path: Path, cells: Any, label: Any) -> None:
    """Spells whole columns at once, as `csv` would take a minute."""
    with path.open("wb") as file:
        file.write((",".join(f"c{at}" for at in range(len(DIGITS))) + ",label\n").encode())
        for start in range(0, len(label), CHUNK):
            rows, places = slice(start, start + CHUNK), []
            for column, digits in zip(cells[:, rows], DIGITS, strict=True):
                prefix = {6: b"0.", 2: b"1", 1: b"k"}[digits]
                places += [*prefix, *(column // 10**at % 10 + 48 for at in reversed(range(digits))), ord(",")]
            spelled = np.broadcast_arrays(*places, label[rows] + 48, 10)
            file.write(np.array(spelled, dtype=np.uint8).T.tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=["rules", "odds"])
    parser.add_argument("--scale", default="target/release/scale")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--no-rival", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the tables")
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    train, test = (np.array([rng.integers(0, 10**d, n, dtype=np.int32) for d in DIGITS]) for n in (ROWS, HELD_OUT))
    tasks = {kind: (labels(kind, train, rng, True), labels(kind, test, rng, False)) for kind in args.kinds}
    print("| labels | learner | accuracy | CPU seconds | wall seconds | MiB |\n| --- | --- | --: | --: | --: | --: |")
    for kind, (taught, truth) in tasks.items():
        with tempfile.TemporaryDirectory() as scratch:
            seen, unseen, model = ((args.keep or Path(scratch)) / f"{kind}{end}" for end in (".csv", "-test.csv", ""))
            write(seen, train, taught)
            write(unseen, test, truth)
            command = [args.scale, "learn", seen, "--target=label", "-o", model, f"--threads={args.threads}"]
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
            assert status == 0
            accuracy = json.loads(subprocess.check_output([args.scale, "test", model, unseen, "--json"]))["accuracy"]
        print(f"| {kind} | scale | {accuracy:.2%} | {cpu:.1f} | {wall:.1f} | {usage.ru_maxrss / 1024:.0f} |")
    # A child counts its parent's memory as its own, so LightGBM runs last.
    for kind, (taught, truth) in tasks.items():
        if not args.no_rival:
            from lightgbm import LGBMClassifier

            x = np.ascontiguousarray(train.T, dtype=np.float32)
            started, cpu = time.perf_counter(), time.process_time()
            rival = LGBMClassifier(n_jobs=args.threads, verbose=-1).fit(x, taught)
            wall, cpu = time.perf_counter() - started, time.process_time() - cpu
            del x
            accuracy = np.mean(rival.predict(test.T.astype(np.float32)) == truth)
            print(f"| {kind} | lightgbm | {accuracy:.2%} | {cpu:.1f} | {wall:.1f} | |")


if __name__ == "__main__":
    main()

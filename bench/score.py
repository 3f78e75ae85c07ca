"""Learns FOLDER/train.jsonl with the `scale` program and scores it on FOLDER/test.jsonl.

The labels are removed from the test file before the program sees it. A concept's score is its
balanced accuracy, the mean of its accuracy on true and on false examples.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

MASTERED = 0.99


def learn(scale: str, train: Path, model: Path, extra: list[str]) -> tuple[float, float]:
    """Wall seconds and peak MiB of one `scale learn`."""
    start = time.perf_counter()
    process = subprocess.Popen([scale, "learn", str(train), "-o", str(model), *extra], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"scale learn failed with status {os.waitstatus_to_exitcode(status)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def accuracies(scale: str, model: Path, test: Path, blind: Path) -> dict[str, float]:
    truth = []
    with test.open() as source, blind.open("w") as out:
        for record in map(json.loads, source):
            if "concept" in record:
                truth.append((record["concept"], record.pop("label")))
            print(json.dumps(record), file=out)
    command = [scale, "predict", str(model), str(blind), "--json"]
    answers = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    if len(answers) != len(truth):
        sys.exit(f"{len(answers)} predictions for {len(truth)} examples")
    seen = Counter(truth)
    right = Counter(key for key, line in zip(truth, answers, strict=True) if json.loads(line)["prediction"] == key[1])
    rates = defaultdict(list)
    for key, count in seen.items():
        rates[key[0]].append(right[key] / count)
    return {concept: sum(r) / len(r) for concept, r in rates.items()}


def measure(scale: str, folder: Path, extra: list[str]) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.scale")
        seconds, mib = learn(scale, folder / "train.jsonl", model, extra)
        scores = accuracies(scale, model, folder / "test.jsonl", Path(scratch, "blind.jsonl"))
    return {
        "concepts": len(scores),
        "mean": sum(scores.values()) / len(scores),
        "mastered": sum(s >= MASTERED for s in scores.values()),
        "seconds": seconds,
        "mib": mib,
        "weakest": sorted((round(s, 4), c) for c, s in scores.items() if s < MASTERED)[:10],
    }


def summary(r: dict) -> str:
    return (
        f"{r['mastered']}/{r['concepts']} concepts at 99% or more, mean {r['mean']:.2%}, "
        f"learned in {r['seconds']:.2f} s with {r['mib']:.0f} MiB"
    )


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `scale learn`.")
    p.add_argument("folder", type=Path)
    p.add_argument("--scale", default="target/release/scale")
    options, extra = p.parse_known_args()
    result = measure(options.scale, options.folder, extra)
    for score, concept in result["weakest"]:
        print(f"{score:8.2%}  {concept}")
    print(summary(result))


if __name__ == "__main__":
    main()

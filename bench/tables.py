"""Held-out accuracy and size on tables, beside a decision tree and LightGBM on the same splits.

    python bench/tables.py --data FOLDER [NAME...]

FOLDER holds the public tables (`tables/`, `cards/`, `multilabel/`). Without it, only scikit-learn's bundled tables and
the generated ones are run. A table without a test file is cross-validated over ten folds; if it has more than 2,500
rows, a fifth is held out instead. Times are CPU seconds for one model, on one thread.
"""

import argparse
import csv
import datetime
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Rows = list[list[str]]
Columns = dict[str, Any]
MISSING = ("", "?", "NA")


@dataclass
class Table:
    header: list[str]
    rows: Rows
    targets: list[str]
    test: Rows | None = None

    def splits(self) -> Iterator[tuple[Rows, Rows]]:
        if self.test is not None:
            yield self.rows, self.test
            return
        at = self.header.index(self.targets[0])
        shuffled = [self.rows[row] for row in np.random.default_rng(0).permutation(len(self.rows))]
        dealt = sorted(shuffled, key=lambda row: row[at])
        folds, used = (5, 1) if len(dealt) > 2500 else (10, 10)
        for fold in range(used):
            yield [row for n, row in enumerate(dealt) if n % folds != fold], dealt[fold::folds]


@dataclass
class Result:
    accuracy: float
    size: float
    seconds: float


def public(train: Path, test: Path | None = None, targets: slice = slice(-1, None)) -> Table:
    def read(path: Path) -> Rows:
        with path.open(newline="") as file:
            return list(csv.reader(file))

    header, *rows = read(train)
    return Table(header, rows, header[targets], read(test)[1:] if test else None)


def of_columns(columns: Columns, test_rows: int = 0) -> Table:
    rows = [list(map(str, row)) for row in zip(*columns.values(), strict=True)]
    train = len(rows) - test_rows
    return Table(list(columns), rows[:train], [list(columns)[-1]], rows[train:] or None)


def bundled(name: str) -> Table:
    from sklearn import datasets

    data = getattr(datasets, f"load_{name}")()
    target = data.target > np.median(data.target) if name == "diabetes" else data.target
    table = of_columns({**dict(zip(data.feature_names, data.data.round(5).T, strict=True)), "class": target})
    return Table(table.header, table.rows[:1300], table.targets, table.rows[1300:] or None)


def generated(name: str, rows: int = 3000) -> Table:
    """Loan applications with an identifier, dates, missing cells and idle columns, labelled by the rule `name`."""
    rng, count = np.random.default_rng(1), rows + 5000
    age, income = rng.integers(18, 80, count), rng.lognormal(10.5, 0.5, count).round()
    debt, score = (income * rng.beta(2, 5, count)).round(), rng.normal(650, 80, count).round()
    region, job = rng.choice(list("NESW"), count), rng.choice([f"job{n}" for n in range(12)], count)
    opened, wait = rng.integers(0, 1400, count), rng.integers(0, 60, count)
    x, flag = rng.normal(0, 1, (6, count)).round(3), rng.random((8, count)) < 0.5
    unscored = rng.random(count) < 0.15
    rules = (age < 30) & (debt > 15000) | (region == "N") & (score < 600) & ~unscored | flag[0] & flag[1] & (x[0] > 1)
    odds = 0.04 * (age - 50) - 0.015 * (score - 650) + x[0] - 0.7 * x[1] + 0.5 * x[2] + 1.2 * flag[0] - (region == "S")
    truth, noise = {
        "rules": (rules, 0.0),
        "noisy-rules": (rules, 0.1),
        "sum": (3 * x[0] - 2 * x[1] + x[2] > 0.5, 0.0),
        "ratio": ((debt > 0.35 * income) & (age < 60), 0.02),
        "days": ((wait > 30) & (region != "W"), 0.0),
        "band": (abs(x[0] - x[1]) < 0.5, 0.0),
        "parity": (flag[0] ^ flag[3] ^ flag[5], 0.05),
        "quadrants": ((x[0] > 0) ^ (x[1] > 0.3), 0.05),
        "logistic": (odds > rng.logistic(0, 1, count), 0.0),
        "rare": (odds > 5 + rng.logistic(0, 0.5, count), 0.0),
        "circle": (x[0] ** 2 + x[1] ** 2 < 1.4, 0.02),
        "grades": (np.digitize(x[0] + x[1] + flag[0] + rng.normal(0, 0.3, count), [-1, 0.5, 2]), 0.0),
        "chance": (rng.random(count) < 0.3, 0.0),
    }[name]

    def dates(days: Any) -> list[datetime.date]:
        return [datetime.date(2020, 1, 1) + datetime.timedelta(int(day)) for day in days]

    columns: Columns = {"ref": [f"L{n:06}" for n in rng.permutation(count)], "age": age, "income": income, "debt": debt}
    columns |= {"score": np.where(unscored, "", score.astype(str)), "region": region, "job": job}
    columns |= {"opened": dates(opened), "closed": dates(opened + wait)}
    columns |= {f"x{n}": column for n, column in enumerate(x)} | {f"flag{n}": column for n, column in enumerate(flag)}
    # Only the training labels are flipped.
    flipped = (rng.random(count) < noise) & (np.arange(count) < rows)
    return of_columns(columns | {"class": truth ^ flipped}, 5000)


def tables(data: Path | None) -> dict[str, Callable[[], Table]]:
    from functools import partial

    found: dict[str, Callable[[], Table]] = {}
    if data:
        for name in ["mushroom", "tic-tac-toe", "breast-cancer-wisconsin", "zoo", "chess-krk"]:
            found[name] = partial(public, data / f"tables/{name}.csv")
        for stem, targets in [
            ("tables/monks-1", slice(1)),
            ("tables/monks-2", slice(1)),
            ("cards/poker-hand", slice(-1, None)),
            ("multilabel/emotions", slice(-6, None)),
        ]:
            found[Path(stem).name] = partial(public, data / f"{stem}-train.csv", data / f"{stem}-test.csv", targets)
    found |= {name: partial(bundled, name) for name in ["iris", "wine", "breast_cancer", "diabetes", "digits"]}
    made = "rules noisy-rules sum ratio days band parity quadrants logistic rare circle grades chance"
    return found | {name: partial(generated, name) for name in made.split()}


def run_scale(scale: str, table: Table, train: Rows, test: Rows, folder: Path) -> Result:
    """The size is the number of inputs of all units, invented ones included."""

    def call(*args: object) -> Any:
        command = [scale, *map(str, args), "--json", "--threads", "1"]
        return json.loads(subprocess.run(command, check=True, capture_output=True, cwd=folder).stdout)

    for name, rows in [("train.csv", train), ("test.csv", test)]:
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([table.header, *rows])
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    call("learn", "train.csv", "-o", "model", *(f"--target={target}" for target in table.targets))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    inputs = sum(len(concept["inputs"]) for concept in call("show", "model")["concepts"])
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Result(call("test", "model", "test.csv")["accuracy"], inputs, seconds)


def encoded(cells: list[str]) -> list[Any]:
    """A column as numbers, as days, or as one column a category. Identifiers are left out."""
    for read in (float, lambda cell: datetime.date.fromisoformat(cell).toordinal()):
        try:
            return [np.array([np.nan if cell in MISSING else read(cell) for cell in cells])]
        except ValueError:
            pass
    values = sorted(set(cells))
    return [] if 2 * len(values) > len(cells) else [np.array(cells) == value for value in values]


def run_rival(rival: str, table: Table, train: Rows, test: Rows) -> Result:
    """One model a target, with the library's defaults. The size is the number of splits."""
    from lightgbm import LGBMClassifier
    from sklearn.tree import DecisionTreeClassifier

    columns = dict(zip(table.header, map(list, zip(*train, *test, strict=True)), strict=True))
    x = np.column_stack([part for name, c in columns.items() if name not in table.targets for part in encoded(c)])
    right, splits, started = [], 0, time.process_time()
    for target in table.targets:
        y = np.array(columns[target])
        model: Any = DecisionTreeClassifier(random_state=0) if rival == "tree" else LGBMClassifier(n_jobs=1, verbose=-1)
        model.fit(x[: len(train)], y[: len(train)])
        right.append(np.mean(model.predict(x[len(train) :]) == y[len(train) :]))
        splits += model.get_n_leaves() - 1 if rival == "tree" else model.feature_importances_.sum()
    return Result(float(np.mean(right)), splits, time.process_time() - started)


def summary(results: list[Result]) -> str:
    accuracy, size, seconds = np.mean([[r.accuracy, r.size, r.seconds] for r in results], axis=0)
    return f"{accuracy:.1%} | {size:,.0f} | {seconds:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="the tables to run; all by default")
    parser.add_argument("--data", type=Path, help="the folder of public tables")
    parser.add_argument("--scale", default="target/release/scale")
    parser.add_argument("--learners", default="scale,tree,lightgbm")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave each table's last split and model")
    args = parser.parse_args()
    learners, known = args.learners.split(","), tables(args.data)
    print("| table |", *(f"{learner} | size | seconds |" for learner in learners))
    print("| --- |" + " --: |" * 3 * len(learners))
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.names or known:
            table, folder = known[name](), (args.keep or Path(scratch)) / name
            folder.mkdir(parents=True, exist_ok=True)
            cells = [
                summary(
                    [
                        run_scale(os.path.abspath(args.scale), table, *split, folder)
                        if learner == "scale"
                        else run_rival(learner, table, *split)
                        for split in table.splits()
                    ]
                )
                for learner in learners
            ]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

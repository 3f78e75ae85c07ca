"""Plays a user of `scale ask` on a folder from make_chess.py or make_cards.py, whose generator is the oracle.

It starts from 20 drawn examples a concept, asks and learns in rounds until there are 100, and compares the concepts
mastered with those that 100 and 300 drawn examples give.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import chess
import numpy as np

import make_cards
import make_chess
from score import MASTERED

FIRST, LAST, DRAWN = 20, 100, 300

Oracle = Callable[[str, str, list[str]], bool]


def chess_truth(objects: dict[str, dict]) -> dict[str, np.ndarray]:
    """The numbers of each concept's true tuples in one position, leaving out the concepts of the bare board."""
    board = chess.Board(None)
    for name, square in objects.items():
        if square["piece"] != "none":
            piece = chess.Piece(chess.PIECE_NAMES.index(square["piece"]), square["side"] == "white")
            board.set_piece_at(chess.parse_square(name), piece)
    concepts = make_chess.scene("", board).concepts.items()
    return {n: number(r.positives) for n, r in concepts if n not in make_chess.FIXED}


def number(tuples: np.ndarray) -> np.ndarray:
    return (tuples @ 64 ** np.arange(tuples.shape[-1])).astype(np.int32)


def oracle(scenes: dict[str, dict]) -> Oracle:
    if "deck" in scenes:
        deck = make_cards.scene(random.Random(0))
        cards = list(deck.objects)
        return lambda concept, _, args: bool(deck.concepts[concept].holds(tuple(map(cards.index, args))))
    truth = cache(lambda scene: chess_truth(scenes[scene]))

    def label(concept: str, scene: str, args: list[str]) -> bool:
        squares = tuple(map(chess.parse_square, args))
        if concept in make_chess.FIXED:
            return make_chess.FIXED[concept].holds(squares)
        return number(np.array(squares)) in truth(scene)[concept]

    return label


def run(*command: object) -> tuple[str, float]:
    """The output of a command, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write(path: Path, records: list[dict]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def play(options: argparse.Namespace, scratch: Path) -> None:
    records = list(map(json.loads, (options.folder / "train.jsonl").read_text().splitlines()))
    scenes, drawn = [r for r in records if "objects" in r], defaultdict(list)
    for record in (r for r in records if "concept" in r):
        drawn[record["concept"]].append(record)
    rng, model = random.Random(options.seed), scratch / "model.scale"
    for examples in drawn.values():
        rng.shuffle(examples)
    data = [write(scratch / "scenes.jsonl", scenes), scratch / "examples.jsonl"]
    label = oracle({scene["scene"]: scene["objects"] for scene in scenes})

    def learn(examples: list[dict]) -> float:
        write(data[1], examples)
        return run(options.scale, "learn", *data, "-o", model, "--threads", 1)[1]

    def report(title: str) -> None:
        scores = json.loads(run(options.scale, "test", model, options.folder / "test.jsonl", "--json")[0])["concepts"]
        missed = [score["name"] for score in scores if score["balanced_accuracy"] < MASTERED]
        print(f"{title}: {len(scores) - len(missed)} of {len(scores)} mastered; missed {', '.join(missed[:12]) or '-'}")

    def first(count: int) -> list[dict]:
        return [example for examples in drawn.values() for example in examples[:count]]

    for count in options.drawn:
        learn(first(count))
        report(f"{count} drawn")
    examples = first(FIRST)
    for left in range(options.rounds, 0, -1):
        learning, count = learn(examples), (LAST * len(drawn) - len(examples)) // left
        output, asking = run(options.scale, "ask", model, *data, "--count", count, "--threads", 1)
        print(f"{len(examples) / len(drawn):.0f} labels a concept: learn {learning:.2f} s, ask {asking:.2f} s")
        for question in map(json.loads, output.splitlines()):
            examples.append(question | {"label": label(question["concept"], question["scene"], question["args"])})
    learn(examples)
    report(f"{FIRST} drawn and {len(examples) / len(drawn) - FIRST:.0f} asked")


def arguments() -> argparse.Namespace:
    p = argparse.ArgumentParser(description=__doc__)
    p.add_argument("folder", type=Path)
    p.add_argument("--rounds", type=int, default=8)
    p.add_argument("--seed", type=int, default=0, help="chooses the drawn examples")
    p.add_argument("--drawn", type=int, nargs="*", default=[FIRST, LAST, DRAWN], help="sizes to compare with")
    p.add_argument("--scale", default="target/release/scale")
    return p.parse_args()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        play(arguments(), Path(folder))

"""Many random layered concepts over one object type, to see how cost grows with knowledge.

Concepts come in subjects of 100. Each is a vote over 2 to 4 earlier concepts, mostly recent ones
of its own subject, so a subject is many layers deep. Names carry no hint of subject or order.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np

SCENES, OBJECTS, ATTRIBUTES, SUBJECT, GROUND = 256, 8, 64, 100, 16


def bind(truth: np.ndarray, arity: int, rng: random.Random) -> np.ndarray:
    """`truth` as a feature of a concept with `arity` arguments, under a random mapping."""
    if truth.ndim == 3:
        return truth if rng.random() < 0.5 else truth.transpose(0, 2, 1)
    if arity == 1:
        return truth
    column = truth[:, :, None] if rng.random() < 0.5 else truth[:, None, :]
    return np.broadcast_to(column, (len(truth), OBJECTS, OBJECTS))


def vote(inputs: list[np.ndarray], rng: random.Random) -> np.ndarray | None:
    """A signed vote that is not lopsided and that needs each of its inputs, or None."""
    signed = [x if rng.random() < 0.6 else ~x for x in inputs]
    total, needed = np.sum(signed, axis=0, dtype=np.int8), rng.randint(1, len(signed))
    truth = np.asarray(total >= needed)
    for x in signed:
        if min((truth != (total - x >= needed - drop)).mean() for drop in (0, 1)) < 0.05:
            return None
    return truth if 0.2 < truth.mean() < 0.8 else None


def build(count: int, attributes: np.ndarray, rng: random.Random) -> list[np.ndarray]:
    concepts: list[np.ndarray] = []
    while len(concepts) < count:
        start = len(concepts) - len(concepts) % SUBJECT
        arity = 1 if len(concepts) - start < GROUND or rng.random() < 0.2 else 2
        if len(concepts) - start < GROUND:
            picked = rng.sample(list(attributes), rng.randint(2, 4))
        else:
            own = [c for c in concepts[start:] if c.ndim <= arity + 1]
            picked = [rng.choice(own[-8:])] + [rng.choice(own) for _ in range(rng.randint(1, 3))]
            if start and rng.random() < 0.1:
                picked[-1] = concepts[rng.randrange(start) // SUBJECT * SUBJECT + rng.randrange(GROUND)]
        truth = vote([bind(x, arity, rng) for x in picked], rng)
        if truth is not None:
            concepts.append(truth)
    return concepts


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__)
    p.add_argument("out", type=Path)
    p.add_argument("--concepts", type=int, default=1000)
    p.add_argument("--examples", type=int, default=500, help="training examples a concept")
    p.add_argument("--seed", type=int, default=0)
    options = p.parse_args()
    rng, arrays = random.Random(options.seed), np.random.default_rng(options.seed)
    attributes = arrays.random((ATTRIBUTES, 2 * SCENES, OBJECTS)) < 0.5
    concepts = build(options.concepts, attributes, rng)
    names = rng.sample(range(len(concepts)), len(concepts))
    options.out.mkdir(parents=True, exist_ok=True)
    for file, first, size in (("train.jsonl", 0, options.examples), ("test.jsonl", SCENES, 200)):
        with (options.out / file).open("w") as out:
            for s in range(first, first + SCENES):
                objects = {
                    f"o{o}": {"type": "thing"} | {f"a{a}": bool(v) for a, v in enumerate(attributes[:, s, o])}
                    for o in range(OBJECTS)
                }
                print(json.dumps({"scene": f"s{s}", "objects": objects}), file=out)
            order = arrays.permutation(np.repeat(np.arange(len(concepts)), size)).tolist()
            draws = arrays.integers([first, 0, 0], [first + SCENES, OBJECTS, OBJECTS], (len(order), 3))
            for c, place in zip(order, draws, strict=True):
                s, *args = place[: concepts[c].ndim].tolist()
                label = "true" if concepts[c][(s, *args)] else "false"
                bound = ",".join(f'"o{o}"' for o in args)
                out.write(f'{{"concept":"c{names[c]}","scene":"s{s}","args":[{bound}],"label":{label}}}\n')
        print(f"{options.out / file}: {len(concepts)} concepts, {len(order)} examples")


if __name__ == "__main__":
    main()

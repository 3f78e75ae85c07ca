"""Turns scenes with known truth into a shuffled stream of labelled examples."""

from __future__ import annotations

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

Args = tuple[int, ...]


@dataclass
class Relation:
    """One concept's truth in one scene. Arguments are indices into the scene's objects."""

    domains: list[range]
    holds: Callable[[Args], bool]
    positives: np.ndarray  # one row a true tuple: all of them, or a sample
    helper: bool = False  # a stepping stone that --coarse leaves out
    quantifier: str | None = None
    distinct: bool = False  # never shown with one object in two places
    lookalikes: list[np.ndarray] = field(default_factory=list)  # groups of tuples that nearly hold


def dense(truth: np.ndarray, **options: Any) -> Relation:
    domains = [range(n) for n in truth.shape]
    return Relation(domains, lambda args: bool(truth[args]), np.argwhere(truth), **options)


def conjunction(*conditions: np.ndarray, **options: Any) -> Relation:
    """True where every condition is. Its lookalikes fail exactly one."""
    met = np.sum(np.broadcast_arrays(*conditions), axis=0, dtype=np.int8)
    almost = met == len(conditions) - 1
    groups = [np.argwhere(almost & ~condition) for condition in conditions]
    return dense(met == len(conditions), lookalikes=[g for g in groups if len(g)], **options)


def sparse(true: set[Args], domains: list[range], **options: Any) -> Relation:
    return Relation(domains, true.__contains__, np.array(sorted(true)), **options)


@dataclass
class Scene:
    name: str
    objects: dict[str, dict]
    concepts: dict[str, Relation]
    facts: dict[str, list[list[str]]] = field(default_factory=dict)
    near: Callable[[int, random.Random], int] | None = None  # a likely confusion for an object
    admits: Callable[[Args], bool] = lambda args: True  # keeps train and test tuples apart


def near_miss(scene: Scene, relation: Relation, args: Args, rng: random.Random) -> Args:
    place = rng.randrange(len(args))
    domain, roll = relation.domains[place], rng.random()
    if roll > 0.9 and len(args) > 1 and len(set(relation.domains)) == 1:
        return tuple(rng.sample(args, len(args)))
    if roll < 0.1:
        other = rng.choice(args)
    elif roll < 0.7 and scene.near:
        other = scene.near(args[place], rng)
    else:
        other = rng.choice(domain)
    return args[:place] + (other if other in domain else rng.choice(domain),) + args[place + 1 :]


def pick(rows: np.ndarray, rng: random.Random) -> Args:
    return tuple(rows[rng.randrange(len(rows))].tolist())


def broader(scene: Scene, relation: Relation, true: Args) -> list[np.ndarray]:
    """The positives of the two next commonest concepts that hold of `true` as well."""
    others = (r for r in scene.concepts.values() if r.domains == relation.domains)
    found = [r.positives for r in others if len(r.positives) > len(relation.positives) and r.holds(true)]
    return sorted(found, key=len)[:2]


def draw(scene: Scene, relation: Relation, rng: random.Random) -> Iterable[Args]:
    """A true tuple, two near misses of it, a lookalike and a random tuple."""
    if len(relation.positives):
        true = pick(relation.positives, rng)
        yield true
        yield near_miss(scene, relation, true, rng)
        yield near_miss(scene, relation, true, rng)
        if groups := relation.lookalikes or broader(scene, relation, true):
            yield pick(rng.choice(groups), rng)
    if len(relation.positives) or rng.random() < 0.1:
        yield tuple(rng.choice(domain) for domain in relation.domains)


def write(
    path: Path, scenes: Iterable[Scene], rounds: int, size: int, options: argparse.Namespace, noise: float
) -> None:
    rng = random.Random(f"{options.seed}/{path.name}")
    pools: dict[str, list[dict]] = defaultdict(list)
    with path.open("w") as out:
        for scene in scenes:
            record = {"scene": scene.name, "objects": scene.objects}
            print(json.dumps(record | ({"facts": scene.facts} if scene.facts else {})), file=out)
            ids = list(scene.objects)
            for name, relation in scene.concepts.items():
                if options.coarse and relation.helper:
                    continue
                for args in (a for _ in range(rounds) for a in draw(scene, relation, rng)):
                    if not scene.admits(args) or (relation.distinct and len(set(args)) < len(args)):
                        continue
                    example: dict = {"concept": name, "scene": scene.name, "args": [ids[i] for i in args]}
                    example["label"] = relation.holds(args) != (rng.random() < noise)
                    if relation.quantifier and options.quantifiers:
                        example["quantifier"] = relation.quantifier
                    pools[name].append(example)
        examples = [e for pool in pools.values() for e in rng.sample(pool, min(size, len(pool)))]
        rng.shuffle(examples)
        out.writelines(json.dumps(e) + "\n" for e in examples)
    print(f"{path}: {len(pools)} concepts, {len(examples)} examples")


def parser(doc: str | None) -> argparse.ArgumentParser:
    p = argparse.ArgumentParser(description=doc)
    p.add_argument("out", type=Path, help="folder for train.jsonl and test.jsonl")
    p.add_argument("--examples", type=int, default=2000, help="training examples a concept")
    p.add_argument("--seed", type=int, default=0)
    p.add_argument("--noise", type=float, default=0.0, help="share of training labels flipped")
    p.add_argument("--coarse", action="store_true", help="leave out the stepping-stone concepts")
    p.add_argument("--quantifiers", action="store_true", help="say which concepts quantify")
    return p


def emit(options: argparse.Namespace, train: Iterable[Scene], test: Iterable[Scene], scenes: int) -> None:
    """Writes both files; `scenes` is how many scenes each of `train` and `test` yields."""
    options.out.mkdir(parents=True, exist_ok=True)
    for name, source, size, noise in (
        ("train.jsonl", train, options.examples, options.noise),
        ("test.jsonl", test, 1000, 0.0),
    ):
        write(options.out / name, source, 1 + size // scenes, size, options, noise)

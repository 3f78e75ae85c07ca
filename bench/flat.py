"""An example as one flat row: its arguments' attributes, comparisons between them, and the given facts about them."""

from collections import Counter
from itertools import combinations, product
from pathlib import Path
from typing import Any

from peer import is_number, read


def read_indexed(path: Path) -> tuple[dict[str, dict], dict[str, list[dict]]]:
    """As `read`, with each relation as a set, and a count of how often each object is in each of its places."""
    scenes, examples = read(path)
    for scene in scenes.values():
        scene["facts"] = {name: set(map(tuple, rows)) for name, rows in (scene.get("facts") or {}).items() if rows}
        for name, rows in scene["facts"].items():
            for place, column in enumerate(zip(*rows, strict=True)):
                counts = Counter(column)
                for key, attributes in scene["objects"].items():
                    attributes[f"{name}/{place}"] = counts[key]
    return scenes, examples


def features(scene: dict, args: list[str]) -> dict[str, Any]:
    objects = [scene["objects"].get(a, {"value": a}) for a in args]
    row = {f"{i}.{name}": value for i, o in enumerate(objects) for name, value in o.items()}
    for i, j in combinations(range(len(args)), 2):
        row[f"{i} is {j}"] = args[i] == args[j]
        for name in objects[i].keys() & objects[j].keys():
            a, b = objects[i][name], objects[j][name]
            if not isinstance(a, bool):
                row[f"{i}={j}.{name}"] = a == b
            if is_number(a) and is_number(b):
                row[f"{i}-{j}.{name}"], row[f"|{i}-{j}|.{name}"] = a - b, abs(a - b)
    for name, rows in scene["facts"].items():
        for places in product(range(len(args)), repeat=len(next(iter(rows)))):
            row[f"{name}{places}"] = tuple(args[p] for p in places) in rows
    return row if args else row | scene["attributes"]


def rows_of(scenes: dict[str, dict], examples: list[dict]) -> list[dict[str, Any]]:
    return [features(scenes[e["scene"]], e["args"]) for e in examples]

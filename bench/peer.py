"""What every rival shares: reading a folder's examples, and reporting how each concept went."""

import argparse
import json
import resource
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from score import MASTERED, summary


@dataclass
class Outcome:
    """One concept's result. Each rival says what it counts as its size and as a hypothesis."""

    accuracy: float
    size: int = 0
    hypotheses: int = 0


def parser(doc: str | None) -> argparse.ArgumentParser:
    p = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    p.add_argument("folder", type=Path, help="holds train.jsonl and test.jsonl")
    p.add_argument("--json", action="store_true", help="print every concept's figures as one JSON object")
    return p


def read(path: Path) -> tuple[dict[str, dict], dict[str, list[dict]]]:
    """The scenes by name, and the examples by concept in the order that concepts first appear.

    An unknown attribute is left out, and each object also gets the attributes of its scene.
    """
    scenes: dict[str, dict] = {}
    examples: dict[str, list[dict]] = defaultdict(list)
    with path.open(encoding="utf-8-sig") as source:
        for record in map(json.loads, filter(str.strip, source)):
            if "concept" not in record:
                scenes[record["scene"]] = record
            elif isinstance(record.get("label"), bool):
                examples[record["concept"]].append(record)
            else:
                raise SystemExit(f"{path}: the rivals need labels that are true or false, unlike {record}")
    for scene in scenes.values():
        scene["attributes"] = {f"scene.{name}": value for name, value in known(scene.get("attributes")).items()}
        scene["objects"] = {name: known(own) | scene["attributes"] for name, own in known(scene.get("objects")).items()}
    for example in (e for group in examples.values() for e in group):
        example.setdefault("scene", next(iter(scenes), ""))
        example.setdefault("args", [])
    return scenes, examples


def known(entries: dict | None) -> dict:
    return {name: value for name, value in (entries or {}).items() if value is not None}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def balanced_accuracy(examples: list[dict], predictions: Sequence[bool]) -> float:
    seen = Counter(e["label"] for e in examples)
    right = Counter(e["label"] for e, p in zip(examples, predictions, strict=True) if e["label"] == p)
    return sum(right[label] / count for label, count in seen.items()) / len(seen)


def report(
    outcomes: dict[str, Outcome],
    seconds: float,
    as_json: bool,
    who: int = resource.RUSAGE_SELF,
    cut_short: bool = False,
) -> None:
    """Prints every concept that is not mastered and then the summary line of score.py, or else JSON."""
    if as_json:
        concepts = {name: asdict(o) for name, o in outcomes.items()}
        print(json.dumps({"seconds": seconds, "cut_short": cut_short, "concepts": concepts}))
        return
    weak = sorted((o.accuracy, concept) for concept, o in outcomes.items() if o.accuracy < MASTERED)
    for score, concept in weak:
        print(f"{score:8.2%}  {concept}")
    mean = sum(o.accuracy for o in outcomes.values()) / len(outcomes)
    result = {"concepts": len(outcomes), "mastered": len(outcomes) - len(weak), "seconds": seconds, "mean": mean}
    print(summary(result | {"mib": resource.getrusage(who).ru_maxrss / 1024}))

"""Family relations in a real genealogy (GEDCOM), given only `parent`, `married` and sex."""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from curriculum import Args, Scene, emit, parser, sparse


def read(path: Path) -> tuple[dict[str, str], list[dict[str, list[str]]]]:
    """Each person's sex, and each family's HUSB, WIFE and CHIL."""
    records: dict[str, dict] = {"INDI": {}, "FAM": {}}
    current: dict = defaultdict(list)
    for line in path.read_text(encoding="latin-1").splitlines():
        level, tag, value = (line.split(maxsplit=2) + ["", "", ""])[:3]
        if level == "0":
            current = records.get(value.strip(), {}).setdefault(tag.strip("@"), defaultdict(list))
        elif level == "1":
            current[tag].append(value.strip().strip("@"))
    sexes = {"M": "male", "F": "female"}
    people = {i.lower(): sexes.get("".join(r["SEX"]), "unknown") for i, r in records["INDI"].items()}
    return people, list(records["FAM"].values())


def scene(path: Path) -> Scene:
    people, families = read(path)
    ids = list(people)
    index = {name: i for i, name in enumerate(ids)}
    parent: set[Args] = set()
    married: set[Args] = set()
    for family in families:
        couple = [index[p.lower()] for p in family["HUSB"] + family["WIFE"] if p.lower() in index]
        parent |= {(p, index[c.lower()]) for p in couple for c in family["CHIL"] if c.lower() in index}
        married |= {(a, b) for a in couple for b in couple if a != b}

    concepts = {}
    everyone = range(len(ids))

    def add(name: str, true: set[Args], **options: Any) -> set[Args]:
        concepts[name] = sparse(true, [everyone] * len(next(iter(true))), **options)
        return true

    def flip(pairs: set[Args]) -> set[Args]:
        return {(b, a) for a, b in pairs}

    def firsts(pairs: set[Args]) -> set[Args]:
        return {(a,) for a, _ in pairs}

    def only(sex: str, true: set[Args]) -> set[Args]:
        return {t for t in true if people[ids[t[0]]] == sex}

    def compose(name: str, first: set[Args], second: set[Args]) -> set[Args]:
        onward = defaultdict(list)
        for b, c in second:
            onward[b].append(c)
        paths = add(f"{name}_via", {(a, b, c) for a, b in first for c in onward[b] if a != c}, helper=True)
        return add(name, {(a, c) for a, _, c in paths}, quantifier="exists")

    child = add("child", flip(parent))
    sibling = compose("sibling", child, parent)
    grandparent = compose("grandparent", parent, parent)
    compose("great_grandparent", parent, grandparent)
    pibling = compose("parents_sibling", sibling, parent)
    cousin = compose("cousin", child, pibling)
    compose("cousin_once_removed", cousin, parent)
    in_law = compose("parent_in_law", parent, married)
    compose("siblings_spouse", married, sibling)
    compose("great_uncle_or_aunt", sibling, grandparent)
    for male, female, relation in (
        ("father", "mother", parent),
        ("son", "daughter", child),
        ("husband", "wife", married),
        ("brother", "sister", sibling),
        ("grandfather", "grandmother", grandparent),
        ("uncle", "aunt", pibling),
        ("nephew", "niece", flip(pibling)),
        ("father_in_law", "mother_in_law", in_law),
    ):
        add(male, only("male", relation))
        add(female, only("female", relation))
    parents = add("has_child", firsts(parent), quantifier="exists")
    add("childless_spouse", firsts(married) - parents, quantifier="forall")
    add("only_child", firsts(child) - firsts(sibling), quantifier="forall")

    links = defaultdict(list)
    for a, b in sorted(parent | child | married):
        links[a].append(b)

    def near(person: int, rng: random.Random) -> int:
        for _ in range(rng.randint(1, 3)):
            person = rng.choice(links[person] or [person])
        return person

    objects = {name: {"type": "person", "sex": sex} for name, sex in people.items()}
    given = {"parent": parent, "married": married}
    facts = {name: [[ids[a], ids[b]] for a, b in sorted(pairs)] for name, pairs in given.items()}
    return Scene("family", objects, concepts, facts, near)


def half(whole: Scene, parity: int) -> Scene:
    return replace(whole, admits=lambda args: args[0] % 2 == parity)


if __name__ == "__main__":
    p = parser(__doc__)
    p.add_argument("--gedcom", type=Path, required=True, help="a GEDCOM file, such as royal92.ged")
    options = p.parse_args()
    whole = scene(options.gedcom)
    emit(options, [half(whole, 0)], [half(whole, 1)], 1)

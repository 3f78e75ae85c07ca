"""Runs your own copy of Aleph or Popper on FOLDER and scores its rules on FOLDER/test.jsonl.

Needs SWI-Prolog. The peer is offered the given facts, tests of one attribute against a constant
(=, \\=, >=, =<), and comparisons of two objects' attribute (=, \\=, <, and "is k more", successor
being k = 1). With --sequence, a concept that reaches 99% on its training examples becomes
background too: as it is, negated, and with one argument quantified ("for some", "for no").

A smaller vocabulary is searched faster, so concepts that failed are tried again in passes. Pass 1
offers no learned concepts, and constants other than "is this category" only to concepts of one
argument. Without --sequence, pass 2 adds those constants. With it, later passes add the learned
concepts, even passes the quantified ones too, for as long as the background grows. Aleph searches
best first on odd passes and breadth first on even ones.

Time is CPU seconds, the peer's included, from when the facts are compiled until the final scoring. A concept's
size is the literals in the bodies of its rules. Its hypotheses are the clauses of Aleph's finished searches, or
Popper's programs.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from pathlib import Path

from peer import Outcome, balanced_accuracy, is_number, parser, read, report
from score import MASTERED

CLAUSE_LENGTH = 7
ALEPH = {"clauselength": CLAUSE_LENGTH, "i": 2, "minpos": 2, "proof_strategy": "sld", "verbosity": 0}
SEARCHES = [{"search": "bf", "nodes": 5000}, {"search": "heuristic", "nodes": 1000}]  # even and odd passes
# Runs a goal for at most so many CPU seconds, so that a busy machine does not change what Aleph finds.
WITHIN = """
within(Seconds, Goal) :- statistics(cputime, Now), End is Now + Seconds,
    ignore(catch((watch(End), Goal), out_of_time, true)), forall(current_alarm(_, _, Id, _), remove_alarm(Id)).
watch(End) :- statistics(cputime, Now), (Now > End -> throw(out_of_time) ; alarm(0.05, watch(End), _, [remove(true)])).
"""
# Runs popper.py with CPU time as its clock, for the same reason.
ON_CPU_TIME = """
import os, runpy, sys, time
time.time, sys.argv = time.process_time, sys.argv[1:]
sys.path[0] = os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name="__main__")
"""
POPPER_START = 2  # more seconds for Popper, whose limit includes its analysis of the background
GRACE = 30  # seconds a peer may run past its limit before it is stopped


@dataclass
class Predicate:
    name: str
    arity: int
    body: str  # over the variables A0, A1, ...
    kind: str = "test"  # or "constant", "quantified", "link" (may test a new object), "out" (finds one)
    symmetric: bool = False

    def clause(self) -> str:
        return f"{call(self.name, variables(self.arity))} :- {self.body}.\n"


def word(text: object) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", str(text).replace("-", "minus"))


def term(value: object) -> str:
    return str(value) if is_number(value) else f"v_{word(value)}"


def variables(count: int) -> list[str]:
    return [f"A{i}" for i in range(count)]


def call(name: str, args: Iterable[object]) -> str:
    return f"{name}({','.join(map(str, args))})".removesuffix("()")


class World:
    """One JSONL file as Prolog facts. Objects are numbered, consecutively within a scene."""

    def __init__(self, path: Path, scratch: Path, swipl: str) -> None:
        self.scenes, self.examples = read(path)
        self.scratch, self.swipl, self.facts = scratch, swipl, scratch / f"{path.stem}_facts.pl"
        self.ids: dict[tuple[str, str], int] = {}
        self.values: dict[str, set] = {}
        self.relations: dict[str, int] = {}
        lines = ["neighbour(A,B) :- link(A,M), (B = M ; link(M,B)).", ":- dynamic link/2, scene/3."]
        for name, scene in self.scenes.items():
            first = len(self.ids)
            for key, attributes in scene["objects"].items():
                number = self.ids[name, key] = len(self.ids)
                lines.append(f"scene({number},{first},{first + len(scene['objects']) - 1}).")
                for attribute, value in attributes.items():
                    self.values.setdefault(word(attribute), set()).add(value)
                    lines.append(f"a_{word(attribute)}({number},{term(value)}).")
            for relation, rows in (scene.get("facts") or {}).items():
                for row in ([self.ids[name, key] for key in row] for row in rows):
                    self.relations[word(relation)] = len(row)
                    lines.append(call(f"f_{word(relation)}", row) + ".")
                    lines += [f"link({a},{b})." for a, b in permutations(row, 2)]
        lines.sort(key=lambda line: line.partition("(")[0])
        self.facts.write_text("\n".join(dict.fromkeys(lines)) + "\n")
        self.prolog(f"qcompile('{self.facts.name}')")

    def prolog(self, goal: str, *files: Path, timeout: float | None = None) -> str:
        goals = [part for g in [f"load_files('{f}',[])" for f in files] + [goal] for part in ("-g", g)]
        command = [self.swipl, "-q", "--no-packs", "-f", "none", *goals, "-t", "halt"]
        done = subprocess.run(
            command, cwd=self.scratch, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout
        )
        if done.returncode:
            sys.exit(f"swipl failed:\n{done.stderr[-2000:]}")
        return done.stdout

    def atoms(self, concept: str) -> list[tuple[str, bool]]:
        name = f"c_{word(concept)}"
        return [(call(name, (self.ids[e["scene"], a] for a in e["args"])), e["label"]) for e in self.examples[concept]]

    def score(self, concepts: list[str], program: str) -> dict[str, float]:
        queries = self.scratch / "queries.pl"
        queries.write_text(program + "".join(f"query({a}).\n" for c in concepts for a, _ in self.atoms(c)))
        goal = "forall(query(Q), (Q -> write(1) ; write(0)))"
        answers = iter(self.prolog(goal, self.facts.with_suffix(".qlf"), queries))
        predictions = {c: [next(answers) == "1" for _ in self.examples[c]] for c in concepts}
        return {c: balanced_accuracy(self.examples[c], predictions[c]) for c in concepts}


def primitives(world: World) -> Iterator[Predicate]:
    for name, arity in world.relations.items():
        args = variables(arity)
        yield Predicate(f"is_{name}", arity, call(f"f_{name}", args), "link")
        for out in range(arity if arity > 1 else 0):
            yield Predicate(f"{name}_to_{out}", arity, call(f"f_{name}", args[:out] + args[-1:] + args[out:-1]), "out")
    yield Predicate("same_object", 2, "A0 == A1", "link", symmetric=True)
    yield Predicate("other_object", 2, "A0 \\== A1", "link", symmetric=True)
    for name, values in world.values.items():
        if len(values) < 2:
            continue
        one, two = f"a_{name}(A0,X)", f"a_{name}(A0,X), a_{name}(A1,Y)"
        for value in sorted(values, key=term):
            kind = "constant" if is_number(value) else "test"
            yield Predicate(f"{name}_is_{word(value)}", 1, f"a_{name}(A0,{term(value)})", kind)
            if len(values) > 2 and not is_number(value):
                yield Predicate(f"{name}_not_{word(value)}", 1, f"{one}, X \\== {term(value)}", "constant")
        yield Predicate(f"{name}_eq", 2, f"{two}, X == Y", symmetric=True)
        yield Predicate(f"{name}_neq", 2, f"{two}, X \\== Y", symmetric=True)
        if all(map(is_number, values)):
            yield Predicate(f"{name}_lt", 2, f"{two}, X < Y")
            for value in sorted(values)[1:-1]:
                yield Predicate(f"{name}_ge_{word(value)}", 1, f"{one}, X >= {value}", "constant")
                yield Predicate(f"{name}_le_{word(value)}", 1, f"{one}, X =< {value}", "constant")
            for k in range(1, min(int(max(values) - min(values)), 12) + 1):
                yield Predicate(f"{name}_plus_{k}", 2, f"{two}, Y =:= X + {k}")


def derived(world: World, concept: str, arity: int) -> Iterator[Predicate]:
    """A quantified argument ranges over the scene or, given facts, over objects within two facts."""
    name, args = word(concept), variables(arity)
    yield Predicate(f"yes_{name}", arity, call(f"c_{name}", args), "link" if arity == 2 else "test")
    yield Predicate(f"not_{name}", arity, "\\+ " + call(f"c_{name}", args))
    for place in range(arity if arity in (2, 3) else 0):
        rest = args[:-1]
        near = " ; ".join(f"neighbour({a},X)" for a in rest)
        pick = f"({near})" if world.relations else "scene(A0,L,H), between(L,H,X)"
        search = f"({pick}, {call(f'c_{name}', rest[:place] + ['X'] + rest[place:])})"
        yield Predicate(f"some_{name}_{place}", arity - 1, f"once({search})", "quantified")
        yield Predicate(f"no_{name}_{place}", arity - 1, f"\\+ {search}", "quantified")


def modes(predicate: Predicate, arity: int, linked: bool) -> list[list[str]]:
    """Each head argument has a type of its own, so that no literal repeats one."""
    head = [f"+p{i}" for i in range(arity)]
    if predicate.kind == "quantified" or predicate.arity > 3:
        return [head] if predicate.arity == arity else []
    if predicate.kind == "out":
        return [[*inputs, "-new"] for inputs in permutations(head + ["+new"], predicate.arity - 1)]
    if linked and predicate.kind == "link":
        head += ["+new"] * predicate.arity
    pick = combinations if predicate.symmetric else permutations
    return [list(m) for m in dict.fromkeys(pick(head, predicate.arity))]


@dataclass
class Task:
    name: str
    arity: int
    atoms: list[tuple[str, bool]]
    offered: list[Predicate]
    program: str
    number: int  # of the pass


def aleph(world: World, task: Task, options: argparse.Namespace) -> tuple[list[str], int]:
    """The rules found, and the number of hypotheses examined."""
    name, arity = task.name, task.arity
    settings = ALEPH | SEARCHES[task.number % 2] | dict(s.split("=") for s in options.set)
    lines = [
        WITHIN,
        ":- aleph.",
        f":- dynamic {name}/{arity}.",
        *(f":- aleph_set({k},{v})." for k, v in settings.items()),
    ]
    lines.append(f":- modeh(1,{call(name, (f'+p{i}' for i in range(arity)))}).")
    for p in task.offered:
        found = modes(p, arity, bool(world.relations))
        lines += [f":- modeb({'*' if p.kind == 'out' else 1},{call(p.name, m)})." for m in found]
        lines += [f":- determination({name}/{arity},{p.name}/{p.arity})."] * bool(found)
    lines += [":- begin_bg.", task.program, ":- end_bg."]
    for part, wanted in (("pos", True), ("neg", False)):
        atoms = [f"{atom}." for atom, label in task.atoms if label == wanted]
        lines += [f":- begin_in_{part}.", *atoms, f":- end_in_{part}."]
    file = world.scratch / "task.pl"
    file.write_text("\n".join(lines) + "\n")
    head = call(name, variables(arity))
    goal = (
        f"within({options.limit},induce(_)), "
        f"forall((clause({head},B), \\+ ground({head})), "
        f"(numbervars({head}-B), format('~nRULE ~p.~n',[({head}:-B)]))), "
        "forall('$aleph_global'(search_stats,search_stats(N,_)), format('~nEXAMINED ~d~n',[N]))"
    )
    output = world.prolog(goal, world.facts.with_suffix(".qlf"), options.aleph, file, timeout=options.limit + GRACE)
    rules = [rule for rule in re.findall(r"^RULE (.*)$", output, re.MULTILINE) if "$aleph" not in rule]
    return rules, sum(map(int, re.findall(r"^EXAMINED (\d+)$", output, re.MULTILINE)))


def datalog(world: World, task: Task) -> str:
    """The offered predicates as ground facts about the examples' arguments, which Popper can preprocess."""
    lines = [task.program, "pick([],_).", "pick([X|Xs],From) :- select(X,From,Rest), pick(Xs,Rest)."]
    lines += [f"example({atom})." for atom, _ in task.atoms] + [f"offered({p.name},{p.arity})." for p in task.offered]
    file = world.scratch / "ground.pl"
    file.write_text("\n".join(lines) + "\n")
    true = "example(E), E =.. [_|From], offered(P,N), length(Xs,N), pick(Xs,From), G =.. [P|Xs], once(G)"
    facts = world.prolog(f"forall(({true}), format('~w.~n',[G]))", world.facts.with_suffix(".qlf"), file)
    return "".join(sorted(set(facts.splitlines(keepends=True))))


def popper(world: World, task: Task, options: argparse.Namespace) -> tuple[list[str], int]:
    name, arity, folder = task.name, task.arity, world.scratch / "task"
    size = arity + (2 if world.relations else 0)
    bias = ["non_datalog.", f"max_vars({size}).", f"max_body({CLAUSE_LENGTH - 1})."]
    usable = [p for p in task.offered if p.arity <= size]
    for p in [Predicate(name, arity, ""), *usable]:
        bias.append(f"{'head' if p.name == name else 'body'}_pred({p.name},{p.arity}).")
        bias.append(f"direction({p.name},({'in,' * (p.arity - 1)}{'out' if p.kind == 'out' else 'in'},)).")
    folder.mkdir(exist_ok=True)
    (folder / "bias.pl").write_text("\n".join(bias) + "\n")
    if world.relations:  # Popper also calls the background with unbound arguments
        bound = task.program.replace(":- A0 ", ":- scene(A0,_,_), scene(A1,_,_), A0 ")
        (folder / "bk.pl").write_text(f":- load_files('{world.facts}',[]).\n{bound}")
    else:
        (folder / "bk.pl").write_text(datalog(world, task))
    (folder / "exs.pl").write_text("".join(sorted(f"{'pos' if label else 'neg'}({a}).\n" for a, label in task.atoms)))
    command = [options.python, "-c", ON_CPU_TIME, str(options.popper), str(folder), "-v"]
    command += ["--timeout", str(options.limit + POPPER_START)]
    # Popper links to the SWI-Prolog that it finds on the PATH, and its environment may have one of its own.
    path = os.pathsep.join(filter(None, [os.path.dirname(options.python), os.environ.get("PATH")]))
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=options.limit + GRACE, env=os.environ | {"PATH": path}
    )
    if done.returncode:
        raise ChildProcessError(f"Popper failed:\n{done.stderr[-2000:]}")
    output = done.stdout + done.stderr
    rules = re.findall(rf"{name}\(.*?\):- .*\.", output.partition("* SOLUTION *")[2].partition("*" * 30)[0])
    return rules, sum(map(int, re.findall(r"Num. programs: (\d+)", output)))


def cpu() -> float:
    return sum(os.times()[:4])


def learn(world: World, concepts: list[str], options: argparse.Namespace) -> tuple[str, dict[str, Outcome]]:
    """A Prolog program with the best rules found for each concept, and how each does on its training examples."""
    peer, start = aleph if options.aleph else popper, cpu()
    raw = list(primitives(world))
    learned: list[Predicate] = []
    known = ""  # the rules behind `learned`
    arities = {c: len(world.examples[c][0]["args"]) for c in concepts}
    best = {c: f":- dynamic c_{word(c)}/{arities[c]}.\n" for c in concepts}
    outcomes = {c: Outcome(0.0) for c in concepts}
    tried: set[tuple[str, int, int]] = set()
    passes = options.passes if options.sequence else min(options.passes, 2)
    for number, concept in product(range(1, passes + 1), concepts):
        began, arity = cpu(), arities[concept]
        constants = arity == 1 or (number > 1 and not options.sequence)
        offered = [p for p in learned[::-1] if number > 1 and (p.kind != "quantified" or number % 2 == 0)]
        offered += [p for p in raw if p.kind != "constant" or constants]
        outcome = outcomes[concept]
        if arity == 0 or outcome.accuracy >= MASTERED or (concept, number % 2, len(offered)) in tried:
            continue
        if began - start > options.budget:
            print(f"cut short by --budget in pass {number}", file=sys.stderr)
            break
        tried.add((concept, number % 2, len(offered)))
        program = "".join(p.clause() for p in raw + learned) + known
        atoms = list(dict.fromkeys(world.atoms(concept)))[: options.examples]
        try:
            found, examined = peer(world, Task(f"c_{word(concept)}", arity, atoms, offered, program, number), options)
        except subprocess.TimeoutExpired:
            print(f"pass {number} {concept}: stopped {GRACE} s past its limit", file=sys.stderr)
            found, examined = [], 0
        except ChildProcessError as error:
            # A peer that has never run is badly installed. One that has run loses only this attempt.
            if not any(o.hypotheses for o in outcomes.values()):
                sys.exit(str(error))
            print(f"pass {number} {concept}: {error}", file=sys.stderr)
            found, examined = [], 0
        outcome.hypotheses += examined
        rules = "".join(f"{rule}\n" for rule in found)
        score = world.score([concept], program + rules)[concept] if found else 0.5
        print(f"pass {number} {concept}: {score:.2%}, {len(found)} rules, {cpu() - began:.1f} s", file=sys.stderr)
        if found and score > outcome.accuracy:
            best[concept], outcome.accuracy = rules, score
            outcome.size = sum(rule.partition(":-")[2].count("(") for rule in found)
        if score >= MASTERED and options.sequence:
            known += rules
            learned += derived(world, concept, arity)
    return "".join(p.clause() for p in raw + learned) + "".join(best.values()), outcomes


def main() -> None:
    p = parser(__doc__)
    peer = p.add_mutually_exclusive_group(required=True)
    peer.add_argument("--aleph", type=lambda s: Path(s).resolve(), help="aleph.pl, in its SWI-Prolog module form")
    peer.add_argument("--popper", type=lambda s: Path(s).resolve(), help="popper.py")
    p.add_argument("--sequence", action="store_true", help="add learned concepts to the background")
    p.add_argument("--limit", type=float, default=5, help="CPU seconds of search for one attempt at a concept")
    p.add_argument("--passes", type=int, default=20, help="most passes over the concepts that failed")
    p.add_argument("--budget", type=float, default=float("inf"), help="CPU seconds after which no attempt starts")
    p.add_argument("--concepts", help="how many concepts to sample, or their names with commas between")
    p.add_argument("--examples", type=int, help="show the peer only this many distinct examples a concept")
    p.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="an Aleph setting")
    p.add_argument("--rules", type=Path, help="where to save the learned program")
    p.add_argument("--swipl", default="swipl")
    p.add_argument("--python", default=sys.executable, help="the interpreter that Popper is installed for")
    options = p.parse_args()
    if not (options.aleph or options.popper).is_file():
        p.error(f"{options.aleph or options.popper} is not a file")
    with tempfile.TemporaryDirectory() as scratch:
        train = World(options.folder / "train.jsonl", Path(scratch), options.swipl)
        start = cpu()
        concepts = list(train.examples)
        if options.concepts and options.concepts.isdigit():
            concepts = random.Random(0).sample(concepts, min(int(options.concepts), len(concepts)))
        elif options.concepts:
            concepts = options.concepts.split(",")
        if unknown := set(concepts) - set(train.examples):
            p.error(f"no such concepts: {', '.join(sorted(unknown))}")
        program, outcomes = learn(train, concepts, options)
        seconds = cpu() - start
        if options.rules:
            options.rules.write_text(program)
        test = World(options.folder / "test.jsonl", Path(scratch), options.swipl)
        scores = test.score([c for c in concepts if c in test.examples], program)
    tested = {concept: replace(outcomes[concept], accuracy=score) for concept, score in scores.items()}
    report(tested, seconds, options.json, resource.RUSAGE_CHILDREN, cut_short=seconds > options.budget)


if __name__ == "__main__":
    main()

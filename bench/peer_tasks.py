"""Cross-validates SCALE, Popper or Aleph on Prolog tasks, on the same folds.

A task is a folder with bk.pl, exs.pl and bias.pl, or NAME.b beside NAME.f and NAME.n, with one example a line.
The folds depend only on the task and --folds. Each line gives the accuracy on the held-out examples and the mean
CPU seconds of learning, start-up included.

The rivals need SWI-Prolog and your own copy of them. Popper gets the task's bias. Aleph gets the task's modes or,
for a Popper task, modes made from its types: the first argument is given, and the others are found. --limit counts
CPU seconds for both. A task with "noisy" in its name is run with --noisy, or with Aleph's noise settings.
"""

import argparse
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Example = tuple[str, bool]
ALEPH = {"clauselength": "7", "i": "3", "minpos": "2", "nodes": "5000", "verbose": "0"}
ALEPH_NOISE = {"noise": "1000", "minacc": "0.8"}
# Popper reads the wall clock, which a busy machine would cheat it by.
ON_CPU_TIME = (
    "import runpy, sys, time; time.time = time.process_time; sys.argv.pop(0); "
    "sys.path.insert(0, sys.argv[0].rpartition('/')[0]); runpy.run_path(sys.argv[0], run_name='__main__')"
)


@dataclass
class Task:
    name: str
    background: Path
    bias: Path | None
    examples: list[Example]

    @staticmethod
    def read(path: Path) -> "Task":
        if path.is_dir():
            found = re.findall(r"^(pos|neg)\((.*)\)\.", (path / "exs.pl").read_text(), re.MULTILINE)
            return Task(path.name, path / "bk.pl", path / "bias.pl", [(atom, sign == "pos") for sign, atom in found])
        examples = [
            (atom, suffix == ".f")
            for suffix in (".f", ".n")
            for atom in re.findall(r"^([a-z].*)\.", path.with_suffix(suffix).read_text(), re.MULTILINE)
        ]
        return Task(path.stem, path, None, examples)

    def split(self, fold: int, folds: int) -> tuple[list[Example], list[Example]]:
        dealt = sorted(random.Random(0).sample(self.examples, len(self.examples)), key=lambda example: example[1])
        return [example for at, example in enumerate(dealt) if at % folds != fold], dealt[fold::folds]

    def write(self, folder: Path, examples: list[Example]) -> str:
        folder.mkdir(exist_ok=True)
        shutil.copyfile(self.background, folder / "bk.pl")
        if self.bias:
            shutil.copyfile(self.bias, folder / "bias.pl")
        (folder / "exs.pl").write_text("".join(f"{'pos' if label else 'neg'}({a}).\n" for a, label in examples))
        return str(folder)

    def facts(self) -> str:
        return re.sub(r"^:-.*$", "", self.background.read_text(), flags=re.MULTILINE)

    def modes(self) -> list[str]:
        """The head's mode, then those of the body."""
        if not self.bias:
            return re.findall(r"^:- *mode[hb]\((?:[\d*]+, *)?(.*)\)\.", self.background.read_text(), re.MULTILINE)
        head, bias = self.examples[0][0].partition("(")[0], self.bias.read_text()
        modes = []
        for name, listed in re.findall(r"^type\((\w+), *\(([\w, ]*)\)\)\.", bias, re.MULTILINE):
            types = re.findall(r"\w+", listed)
            places = ",".join(f"{'+' if at == 0 or name == head else '-'}{kind}" for at, kind in enumerate(types))
            modes.append(f"{name}({places})")
        return sorted(modes, key=lambda mode: not mode.startswith(f"{head}("))


def run(command: list[str], limit: float) -> tuple[str, float]:
    """The output of a command, and its CPU seconds. One that takes three times the limit is stopped."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def restrain() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (int(3 * limit) + 1,) * 2)

    start = cpu()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, preexec_fn=restrain)
    if done.returncode > 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout + done.stderr, cpu() - start


def prolog(text: str, goal: str, scratch: Path, options: argparse.Namespace) -> tuple[str, float]:
    (scratch / "program.pl").write_text(f":- style_check(-discontiguous).\n{text}")
    return run([options.swipl, "-q", "-g", goal, "-t", "halt", str(scratch / "program.pl")], options.limit)


def answers(
    task: Task, rules: list[str], test: list[Example], scratch: Path, options: argparse.Namespace
) -> list[bool]:
    text = "\n".join([task.facts(), *rules, *(f"asked({atom})." for atom, _ in test)]) + "\n"
    holds = "catch(call_with_inference_limit(Q, 1000000, R), _, fail), R \\== inference_limit_exceeded"
    output, _ = prolog(text, f"forall(asked(Q), ({holds} -> writeln('=1') ; writeln('=0')))", scratch, options)
    return [answer == "1" for answer in re.findall(r"^=([01])$", output, re.MULTILINE)]


Outcome = tuple[list[bool], float]
Learner = Callable[[Task, list[Example], list[Example], Path, argparse.Namespace], Outcome]


def scale(task: Task, train: list[Example], test: list[Example], scratch: Path, options: argparse.Namespace) -> Outcome:
    model, folder = str(scratch / "model"), task.write(scratch / "task", train)
    _, seconds = run([options.scale, "learn", folder, "-o", model, "--threads", "1"], options.limit)
    output, _ = run([options.scale, "predict", model, task.write(scratch / "task", test), "--json"], options.limit)
    return [answer == "true" for answer in re.findall(r'"prediction":(true|false)', output)], seconds


def popper(
    task: Task, train: list[Example], test: list[Example], scratch: Path, options: argparse.Namespace
) -> Outcome:
    command = [options.python, "-u", "-c", ON_CPU_TIME, str(options.popper), task.write(scratch / "task", train)]
    command += ["--timeout", str(options.limit)] + ["--noisy"] * ("noisy" in task.name)
    output, seconds = run(command, options.limit)
    last = re.split(r"SOLUTION \*|New best hypothesis", output)[-1]
    return answers(task, re.findall(r"\w+\(V[V\d,]*\):- .*\.", last), test, scratch, options), seconds


def aleph(task: Task, train: list[Example], test: list[Example], scratch: Path, options: argparse.Namespace) -> Outcome:
    def indicator(mode: str) -> str:
        return f"{mode.partition('(')[0]}/{mode.count(',') + 1}"

    head, *body = task.modes()
    settings = ALEPH | (ALEPH_NOISE if "noisy" in task.name else {}) | dict(s.split("=") for s in options.set)
    lines = [
        f":- use_module('{options.aleph}').",
        ":- aleph.",
        f":- dynamic {indicator(head)}.",
        f":- modeh(1,{head}).",
    ]
    lines += [f":- aleph_set({name},{value})." for name, value in settings.items()]
    lines += [f":- modeb(*,{mode}).\n:- determination({indicator(head)},{indicator(mode)})." for mode in body]
    lines += [":- begin_bg.", task.facts(), ":- end_bg."]
    for part, wanted in (("pos", True), ("neg", False)):
        lines += [f":- begin_in_{part}.", *(f"{a}." for a, label in train if label == wanted), f":- end_in_{part}."]
    spent = f"repeat, sleep(0.1), statistics(process_cputime, T), T > {options.limit}, !"
    lines.append(f"watch :- thread_create(({spent}, thread_signal(main, throw(spent))), _, [detached(true)]).")
    name, arity = indicator(head).split("/")
    goal = (
        f"ignore(catch((watch, induce(_)), spent, true)), functor(H, {name}, {arity}), "
        "forall((clause(H, B), \\+ ground(H)), (numbervars(H-B), format('~nRULE ~p.~n', [(H:-B)])))"
    )
    output, seconds = prolog("\n".join(lines) + "\n", goal, scratch, options)
    if "Unknown procedure" in output:
        sys.exit(f"Aleph failed:\n{output[-2000:]}")
    rules = [rule for rule in re.findall(r"^RULE (.*)$", output, re.MULTILINE) if "$aleph" not in rule]
    return answers(task, rules, test, scratch, options), seconds


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__)
    p.add_argument("tasks", nargs="+", type=Path)
    peer = p.add_mutually_exclusive_group()
    peer.add_argument("--scale", default="target/release/scale")
    peer.add_argument("--aleph", type=lambda s: Path(s).resolve(), help="aleph.pl, in its SWI-Prolog module form")
    peer.add_argument("--popper", type=lambda s: Path(s).resolve(), help="popper.py")
    p.add_argument("--folds", type=int, default=5)
    p.add_argument("--runs", type=int, help="run only this many of the folds")
    p.add_argument("--limit", type=float, default=20, help="CPU seconds of search for one fold")
    p.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="an Aleph setting")
    p.add_argument("--swipl", default="swipl")
    p.add_argument("--python", default=sys.executable, help="the interpreter that Popper is installed for")
    options = p.parse_args()
    learner: Learner = aleph if options.aleph else popper if options.popper else scale
    for task in map(Task.read, options.tasks):
        wrong, sizes, times = [], [], []
        for fold in range(options.runs or options.folds):
            train, test = task.split(fold, options.folds)
            with tempfile.TemporaryDirectory() as scratch:
                given, seconds = learner(task, train, test, Path(scratch), options)
            wrong.append(sum(answer != label for answer, (_, label) in zip(given, test, strict=True)))
            sizes.append(len(test))
            times.append(seconds)
        accuracy, mean = 1 - sum(wrong) / sum(sizes), sum(times) / len(times)
        print(f"{task.name:36} {accuracy:7.2%} {mean:7.3f} s  errors {wrong} of {sum(sizes)}", flush=True)


if __name__ == "__main__":
    main()

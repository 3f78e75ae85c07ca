"""Chunks CoNLL-2000 with CRFsuite and with SCALE, and compares their F1 and CPU seconds.

    python bench/peer_crf.py FOLDER [--scale target/release/scale]

FOLDER holds train.txt and test.txt. Needs python-crfsuite. Both chunk with the tags given. CRFsuite learns only the
chunks, by L-BFGS with its default settings, from a window of two words and tags either way. SCALE learns the tags too.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import pycrfsuite  # type: ignore[import-not-found, import-untyped, unused-ignore]

Sentence = list[list[str]]

SINGLES = [(offset,) for offset in range(-2, 3)]
WORDS = [*SINGLES, (-1, 0), (0, 1)]
TAGS = [*SINGLES, (-2, -1), (-1, 0), (0, 1), (1, 2), (-2, -1, 0), (-1, 0, 1), (0, 1, 2)]


def parse(text: str) -> list[Sentence]:
    return [[line.split() for line in block.splitlines()] for block in text.strip().split("\n\n")]


def features(sentence: Sentence) -> list[list[str]]:
    padded = [["", ""]] * 2 + sentence + [["", ""]] * 2
    templates = [(0, offsets) for offsets in WORDS] + [(1, offsets) for offsets in TAGS]
    return [
        [f"{n}={'|'.join([padded[at + o][column] for o in offsets])}" for n, (column, offsets) in enumerate(templates)]
        for at in range(2, len(sentence) + 2)
    ]


def labels(sentences: list[Sentence]) -> list[list[str]]:
    return [[token[2] for token in sentence] for sentence in sentences]


def chunks(sentences: list[list[str]]) -> set[tuple[int, int, int, str]]:
    """The sentence, both ends and type of each chunk, as conlleval reads them."""
    found = set()
    for number, sentence in enumerate(sentences):
        start, kind = 0, ""
        for at, label in enumerate([*sentence, "O"]):
            if label != f"I-{kind}":
                if kind:
                    found.add((number, start, at, kind))
                start, kind = at, label[2:]
    return found


def f1(found: list[list[str]], wanted: list[list[str]]) -> float:
    a, b = chunks(found), chunks(wanted)
    return 200 * len(a & b) / (len(a) + len(b))


def crfsuite(train: list[Sentence], test: list[Sentence], model: str) -> tuple[list[list[str]], float, float]:
    """Its labels, and its seconds in training and in tagging. Python's time in making features is left out."""
    trainer = pycrfsuite.Trainer(algorithm="lbfgs", verbose=False)
    for sentence, wanted in zip(train, labels(train), strict=True):
        trainer.append(features(sentence), wanted)
    inputs = [features(sentence) for sentence in test]
    started = time.process_time()
    trainer.train(model)
    trained = time.process_time()
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    found = [tagger.tag(sentence) for sentence in inputs]
    return found, trained - started, time.process_time() - trained


def timed(*command: str | Path) -> tuple[str, float]:
    """A whole process's output and CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=Path, default=Path("target/release/scale"))
    args = parser.parse_args()
    train, test = (parse((args.folder / name).read_text()) for name in ("train.txt", "test.txt"))
    with tempfile.TemporaryDirectory() as scratch:
        model, blank = Path(scratch, "model"), Path(scratch, "blank.conll2000")
        blank.write_text("\n".join("".join(f"{word} {tag} _\n" for word, tag, _ in sentence) for sentence in test))
        _, learning = timed(args.scale, "learn", args.folder / "train.txt", "--input-format", "conll2000", "-o", model)
        output, tagging = timed(args.scale, "predict", model, blank)
        results = {"SCALE": (labels(parse(output)), learning, tagging)}
        results["CRFsuite"] = crfsuite(train, test, str(Path(scratch, "crf")))
    print(f"{'':10}{'chunk F1':>10}{'train s':>10}{'tag s':>10}")
    for name, (found, learning, tagging) in results.items():
        print(f"{name:10}{f1(found, labels(test)):10.2f}{learning:10.2f}{tagging:10.3f}")


if __name__ == "__main__":
    main()

"""Scores a flat learner on FOLDER: one model a concept, with no concept built on another.

A model sees the rows of flat.py. Time is CPU seconds on one thread, for making the features and fitting.

  learner    size                  hypotheses
  lightgbm   splits                trees
  svm        support vectors       one a concept
  field      atoms in features     candidate features scored
"""

import time
from collections.abc import Callable
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from threadpoolctl import threadpool_limits

from flat import read_indexed, rows_of
from peer import Outcome, balanced_accuracy, parser, report

# Makes a model, and gives the size and the hypotheses of a fitted one.
Learner = tuple[Callable[[], Any], Callable[[Any], tuple[int, int]]]


def lightgbm() -> Learner:
    from lightgbm import LGBMClassifier

    def make() -> Any:
        return LGBMClassifier(n_estimators=200, min_child_samples=5, class_weight="balanced", n_jobs=1, verbose=-1)

    return make, lambda model: (int(model.booster_.feature_importance("split").sum()), model.booster_.num_trees())


def svm() -> Learner:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def make() -> Any:
        return make_pipeline(StandardScaler(), SVC(C=100, class_weight="balanced"))

    return make, lambda model: (len(model[-1].support_), 1)


def field() -> Learner:
    from random_field import RandomField

    return RandomField, lambda model: (sum(map(len, model.features)), model.candidates)


LEARNERS = {"lightgbm": lightgbm, "svm": svm, "field": field}


def main() -> None:
    p = parser(__doc__)
    p.add_argument("--learner", choices=LEARNERS, default="lightgbm")
    options = p.parse_args()
    make, measure = LEARNERS[options.learner]()
    threadpool_limits(1)
    train_scenes, train = read_indexed(options.folder / "train.jsonl")
    test_scenes, test = read_indexed(options.folder / "test.jsonl")
    outcomes, seconds = {}, 0.0
    for concept, examples in test.items():
        start, labels = time.process_time(), [e["label"] for e in train[concept]]
        rows = rows_of(train_scenes, train[concept])
        if len(set(labels)) < 2 or not any(rows):
            outcomes[concept] = Outcome(balanced_accuracy(examples, [any(labels)] * len(examples)))
            continue
        columns = DictVectorizer(sparse=False)
        model = make().fit(columns.fit_transform(rows), labels)
        seconds += time.process_time() - start
        predictions = model.predict(columns.transform(rows_of(test_scenes, examples)))
        outcomes[concept] = Outcome(balanced_accuracy(examples, predictions), *measure(model))
    report(outcomes, seconds, options.json)


if __name__ == "__main__":
    main()

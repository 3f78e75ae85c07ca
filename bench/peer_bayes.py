"""Scores Bayes nets on FOLDER, with their structure learned by pgmpy's hill climbing on the BDeu score.

A net cannot learn from one label an example, so it reads FOLDER/rows.jsonl, where each line has the "scene" and "args"
of a training example, and under "truths" the truth there of many concepts. There is one net for each number of
arguments. Its variables are those truths and the columns of flat.py. Edges lead only into concepts: the columns are
always observed, so nothing is gained by modelling them, and sampling forward from them is then exact inference but for
sampling error. In a test no concept is observed.

Time is CPU seconds on one thread, for making the features and learning. A concept's size is the free parameters in
the tables of its variables, and its hypotheses are the sets of parents scored for them.
"""

import json
import logging
import time
from collections import Counter, defaultdict
from typing import Any

import networkx
import numpy as np
import pandas
from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator
from pgmpy.structure_score import BDeu
from threadpoolctl import threadpool_limits

from flat import read_indexed, rows_of
from peer import Outcome, balanced_accuracy, is_number, parser, report

MOST_PARENTS = 4
MOST_STATES = 32  # a number with more values is cut into this many bands
SAMPLES = 50  # for each test example
PRIOR = 1  # BDeu's equivalent sample size, small because most concepts are deterministic


class CountedScore(BDeu):
    """BDeu that counts the sets of parents it scores, and never scores one twice."""

    def __init__(self, data: Any) -> None:
        super().__init__(data, equivalent_sample_size=PRIOR)
        self.scores: dict[tuple[str, frozenset[str]], float] = {}

    def local_score(self, variable: str, parents: tuple[str, ...]) -> float:
        key = variable, frozenset(parents)
        if key not in self.scores:
            self.scores[key] = super().local_score(variable, parents)
        return self.scores[key]


class Column:
    """Turns one feature's values into states from 0. A category that training did not show is the first state."""

    def __init__(self, name: str, rows: list[dict]) -> None:
        self.name = name
        values: set[Any] = {row.get(name) for row in rows}
        self.numeric = all(map(is_number, values))
        ordered = sorted(values, key=float if self.numeric else str)
        self.states = ordered[:: -(-len(ordered) // MOST_STATES)] if self.numeric else ordered

    def encode(self, rows: list[dict]) -> np.ndarray:
        if self.numeric:
            values = [row[self.name] if is_number(row.get(self.name)) else self.states[0] for row in rows]
            return np.searchsorted(np.array(self.states[1:]), np.array(values), side="right")
        index = {value: at for at, value in enumerate(self.states)}
        return np.array([index.get(row.get(self.name), 0) for row in rows])


class Net:
    """The net for one number of arguments."""

    def __init__(self, rows: list[dict], truths: list[dict[str, bool]]) -> None:
        columns = (Column(name, rows) for name in sorted({name for row in rows for name in row}))
        self.columns = {f"column {c.name}": c for c in columns if len(c.states) > 1}
        concepts = sorted({name for row in truths for name in row})
        table = {name: column.encode(rows) for name, column in self.columns.items()}
        table |= {name: np.array([int(row.get(name, False)) for row in truths]) for name in concepts}
        data = pandas.DataFrame(table).astype("category")
        score = CountedScore(data)
        allowed = ExpertKnowledge(forbidden_edges={(a, b) for a in table for b in self.columns})
        search = HillClimbSearch(
            score, max_indegree=MOST_PARENTS, expert_knowledge=allowed, return_type="dag", show_progress=False
        )
        graph = search.fit(data).causal_graph_
        self.model = DiscreteBayesianNetwork(graph.edges())
        self.model.add_nodes_from(table)
        states = {name: list(range(len(c.states))) for name, c in self.columns.items()} | {c: [0, 1] for c in concepts}
        self.model.fit(data, DiscreteBayesianEstimator(state_names=states, equivalent_sample_size=PRIOR))
        self.shares = {name: table[name].mean() for name in concepts}
        self.sizes = {name: self.model.get_cpds(name).values[0].size for name in concepts}
        self.scored = Counter(variable for variable, _ in score.scores)

    def chances(self, concept: str, rows: list[dict], rng: np.random.Generator) -> np.ndarray:
        """The probability of the concept on each row, given its columns alone."""
        states, above = {}, networkx.ancestors(self.model, concept) | {concept}
        chance = np.zeros((SAMPLES, len(rows)))
        for name in (n for n in networkx.lexicographical_topological_sort(self.model) if n in above):
            if name in self.columns:
                states[name] = self.columns[name].encode(rows)
                continue
            table = self.model.get_cpds(name)
            chance[:] = table.values[1][tuple(states[parent] for parent in table.variables[1:])]
            states[name] = (rng.random(chance.shape) < chance).astype(np.int8)
        return chance.mean(axis=0)


def total(counts: dict[str, int], concept: str) -> int:
    """The sum over a concept's variables, which are named `concept` or `concept@place`."""
    return sum(count for name, count in counts.items() if name == concept or name.rpartition("@")[0] == concept)


def main() -> None:
    options = parser(__doc__).parse_args()
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    threadpool_limits(1)
    train_scenes, _ = read_indexed(options.folder / "train.jsonl")
    test_scenes, test = read_indexed(options.folder / "test.jsonl")
    by_arity = defaultdict(list)
    with (options.folder / "rows.jsonl").open() as source:
        for row in map(json.loads, source):
            by_arity[len(row["args"])].append(row)
    start = time.process_time()
    nets = {k: Net(rows_of(train_scenes, rows), [r["truths"] for r in rows]) for k, rows in by_arity.items()}
    seconds, outcomes, rng = time.process_time() - start, {}, np.random.default_rng(0)
    for concept, examples in test.items():
        net = nets.get(len(examples[0]["args"]))
        if net is None or concept not in net.shares:
            outcomes[concept] = Outcome(balanced_accuracy(examples, [False] * len(examples)))
            continue
        # Balanced accuracy is highest when the threshold is the concept's share of the rows.
        predictions = net.chances(concept, rows_of(test_scenes, examples), rng) > net.shares[concept]
        outcomes[concept] = Outcome(
            balanced_accuracy(examples, predictions.tolist()),
            sum(total(n.sizes, concept) for n in nets.values()),
            sum(total(n.scored, concept) for n in nets.values()),
        )
    report(outcomes, seconds, options.json)


if __name__ == "__main__":
    main()

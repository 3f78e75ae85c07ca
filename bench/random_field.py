"""Feature induction for a random field, in the manner of Della Pietra, Della Pietra and Lafferty.

The field is conditional: it models the label given the row. It starts with no features. Each step scores every atom,
and every feature of the field joined with one more atom, by what it would add to the log likelihood while the other
weights stay fixed. The best is added and all weights are fitted again. It differs from theirs in two ways that make it
faster: the gain is one Newton step's, and the weights are fitted by Newton's method in place of iterative scaling.
"""

from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression

MOST_FEATURES = 50
MOST_VALUES = 32  # of one number, that atoms test
LEAST_GAIN = 1.0  # in nats
VARIANCE = 100.0  # of the Gaussian prior on a weight


class RandomField:
    """A classifier over numeric columns. A feature is a tuple of atoms that must all hold."""

    def fit(self, rows: np.ndarray, labels: list[bool]) -> Self:
        truth = np.array(labels)
        self.values = [values_to_test(column) for column in rows.T]
        atoms = self.atoms(rows).astype(np.float32)
        balance = np.where(truth, 0.5 / truth.mean(), 0.5 / (1 - truth.mean()))
        self.features: list[tuple[int, ...]] = [()]
        self.weights, self.candidates = np.zeros(1), 0
        while len(self.features) <= MOST_FEATURES and atoms.size:
            active = self.columns(atoms)
            chance = 0.5 + 0.5 * np.tanh(active @ self.weights / 2)
            slope = (active.T * (balance * (truth - chance))).astype(np.float32) @ atoms
            curvature = (active.T * (balance * chance * (1 - chance))).astype(np.float32) @ atoms
            gains = slope**2 / (2 * (curvature + 1 / VARIANCE))
            self.candidates += gains.size
            if gains.max() < LEAST_GAIN:
                break
            feature, atom = divmod(int(gains.argmax()), atoms.shape[1])
            self.features.append((*self.features[feature], atom))
            model = LogisticRegression(C=VARIANCE, fit_intercept=False, solver="newton-cholesky")
            self.weights = model.fit(self.columns(atoms), truth, sample_weight=balance).coef_[0]
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.columns(self.atoms(rows)) @ self.weights > 0

    def atoms(self, rows: np.ndarray) -> np.ndarray:
        """Whether each column is at least each of its values, whether it equals each, and the opposites."""
        tests = [rows[:, [at]] >= values[1:] for at, values in enumerate(self.values)]
        tests += [rows[:, [at]] == values[1:-1] for at, values in enumerate(self.values)]
        plain = np.hstack(tests)
        return np.hstack([plain, ~plain])

    def columns(self, atoms: np.ndarray) -> np.ndarray:
        return np.column_stack([atoms[:, list(feature)].all(axis=1) for feature in self.features]).astype(float)


def values_to_test(column: np.ndarray) -> np.ndarray:
    values = np.unique(column)
    return values[np.unique(np.linspace(0, len(values) - 1, MOST_VALUES).round().astype(int))]

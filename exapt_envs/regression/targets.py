"""The target functions of Graham (2008), chapter 9. All are polynomials."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exapt_envs.spaces import Floats


class Target(NamedTuple):
    inputs: tuple[str, ...]
    lowest: float  # each input lies between this and 1
    samples: int
    terms: Floats  # a row for each: the coefficient, then the power of each input

    def values(self, points: Floats) -> Floats:
        """At `points` of shape (count, inputs)."""
        return np.prod(points[:, None, :] ** self.terms[:, 1:], axis=2) @ self.terms[:, 0]

    def extent(self, derivative: bool) -> tuple[float, float]:
        """The least and the greatest value, or slope, on a fine grid."""
        axis = np.linspace(self.lowest, 1, 1001 if len(self.inputs) == 1 else 11)
        grid = np.stack(np.meshgrid(*[axis] * len(self.inputs)), axis=-1)
        values = self.values(grid.reshape(-1, len(self.inputs)))
        values = np.diff(values) / np.diff(axis) if derivative else values
        return float(values.min()), float(values.max())


def _from_roots(scale: float, roots: Sequence[float], offset: float = 0.0) -> Target:
    coefficients = scale * np.poly(roots)[::-1]
    coefficients[0] += offset
    return Target(("x",), 0.0, 40, np.column_stack([coefficients, range(len(coefficients))]))


def _first_terms(count: int) -> Target:
    """Of 2.4 x^2 z + 1.1 x y + 0.7 y z - x y z."""
    terms = np.array([[2.4, 2, 0, 1], [1.1, 1, 1, 0], [0.7, 0, 1, 1], [-1.0, 1, 1, 1]])
    return Target(("x", "y", "z"), -1.0, 100, terms[:count])


TARGETS = {
    "f1": _from_roots(28, [0, 0, 0.8, 0.9], -0.4),
    "f2": _from_roots(1, [0.05, 0.7, 0.8, 0.9]),
    "f3": _from_roots(600, [0.05, 0.1, 0.3, 0.5, 0.99]),
    "f4": _from_roots(10, [0.4, 0.7], -1),
    "f5": _from_roots(100_000, [0, -0.3, 0.05, 0.1, 0.2, 0.5, 0.8, 0.9, 0.95, 1.3]),
    "two-terms": _first_terms(2),
    "three-terms": _first_terms(3),
    "four-terms": _first_terms(4),
}

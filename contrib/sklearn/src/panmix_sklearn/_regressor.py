"""A scikit-learn regressor whose model is a short formula."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from panmix.arrays import Floats
from panmix_programs import Constant, Program, Tree
from panmix_sklearn._formula_algebra import to_sympy
from panmix_sklearn._formula_choice import Judge
from panmix_sklearn._formula_data import Data
from panmix_sklearn._formula_search import Budget, compile_kernels, search

_FUNCTIONS = ("add", "sub", "mul", "div", "square", "sqrt", "exp", "log", "sin", "cos")
_BLOCK = 16_384


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Symbolic regression by genetic programming: finds a short formula for the data (Koza, 1992).

    Choose it when you want a model to read, or suspect that a law lies behind the data. Of the
    most accurate formulas of each size, an information criterion picks one that does not fit the
    noise. The search ends early when a formula is exact.

    Args:
        seconds: The wall time of `fit`, without the compiling of kernels at their first use.
        random_state: Seeds the search. It repeats exactly only with `evaluations`.
        evaluations: How many trees to score. If it is given, `seconds` is ignored.
        functions: Any of "add", "sub", "mul", "div", "square", "sqrt", "exp", "log", "sin", "cos",
            "tanh", "abs" and "neg". A formula may also have an intercept and factors.
        max_size: The most nodes of a tree, before its intercept and factors, up to 80.

    Attributes:
        formula_: The chosen formula as text, with the names of the columns and six digits.
        size_: Its number of nodes: every operation, variable and constant.
        front_: The trade-off, as a dict with the `size`, `error` (1 - R² in training) and
            `formula` of each model, smallest first.
        index_: The place of the chosen formula in `front_`.
        evaluations_: How many trees were scored.

    >>> X = np.random.default_rng(0).uniform(1, 5, (100, 2))
    >>> model = SymbolicRegressor(evaluations=100_000, random_state=0)
    >>> model.fit(X, 3 * X[:, 0] / X[:, 1]).formula_
    '3 * (x0 / x1)'
    """

    def __init__(
        self,
        seconds: float = 5.0,
        random_state: Any = None,
        *,
        evaluations: int | None = None,
        functions: Sequence[str] = _FUNCTIONS,
        max_size: int = 40,
    ) -> None:
        self.seconds = seconds
        self.random_state = random_state
        self.evaluations = evaluations
        self.functions = functions
        self.max_size = max_size

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search for a formula.

        Args:
            X: A table of finite numbers.
            y: The target of each row.
            sample_weight: A weight of 0 or more for each row.
        """
        self._check_parameters()
        compile_kernels()
        began = perf_counter()
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        y, weights = y.astype(np.float64), _weights(sample_weight, len(y))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        data = Data(X, y, weights, rng)
        sizes = {"max_size": self.max_size, "max_depth": self.max_size, "mean_size": 10}
        tree = Tree(self.functions, list(data.columns), Constant(-2, 2), **sizes)
        # Finishing takes a moment, and longer for much data, as preparing did.
        reserve = min(0.1 * self.seconds, 0.1 + len(data.rows) / 4096) + perf_counter() - began
        budget = Budget(self.evaluations or math.inf, self.seconds, began + self.seconds - reserve)
        archive = search(data, tree, budget, rng)
        self._columns = list(data.columns.values())
        self._formulas = Judge(data, tree, rng).front(archive)
        self._choose(X, weights > 0)
        self.evaluations_ = budget.spent
        names = self._names()
        self.front_ = [
            {"size": len(f.program), "error": f.error, "formula": f.program.text(names, digits=6)}
            for f in self._formulas
        ]
        chosen = self.front_[self.index_]
        self.formula_, self.size_ = chosen["formula"], chosen["size"]
        return self

    def predict(self, X: Any, index: int | None = None) -> Floats:
        """Give the formula's values. They are always finite.

        Where the formula is undefined, as for the root of a negative number, a warning says so
        and the next smaller formula of `front_` that is defined there answers.

        Args:
            X: A table with the columns that `fit` had.
            index: The place in `front_` of the formula to use, or None for the chosen one.
        """
        place = self._place(index)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        values = self._values(self._formulas[place].program, X)
        if len(rows := np.flatnonzero(~np.isfinite(values))):
            warnings.warn(
                f"{self.front_[place]['formula']} is undefined or overflows on {len(rows)} rows, "
                f"of which the first is row {rows[0]}: they get the values of smaller formulas",
                stacklevel=2,
            )
        while len(rows):  # The smallest is a constant.
            place -= 1
            values[rows] = self._values(self._formulas[place].program, X[rows])
            rows = rows[~np.isfinite(values[rows])]
        return values

    def sympy(self, index: int | None = None, digits: int = 15) -> Any:
        """The formula as a SymPy expression. This needs the extra `sympy`.

        Args:
            index: The place in `front_`, or None for the chosen formula.
            digits: The significant digits of its constants.
        """
        place = self._place(index)
        return to_sympy(self._formulas[place].program.expression, self._names(), digits)

    def latex(self, index: int | None = None, digits: int = 4) -> str:
        """The formula in LaTeX. This needs the extra `sympy`.

        Args:
            index: The place in `front_`, or None for the chosen formula.
            digits: The significant digits of its constants.
        """
        expression = self.sympy(index, digits)
        import sympy

        odd = [s for s in expression.free_symbols if not s.name.isalnum()]
        names = {symbol: rf"\text{{{symbol.name.translate(_LATEX)}}}" for symbol in odd}
        return str(sympy.latex(expression, symbol_names=names))

    def _choose(self, X: Floats, used: Any) -> None:
        """Take the best by the criterion that is defined on every row."""
        while True:
            self.index_ = int(np.argmin([formula.cost for formula in self._formulas]))
            if np.isfinite(self._values(self._formulas[self.index_].program, X)[used]).all():
                return
            del self._formulas[self.index_]

    def _values(self, program: Program, X: Floats) -> Floats:
        values = np.empty(len(X))
        for start in range(0, len(X), _BLOCK):
            block = X[start : start + _BLOCK]
            values[start : start + _BLOCK] = program(*(block[:, k] for k in self._columns))
        return values

    def _place(self, index: int | None) -> int:
        check_is_fitted(self)
        count = len(self._formulas)
        if index is not None and not (isinstance(index, Integral) and -count <= index < count):
            raise ValueError(f"index must be a place in front_, below {count}, got {index!r}")
        return self.index_ if index is None else index % count

    def _names(self) -> dict[str, str]:
        given = vars(self).get("feature_names_in_")
        names = {f"x{k}": f"x{k}" if given is None else str(given[k]) for k in self._columns}
        return {key: name if name.isprintable() else repr(name) for key, name in names.items()}

    def _check_parameters(self) -> None:
        if not isinstance(self.seconds, Real) or not 0 < float(self.seconds) < math.inf:
            raise ValueError(f"seconds must be a finite number above 0, got {self.seconds!r}")
        counts = {"max_size": (self.max_size, 80)}
        if self.evaluations is not None:
            counts["evaluations"] = self.evaluations, 10**15
        for name, (value, most) in counts.items():
            if not isinstance(value, Integral) or isinstance(value, bool) or not 0 < value <= most:
                raise ValueError(f"{name} must be a whole number from 1 to {most:,}, got {value!r}")
        if isinstance(self.functions, str) or not all(isinstance(f, str) for f in self.functions):
            raise ValueError(f"functions must be a list of names, got {self.functions!r}")


_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


def _weights(given: Any, rows: int) -> Floats:
    if given is None:
        return np.ones(rows)
    weights: Floats = check_array(
        given, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight must have the shape ({rows},), got {weights.shape}")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must have no negative weight, and not all weights zero")
    return weights

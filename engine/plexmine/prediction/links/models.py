"""Classifiers that give the odds of a link."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from plexmine.core.arrays import Bools, Floats
from plexmine.core.threads import libraries_on_one_thread, map_ranges

# Learners split badly when the links weigh next to nothing. The odds are put right afterwards.
_OTHERS_A_LINK = 20
_ROWS_A_TASK = 50_000
_LEVELS = 63

LogOdds = Callable[[Any], Any]


class Classifier:
    """Each fit and prediction stays on one thread, since sums over threads would depend on their number."""

    def __init__(
        self,
        kind: Literal["boosting", "tree", "logistic"],
        table: Any,
        linked: Bools,
        weights: Floats,
        seed: int,
        votes: Floats | None = None,
    ) -> None:
        """`votes`, one a feature, make boosting fit for a network that drifts.

        Each feature then moves the trees' odds in one direction only, and the features' vote gets a say.
        """
        import sklearn.ensemble  # noqa: F401  (only the thread pools that are loaded can be limited)

        self._thinning = min(_OTHERS_A_LINK * weights[linked].sum() / weights[~linked].sum(), 1)
        weights = np.where(linked, weights, weights * self._thinning) / weights[linked].mean()
        leaves = int(np.clip(math.sqrt(linked.sum()) / 4, 4, 16))
        with libraries_on_one_thread():
            if kind == "tree":
                self._log_odds = _tree(table, linked, weights, 4 * leaves, seed % 2**32)
            elif kind == "logistic":
                self._log_odds = _logistic(table, linked, weights)
            else:
                # Trees cannot order the few pairs beyond their last cut, which are the ones that people look at.
                smooth = _logistic(table, linked, weights)
                if votes is not None:
                    smooth = _mean(smooth, _vote(table, linked, weights, votes))
                trees = _boosting(table, linked, weights, leaves, seed % 2**32, steady=votes is not None)
                self._log_odds = _mean(trees, smooth)

    def chances(self, table: Any) -> Floats:
        def log_odds(first: int, stop: int) -> Any:
            with libraries_on_one_thread():  # again, for this thread
                return self._log_odds(table[first:stop])

        pieces = map_ranges(log_odds, len(table), _ROWS_A_TASK, "Scoring pairs")
        odds: Floats = np.exp(np.concatenate(pieces).clip(-700, 700)) * self._thinning
        return odds / (1 + odds)


def _mean(first: LogOdds, second: LogOdds) -> LogOdds:
    return lambda rows: (first(rows) + second(rows)) / 2


def _levels(values: Any) -> Any:
    """The distinct values, or if they are many their quantiles."""
    ordered = np.sort(values)
    distinct = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    return (
        distinct
        if len(distinct) <= _LEVELS
        else np.unique(ordered[np.linspace(0, len(values) - 1, _LEVELS, dtype=int)])
    )


def _tree(table: Any, linked: Bools, weights: Floats, leaves: int, seed: int) -> LogOdds:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, min_samples_leaf=20, random_state=seed)
    leaf = tree.fit(table, linked, sample_weight=weights).apply(table)
    # Half a link more in each leaf, so that a small one without links ranks above a large one.
    log_odds = np.log((np.bincount(leaf, weights * linked) + 0.5) / (np.bincount(leaf, weights * ~linked) + 0.5))
    return lambda rows: log_odds[tree.apply(rows)]


def _boosting(table: Any, linked: Bools, weights: Floats, leaves: int, seed: int, steady: bool) -> LogOdds:
    from sklearn.ensemble import HistGradientBoostingClassifier

    links, others = (np.average(table[rows], axis=0, weights=weights[rows]) for rows in (linked, ~linked))
    trees = HistGradientBoostingClassifier(
        learning_rate=0.06,
        max_leaf_nodes=leaves,
        l2_regularization=20.0,
        max_features=0.3,
        max_bins=_LEVELS,
        monotonic_cst=np.where(links < others, -1, 1) if steady else None,
        early_stopping=False,
        random_state=seed,
    )
    # scikit-learn sorts a column again for each weighted quantile. Rounded columns it cuts halfway between the values.
    rounded = np.empty(table.shape, order="F")
    for place, column in enumerate(table.T):
        levels = _levels(column).astype(np.float64)
        rounded[:, place] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, column)]
    log_odds: LogOdds = trees.fit(rounded, linked, sample_weight=weights).decision_function
    return log_odds


def _vote(table: Any, linked: Bools, weights: Floats, votes: Floats) -> LogOdds:
    """Borda's count against the examples, and the odds that go with it."""
    scales = []
    for column, vote in zip(table.T, votes, strict=True):
        ordered, levels = np.sort(column), _levels(column)
        scales.append((levels, vote * (np.searchsorted(ordered, levels) + np.searchsorted(ordered, levels, "right"))))

    def points(rows: Any) -> Any:
        return np.c_[sum(np.interp(column, *scale) for column, scale in zip(rows.T, scales, strict=True))]

    log_odds = _linear(points(table), linked, weights)
    return lambda rows: log_odds(points(rows))


def _logistic(table: Any, linked: Bools, weights: Floats) -> LogOdds:
    usual = np.abs(table[linked]).mean(axis=0, dtype=np.float64) / 2
    usual[usual == 0] = 1
    log_odds = _linear(np.arcsinh(table / usual), linked, weights)
    return lambda rows: log_odds(np.arcsinh(rows / usual))


def _linear(table: Any, linked: Bools, weights: Floats) -> LogOdds:
    from sklearn.linear_model import LogisticRegression

    centre, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    model = LogisticRegression(C=0.05, solver="newton-cholesky").fit((table - centre) / spread, linked, weights)
    slopes = model.coef_[0] / spread
    return lambda rows: ((rows - centre) * slopes).sum(axis=1) + model.intercept_[0]

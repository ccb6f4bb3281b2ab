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

LogOdds = Callable[[Any], Any]


class Classifier:
    """Each fit and prediction stays on one thread, since sums over threads would depend on their number."""

    def __init__(
        self, kind: Literal["boosting", "tree"], table: Any, linked: Bools, weights: Floats, seed: int, *, steady: bool
    ) -> None:
        """With `steady`, each feature moves the boosted trees' odds in one direction only."""
        import sklearn.ensemble  # noqa: F401  (only the thread pools that are loaded can be limited)

        self._thinning = min(_OTHERS_A_LINK * weights[linked].sum() / weights[~linked].sum(), 1)
        weights = np.where(linked, weights, weights * self._thinning) / weights[linked].mean()
        leaves = int(np.clip(math.sqrt(linked.sum()) / 4, 4, 16))
        self._models: list[LogOdds]
        with libraries_on_one_thread():
            if kind == "tree":
                self._models = [_tree(table, linked, weights, 4 * leaves, seed % 2**32)]
            else:
                # Trees cannot order the few pairs beyond their last cut, which are the ones that people look at.
                boosting = _boosting(table, linked, weights, leaves, seed % 2**32, steady)
                self._models = [boosting, _logistic(table, linked, weights)]

    def chances(self, table: Any) -> Floats:
        def log_odds(first: int, stop: int) -> Any:
            with libraries_on_one_thread():  # again, for this thread
                return np.mean([model(table[first:stop]) for model in self._models], axis=0)

        pieces = map_ranges(log_odds, len(table), _ROWS_A_TASK, "Scoring pairs")
        odds: Floats = np.exp(np.concatenate(pieces).clip(-700, 700)) * self._thinning
        return odds / (1 + odds)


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
        max_bins=63,
        monotonic_cst=np.where(links < others, -1, 1) if steady else None,
        early_stopping=False,
        random_state=seed,
    )
    log_odds: LogOdds = trees.fit(table, linked, sample_weight=weights).decision_function
    return log_odds


def _logistic(table: Any, linked: Bools, weights: Floats) -> LogOdds:
    from sklearn.linear_model import LogisticRegression

    usual = np.abs(table[linked]).mean(axis=0, dtype=np.float64) / 2
    usual[usual == 0] = 1
    tamed = np.arcsinh(table / usual)
    centre, spread = tamed.mean(axis=0), tamed.std(axis=0) + 1e-6
    model = LogisticRegression(C=0.05, solver="newton-cholesky").fit((tamed - centre) / spread, linked, weights)
    slopes = model.coef_[0] / spread
    return lambda rows: ((np.arcsinh(rows / usual) - centre) * slopes).sum(axis=1) + model.intercept_[0]

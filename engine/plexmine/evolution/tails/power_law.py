"""Whether degrees, or any other numbers of the nodes, follow a power law."""

from typing import Annotated, Any, Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import kernel_array
from plexmine.core.chaining import NodeColumn, node_values
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Positive, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.significance import LEVEL
from plexmine.errors import PlexmineError
from plexmine.evolution.tails.fitting import Sample, fit_law, standard_error
from plexmine.evolution.tails.goodness import refits
from plexmine.evolution.tails.rivals import Model, likelihood_ratio, models_of, wider_lognormal

# Clauset, Shalizi and Newman's limits for the fit and for the size of a tail.
_POOR_FIT, _FEWEST_VALUES = 0.1, 50
_SHORTEST_SPAN = 10
_RESAMPLED_VALUES = 10_000_000
_PARAMETERS = ("exponent", "rate", "mu", "sigma")


@analysis
def power_law(
    graph: Graph,
    *,
    target: NodeColumn | None = None,
    mode: Literal["all", "in", "out"] = "all",
    minimum: Positive | None = None,
    discrete: bool | None = None,
    resamples: Annotated[int, Range(least=0, most=10**7)] | None = None,
    seed: Seed = 0,
) -> Result:
    """Whether the degrees follow a power law, from where on, and with what exponent.

    The method is that of Clauset, Shalizi and Newman (2009). From the `minimum` on, a value x has a chance in
    proportion to x^−`exponent`, fitted by maximum likelihood. `p_value` is the share of samples from that law which
    fit their own law worse; below 0.1 it speaks against a power law. The summary's `verdict` is `plausible power law`,
    `power law with a cut-off`, `not a power law` or `undecided`, and a note gives the reason.

    Rows `model, log_likelihood_ratio, p_value` and the parameters `exponent, rate, mu, sigma` compare it with other
    distributions on the same tail: a ratio below 0 favours the other, if its p-value is small. The part `distribution`
    has the `share_at_least` of each value, and what each model predicts for it.

    Args:
        target: Numbers to fit in the place of the degrees: an attribute, a saved result or an analysis.
        mode: Which links of a directed graph count towards the degrees.
        minimum: Where the law begins. By default, where the Kolmogorov-Smirnov distance is least.
        discrete: Whether only whole numbers can occur. By default, if only whole numbers do.
        resamples: How many samples give the p-value and the interval; with 0 there is no p-value. By default 1,000,
            and down to 100 for over 10,000 distinct values.
        seed: Seeds the samples.
    """
    sample = _sample(graph, target, mode, discrete)
    if minimum is not None and sample.discrete:
        minimum = float(np.ceil(minimum))
    law = fit_law(sample, minimum)
    if law is None:
        mend = "Choose another target, or widen the view." if minimum is None else "Lower minimum."
        raise PlexmineError(f"power_law needs at least two different positive values to fit. {mend}")
    tail = sample.since(law.minimum)
    if resamples is None:
        resamples = int(np.clip(_RESAMPLED_VALUES // len(sample.values), 100, 1000))
    others = np.array(refits(sample, law, minimum, resamples, seed)).reshape(-1, 3)
    error = standard_error(law, tail)
    low, high = law.exponent - 1.96 * error, law.exponent + 1.96 * error
    if len(others) >= 100:  # These also vary by where the law is found to begin.
        low, high = np.quantile(others[:, 1], [0.025, 0.975]).tolist()
    summary: dict[str, Any] = {
        "exponent": law.exponent,
        "exponent_low": low,
        "exponent_high": high,
        "standard_error": error,
        "minimum": law.minimum,
        "tail_size": int(tail.counts.sum()),
        "size": int(sample.counts.sum()),
        "ks_distance": law.distance,
        "p_value": float(np.mean(others[:, 2] >= law.distance)) if len(others) else None,
        "resamples": len(others),
        "discrete": sample.discrete,
    }
    models = models_of(tail, law)
    tests = {
        name: likelihood_ratio(tail, models["power_law"], model, nested=name == "power_law_with_cutoff")
        for name, model in models.items()
        if name != "power_law"
    }
    verdict, reason = _verdict(summary, tests, float(tail.values[-1]))
    if verdict == "plausible power law" and (since := wider_lognormal(sample, law, models["power_law"], LEVEL)):
        verdict, reason = "undecided", f"a law fits from {law.minimum:g} on, but a lognormal does from {since:g} on"
    note(f"{verdict.capitalize()}: {reason}.")
    rows = [(name, *tests.get(name, (None, None)), *map(models[name].parameters.get, _PARAMETERS)) for name in models]
    columns = {"model": pl.String} | dict.fromkeys(("log_likelihood_ratio", "p_value", *_PARAMETERS), pl.Float64)
    table = pl.DataFrame(rows, columns, orient="row")
    return Result(table, {"distribution": _distribution(sample, models)}, {"verdict": verdict} | summary)


def _sample(graph: Graph, target: NodeColumn | None, mode: str, discrete: bool | None) -> Sample:
    if target is None:
        values, counts = (each.to_numpy() for each in graph.query("evolution/degree_distribution", mode=mode)[:, :2])
    elif mode != "all":
        raise PlexmineError("mode chooses among the degrees, and target takes their place. Give only one of the two.")
    else:
        column = node_values(graph, target, "target")
        if not column.dtype.is_numeric():
            raise PlexmineError(f"power_law fits numbers, and {column.name!r} holds {column.dtype}. Choose another.")
        values, counts = np.unique(column.cast(pl.Float64).to_numpy(), return_counts=True)
    kept = (values > 0) & np.isfinite(values)
    if left_out := counts[~kept].sum():
        note(f"{left_out:,} nodes without a finite {'degree' if target is None else 'value'} above 0 were left out.")
    values = kernel_array(values[kept], np.float64)
    whole = bool((values == np.floor(values)).all())
    if discrete and not whole:
        raise PlexmineError("discrete needs whole numbers, and some of these have fractions. Leave it out.")
    return Sample(values, kernel_array(counts[kept], np.int64), whole if discrete is None else discrete)


def _verdict(fit: dict[str, Any], tests: dict[str, tuple[float, float]], largest: float) -> tuple[str, str]:
    def beats(name: str) -> bool:
        return tests[name][0] < 0 and tests[name][1] < LEVEL

    chance, span = fit["p_value"], f"from {fit['minimum']:g} to {largest:g}"
    if fit["size"] < _FEWEST_VALUES:
        return "undecided", f"{fit['size']} values are too few to tell"
    better = [name for name in ("exponential", "lognormal") if beats(name)]
    if chance is not None and chance < _POOR_FIT:
        rival = f", and the {better[0]} fits better" if better else ""
        share = "none" if not chance else "under 0.1%" if chance < 0.001 else f"only {chance:.1%}"
        return "not a power law", f"{share} of the samples from the fitted law fit as badly{rival}"
    if better:
        return "not a power law", f"the {better[0]} fits the tail better (p = {tests[better[0]][1]:.2g})"
    if largest < _SHORTEST_SPAN * fit["minimum"]:
        return "not a power law", f"it holds only {span}, less than a factor of ten, where almost any tail would fit"
    if fit["tail_size"] < _FEWEST_VALUES:
        return "undecided", f"the {fit['tail_size']} values {span} are too few to tell"
    if chance is None:
        return "undecided", "without resamples, the fit is not tested"
    if beats("power_law_with_cutoff"):
        return "power law with a cut-off", f"a law fits {span}, but better if it bends down, as a lognormal does too"
    if tests["exponential"][1] >= LEVEL:
        return "undecided", f"a law fits {span}, but an exponential does as well"
    return "plausible power law", f"it fits {span} and beats the exponential, which is no proof"


def _distribution(sample: Sample, models: dict[str, Model]) -> pl.DataFrame:
    at_least = sample.counts[::-1].cumsum()[::-1] / sample.counts.sum()
    body = len(at_least) - len(models["power_law"].share_at_least)
    predicted = {
        name: pl.Series(np.r_[np.full(body, np.nan), model.share_at_least * at_least[body]], nan_to_null=True)
        for name, model in models.items()
    }
    return pl.DataFrame({"value": sample.values, "nodes": sample.counts, "share_at_least": at_least, **predicted})

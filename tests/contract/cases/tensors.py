from tests.contract.case import Case, Refused, Together

_TENSOR = {"modes": ["source", "target", "channel"], "every": "year", "log_scale": True}
_STREAM = _TENSOR | {"ranks": [2], "energy": 0.2, "top": 1, "resume": Refused("nothing", "no saved result")}
_SWEEPS = {"tolerance": 0.5, "max_iterations": 1}
# Only a mode of over 128 members is cut short, or has over 100 columns.
_MANY = {"modes": ["weight", "source", "target"], "every": "year", "ranks": [3]}

CASES = {
    "tensor_cells": Case(changes=_TENSOR),
    "tucker": Case(options={"ranks": [3]}, changes=_TENSOR | _SWEEPS | {"ranks": [2, 4], "energy": 0.05}),
    "parafac": Case(
        options={"rank": 3, "tolerance": 1e-3},
        changes=_TENSOR | _SWEEPS | {"rank": 2, "nonnegative": True, "starts": 6, "seed": 1},
    ),
    "cmd": Case(
        changes={
            "modes": ["source", "channel"],
            "every": Together("year", modes=["source", "time"]),
            "log_scale": True,
            "columns": 5,
            "rows": 5,
            "compare": False,
            "seed": 1,
        }
    ),
    "multiway_lsi": Case(
        options={"k": 2, "every": "quarter"},
        changes=_TENSOR
        | {"k": 3, "top": 1, "method": "tucker", "starts": 12, "max_iterations": 1, "seed": 1}
        | {"forgetting": Together(0.1, method="dta")},
    ),
    "dta": Case(
        options={"every": "quarter"},
        changes=_STREAM
        | {"k": 1, "forgetting": 0.1, "spare": Together(0, **_MANY), "tolerance": Together(1e-9, **_MANY)},
    ),
    "sta": Case(
        options={"every": "quarter"}, changes=_STREAM | {"k": 1, "forgetting": 0.1, "sample": Together(1, **_MANY)}
    ),
    "wta": Case(
        options={"every": "quarter", "ranks": [3], "span": 3},
        changes=_STREAM | _SWEEPS | {"k": 1, "span": 2, "model": "parafac", "energy": 0.05},
    ),
    "tensor_anomalies": Case(
        options={"every": "quarter", "warm_up": 4, "deviations": 0.1},
        changes=_STREAM
        | {"method": "sta", "forgetting": 0.1, "span": Together(2, method="wta", ranks=[2])}
        | {"deviations": 5, "warm_up": 8, "history": 4},
    ),
}

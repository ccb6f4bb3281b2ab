"""Every method for attributed networks, on four public ones whose known groups are hidden.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.attributed_comparison [--only Cora,...] [--methods NAME ...]
"""

from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.labelled import EGOS, load_caltech, load_cora, load_ego, load_polblogs
from benchmarks.measure import data_folder, print_header, print_row

NETWORKS: dict[str, Callable[[Path], Iterable[pm.Graph]]] = {
    "Cora": lambda data: [load_cora(":memory:", data)],
    "polblogs": lambda data: [load_polblogs(":memory:", data)],
    "Caltech36": lambda data: [load_caltech(":memory:", data)],
    "ego-facebook": lambda data: (load_ego(":memory:", data, ego) for ego in EGOS),
}
COLUMNS = {
    "communities": ("Groups", ".0f"),
    "coverage": ("Coverage", ".2f"),
    "modularity": ("Modularity", ".2f"),
    "attribute_homogeneity": ("Homogeneity", "z.2f"),
    "significant": ("Significant", ".2f"),
    "description_length": ("Selectors", ".1f"),
    "description_f1": ("Their F1", ".2f"),
    "nmi": ("NMI", ".2f"),
    "overlapping_nmi": ("Overlapping NMI", ".2f"),
    "f1": ("F1", ".2f"),
}


def compared(graphs: Iterable[pm.Graph], methods: list[str] | None) -> pl.DataFrame:
    """Each method's means over the graphs, the best agreement first."""
    tables = pl.concat(pm.compare_methods(graph, methods=methods, reference="truth").table for graph in graphs)
    # A method that finds nothing agrees with nothing.
    tables = tables.with_columns(pl.col("overlapping_nmi", "f1").fill_null(0))
    means = tables.group_by("method").agg(pl.col(list(COLUMNS)).mean(), all_partitions=~pl.col("nmi").has_nulls())
    return (
        means.with_columns(nmi=pl.when("all_partitions").then("nmi"))
        .drop("all_partitions")
        .sort(-pl.col("f1"), "method")
    )


if __name__ == "__main__":
    parser = parser_of(__doc__, NETWORKS)
    parser.add_argument("--methods", nargs="+")
    given = parser.parse_args()
    if not (data := data_folder()):
        parser.error("Set PLEXMINE_DATA.")
    print_header("Network", "Method", *(title for title, _ in COLUMNS.values()))
    for name in given.only:
        for method, *values in compared(NETWORKS[name](data), given.methods).rows():
            forms = (form for _, form in COLUMNS.values())
            cells = ("" if value is None else format(value, form) for value, form in zip(values, forms, strict=True))
            print_row([name, f"`{method}`", *cells])

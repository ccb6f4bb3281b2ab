"""Tables of nodes without edges, in which to search for descriptions."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import work_folder


def planted_table(rows: int) -> pl.DataFrame:
    """20 attributes of 5 values, and a binary and a numeric target that are higher in three subgroups."""
    random = np.random.default_rng(0)
    codes = [np.searchsorted([0.4, 0.65, 0.8, 0.92], random.random(rows)).astype(np.int8) for _ in range(20)]
    planted = {0.3: {0: 0, 1: 1}, 0.4: {2: 1, 3: 0, 4: 2}, 0.03: {5: 0}}
    rise = sum(by * np.all([codes[at] == code for at, code in where.items()], axis=0) for by, where in planted.items())
    labels = pl.Series(["v0", "v1", "v2", "v3", "v4"])
    table = pl.DataFrame({f"a{index}": labels.gather(column) for index, column in enumerate(codes)})
    return table.with_columns(binary=random.random(rows) < 0.2 + rise, numeric=random.normal(10 + 2 * rise))


def adult_table(data: Path) -> pl.DataFrame:
    """The census's 8 nominal attributes and 3 in classes, with income as the binary target and hours as the numeric."""
    names = [
        *("age", "work", "_", "education", "__", "marital", "occupation", "relationship", "race", "sex"),
        *("gain", "loss", "hours", "country", "income"),
    ]
    table = pl.read_csv(data / "adult/adult.data.gz", has_header=False, new_columns=names, infer_schema=False)
    table = table.drop_nulls().select(pl.exclude("_", "__").str.strip_chars())
    return table.select(
        pl.exclude("age", "gain", "loss", "hours", "income"),
        pl.format("from {}", (pl.col("age").cast(pl.Int64) // 10).clip(2, 6) * 10).alias("age"),
        *(
            pl.when(pl.col(name) == "0").then(pl.lit("no")).otherwise(pl.lit("some")).alias(name)
            for name in ("gain", "loss")
        ),
        binary=pl.col("income") == ">50K",
        numeric=pl.col("hours").cast(pl.Float64),
    )


def marked_people(count: int) -> pl.DataFrame:
    """Ten attributes. A community is one or two of the cells of the first two, with a tenth of all nodes misplaced."""
    random = np.random.default_rng(0)
    values = [random.integers(0, kinds, count) for kinds in (15, 10, 2, 2, 3, 3, 5, 5, 8, 8)]
    planted = (random.permutation(150) % 100)[values[0] * 10 + values[1]]
    community = np.where(random.random(count) < 0.1, random.integers(0, 100, count), planted)
    columns = {f"kind_{index}": np.array(list("abcdefghijklmno"))[each] for index, each in enumerate(values)}
    return pl.DataFrame({"community": community, **columns})


def table_database(name: str, make: Callable[[], pl.DataFrame]) -> Path:
    """Its node at position i is the table's row i."""
    path = work_folder() / f"table-{name}.duckdb"
    if not path.exists():
        pm.load(path, nodes=make(), number_rows=True)
    return path

"""Matrix Market files, which scipy parses, and scipy's sparse matrices."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from plexmine.formats import text_rows
from plexmine.formats.graph_assembly import MalformedError, assemble, numbered
from plexmine.formats.graph_tables import GraphTables

_BANNER = re.compile(r"\s*%%?MatrixMarket[ \t]+(\w+)[ \t]+(\w+)[ \t]+(\w+)[ \t]+([\w-]+)", re.IGNORECASE)
_REAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_VALUES = {"pattern": [], "integer": [r"[+-]?[0-9]+"], "real": [_REAL], "double": [_REAL]}


def read_matrix_market(text: str) -> GraphTables:
    """A symmetric file is undirected, and any other square one directed. Ids count from 1, as in the file."""
    from scipy.io import mmread
    from scipy.sparse import coo_array, tril

    banner = _BANNER.match(text)
    lines = text_rows.lines_of(text, "%")
    if not banner or lines.is_empty():
        raise MalformedError("It lacks a first line such as %%MatrixMarket matrix coordinate real general, or a size.")
    layout, values, symmetry = (word.lower() for word in banner.groups()[1:])
    if values not in _VALUES:
        raise MalformedError(f"Its values are {values}, and a weight is a real number.", 1)
    # scipy reads what it can of a number, so 1,5 would pass for 1.
    entry = r"[ \t]+".join(["[0-9]+"] * 2 * (layout == "coordinate") + _VALUES[values])
    line = pl.col("text")
    text_rows.refuse(lines[1:], ~line.str.contains(f"^{entry}$"), f"{{}} is no entry of a {values} matrix.", line)
    text_rows.refuse(lines[:1], ~line.str.contains(r"^[0-9]+(\s+[0-9]+){1,2}$"), "{} is not a matrix's size.", line)
    sizes = [int(size) for size in lines["text"][0].split()]
    numbered(0 if max(sizes[:2]) < 10**6 else max(sizes[:2]))
    announced = sizes[2] if len(sizes) > 2 else sizes[0] * (sizes[1] - 1) // 2
    if announced > lines.height - 1:
        raise MalformedError(f"It breaks off after {lines.height - 1:,} entries.")
    symmetric = symmetry in ("symmetric", "hermitian")
    # Each entry is an edge as it stands, so scipy need not mirror it.
    as_listed = symmetric and layout == "coordinate" and sizes[0] == sizes[1]
    content = io.BytesIO()
    content.write(f"%%MatrixMarket {banner[1]} {layout} {values} {'general' if as_listed else symmetry}\n".encode())
    lines.select("text").write_csv(content, include_header=False, quote_style="never")
    content.seek(0)
    try:
        matrix = coo_array(mmread(content, spmatrix=False))
    except (ValueError, OverflowError) as error:
        place = re.match(r"Line (\d+): (.*)", str(error))
        if place and 2 <= int(place[1]) < lines.height + 2:
            raise MalformedError(place[2], lines["line"][int(place[1]) - 2]) from None
        raise MalformedError(str(error)) from None
    if as_listed:
        matrix.coords = np.maximum(*matrix.coords), np.minimum(*matrix.coords)
    tables = _entries(tril(matrix) if symmetric and not as_listed else matrix, 1, weighted=values != "pattern")
    return replace(tables, directed=tables.directed and not symmetric)


def read_sparse(matrix: Any) -> GraphTables:
    """Ids count from 0. A symmetric matrix is undirected; all its entries are passed on, in case it is not meant so."""
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise MalformedError("A graph needs a matrix of real numbers with rows and columns.")
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    tables = _entries(matrix.tocoo(), 0, weighted=bool((matrix.data != 1).any()))
    return replace(tables, directed=tables.directed and bool((matrix != matrix.T).nnz))


def _entries(matrix: Any, first: int, *, weighted: bool) -> GraphTables:
    """A square matrix as a directed graph, and any other as an undirected one of rows and columns."""
    height, width = matrix.shape
    weights = [pl.Series("weight", matrix.data.astype(float))] if weighted else []
    if height == width:
        ids = numbered(height, first)
        return assemble((ids.gather(matrix.row), ids.gather(matrix.col)), weights, ids, [], True)
    rows, columns = "row:" + numbered(height, first), "column:" + numbered(width, first)
    ids = pl.concat([rows, columns])
    kinds = ids.str.extract("^([a-z]+)").alias("kind")
    notes = [f"The matrix is not square, so rows and columns are different nodes: row:{first}, column:{first} and on."]
    return assemble((rows.gather(matrix.row), columns.gather(matrix.col)), weights, ids, [kinds], False, notes)

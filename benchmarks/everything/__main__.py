"""Time every analysis, and write the rows into docs/timings.md. Each core measures one analysis at a time.

python -m benchmarks.everything [--only pagerank,leiden]
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed

from benchmarks.arguments import parser_of
from benchmarks.everything.calls import shapes_for
from benchmarks.everything.row import COLUMNS, SIZES
from benchmarks.everything.timing import TINY
from benchmarks.inputs.shapes import database
from benchmarks.pages import ROOT, read_rows, row_text, write_rows
from plexmine import catalog

PAGE = ROOT / "docs/timings.md"

_ONE_THREAD = dict.fromkeys(["PLEXMINE_THREADS", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


def measured_row(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as no_kernels:
        settings = os.environ | _ONE_THREAD | {"NUMBA_CACHE_DIR": no_kernels}
        command = [sys.executable, "-m", "benchmarks.everything.row", name]
        ran = subprocess.run(command, env=settings, stdout=subprocess.PIPE, text=True)
    cells = dict(line.split("\t") for line in ran.stdout.splitlines() if "\t" in line)
    cells["Analysis"] = f"`{name}`" + " (failed)" * bool(ran.returncode)
    return [cells.get(column, "") for column in COLUMNS]


def _build_inputs(names: list[str]) -> None:
    """Beforehand, so that two processes do not build the same one."""
    for shape, *others in {shapes_for(name) for name in names}:
        for edges in (TINY, *SIZES.values()):
            database(shape, edges)
        for other in others:
            database(other, SIZES["100k"])


def main() -> None:
    names = parser_of(__doc__, catalog.entries()).parse_args().only
    _build_inputs(names)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done in as_completed([pool.submit(measured_row, name) for name in names]):
            print(row_text(done.result()), flush=True)
            rows = {row[0].split("`")[1]: row for row in [*read_rows(PAGE), done.result()]}
            write_rows(PAGE, COLUMNS, [rows[name] for name in sorted(catalog.entries()) if name in rows])


if __name__ == "__main__":
    main()

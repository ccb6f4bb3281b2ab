"""How long commands take on a tiny network: with compiled kernels, and with none.

python -m benchmarks.start_up [analysis ...]
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import plexmine as pm
from benchmarks.measure import best_of, print_header, print_row, time_command

_USUAL = ("info", "degree", "layer-summary", "pagerank", "leiden", "comodo")


def main() -> None:
    print_header("Command", "Seconds", "First time")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "demo.duckdb")
        pm.demo_network(file)
        for name in sys.argv[1:] or _USUAL:
            with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, name))):
                first = time_command(name, file)
                print_row([name, best_of(partial(time_command, name, file), repeats=5).seconds, first])


if __name__ == "__main__":
    main()

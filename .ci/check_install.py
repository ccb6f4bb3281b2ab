"""Fail if an installed plexmine lacks a module or query of the checkout, or needs a package it does not declare."""

from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]

for root in (CHECKOUT / "engine", CHECKOUT / "cli"):
    for source in root.glob("plexmine*/**/*.py"):
        name = ".".join(source.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if name.startswith("plexmine.spark."):  # these import the extra, which a plain install must do without
            assert find_spec(name), name
        elif source.stem != "__main__":
            import_module(name)
for folder in ("schema", "sql"):
    for query in (CHECKOUT / folder).rglob("*.sql"):
        assert files(f"plexmine.{folder}").joinpath(query.relative_to(CHECKOUT / folder).as_posix()).is_file(), query
examples = import_module("plexmine.examples").examples()
assert examples.keys() == set(import_module("plexmine_cli.commands").names())
print("The wheel is complete.")

"""Putting nodes in the place of a rule's variables, in a DuckDB of its own that joins in the order given."""

from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.measures.similarity.best_pairs import ends_of
from plexmine.prediction.rules.facts import Facts, Trait
from plexmine.prediction.rules.joins import ATOMS, Chain
from plexmine.prediction.rules.syntax import Rule
from plexmine.store.database import explained
from plexmine.store.frames import fetch_frame
from plexmine.store.instances import new_instance
from plexmine.store.interrupts import interruptible

FIRST_CEILING = 0.5
"""Below it, two inferred links together imply nothing, which spares most groundings of a rule such as transitivity."""
_TINY = 1e-12
_SPARE = 1.2


class Grounder:
    def __init__(self, traits: dict[Trait, pl.Series], facts: Facts) -> None:
        self._connection = new_instance()
        self._connection.execute(
            "SET disabled_optimizers = 'common_subplan,join_order,build_side_probe_side,join_filter_pushdown'"
        )
        self._names: dict[Any, str] = {name: f"layer{place}" for place, name in enumerate(facts.links)}
        self._names |= {trait: f"trait{place}" for place, trait in enumerate(traits)}
        self._tables: dict[str, pl.DataFrame] = {}
        self._stored: dict[str, pl.DataFrame] = {}
        columns = {self._names[trait]: values for trait, values in traits.items()}
        self._tables["traits"] = pl.DataFrame({"node": np.arange(facts.size, dtype=np.int32), **columns})
        self.use(facts)

    def close(self) -> None:
        self._connection.close()

    def use(self, facts: Facts) -> None:
        self.facts = facts
        self._tables |= {self._names[name]: links for name, links in facts.links.items()}
        self.infer(np.empty(0, np.int64))

    def infer(self, codes: Longs, ceilings: Floats | float = FIRST_CEILING) -> None:
        """Make these pairs the unknowns. Groundings that hold whenever they are below their ceilings are left out."""
        ends = dict(zip(("source", "target"), ends_of(codes), strict=True))
        pairs = pl.DataFrame(ends).with_columns(
            truth=0.0,
            variable=np.arange(len(codes), dtype=np.int32),
            ceiling=np.broadcast_to(ceilings, len(codes)).astype(np.float64),
        )
        linked = self.facts.links[self.facts.layer].with_columns(variable=pl.lit(-1, pl.Int32), ceiling=0.0)
        turned = pairs.with_columns(source="target", target="source")
        self._tables[ATOMS] = pl.concat([linked, pairs] + [turned] * (self.facts.layer not in self.facts.directed))

    def cost(self, rule: Rule, *, observed: bool = False) -> float:
        return Chain(rule, self._tables, self._names, observed=observed).cost()

    def terms(self, rule: Rule) -> pl.DataFrame:
        """Rows `constant, count`, and for each inferred atom its variable or -1, in a column named with its sign.

        The distance to satisfaction is the constant plus the signed variables, if that is above 0.
        """
        chain = Chain(rule, self._tables, self._names)
        variables = [f'{alias}.variable AS "{sign} {alias}"' for alias, sign in chain.inferred]
        unknown = " OR ".join(f"{alias}.variable >= 0" for alias, _ in chain.inferred)
        worst = " + ".join([chain.excess(), *(f"{alias}.ceiling" for alias, sign in chain.inferred if sign > 0)])
        terms = self._select(f"""
            SELECT {", ".join(variables)}, {chain.excess()} AS constant, count(*) AS count
            {chain.sql(f"({unknown})", f"{worst} > {_TINY}")} GROUP BY ALL""")
        return terms.sort(terms.columns)

    def supported(self, rule: Rule, most: int) -> Longs:
        """The pairs for which known links and attributes make the body true most often, in that order."""
        chain = Chain(rule, self._tables, self._names, observed=True)
        source, target = (chain.nodes[variable] for variable in rule.head.variables)
        # Without a third party every pair counts once and the hash alone ranks them, so only low hashes are tried.
        share = min(_SPARE * most / max(chain.cost(), 1), 1) if len(rule.variables) == 2 else 1
        while True:
            tried = [f"hash({source}, {target}) < {int(share * 2**64)}"] * (share < 1)
            holding = chain.sql(*tried, f"{chain.excess()} > {_TINY}")
            rows = self._select(f"""
                SELECT source, target FROM (
                    SELECT {source} AS source, {target} AS target, count(*) AS count {holding} GROUP BY ALL
                ) ANTI JOIN {self._names[self.facts.layer]} USING (source, target)
                ORDER BY count DESC, hash(source, target), source, target LIMIT {most}""")
            if rows.height == most or share >= 1:
                return self.facts.codes(rows["source"], rows["target"])
            share *= _SPARE * most / max(rows.height, 1)

    def witnesses(self, rule: Rule) -> pl.DataFrame:
        """Rows `variable, node`: the third parties through whom known links make the body true of an unknown pair."""
        body = tuple(atom._replace(kind="known") if rule.infers(atom) else atom for atom in rule.body)
        chain = Chain(rule._replace(body=body), self._tables, self._names)
        variable, third = f"{chain.inferred[0][0]}.variable", chain.nodes[rule.variables[2]]
        joined = chain.sql(f"{variable} >= 0", f"{chain.excess()} > {_TINY}")
        return self._select(f"SELECT DISTINCT {variable} AS variable, {third} AS node {joined}")

    def _select(self, query: str) -> pl.DataFrame:
        with explained("Grounding the rules failed: "), interruptible(self._connection):
            for name, table in self._tables.items():
                if f" {name} " in query and self._stored.get(name) is not table:
                    self._connection.register("given", table.to_arrow())
                    self._connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM given")
                    self._stored[name] = table
            return fetch_frame(self._connection, query)

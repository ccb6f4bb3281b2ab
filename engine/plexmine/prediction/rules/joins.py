"""A rule as a chain of SQL joins, in an order whose cost is known before it runs."""

from typing import Any

import numpy as np
import polars as pl

from plexmine.prediction.rules.facts import Trait, trait_of
from plexmine.prediction.rules.syntax import Atom, Rule

ATOMS = "atoms"
"""The table of the predicted layer: its links, with `variable` -1, and the pairs to be inferred."""


class Chain:
    """The substitutions of different nodes for a rule's variables.

    With `observed`, only the body is joined, and only to the links that are known.
    """

    def __init__(
        self, rule: Rule, tables: dict[str, pl.DataFrame], names: dict[Any, str], *, observed: bool = False
    ) -> None:
        self._tables, self._names, self._traits = tables, names, tables["traits"]
        self.nodes: dict[str, str] = {}
        """SQL for each variable's node."""
        self.inferred: list[tuple[str, int]] = []
        """The alias of each use of `ATOMS`, and the sign with which it enters the distance to satisfaction."""
        self.truths: list[str] = []
        self._joins: list[str] = []
        self._described: dict[str, str] = {}
        self._growth: list[tuple[str | None, str, Any]] = []
        # A rule is broken when its body holds and its head does not.
        atoms = [*rule.body] + [rule.head._replace(negated=not rule.head.negated)] * (not observed)
        waiting = [(atom, ATOMS if rule.infers(atom) and not observed else self._table(atom)) for atom in atoms]
        while binding := [each for each in waiting if self._binds(*each)]:
            chosen = min(binding, key=lambda each: self._rank(*each))
            waiting.remove(chosen)
            self._join(*chosen)
        for variable in rule.variables:
            self._bind_any(variable)
        for atom, table in waiting:
            self._add(atom, self._left_join(atom, table) if table else self._trait_truth(atom))

    def sql(self, *conditions: str) -> str:
        nodes = list(self.nodes.values())
        apart = [f"{first} <> {second}" for place, first in enumerate(nodes) for second in nodes[:place]]
        return f"FROM {' '.join(self._joins)} WHERE {' AND '.join([*apart, *conditions])}"

    def excess(self, *more: str) -> str:
        """Łukasiewicz's conjunction of the atoms before it is cut at 0. It is NULL if an attribute is missing."""
        terms = [*self.truths, *more]
        return f"CAST({' + '.join([*terms, f'({1 - len(terms)})'])} AS DOUBLE)"

    def cost(self) -> float:
        """The rows that the joins would give if none closed a cycle, counted from the leaves of their tree."""
        size, total = self._traits.height, 1.0
        below = {variable: np.ones(size) for variable in self.nodes}
        for parent, child, ends in reversed(self._growth):
            if parent is None:
                total *= below[child].sum()
            elif isinstance(ends, tuple):
                below[parent] *= np.bincount(ends[0], below[child][ends[1]], size)
            else:
                below[parent] *= np.bincount(ends, below[child])[ends] * (ends > 0)
        return float(total)

    def _table(self, atom: Atom) -> str:
        return "" if trait_of(atom) else self._names[atom.name]

    def _column(self, atom: Atom) -> pl.Series:
        trait: Trait | None = trait_of(atom)
        return self._traits[self._names[trait]]

    def _binds(self, atom: Atom, table: str) -> bool:
        if table:
            return table == ATOMS or not atom.negated
        is_code = atom.kind == "same" and self._column(atom).dtype != pl.List
        return is_code and not atom.negated

    def _rank(self, atom: Atom, table: str) -> tuple[int, float]:
        """Atoms that narrow the rows come first, and then the smallest that touches them."""
        size = self._tables[table].height if table else (np.bincount(self._codes(atom))[1:] ** 2.0).sum()
        return sum(variable not in self.nodes for variable in atom.variables), size

    def _codes(self, atom: Atom) -> Any:
        return self._column(atom).fill_null(0).to_numpy()

    def _join(self, atom: Atom, table: str) -> None:
        first, second = atom.variables
        if not table:
            if first not in self.nodes:
                first, second = second, first
            self._bind_any(first)
            column = self._column(atom).name
            own = f"{self._traits_of(first)}.{column}"
            if second in self.nodes:
                self._add(atom, self._trait_truth(atom))
            else:
                self._described[second] = alias = self._add_join("traits", {column: own})
                self._grow(first, second, self._codes(atom), f"{alias}.node")
            return
        ends = dict(zip(("source", "target"), atom.variables, strict=True))
        alias = self._add_join(table, {end: self.nodes[name] for end, name in ends.items() if name in self.nodes})
        sources, targets = (self._tables[table][end].to_numpy() for end in ends)
        if first not in self.nodes:
            parent = second if second in self.nodes else None
            self._grow(parent, first, (targets, sources), f"{alias}.source")
        if second not in self.nodes:
            self._grow(first, second, (sources, targets), f"{alias}.target")
        if table == ATOMS:
            self.inferred.append((alias, -1 if atom.negated else 1))
        self._add(atom, f"{alias}.truth")

    def _left_join(self, atom: Atom, table: str) -> str:
        ends = {"source": self.nodes[atom.variables[0]], "target": self.nodes[atom.variables[1]]}
        return f"coalesce({self._add_join(table, ends, 'LEFT JOIN')}.truth, 0)"

    def _trait_truth(self, atom: Atom) -> str:
        column = self._column(atom)
        # Lists are slow to carry along, so they are joined last, to the rows that are left.
        alias_of = self._own_join if column.dtype == pl.List else self._traits_of
        first, *others = (f"{alias_of(variable)}.{column.name}" for variable in atom.variables)
        if atom.kind == "similar":
            return f"(CASE WHEN abs({first} - {others[0]}) > 1 THEN 0 ELSE 1 - abs({first} - {others[0]}) END)"
        if column.dtype == pl.List:
            # On short lists this is several times quicker than list_intersect, which builds a table for each row.
            shared = f"len(list_filter({first}, lambda tag: list_contains({others[0]}, tag)))"
            lengths = f"len({first})", f"len({others[0]})"
            return f"(CASE WHEN {' * '.join(lengths)} > 0 THEN {shared} / least({', '.join(lengths)}) END)"
        return f"CAST({first} = {others[0]} AS INTEGER)" if others else first

    def _bind_any(self, variable: str) -> None:
        if variable not in self.nodes:
            self._described[variable] = alias = self._add_join("traits", {})
            self._grow(None, variable, None, f"{alias}.node")

    def _traits_of(self, variable: str) -> str:
        if variable not in self._described:
            self._described[variable] = self._own_join(variable)
        return self._described[variable]

    def _own_join(self, variable: str) -> str:
        return self._add_join("traits", {"node": self.nodes[variable]})

    def _grow(self, parent: str | None, child: str, ends: Any, node: str) -> None:
        self.nodes[child] = node
        self._growth.append((parent, child, ends))

    def _add(self, atom: Atom, truth: str) -> None:
        self.truths.append(f"(1 - {truth})" if atom.negated else truth)

    def _add_join(self, table: str, equal: dict[str, str], join: str = "JOIN") -> str:
        alias = f"t{len(self._joins)}"
        condition = " AND ".join(f"{alias}.{column} = {value}" for column, value in equal.items())
        opening = "" if not self._joins else join if equal else "CROSS JOIN"
        self._joins.append(f"{opening} {table} AS {alias}" + f" ON {condition}" * bool(equal))
        return alias

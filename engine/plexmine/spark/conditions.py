"""Users' conditions on Spark, where they mean just what they mean in DuckDB.

A portable one is translated, so that it reaches the scan of the files. DuckDB evaluates any other, in Spark's tasks.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_type
from sqlglot import exp

from plexmine.core.conditions import Condition
from plexmine.errors import PlexmineError
from plexmine.spark.dialect import parse, spelled
from plexmine.spark.in_duckdb import evaluated
from plexmine.spark.own_session import OwnSession, unique_name
from plexmine.spark.portable import NotPortableError, kind_of


class Conditions:
    """`types` has the columns of `nodes` and `edges`, with their types."""

    def __init__(self, spark: OwnSession, types: Mapping[str, Mapping[str, str]]) -> None:
        self._spark, self._types = spark, types
        self._known: dict[str, exp.Expression] = {}

    def add(self, condition: Condition, relation: str, option: str) -> None:
        tree, own = parse(condition.sql), self._types[relation]
        has_subquery = tree.find(exp.Select) is not None
        types = {name.lower(): type for name, type in own.items()}
        for other in self._types.values() if has_subquery else ():  # a name with two types has none
            types |= {
                name.lower(): type if types.get(name.lower(), type) == type else "" for name, type in other.items()
            }
        key = _text(tree)
        try:
            kind_of(tree, types)
        except NotPortableError as error:
            if has_subquery:
                raise PlexmineError(
                    f"On Spark, {option} can pair a subquery on nodes or edges only with plain comparisons, and "
                    f"{_text(error.args[0])} is none. Filter the tables in Spark, and open those."
                ) from None
            reads_all = tree.find(exp.Star, exp.Columns, exp.Dot) or relation in condition.columns
            names = [name for name in own if reads_all or name.lower() in condition.columns]
            tree = self._in_duckdb(condition.sql, relation, names, pa.bool_())
        else:
            if key in self._known:  # the same text may be on the other table, where it is not portable
                return
            for test in reversed(list(tree.find_all(exp.In, bfs=False))):
                if test.args.get("query"):
                    test.replace(_with_nulls(test))
        for name in tree.find_all(exp.Identifier):  # Spark's bare names have only ASCII
            name.set("quoted", True)
        for table in tree.find_all(exp.Table):  # a step of the query around it may have that name
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
            table.set("this", exp.to_identifier(table.name.lower()))
            table.set("db", exp.to_identifier("main"))
        self._known[key] = tree

    def put_into(self, query: exp.Expression) -> exp.Expression:
        """The query with the Spark form of each condition that it holds."""

        def replaced(node: exp.Expression) -> exp.Expression:
            if isinstance(node, exp.Paren | exp.Subquery) and self._known and _text(node) in self._known:
                return self._known[_text(node)].copy()
            if (
                isinstance(node, exp.Cast)
                and node.to.is_type(*exp.DataType.TEXT_TYPES)
                and self._is_fraction(node.this)
            ):
                return self._as_text(node.this)
            return node

        return query.transform(replaced, copy=False)

    def _is_fraction(self, node: exp.Expr) -> bool:
        return isinstance(node, exp.Column | exp.StructExtract) and any(
            types.get((node if isinstance(node, exp.Column) else node.expression).name) == "DOUBLE"
            for types in self._types.values()
        )

    def _as_text(self, value: exp.Expression) -> exp.Expression:
        """Spark writes 10000000.0 as 1.0E7."""
        if (call := self._known.get("as text")) is None:
            call = self._known["as text"] = self._in_duckdb("CAST(value AS VARCHAR)", "batch", ["value"], pa.string())
        return exp.Anonymous(this=call.name, expressions=[value])

    def _in_duckdb(self, sql: str, relation: str, names: Sequence[str], type: pa.DataType) -> exp.Expression:
        # Without a column, a constant tells how many rows there are.
        evaluate, name = partial(evaluated, sql, relation, names or ["row"], type), unique_name()
        self._spark.udf.register(name, arrow_udf(lambda *columns: evaluate(*columns), from_arrow_type(type)))
        return exp.Anonymous(this=name, expressions=[exp.column(each, quoted=True) for each in names] or [exp.true()])


def _with_nulls(test: exp.In) -> exp.Expression:
    """Where `IN (SELECT ...)` is NULL, Spark's is false. That shows in a negated selector, or under IS NULL."""
    alias = exp.TableAlias(this=exp.to_identifier("listed"), columns=[exp.to_identifier("member")])
    members = exp.Subquery(this=test.args["query"].unnest().copy(), alias=alias)
    has_null = exp.select("bool_or(listed.member IS NULL)").from_(members).subquery()  # NULL without a row
    pattern = "CASE WHEN :0 THEN true WHEN :1 IS NULL OR (:2 IS NOT NULL AND NOT :1) THEN false END"
    return spelled(pattern, test, has_null, test.this)


def _text(node: exp.Expr) -> str:
    text: str = node.sql("duckdb", comments=False)
    return text

"""From a query to a Spark frame. Three kinds of step are taken out of the SQL, since Spark's own would not scale."""

from collections import Counter
from collections.abc import Mapping

from pyspark.sql import DataFrame
from pyspark.sql.functions import col
from sqlglot import exp

from plexmine.spark.dialect import spark_sql
from plexmine.spark.own_session import OwnSession, unique_name


class Planner:
    """For one query. `recursions` keeps the results of recursive queries by their text."""

    def __init__(self, spark: OwnSession, frames: Mapping[str, DataFrame], recursions: dict[str, DataFrame]) -> None:
        self._spark, self._frames, self._recursions = spark, dict(frames), recursions

    def frame(self, query: exp.Expression) -> DataFrame:
        root = exp.Paren(this=query)
        for select in reversed(list(root.find_all(exp.Select, bfs=False))):
            if select.ctes and select.args["with_"].recursive:
                if (text := select.sql("duckdb")) not in self._recursions:
                    self._recursions[text] = self._recursion(select.copy())
                select.replace(exp.select("*").from_(self._named(self._recursions[text])))
        uses = Counter(table.name for table in root.find_all(exp.Table) if not table.db)
        for step in [*root.this.ctes, None]:
            for select in list((step or root).find_all(exp.Select, bfs=False)):
                if window := _only_numbering(select):
                    self._number(select, window)
            # DuckDB computes such a step once. Spark would plan it anew for each use, and for each use of those.
            if step and uses[step.alias] > 1 and step.args.get("materialized") is not False:
                frame = self._spark.settled(self._run(_after(_steps_before(step.this), step.this)))
                step.set("this", exp.select("*").from_(self._named(frame)))
        return self._run(_after([], root.this))

    def _named(self, frame: DataFrame) -> str:
        self._frames[name := unique_name()] = frame
        return name

    def _run(self, query: exp.Query, **further: DataFrame) -> DataFrame:
        """A frame stands in as a view only while the query is read."""
        query, frames = query.copy(), self._frames | further
        views: dict[str, str] = {}
        for table in query.find_all(exp.Table):
            if (name := f"{table.db}.{table.name}".lstrip(".")) in frames:
                table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
                table.set("this", exp.to_identifier(views.setdefault(name, unique_name())))
                table.set("db", None)
        try:
            for name, view in views.items():
                # Dropping a view also uncaches frames with its plan, so this one gets a step more.
                frames[name].where("true").createTempView(view)
            return self._spark.sql(spark_sql(query))
        finally:
            for view in views.values():
                self._spark.catalog.dropTempView(view)

    def _recursion(self, query: exp.Select) -> DataFrame:
        """Round by round, as DuckDB does it. Spark's own lacks UNION and `recurring`, and stops at a million rows."""
        last = query.ctes[-1].pop()
        query.args["with_"].set("recursive", False)
        name, columns = last.alias, last.alias_column_names

        def rows_of(select: exp.Select, **frames: DataFrame) -> DataFrame:
            return self._run(_after(query.ctes, select), **frames).toDF(*columns)

        new = found = self._spark.settled(rows_of(last.this.left).distinct())
        while True:
            rows = rows_of(last.this.right, **{name: new, f"recurring.{name}": found})
            new = self._spark.settled(rows.subtract(found))
            if new.isEmpty():
                return self._run(query, **{name: found})
            found = found.union(new)

    def _number(self, select: exp.Select, window: exp.Window) -> None:
        """Spark would pass all rows through one task to number them. Here it sorts them, and counts by partition."""
        terms, rows = window.args["order"].expressions, select.copy()
        numbered = next(each for each in select.selects if each.find(exp.Window))
        rows.set("order", None)
        rows.set("expressions", [each.copy() for each in select.selects if each is not numbered])
        rows.select(*(term.this.as_(f"plexmine_by_{place}") for place, term in enumerate(terms)), copy=False)
        keys = [col(f"plexmine_by_{place}") for place in range(len(terms))]
        order = [
            key.desc_nulls_last() if term.args.get("desc") else key.asc_nulls_last()
            for key, term in zip(keys, terms, strict=True)
        ]
        frame = self._run(_after(_steps_before(select), rows)).orderBy(order).zipWithIndex("plexmine_row")
        window.replace(exp.Paren(this=exp.column("plexmine_row") + 1))
        columns = [each if each is numbered else exp.column(each.alias_or_name, quoted=True) for each in select.selects]
        for part in ("joins", "where", "group", "having"):
            select.set(part, None)
        select.set("expressions", columns)
        select.from_(self._named(frame), copy=False)


def _only_numbering(select: exp.Select) -> exp.Window | None:
    """The `row_number()` over all rows, if that is the only window of this SELECT."""
    windows = [window for each in select.selects for window in each.find_all(exp.Window)]
    if len(windows) != 1 or not isinstance(windows[0].this, exp.RowNumber) or windows[0].args.get("partition_by"):
        return None
    return windows[0]


def _steps_before(select: exp.Query) -> list[exp.CTE]:
    steps: list[exp.CTE] = []
    node = select.parent
    inside: exp.CTE | None = None
    while node:
        if isinstance(node, exp.CTE):
            inside = node
        elif isinstance(node, exp.Query) and node.ctes:
            steps[:0] = node.ctes[: inside.index] if inside and inside.parent is node.args["with_"] else node.ctes
        node = node.parent
    return steps


def _after(steps: list[exp.CTE], query: exp.Query) -> exp.Query:
    """The query with those of these steps, and of its own, that it needs."""
    query, needed = query.copy(), []
    steps = [*steps, *query.ctes]
    query.set("with_", None)
    names = {table.name for table in query.find_all(exp.Table)}
    for step in reversed(steps):
        if step.alias in names:
            needed.append(step.copy())
            names.update(table.name for table in step.find_all(exp.Table))
    query.set("with_", exp.With(expressions=needed[::-1]) if needed else None)
    return query

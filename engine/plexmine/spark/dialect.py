"""DuckDB's SQL in Spark's words. sqlglot does the most; these rules cover what it lacks or gives another meaning."""

from collections.abc import Callable

import sqlglot
from sqlglot import exp

# DuckDB's functions that sqlglot does not know, with :0, :1 and so on for their arguments.
_FUNCTIONS = {
    "epoch_us": "unix_micros(CAST(:0 AS TIMESTAMP))",
    "error": "raise_error(:0)",
    "to_minutes": "make_dt_interval(0, 0, 0, :0 * 60)",
    "to_months": "make_ym_interval(0, :0)",
    # A sum of no numbers is NULL, and NULLs among them are skipped.
    "list_sum": "aggregate(array_compact(:0), CAST(NULL AS DOUBLE), (total, term) -> coalesce(total, 0) + term)",
}
_CONVERTED = "convert_timezone(:0, :1, :2)"
# Where the clocks repeat an hour, DuckDB takes the later one: that with the next day's offset.
_NEXT_DAY = "convert_timezone(:0, 'UTC', :2 + INTERVAL 1 DAY) - INTERVAL 1 DAY"
_LATER = f"if(convert_timezone('UTC', :0, {_NEXT_DAY}) = :2, convert_timezone('UTC', :1, {_NEXT_DAY}), {_CONVERTED})"


def parse(sql: str) -> exp.Expression:
    tree: exp.Expression = sqlglot.parse_one(sql, read="duckdb")  # type: ignore[assignment]
    return tree


def spark_sql(tree: exp.Expr) -> str:
    root = exp.Paren(this=tree.copy())
    # Children first, so that a rule never meets the output of another.
    for node in reversed(list(root.this.dfs())):
        rule = _RULES.get(type(node))
        if rule and (changed := rule(node)) is not node:
            node.replace(changed)
    text: str = root.this.sql("spark", copy=False, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    return text


def spelled(pattern: str, *arguments: exp.Expression) -> exp.Expression:
    """An expression in Spark's dialect, with these in the places of :0, :1 and so on."""
    tree = exp.Paren(this=sqlglot.parse_one(pattern.replace(":", ":_"), read="spark"))
    for place in list(tree.find_all(exp.Placeholder)):
        place.replace(exp.Paren(this=arguments[int(place.name[1:])].copy()))
    return tree


def _function(node: exp.Anonymous) -> exp.Expression:
    name, arguments = node.name.lower(), node.expressions
    if name == "timezone":  # from the clock of a zone to an instant, or the other way
        inner = arguments[1].unnest()
        if inner.meta.get("zone") is not None:
            zone, clock = inner.meta["zone"], inner.meta["clock"]
            return spelled(_CONVERTED if zone.name == "UTC" else _LATER, zone, arguments[0], clock)
        node.meta.update(zone=arguments[0], clock=arguments[1])
    return spelled(_FUNCTIONS[name], *arguments) if name in _FUNCTIONS else node


def _division(node: exp.Div) -> exp.Expression:
    """DuckDB divides as doubles, and by zero too."""
    quotient = "CAST(:0 AS DOUBLE) / CAST(:1 AS DOUBLE)"
    divisor = node.expression.unnest()
    if isinstance(divisor, exp.Nullif) and divisor.expression.name == "0":
        return spelled(quotient, node.this, node.expression)
    return spelled(f"if(:1 = 0, :0 * CAST('inf' AS DOUBLE), {quotient})", node.this, node.expression)


def _sum(node: exp.Sum) -> exp.Expression:
    """DuckDB adds integers in 128 bits. A decimal zero widens them, and leaves doubles as they are."""
    node.set("this", spelled(":0 + CAST(0 AS DECIMAL(1, 0))", node.this))
    return node


def _contains(node: exp.ArrayContains) -> exp.Expression:
    """Spark wants a type for NULL and [], and only IN reaches the filters of a Parquet scan."""
    if isinstance(node.this, exp.Null):
        return spelled("CAST(NULL AS BOOLEAN)")
    if isinstance(node.this, exp.Array) and all(isinstance(each, exp.Literal) for each in node.this.expressions):
        members = node.this.expressions
        return exp.Paren(
            this=exp.In(this=exp.Paren(this=node.expression), expressions=members) if members else exp.false()
        )
    return node


def _list(node: exp.Array) -> exp.Expression:
    if len(node.expressions) != 1 or not isinstance(loop := node.expressions[0], exp.Comprehension):
        return node
    return exp.Transform(
        this=loop.args["iterator"], expression=exp.Lambda(this=loop.this, expressions=[loop.expression])
    )


def _joined_lists(node: exp.ArrayConcat) -> exp.Expression:
    """In DuckDB, a NULL list adds nothing."""
    return spelled("flatten(array_compact(:0))", exp.Array(expressions=[node.this, *node.expressions]))


def _common(node: exp.ArrayIntersect) -> exp.Expression:
    """In DuckDB, two lists never have a NULL in common."""
    return spelled("array_compact(array_intersect(:0, :1))", *node.expressions)


def _format(node: exp.Format) -> exp.Expression:
    pattern = exp.Anonymous(this="replace", expressions=[node.this, *map(exp.Literal.string, ("{:,}", "%,d"))])
    pattern = exp.Anonymous(this="replace", expressions=[pattern, *map(exp.Literal.string, ("{}", "%s"))])
    return exp.Anonymous(this="format_string", expressions=[pattern, *node.expressions])


def _range(node: exp.GenerateSeries) -> exp.Expression:
    """Spark's includes its end, and counts down if that is the lower."""
    if not node.args.get("is_end_exclusive") or node.args.get("step"):
        raise sqlglot.UnsupportedError("Of series, only range(start, stop) has the same meaning on Spark.")
    return spelled("if(:0 < :1, sequence(CAST(:0 AS BIGINT), :1 - 1), array())", node.args["start"], node.args["end"])


def _select(node: exp.Select) -> exp.Expression:
    if sum(each.parent_select is node for each in node.find_all(exp.Explode)) > 1:
        raise sqlglot.UnsupportedError("DuckDB pairs the rows of two unnests, where Spark multiplies them.")
    return node


def _field(node: exp.StructExtract) -> exp.Expression:
    return exp.column(node.expression.name, node.this.name, quoted=True)


def _step(node: exp.CTE) -> exp.Expression:
    node.set("materialized", None)
    return node


_RULES: dict[type, Callable[..., exp.Expression]] = {
    exp.Anonymous: _function,
    exp.Array: _list,
    exp.ArrayConcat: _joined_lists,
    exp.ArrayContains: _contains,
    exp.ArrayIntersect: _common,
    exp.CTE: _step,
    exp.Div: _division,
    exp.Format: _format,
    exp.GenerateSeries: _range,
    exp.RegexpFullMatch: lambda node: spelled(
        r"regexp_like(:0, concat('\\A(', :1, ')\\z'))", node.this, node.expression
    ),
    exp.Select: _select,
    exp.StructExtract: _field,
    exp.Sum: _sum,
}

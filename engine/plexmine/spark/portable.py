"""Which conditions are sure to mean the same on Spark: comparisons of like with like, and plain subqueries."""

import re
from collections.abc import Mapping

from sqlglot import exp

_KINDS = {"VARCHAR": "text", "BOOLEAN": "truth", "VARCHAR[]": "tags", "DATE": "time", "TIMESTAMP": "time"}
_KINDS |= dict.fromkeys(["INTEGER", "BIGINT", "DOUBLE"], "number")
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Between, exp.In)
_DAY = r"\d{4}-\d\d-\d\d"
_LITERALS = {"DATE": _DAY, "TIMESTAMP": _DAY + r"( \d\d:\d\d:\d\d(\.\d{1,6})?)?"}
_CLAUSES = {"expressions", "from_", "where", "group", "having", "distinct"}


class NotPortableError(Exception):
    """Its argument is the part that may have another meaning there."""


def kind_of(node: exp.Expr, types: Mapping[str, str]) -> str:
    """What an expression gives. `types` are those of the columns, by their names in lower case."""

    def common(*operands: exp.Expr, wanted: str | None = None) -> str:
        kinds = [kind_of(each, types) for each in operands]
        first = types.get(operands[0].name.lower(), "") if isinstance(operands[0], exp.Column) else ""
        found = {"time" if _is_time(each, first) else kind for each, kind in zip(operands, kinds, strict=True)}
        if len(found) > 1 or (wanted and found != {wanted}):
            raise NotPortableError(node)
        return found.pop()

    match node:
        case exp.Column() if types.get(node.name.lower()) in _KINDS:
            return _KINDS[types[node.name.lower()]]
        case exp.Literal() if node.is_string or re.fullmatch(r"\d{1,18}|[\d.]{1,12}", node.name):
            return "text" if node.is_string else "number"
        case exp.Boolean():
            return "truth"
        case exp.Cast() if _is_time(node.this, type := node.to.sql("duckdb")) and type in _LITERALS:
            return "time"
        case exp.Cast() if node.this.is_string and node.to.is_type("double") and re.fullmatch(r"[-+\d.e]+", node.name):
            return "number"
        case exp.Paren() | exp.Alias() | exp.Min() | exp.Max() if not node.expressions:
            return kind_of(node.this, types)
        case exp.Neg():
            return common(node.this, wanted="number")
        case exp.And() | exp.Or() | exp.Not() | exp.Where() | exp.Having():
            return common(*node.iter_expressions(), wanted="truth")
        case exp.Is():
            common(node.this, wanted=None if isinstance(node.expression, exp.Null) else "truth")
            return "truth"
        case exp.ArrayContains() if kind_of(node.this, types) == "tags":
            common(node.expression, wanted="text")
            return "truth"
        case exp.In() if node.args.get("field"):  # which in DuckDB also looks into text
            raise NotPortableError(node)
        case _ if isinstance(node, _COMPARISONS) and common(*node.iter_expressions()) != "tags":
            return "truth"
        case exp.Count() if isinstance(node.this, exp.Star):
            return "number"
        case exp.Subquery() | exp.Exists():
            kind = kind_of(node.this, types)
            return "truth" if isinstance(node, exp.Exists) else kind
        case exp.Union() if {part for part, value in node.args.items() if value} <= {"this", "expression", "distinct"}:
            return common(node.left, node.right)
        case exp.Select() if _is_plain(node):
            groups = node.args["group"].expressions if node.args.get("group") else []
            for part in filter(None, [node.args.get("where"), node.args.get("having"), *groups]):
                kind_of(part, types)
            return "rows" if node.is_star else kind_of(node.selects[0], types)
    raise NotPortableError(node)


def _is_time(node: exp.Expr, type: str) -> bool:
    return node.is_string and type in _LITERALS and re.fullmatch(_LITERALS[type], node.name) is not None


def _is_plain(select: exp.Select) -> bool:
    """One column of `nodes` or `edges`."""
    clauses = {part for part, value in select.args.items() if value}
    if not {"from_"} <= clauses <= _CLAUSES or len(select.selects) != 1:
        return False
    table, distinct = select.args["from_"].this, select.args.get("distinct")
    is_own = isinstance(table, exp.Table) and not table.db and table.name.lower() in ("nodes", "edges")
    return is_own and not (distinct and distinct.args.get("on"))

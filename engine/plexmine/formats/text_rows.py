"""The lines and fields of graph formats that have one record a line, split without a loop in Python."""

import polars as pl

from plexmine.formats.graph_assembly import MalformedError

QUOTED = r'"(?:[^"]|"")*"'
LINE_BREAK = r"[\r\n\x00]"


def lines_of(text: str, comment: str) -> pl.DataFrame:
    """`line` (its number) and `text` of each line that is neither empty nor matches the pattern `comment`."""
    lines = pl.Series("text", [text]).str.split("\n").explode().to_frame().with_row_index("line", 1).lazy()
    lines = lines.with_columns(pl.col("text").str.strip_chars())
    return on_all_cores(lines.filter(~pl.col("text").str.contains(f"^(?:$|{comment})")))


def words(rows: pl.DataFrame) -> pl.DataFrame:
    """`line` and `fields`, split at spaces and tabs outside quotes. Quotes stay."""
    text = pl.col("text")
    is_plain = not rows.select(text.str.join("\n").str.contains(r'["\t]|  ')).item()
    fields = text.str.split(" ") if is_plain else text.str.extract_all(rf"{QUOTED}|[^ \t]+")
    return on_all_cores(rows.lazy().select("line", fields=fields))


def field(position: int) -> pl.Expr:
    return pl.col("fields").list.get(position, null_on_oob=True)


def unquoted(text: pl.Expr) -> pl.Expr:
    inner = text.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return pl.when(text.str.starts_with('"') & text.str.ends_with('"')).then(inner).otherwise(text)


def quoted(text: pl.Expr, when: str = "") -> pl.Expr:
    """Text in quotes, if it matches the pattern."""
    wrapped = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    return pl.when(text.str.contains(when)).then(wrapped).otherwise(text)


def value(text: pl.Expr) -> pl.Expr:
    """An attribute's text. As in R, a bare NA is a missing value and a quoted one is not."""
    return pl.when(~text.is_in(["NA", ""])).then(unquoted(text))


def refuse(rows: pl.DataFrame, wrong: pl.Expr, cause: str, shown: pl.Expr | None = None) -> None:
    """Stop at the first wrong row. `{}` in the cause stands for `shown`, or else the row."""
    found = on_all_cores(rows.lazy().filter(wrong)).head(1)
    if found.height:
        text = found.select(pl.col("fields").list.join(" ") if shown is None else shown).item()
        raise MalformedError(cause.replace("{}", repr(str(text)[:80])), found["line"][0])


def weights(rows: pl.DataFrame, text: pl.Expr) -> pl.Series:
    weight = pl.col("text").cast(pl.Float64, strict=False)
    rows = on_all_cores(rows.lazy().select("line", text=text).with_columns(weight=weight))
    unread = pl.col("text").is_not_null() & ~pl.col("weight").is_finite().fill_null(False)
    refuse(rows, unread, "The weight {} is not a number. Write it like 1.5.", pl.col("text"))
    return rows["weight"]


def on_all_cores(rows: pl.LazyFrame) -> pl.DataFrame:
    """Only this engine shares the rows of one column among threads."""
    return rows.collect(engine="streaming")

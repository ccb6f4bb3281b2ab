import re

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from plexmine.core.display import cell_text
from plexmine.core.text_tables import table_text

CELLS = [
    st.integers(-(10**9), 10**9),
    st.floats(-1e20, 1e20),
    st.text("ab 東_", max_size=70),
]


@st.composite
def tables(draw):
    rows, kinds = draw(st.integers(0, 3)), draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=30))
    names = [f"{draw(st.text('ab_東', max_size=40))}{chr(65 + place)}" for place in range(len(kinds))]
    return pl.DataFrame(
        {name: draw(st.lists(kind, min_size=rows, max_size=rows)) for name, kind in zip(names, kinds, strict=True)}
    )


@given(tables(), st.sampled_from([45, 60, 80, 200]))
def test_a_table_fits_the_window_and_keeps_every_number_whole(table, width):
    text = table_text(table, table.height, width)
    assert max(map(cell_len, text.splitlines())) <= width
    numbers = {cell_text(value) for column in table if column.dtype.is_numeric() for value in column}
    assert numbers <= set(text.split())


def test_a_wide_table_is_cut_into_blocks_that_each_name_their_rows():
    table = pl.DataFrame({"node": ["ann", "bo"], **{f"score{place}": [place, place + 100] for place in range(30)}})
    blocks = [block.splitlines() for block in table_text(table, 2, 60).split("\n\n")]
    assert all([line.split()[0] for line in (head, *rows)] == ["node", "ann", "bo"] for head, _, *rows in blocks)
    assert [cell for block in blocks for cell in block[3].split()[1:]] == [str(each) for each in range(100, 130)]


def test_one_wide_row_is_turned():
    table = pl.DataFrame({f"measure_{place}": [place] for place in range(10, 40)})
    assert table_text(table, 1, 60).splitlines() == [f"measure_{place} {place}" for place in range(10, 40)]


def test_a_window_shows_a_part_of_a_huge_table_and_a_pipe_all():
    table = pl.DataFrame({"members": [list(range(10_000))] * 2, **{f"c{place}": 1 for place in range(99)}})
    assert table_text(table, 5, 80).endswith("(2 of 5 rows, 60 of 100 columns)")
    assert "9999" not in table_text(table, 5, 80)
    assert re.search(r"9999\]( +1){99}$", table_text(table, 2))

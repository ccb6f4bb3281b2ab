"""Which rows each item holds for, as bit sets.

Only frequent items have a bit set over all rows. A branch that begins with a rare item gets a small frame of its own:
that item's rows, with bit sets for the items that occur in them. So time and memory follow the number of occurrences,
even with many thousands of tags.
"""

from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs, Words, kernel_array
from plexmine.core.checks import require_memory
from plexmine.core.kernels import lean_kernel, lean_step, trailing_zeros
from plexmine.core.threads import map_tasks
from plexmine.patterns.items import Items

# From here on, a bit set over all rows takes no more room than two lists of the item's rows.
FREQUENT_SHARE = 1 / 64

ONE = np.uint64(1)


class Frame(NamedTuple):
    """Some rows in rising order, 64 to a word."""

    size: Longs
    """Its number of rows, as the only entry."""
    rows: Ints
    values: Longs
    """They never rise, so a word's first and last bound the rest."""
    first_value: Longs
    last_value: Longs
    slot: Ints
    """Where each item's bit set stands among the `bits`."""
    bits: Words


class Covers(NamedTuple):
    whole: Frame
    frequent: int
    """The items below this have bit sets in `whole`. The others are listed both by item and by row."""
    item_start: Longs
    item_rows: Ints
    row_start: Longs
    row_items: Ints


def covers_of(items: Items, order: Longs, values: Longs) -> Covers:
    """Row r of the covers is row `order[r]` of the items, and has `values[r]`."""
    rows, words = len(order), (len(order) + 63) // 64
    frequent = int(np.count_nonzero(items.sizes >= FREQUENT_SHARE * rows))
    require_memory(8 * words * frequent, "The search", "Use fewer attributes or bins.")
    bits = np.zeros(frequent * words, np.uint64)

    def mark(index: int) -> None:
        column, own = items.columns[index], np.flatnonzero(items.column_of[:frequent] == index)
        used = sorted({code for item in own for code in items.selectors[item].codes})
        place = np.full(len(column.counts), len(used), np.int32)
        place[used] = np.arange(len(used))
        by_code = np.zeros((len(used) + 1, words), np.uint64)
        _mark_codes(
            column.codes, np.empty(0, np.int64) if column.start is None else column.start, order, place, by_code
        )
        for item in own:
            places = place[list(items.selectors[item].codes)]
            np.bitwise_or.reduce(by_code[places], axis=0, out=bits[item * words : (item + 1) * words])

    map_tasks(mark, sorted(set(items.column_of[:frequent].tolist())))
    last = values[np.minimum(np.arange(63, rows + 63, 64), rows - 1)]
    everything, slot = np.arange(rows, dtype=np.int32), np.arange(frequent, dtype=np.int32)
    whole = Frame(np.array([rows]), everything, values, values[::64].copy(), last, slot, bits)
    if frequent == len(items.selectors):
        start, nothing = np.zeros(frequent + 1, np.int64), np.empty(0, np.int32)
        return Covers(whole, frequent, start, nothing, start, nothing)
    by_row = items.by_row(frequent)[order]
    by_item = by_row.tocsc()
    return Covers(
        whole,
        frequent,
        kernel_array(by_item.indptr, np.int64),
        kernel_array(by_item.indices, np.int32),
        kernel_array(by_row.indptr, np.int64),
        kernel_array(by_row.indices, np.int32),
    )


def small_frame(rows: int, slots: int) -> Frame:
    """Room for so many rows, with so many bit sets."""
    words = (rows + 63) // 64
    return Frame(
        size=np.zeros(1, np.int64),
        rows=np.empty(rows, np.int32),
        values=np.empty(rows, np.int64),
        first_value=np.empty(words, np.int64),
        last_value=np.empty(words, np.int64),
        slot=np.full(slots, -1, np.int32),
        bits=np.empty(slots * words, np.uint64),
    )


@lean_kernel
def _mark_codes(codes: Ints, start: Longs, order: Longs, place: Ints, by_code: Words) -> None:
    for row in range(len(order)):
        word, bit, own = row >> 6, ONE << np.uint64(row & 63), np.uint64(order[row])
        if len(start) == 0:
            by_code[np.uint32(place[np.uint32(codes[own])]), word] |= bit
        else:
            for entry in range(start[own], start[own + ONE]):
                by_code[place[codes[entry]], word] |= bit


@lean_step
def word_count(frame: Frame) -> int:
    return int(frame.size[0] + 63) >> 6


@lean_step
def place_of(frame: Frame, item: int) -> slice:
    """Of its bit set among the `bits`. A lean step cannot return the array itself."""
    first = frame.slot[item] * word_count(frame)
    return slice(first, first + word_count(frame))


@lean_step
def select(covers: Covers, pattern: Ints, small: Frame, mask: Words) -> Frame:
    """The frame that holds a pattern's rows, which are then marked in `mask`. Its items must rise."""
    last = pattern[len(pattern) - 1]
    if last < covers.frequent:
        narrow(covers.whole, last, covers.whole.bits[place_of(covers.whole, pattern[0])], mask)
        for item in pattern[1 : len(pattern) - 1]:
            narrow(covers.whole, item, mask, mask)
        return covers.whole
    size = 0
    for row in covers.item_rows[covers.item_start[last] : covers.item_start[last + 1]]:
        matched = 0
        while matched < len(pattern) - 1 and _holds(covers, pattern[matched], row):
            matched += 1
        if matched == len(pattern) - 1:
            small.rows[size], small.values[size] = row, covers.whole.values[row]
            size += 1
    small.size[0] = size
    for word in range(word_count(small)):
        held = min(size - 64 * word, 64)
        small.first_value[word], small.last_value[word] = small.values[64 * word], small.values[64 * word + held - 1]
        mask[word] = ~np.uint64(0) >> np.uint64(64 - held)
    return small


@lean_step
def narrow(frame: Frame, item: int, mask: Words, both: Words) -> None:
    bits = frame.bits[place_of(frame, item)]
    for word in range(len(bits)):
        both[word] = bits[word] & mask[word]


@lean_step
def _holds(covers: Covers, item: int, row: int) -> bool:
    if item < covers.frequent:
        return bool(covers.whole.bits[place_of(covers.whole, item)][row >> 6] >> np.uint64(row & 63) & ONE)
    holds = False
    for entry in range(covers.row_start[row], covers.row_start[row + 1]):
        holds |= covers.row_items[entry] == item
    return holds


@lean_step
def add_frequent_item(covers: Covers, small: Frame, item: int, slot: int) -> None:
    """Give an item its bit set in a small frame."""
    small.slot[item] = slot
    bits, whole = small.bits[place_of(small, item)], covers.whole.bits[place_of(covers.whole, item)]
    for word in range(len(bits)):
        gathered = np.uint64(0)
        for place, row in enumerate(small.rows[64 * word : min(64 * word + 64, small.size[0])]):
            gathered |= (whole[np.uint32(row >> 6)] >> np.uint64(row & 63) & ONE) << np.uint64(place)
        bits[word] = gathered


@lean_step
def add_rare_items(
    covers: Covers, small: Frame, below: int, min_size: int, tally: Ints, added: Ints, slots: int
) -> int:
    """The same for the rare items below one that occur often enough. Extends `added[:slots]`; returns its length."""
    rows, seen = small.rows[: small.size[0]], slots
    for row in rows:
        for item in covers.row_items[covers.row_start[row] : covers.row_start[row + 1]]:
            if item < below:
                if tally[item] == 0:
                    added[seen] = item
                    seen += 1
                tally[item] += 1
    for item in added[slots:seen]:
        small.slot[item] = -1
        if tally[item] >= min_size:
            small.slot[item], added[slots] = slots, item
            slots += 1
            bits = small.bits[place_of(small, item)]
            for word in range(len(bits)):
                bits[word] = 0
        tally[item] = 0
    words = word_count(small)
    for place, row in enumerate(rows):
        for item in covers.row_items[covers.row_start[row] : covers.row_start[row + 1]]:
            if item < below and small.slot[item] >= 0:
                small.bits[small.slot[item] * words + (place >> 6)] |= ONE << np.uint64(place & 63)
    return slots


@lean_kernel
def list_rows(covers: Covers, pattern: Ints, small: Frame, mask: Words, rows: Ints) -> int:
    frame, count = select(covers, pattern, small, mask), 0
    for word in range(word_count(frame)):
        left = mask[word]
        while left:
            rows[count] = frame.rows[64 * word + trailing_zeros(left)]
            left &= left - ONE
            count += 1
    return count


@lean_kernel
def add_rows(rows: Ints, values: Floats, weights: Floats) -> tuple[float, float]:
    weight = total = 0.0
    for row in rows:
        weight, total = weight + weights[np.uint32(row)], total + weights[np.uint32(row)] * values[np.uint32(row)]
    return weight, total

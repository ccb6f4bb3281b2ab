"""What one shard adds up about the refinements of subgroups."""

from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs, Words
from plexmine.core.kernels import lean_kernel, lean_step, popcount, trailing_zeros
from plexmine.patterns.sharded.tallies import Asked, Tallies, position_of, room_for
from plexmine.patterns.subgroup.covers import (
    ONE,
    Covers,
    Frame,
    add_frequent_item,
    add_rare_items,
    place_of,
    select,
    word_count,
)
from plexmine.patterns.subgroup.logistic import derivatives
from plexmine.patterns.subgroup.model_kernels import summarise
from plexmine.patterns.subgroup.space import Lane, SubgroupSpace

FIGURES_PER_PAIR = 5


class _Wanted(NamedTuple):
    floors: Longs
    """The falling least values of some bands. The counts are the size and the sum of a subgroup's rows in each."""
    data: Floats
    """If it has columns, the counts are just the size, and the figures a summary of each two columns."""
    family: Ints


def band_tallies(asked: Asked, floors: Longs, space: SubgroupSpace) -> Tallies:
    return _tallies(space, asked, _Wanted(floors, np.zeros((0, 0)), space.family), 2 * len(floors), 0)


def summary_tallies(asked: Asked, data: Floats, space: SubgroupSpace) -> Tallies:
    pairs = (data.shape[1] + 1) // 2
    return _tallies(space, asked, _Wanted(np.zeros(0, np.int64), data, space.family), 1, FIGURES_PER_PAIR * pairs)


def logistic_derivatives(patterns: Ints, outside: Longs, weights: Floats, data: Floats, space: SubgroupSpace) -> Floats:
    """At a row of weights for each pattern, from its rows or from those `outside`."""
    rooms = np.empty((len(patterns), data.shape[1] + 1, data.shape[1]))
    _derive(space.covers, space.new_lane(1, 0), patterns, outside, weights, data, rooms)
    return rooms


def _tallies(space: SubgroupSpace, asked: Asked, wanted: _Wanted, counts: int, figures: int) -> Tallies:
    tallies, rising = room_for(asked, counts, figures), asked.paths[:, ::-1].copy()
    return tallies.first(
        _tally_asked(space.covers, space.new_lane(1, len(space.family)), asked, rising, wanted, tallies)
    )


@lean_kernel
def _tally_asked(covers: Covers, lane: Lane, asked: Asked, rising: Ints, wanted: _Wanted, tallies: Tallies) -> int:
    """Returns how many rows it filled."""
    count, is_root = 0, rising.shape[1] == 0
    for request in range(len(rising)):
        frame, listed = covers.whole, asked.items[asked.first[request] : asked.stop[request]]
        if not is_root:
            frame = select(covers, rising[request], lane.small, lane.masks[0])
            if rising[request, -1] >= covers.frequent:
                listed = lane.candidates[: _fill_small_frame(covers, lane, listed, rising[request, 0])]
        for item in listed:
            position = position_of(asked, request, item)
            if is_root:
                frame = select(covers, asked.items[position : position + 1], lane.small, lane.masks[0])
            elif position < 0 or wanted.family[item] == wanted.family[rising[request, 0]]:
                continue
            mask = lane.masks[0, : word_count(frame)]
            bits = mask if is_root else frame.bits[place_of(frame, item)]
            tallies.keys[count] = request * len(asked.items) + position
            if len(wanted.floors):
                count += _add_bands(frame, mask, bits, wanted.floors, tallies.counts[count]) > 0
            else:
                tallies.counts[count, 0] = _add_summaries(frame, mask, bits, wanted.data, tallies.figures[count])
                count += tallies.counts[count, 0] > 0
    return count


@lean_step
def _fill_small_frame(covers: Covers, lane: Lane, items: Ints, below: int) -> int:
    """Bit sets for these frequent items, and for the rare ones that occur. Returns how many `candidates` that makes."""
    slots = 0
    while lane.small.size[0] and slots < len(items) and items[slots] < covers.frequent:
        add_frequent_item(covers, lane.small, items[slots], slots)
        lane.candidates[slots] = items[slots]
        slots += 1
    return add_rare_items(covers, lane.small, below, 1, lane.tally, lane.candidates, slots)


@lean_step
def _add_bands(frame: Frame, mask: Words, bits: Words, floors: Longs, counts: Longs) -> int:
    """Returns the size. The last floor is below all values."""
    band = size = rows = total = 0
    for word in range(len(bits)):
        left, is_plain = mask[word] & bits[word], frame.last_value[word] >= floors[band]
        if is_plain and frame.first_value[word] == frame.last_value[word]:
            rows, total = rows + popcount(left), total + popcount(left) * frame.first_value[word]
            continue
        while left:
            value = frame.values[np.uint64(64 * word + trailing_zeros(left))]
            while not is_plain and value < floors[band]:
                counts[2 * band], counts[2 * band + 1] = rows, total
                band, size, rows, total = band + 1, size + rows, 0, 0
            rows, total, left = rows + 1, total + value, left & (left - ONE)
    counts[2 * band], counts[2 * band + 1] = rows, total
    return size + rows


@lean_step
def _add_summaries(frame: Frame, mask: Words, bits: Words, data: Floats, figures: Floats) -> int:
    size = 0
    for x in range(0, data.shape[1], 2):
        own, row = (
            summarise(data, frame, mask, bits, x, min(x + 1, data.shape[1] - 1)),
            figures[x // 2 * FIGURES_PER_PAIR :],
        )
        size, row[0], row[1], row[2], row[3], row[4] = own
    return size


@lean_kernel
def _derive(
    covers: Covers, lane: Lane, patterns: Ints, outside: Longs, weights: Floats, data: Floats, rooms: Floats
) -> None:
    for index in range(len(patterns)):
        frame = select(covers, patterns[index], lane.small, lane.masks[0])
        mask = lane.masks[0, : word_count(frame)]
        derivatives(data, frame.rows, mask, mask, outside[index] > 0, weights[index], rooms[index])

"""A network whose shards lie in this process, so that the sharded searches run without Java."""

from dataclasses import dataclass, fields

import plexmine as pm
from plexmine.core.graph import Graph
from plexmine.core.shards import Held
from tests.spark.searches import assert_same_search


@dataclass(frozen=True, eq=False, repr=False)
class InShards(Graph):
    count: int = 3
    distributed = True

    def shard_count(self, rows):
        return self.count

    def shards(self, query, count, deal):
        return Held(deal(Graph.select(self, query).sample(fraction=1, shuffle=True, seed=count), count))


def in_shards(graph, count=3):
    return InShards(**{each.name: getattr(graph, each.name) for each in fields(graph)}, count=count)


def check(name, graph, count=3, **options):
    analysis = getattr(pm, name)
    local = analysis(graph, **options)
    assert_same_search(analysis(in_shards(graph, count), **options), local)
    return local

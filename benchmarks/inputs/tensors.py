"""Inputs for the tensor analyses: generated traffic with scans planted in it, and Last.fm's tagging."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from plexmine.quoting import literal

FLOW_MODES = ["source", "target", "port"]
START = datetime(2024, 1, 1)


def hour(number: int) -> datetime:
    return START + timedelta(hours=number)


def flows(hours: int, hosts: int, rate: float, seed: int = 0, turnover: float = 0) -> pl.DataFrame:
    """Six services, each with its clients, servers, port and busiest hour, under a daily and a weekly cycle.

    An hour has about `rate` flows, of which a tenth go between random hosts on random ports. With `turnover`, that
    many hosts an hour leave for good, and as many new ones arrive.
    """
    random = np.random.default_rng(seed)
    clock = np.arange(hours)[:, None]
    daily = 1 + 0.8 * np.cos(2 * np.pi * (clock - random.uniform(10, 18, 6)) / 24)
    levels = daily * np.where(clock // 24 % 7 < 5, 1.15, 0.6) * random.lognormal(0, 0.1, (hours, 6))
    counts = random.poisson(levels * rate * random.dirichlet(np.full(6, 4)))
    window, service = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), 6)
    size, orders = len(window), random.permuted(np.tile(np.arange(hosts), (12, 1)), axis=1)
    source = orders[service, (hosts * random.random(size) ** 4).astype(int)]
    target = orders[6 + service, np.minimum(random.geometric(0.4, size), hosts) - 1]
    port = np.array([80, 443, 22, 25, 53, 993])[service]
    stray = random.random(size) < 0.1
    for column, count in ((source, hosts), (target, hosts), (port, 100)):
        column[stray] = random.integers(0, count, stray.sum())
    source, target = (each + hosts * ((window * turnover + each) // hosts).astype(int) for each in (source, target))
    return _frame(source, target, port, window, random)


def scan(at: int, scanner: int, targets: object, ports: object) -> pl.DataFrame:
    """One flow from the scanner to each of the targets on each of the ports."""
    target, port = (each.ravel() for each in np.meshgrid(targets, ports))
    return _frame(np.full(len(port), scanner), target, port, np.full(len(port), at), np.random.default_rng(at))


def _frame(source, target, port, window, random) -> pl.DataFrame:
    seconds = 3600 * window + random.integers(0, 3600, len(window))
    time = np.datetime64(START, "us") + seconds.astype("timedelta64[s]")
    frame = pl.DataFrame({"source": source, "target": target, "port": port, "time": time})
    return frame.with_columns(pl.format("h{}", end).alias(end) for end in ("source", "target"))


def load_tagging(path: Path | str, data: Path) -> pm.Graph:
    """Last.fm's user x artist x tag."""
    edges = data / "lastfm-hetrec2011/user_taggedartists.dat.gz"
    query = f"SELECT userID AS source, artistID AS target, tagID AS tag FROM read_csv({literal(edges)})"
    return pm.load(path, edges=query, source_kind="user", target_kind="artist", if_exists="replace")

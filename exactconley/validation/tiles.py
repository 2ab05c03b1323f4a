"""Judging claimed tiles, in any order: their intervals, their order and their indices."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from exactconley.dynamics.line.lattice import Lattice, Tile
from exactconley.dynamics.line.runs import merged
from exactconley.errors import InputError
from exactconley.exact.numbers import text
from exactconley.exact.words import abridged
from exactconley.progress import track
from exactconley.validation.fields import claimed_run, fields, items, position
from exactconley.validation.indices import judge_map, no_tile
from exactconley.validation.report import Judgement


def judge_tiles(value: Any, lattice: Lattice) -> Iterator[Judgement]:
    """The list claims to hold every tile once; each entry may claim more."""
    claims = [
        (name, fields(entry, name, ("intervals",), ("below", "index")))
        for name, entry in items(value, "claims.tiles", "a list of tiles")
    ]
    by_runs = {tile.runs: tile for tile in track(lattice.tiles, "tiles")}
    tiles: list[Tile | None] = []
    for name, claim in track(claims, "claimed tiles"):
        pairs = items(claim["intervals"], f"{name}.intervals", "a list of pairs [lo, hi]")
        runs = [claimed_run(lattice.samples, pair, place) for place, pair in pairs]
        tiles.append(by_runs.get(merged(filter(None, runs))) if all(runs) else None)
    names = list(map(str, lattice.tiles))
    yield _judge_tiling(tiles, lattice, names)
    for (name, claim), tile in zip(track(claims, "order and indices"), tiles, strict=True):
        if "below" in claim:
            yield _judge_below(claim["below"], f"{name}.below", tile, tiles, names)
        if "index" in claim:
            yield from _judge_index(claim["index"], f"{name}.index", tile)


def _judge_tiling(claimed: list[Tile | None], lattice: Lattice, names: list[str]) -> Judgement:
    counts = Counter(claimed)
    faults = [f"entry {k} is not a tile" for k, tile in enumerate(claimed) if tile is None][:1]
    if (odd := next((tile for tile in lattice.tiles if counts[tile] != 1), None)) is not None:
        faults.append(f"{odd} is {'listed twice' if counts[odd] else 'missing'}")
    reason = "; ".join([*faults, f"the true tiles are {_describe(range(len(names)), names)}"])
    truth = [[[text(lo), text(hi)] for lo, hi in tile.intervals] for tile in lattice.tiles]
    return Judgement("claims.tiles", "refuted" if faults else "confirmed", reason, truth)


def _judge_below(
    value: Any, name: str, tile: Tile | None, tiles: list[Tile | None], names: list[str]
) -> Judgement:
    entries = items(value, name, "a list of positions in claims.tiles")
    claimed = {tiles[position(k, place, 0, len(tiles) - 1)] for place, k in entries}
    if tile is None:
        return no_tile(name)
    direct = [tile.lattice.tiles[k] for k in tile.below]
    # Tiles further down may be listed too: they state the same order.
    right = claimed >= set(direct) and all(
        other is not None and other != tile and other.gamma <= tile.gamma
        for other in claimed.difference(direct)
    )
    reason = f"directly below {names[tile.position]}: {_describe(tile.below, names)}"
    return Judgement(name, "confirmed" if right else "refuted", reason, tile.below)


def _judge_index(value: Any, name: str, tile: Tile | None) -> Iterator[Judgement]:
    expected = 'the maps on H_0 and H_1, such as [[[1]], []] or ["x-1", "0"]'
    degrees = items(value, name, f"a list of {expected}")
    if not degrees:
        yield Judgement(name, "undecided", "[] is CMGDB's undefined index, which claims nothing")
    elif len(degrees) != 2:
        raise InputError(f"{name}: the list has length {len(degrees)}, not 2; give {expected}")
    for k, (place, part) in enumerate(degrees):
        yield from judge_map(part, place, None if tile is None else tile.index[k])


def _describe(positions: Sequence[int], names: Sequence[str]) -> str:
    return abridged(positions, 6, names.__getitem__) or "nothing"

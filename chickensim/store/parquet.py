"""A run's Parquet files. Arrays are built from raw buffers, since pyarrow's usual ways in import pandas."""

import dataclasses
import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.tally import MEASURES, PAIR_MOMENTS, Counts, Tally
from chickensim.store.fingerprints import defining_options
from chickensim.store.run import Run

MOST_ROWS = 500_000  # of kept rounds, before they are written to a file

_TOTALS = ("deals", "rounds", "blocked", "turns")
_METADATA = b"chickensim"


class KeptRounds(NamedTuple):
    """A batch's `Game`s by [deal, game], and its `RoundRow`s by [deal, game, round]."""

    games: NDArray[Any]
    rows: NDArray[Any]


def tallies_file(run: Run) -> bytes:
    """A row for each sum: its `quantity`, the `bot` and `other` bot that it is about, if any, and its `value`."""
    names = [bot.name for bot in run.bots]
    quantities = dict(_quantities(run.tally, run.options.by))
    places = np.concatenate([_places(index, values) for index, values in enumerate(quantities.values())], axis=1)
    columns = {
        "quantity": _labels(places[0], list(quantities)),
        "bot": _labels(places[1], names),
        "other": _labels(places[2], names),
        "value": _numbers(np.concatenate([values.ravel() for values in quantities.values()])),
    }
    about = {"timing": run.timing, "first_deal": run.first_deal, "check": _check(run)}
    about["move_times"] = np.ravel(run.move_times).tolist() if np.any(run.move_times) else []
    return _file(columns, {_METADATA: json.dumps(about)})


def with_tallies(run: Run, content: bytes) -> Run:
    """The run with a tallies file's figures. Raises ValueError or OSError if that is damaged, or another run's."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content))
    about = json.loads(file.metadata.metadata[_METADATA])
    table = file.read(["quantity", "value"], use_threads=False)
    values = np.array(table["value"].to_pylist(), np.int64)
    tally, position = Tally.empty(len(run.bots)), len(_TOTALS)
    arrays = [array for name, array in _quantities(tally, run.options.by) if name not in _TOTALS]
    if len(values) == position + sum(array.size for array in arrays):
        for array in arrays:
            array[...] = values[position : position + array.size].reshape(array.shape)
            position += array.size
        tally = dataclasses.replace(tally, **dict(zip(_TOTALS, values[: len(_TOTALS)].tolist(), strict=True)))
    run = dataclasses.replace(run, tally=tally, timing=about["timing"], first_deal=about["first_deal"])
    if _check(run) != about["check"] or f"{run.options.by}_product" not in table["quantity"].to_pylist():
        raise ValueError("its figures do not belong to the rules, seed and bots of the manifest")
    if about.get("move_times"):
        run.move_times = np.array(about["move_times"], float).reshape(len(PAIR_MOMENTS), len(run.entrants))
    return run


def rounds_file(run: Run, batches: Sequence[KeptRounds]) -> bytes:
    """A row for each round. Deals, seatings and rounds count from 1, as `watch` takes them."""
    games, rows = map(np.concatenate, zip(*batches, strict=True))
    names = [entrant.name for entrant in run.entrants]

    def spread(values: NDArray[Any], kind: type) -> NDArray[Any]:
        return np.broadcast_to(values, rows.shape).astype(kind, order="C").ravel()

    went_out = spread(rows["went_out"], np.int32)
    columns = {
        "deal": _numbers(spread(games["deal"][..., None] + 1, np.int64)),
        "seating": _numbers(spread(np.arange(rows.shape[1])[:, None] + 1, np.int32)),
        "round": _numbers(spread(np.arange(rows.shape[2]) + 1, np.int32)),
        **{name: _numbers(spread(rows[name], np.int32)) for name in ("double", "first", "turns")},
        "went_out": _numbers(went_out, went_out >= 0),
    }
    for seat in range(run.rules.players):
        columns[f"bot_{seat}"] = _labels(spread(games["entrants"][..., seat, None], np.int32), names)
        columns[f"points_{seat}"] = _numbers(spread(rows["points"][..., seat], np.int32))
    return _file(columns, {})


def count_rows(file: BinaryIO) -> int:
    """How many rows a file holds, or 0 if it is cut short or is not Parquet. Only its end is read."""
    import pyarrow.parquet as pq

    try:
        return pq.read_metadata(file).num_rows
    except (OSError, ValueError):
        return 0


def count_turns(file: BinaryIO) -> int:
    """The turns of all the rounds in a file."""
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    return pc.sum(pq.ParquetFile(file).read(["turns"], use_threads=False)["turns"]).as_py()


def _quantities(tally: Tally, by: str) -> Iterator[tuple[str, Counts]]:
    """Each sum with its name, in the order of the file. All but the totals are views of the tally's own arrays."""
    yield from ((name, np.array(getattr(tally, name), np.int64)) for name in _TOTALS)
    yield from zip(MEASURES, tally.sums, strict=True)
    yield from zip((f"{measure}_squared" for measure in MEASURES), tally.squares, strict=True)
    yield f"{by}_product", tally.products
    yield from zip((f"pair_{moment}" for moment in PAIR_MOMENTS), tally.pairs, strict=True)


def _places(quantity: int, values: Counts) -> NDArray[np.int32]:
    """The quantity, bot and other bot of each value; -1 for none."""
    places = np.full((3, values.size), -1, np.int32)
    places[0] = quantity
    places[1 : 1 + values.ndim] = np.indices(values.shape).reshape(values.ndim, values.size)
    return places


def _check(run: Run) -> str:
    """A hash of the figures and of what was played, so that no flipped bit or edited manifest goes unseen."""
    bots = [(bot.name, list(bot.parameters.values())) for bot in run.entrants]
    check = hashlib.sha256(json.dumps([run.seed, run.rules.players, bots]).encode())
    check.update(json.dumps(list(defining_options(run.rules).values())).encode())
    for _, values in _quantities(run.tally, run.options.by):
        check.update(values.astype("<i8").tobytes())
    return check.hexdigest()[:16]


def _numbers(values: NDArray[Any], present: NDArray[np.bool_] | None = None) -> Any:
    import pyarrow as pa

    validity = None if present is None else pa.py_buffer(np.packbits(present, bitorder="little"))
    kind = {4: pa.int32(), 8: pa.int64()}[values.itemsize]
    return pa.Array.from_buffers(kind, len(values), [validity, pa.py_buffer(np.ascontiguousarray(values))])


def _labels(indices: NDArray[np.int32], labels: Sequence[str]) -> Any:
    import pyarrow as pa

    encoded = [label.encode(errors="replace") for label in labels]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    texts = pa.StringArray.from_buffers(len(labels), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
    return pa.DictionaryArray.from_arrays(_numbers(indices, indices >= 0), texts)


def _file(columns: dict[str, Any], metadata: dict[bytes, str]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_arrays(list(columns.values()), list(columns))
    sink = pa.BufferOutputStream()
    # Without Arrow's own schema, the labels are read back as plain text.
    with pq.ParquetWriter(sink, table.schema, compression="zstd", store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(metadata)
    return sink.getvalue().to_pybytes()

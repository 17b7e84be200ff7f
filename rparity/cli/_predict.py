"""What `rparity predict` does: it scores a file a chunk at a time, with the answers of one call."""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rparity._core.arguments import argument_names
from rparity._core.errors import ArgumentError, DataError, RParityError, listing, suggestion, warn
from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.model.saving import load_model
from rparity._core.random.stream import current_stream
from rparity.base import Placeholder, load, readRDS
from rparity.cli._new_rows import Inputs, NewRows, decoded
from rparity.cli._output import is_parquet, writer
from rparity.cli._sources import PARQUET, opened_data, reading_of, refuse_to_replace
from rparity.cli._table import Cells


def run(options: argparse.Namespace) -> int:
    """Write the columns of DATA and then the predictions."""
    refuse_to_replace("--output", options.output, [options.model, options.data])
    model = _model(Path(options.model).expanduser(), options.object)
    inputs = Inputs(model)
    reading = reading_of(options, inputs.names)
    with opened_data(options, reading) as source, writer(options.output, options.escape) as write:
        rows = NewRows(source, inputs, reading, options.near_labels)
        kept = _kept(rows.header, options.keep)
        for cells, frame, answers in _Scorer(model, rows, options).scored(inputs.across_rows()):
            shown = rows.shown(cells, frame, typed=is_parquet(options.output))
            names = [rows.header[place] for place in kept]
            if taken := [name for name in answers if name in names]:
                raise DataError(
                    f"DATA already has the column {listing(taken)}. Name those to keep with --keep."
                )
            columns = [*(shown[place] for place in kept), *answers.values()]
            write(pa.table(columns, names=[*names, *answers]))
    return 0


def _model(file: Path, name: str | None) -> Model:
    if file.suffix.lower() in (".csv", *PARQUET):
        raise ArgumentError(f"{file} is no model. MODEL comes first, and then DATA.")
    if file.suffix.lower() not in (".rds", ".rdata", ".rda"):
        return load_model(file)
    found = readRDS(file) if file.suffix.lower() == ".rds" else load(file)
    parts = found if isinstance(found, dict) else {name: found}
    models = {key: part for key, part in parts.items() if isinstance(part, Model)}
    if name in models or (name is None and len(models) == 1):
        return models.get(name) or next(iter(models.values()))
    if models:
        raise DataError(f"{file} holds the models {listing(models, 20)}; choose with --object.")
    what = repr(found) if isinstance(found, Placeholder) else "no model"
    raise DataError(f"{file} holds {what}, with which rparity cannot predict. Is MODEL first?")


def _kept(header: list[str], names: list[str] | None) -> list[int]:
    """The places of the columns to write. An empty name alone keeps none."""
    if names is None:
        return list(range(len(header)))
    for name in filter(None, names):
        if name not in header:
            raise ArgumentError(f"--keep: there is no column {name!r}.{suggestion(name, header)}")
    return [header.index(name) for name in dict.fromkeys(names) if name]


class _Scorer:
    def __init__(self, model: Model, rows: NewRows, options: argparse.Namespace) -> None:
        self._model, self._rows = model, rows
        self._arguments = {} if options.type is None else {"type": options.type}
        if self._arguments and "type" not in argument_names(type(model).predict):  # type: ignore[attr-defined]
            raise ArgumentError(f"--type: {model.engine} has only one kind of prediction.")

    def scored(
        self, across_rows: list[str]
    ) -> Iterator[tuple[Cells, pd.DataFrame, dict[str, pa.Array]]]:
        """Each chunk, its data frame and its new columns. Rows that must meet are one chunk."""
        chunks, stream = self._rows.chunks, current_stream()
        start, reason = stream.position, ""
        if across_rows:
            reason = f"{listing(across_rows)} looks across rows"
        elif self._rows.unsettled:
            reason = f"R kept no type for {listing(self._rows.unsettled)}"
        elif start.chosen and ENGINES[self._model.engine].draws_together:
            reason = "under --seed, the draws for a row depend on the other rows"
        yield from map(self._scored, [_whole(chunks, reason)] if reason else chunks)
        if not start.chosen and (stream.position != start or any(stream.unsaved.values())):
            warn("as in R, some predictions drew random numbers; --seed makes them repeatable")

    def _scored(self, cells: Cells) -> tuple[Cells, pd.DataFrame, dict[str, pa.Array]]:
        frame = self._rows.frame(cells)
        try:
            predicted = self._model.predict(frame, **self._arguments)
        except RParityError as error:
            message = str(error).replace("newdata", "DATA").replace(", nor in env=", "")
            raise type(error)(message) from None
        if not isinstance(predicted, pd.Series | pd.DataFrame):
            raise self._no_table()
        # caret leaves out incomplete rows, as in R.
        return cells, frame, self._columns(predicted.reindex(frame.index))

    def _columns(self, predicted: pd.Series | pd.DataFrame) -> dict[str, pa.Array]:
        """Named as in SQL: `prediction`, or `prob_<level>` for each class."""
        if isinstance(predicted, pd.Series):
            named = {"prediction": predicted}
        else:
            model, labels = self._model, tuple(map(str, predicted.columns))
            by_class = model._task() == "classification" and labels == model._classes().levels
            prefix = "prob" if by_class else "prediction"
            named = {f"{prefix}_{label}": values for label, values in predicted.items()}
        try:
            return {n: decoded(pa.array(v, from_pandas=True)) for n, v in named.items()}
        except pa.ArrowException:
            raise self._no_table() from None

    def _no_table(self) -> ArgumentError:
        return ArgumentError(
            "These predictions are not one value for each cell; choose another --type."
        )


def _whole(chunks: Iterator[Cells], reason: str) -> Cells:
    first = list(itertools.islice(chunks, 2))
    if len(first) > 1:
        warn(f"{reason}, so all rows are held in memory and scored at once")
    columns, lines = zip(*first, *chunks, strict=True)
    return Cells([*map(pa.concat_arrays, zip(*columns, strict=True))], np.concatenate(lines))

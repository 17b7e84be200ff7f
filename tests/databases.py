"""Runs a model's SQL in the databases that need no server; scripts/check_sql.py adds others."""

import contextlib
import sqlite3

import duckdb
import numpy as np
import pandas as pd

TABLE = 'new "rows"; --'


def in_sqlite(statement, data):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        data.to_sql(TABLE, database, index=False)
        return pd.read_sql(statement, database)


def in_duckdb(statement, data):
    with duckdb.connect(config={"threads": 1}) as database:
        database.from_df(data).create('"' + TABLE.replace('"', '""') + '"')
        return database.execute(statement).df()


RUNNERS = {"sqlite": in_sqlite, "duckdb": in_duckdb}
DIALECTS = list(RUNNERS)


def selected(statement, data, dialect):
    """The columns that the statement adds to `data`, which is the table TABLE."""
    plain = {
        name: pd.Series(list(c), c.index) for name, c in data.select_dtypes("category").items()
    }
    result = RUNNERS[dialect](statement, data.assign(**plain))
    assert list(result.columns[: data.shape[1]]) == list(data.columns)
    return result.iloc[:, data.shape[1] :].set_axis(data.index)


def scored(model, data, dialect, type=None):
    """The new columns of the model's SQL."""
    return selected(model.to_sql(TABLE, type, dialect=dialect), data, dialect)


def assert_scores_as_predict(model, data, dialect, type=None, rtol=1e-12):
    """The SQL gives what `predict` does."""
    expected = model.predict(data) if type is None else model.predict(data, type=type)
    found = scored(model, data, dialect, type)
    if isinstance(expected, pd.DataFrame):
        assert list(found.columns) == [f"prob_{level}" for level in expected.columns]
    else:
        found = found["prediction"]
    if isinstance(getattr(expected, "dtype", None), pd.CategoricalDtype):
        assert found.isna().tolist() == expected.isna().tolist()
        assert found.dropna().tolist() == expected.dropna().tolist()
    else:
        np.testing.assert_allclose(found.astype(float), expected, rtol=rtol, atol=rtol * 1e-3)

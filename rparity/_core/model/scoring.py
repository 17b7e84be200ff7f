"""The base of all models that a database can score."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rparity._core.model.model import Model

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query


class SqlModel(Model):
    """A fitted model whose predictions can be written as SQL."""

    def to_sql(
        self, table: str | Sequence[str], type: str | None = None, *, dialect: str = "sqlite"
    ) -> str:
        """One SELECT of a table's columns and then `prediction`, or `prob_<level>` for each class.

        It gives the answers of `predict`, and NULL for a row that `predict` refuses or routes at
        random. A formula that looks across rows, as `mean(x)` does, is an error.

        Args:
            table: The table's name. Dots qualify it; for a name with a dot, pass a list of names.
            type: As in `predict`, with the same default.
            dialect: "sqlite", "duckdb", "postgres" or "spark".

        Returns:
            The statement, without a semicolon.

        Examples:
            >>> import sqlite3
            >>> from rparity import datasets, fit
            >>> cars, database = datasets.mtcars(), sqlite3.connect(":memory:")
            >>> cars[["wt"]].to_sql("cars", database, index=False)
            32
            >>> database.execute(fit("mpg ~ wt", cars).to_sql("cars")).fetchone()
            (2.62, 19.857142857142858)
            >>> database.close()
        """
        from rparity._core.sql.query import Query

        query = Query(table, dialect)
        return query.select(self._sql_columns(query, type))

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        """The new columns, by name."""
        raise NotImplementedError

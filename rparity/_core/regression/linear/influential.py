"""R's `influence.measures`: all measures in one table, with the rows that stand out marked."""

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.errors import DataError
from rparity._core.results import Components, Printout, Text
from rparity._core.values.abbreviation import abbreviated
from rparity._core.values.arithmetic import round_to
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import row_name
from rparity._core.values.layout import matrix_lines
from rparity._core.values.names import make_names


class InfluenceTable(Components, Printout):
    """The result of `influence_measures`, which prints as in R.

    Attributes:
        infmat: For each row its `dfbetas`, `dffits`, `covratio`, Cook's distance and leverage.
        is_inf: Whether each of these passes its usual limit (Belsley, Kuh and Welsch, 1980).
    """

    def __init__(self, echo: str, dfbetas: pd.DataFrame, others: dict[str, pd.Series]) -> None:
        names = abbreviated([name.replace("(Intercept)", "1_") for name in dfbetas.columns], 4)
        self._echo = " ".join(echo.split("\n"))
        self.infmat = dfbetas.set_axis([f"dfb.{name}" for name in names], axis="columns").assign(
            **{name: values.to_numpy() for name, values in others.items()}
        )
        rows, rank = int((others["hat"] > 0).sum()), len(names)
        if rows <= rank:
            raise DataError("too few cases with a leverage above 0: no more than coefficients.")
        sizes, share = self.infmat.abs().to_numpy(), rank / (rows - rank)
        marks = [
            *(sizes[:, :rank] > 1).T,
            sizes[:, -4] > 3 * np.sqrt(share),
            np.abs(1 - sizes[:, -3]) > 3 * share,
            special.fdtr(rank, rows - rank, sizes[:, -2]) > 0.5,
            sizes[:, -1] > 3 * rank / rows,
        ]
        self.is_inf = pd.DataFrame(np.transpose(marks), self.infmat.index, self.infmat.columns)

    def _text(self) -> str:
        cells = [format_numbers(column, 3, missing="NaN") for _, column in self.infmat.items()]
        marks = np.where(self.is_inf.any(axis=1), "*", " ").tolist()
        names = [*make_names(list(self.infmat.columns)), "inf"]
        table = matrix_lines([*map(row_name, self.infmat.index)], names, [*cells, marks])
        return "\n".join(["Influence measures of", f"\t {self._echo} :", "", *table])

    def summary(self) -> Text:
        """The rows that pass a limit, as R prints them."""
        heading = ["Potentially influential observations of", f"\t {self._echo} :"]
        if not (is_marked := self.is_inf.any(axis=1).to_numpy()).any():
            return Text("\n".join([*heading, "NONE", "numeric(0)"]))
        shown = self.infmat[is_marked]
        texts = format_numbers(round_to(shown, 2).ravel(), 2, missing="NaN")
        marks = np.where(self.is_inf[is_marked], "_*", "")
        cells = np.char.add(np.reshape(texts, shown.shape), marks).T.tolist()
        table = matrix_lines([*map(row_name, shown.index)], list(shown), cells, right=False)
        return Text("\n".join([*heading, "", *table]))

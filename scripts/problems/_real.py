"""Problems from the data sets of R's installed packages, for `differential.py --real`."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from problems import Problem
from rparity.base import readRDS
from rparity.testing._rscript import find_rscript

MOST_ROWS, MOST_INPUTS, MOST_LEVELS = 600, 10, 12
COLLECT = """
index <- data(package = .packages(all.available = TRUE))$results
plain <- function(x) is.factor(x) || (is.numeric(x) && is.null(dim(x)) && !is.object(x))
found <- list()
for (k in seq_len(nrow(index))) {
  name <- sub(" .*", "", index[k, "Item"]); place <- new.env()
  try(suppressWarnings(data(list = name, package = index[k, "Package"], envir = place)), TRUE)
  if (is.data.frame(d <- place[[name]]) && nrow(d) >= 20) {
    columns <- Filter(plain, as.list(head(as.data.frame(d), %d)))
    found[[paste0(index[k, "Package"], "::", name)]] <- data.frame(head(columns, 40))
  }
}
saveRDS(found, commandArgs(TRUE))
"""
# For each module of problems: its functions, the kind of their response, and their arguments.
FITS = {
    "rpart": [("rpart.rpart", "class", {}), ("rpart.rpart", "number", {})],
    "party": [("party.ctree", "class", {}), ("party.ctree", "number", {})],
    "partykit": [("partykit.ctree", "class", {}), ("partykit.ctree", "number", {})],
    "c50": [("c50.C5_0", "class", {}), ("c50.C5_0", "class", {"rules": True, "trials": 3})],
    "rweka": [("rweka.J48", "class", {})],
    "stats": [("stats.lm", "number", {}), ("stats.glm", "class", {"family": "binomial"})],
    "multinom": [("nnet.multinom", "class", {"trace": False})],
    "polr": [("mass.polr", "class", {"Hess": True})],
    "glm_nb": [("mass.glm_nb", "number", {})],
    "coxph": [("survival.coxph", "time", {})],
    "survreg": [("survival.survreg", "time", {"dist": "logistic"})],
    "randomforest": [
        ("randomforest.randomForest", kind, {"ntree": 10, "na_action": "na.omit"})
        for kind in ("class", "number")
    ],
}


def real_problems(module: str) -> Iterator[Problem]:
    """For each data set and function, the last column that can be its response, on the others."""
    for number, data in enumerate(_data_sets().values()):
        usable = [name for name, column in data.items() if _is_usable(column)]
        for function, kind, arguments in FITS[module]:
            is_class = {name: data[name].dtype == "category" for name in usable}
            responses = [name for name in usable if is_class[name] == (kind == "class")]
            if responses and len(usable) > 1:
                inputs = [name for name in usable if name != responses[-1]][:MOST_INPUTS]
                rows = data[data[responses[-1]].notna()].reset_index(drop=True)
                rows = rows[inputs].assign(response=rows[responses[-1]])
                formula = "Surv(response) ~ ." if kind == "time" else "response ~ ."
                yield Problem(f"rparity.{function}", formula, rows, arguments, number)


def _is_usable(column: pd.Series) -> bool:
    if column.dtype == "category":
        return column.nunique() > 1 and len(column.cat.categories) <= MOST_LEVELS
    return column.nunique() > 1 and not np.isinf(column.dropna().astype(float)).any()


def _data_sets() -> dict[str, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as folder:
        script, file = Path(folder, "collect.R"), Path(folder, "data.rds")
        script.write_text(COLLECT % MOST_ROWS)
        subprocess.run([find_rscript([]), script, file], check=True, capture_output=True)
        return readRDS(file)

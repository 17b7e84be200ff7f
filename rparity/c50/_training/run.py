"""A fit from beginning to end: sample, winnow, and build the classifiers."""

import time
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from rparity._core.errors import DataError
from rparity._core.runtime.job import Job
from rparity.c50._controls import C50Control
from rparity.c50._kernels.tree import Singles
from rparity.c50._training.boosting import Ensemble, boost
from rparity.c50._training.cases import Cases
from rparity.c50._training.costs import class_multipliers
from rparity.c50._training.sample import training_and_test_rows
from rparity.c50._training.trial import STEPS_PER_TRIAL, Task
from rparity.c50._training.winnowing import Winnowing, winnow
from rparity.c50._voting import Classifier

_BRIEF_VALUES = 100_000


@dataclass(frozen=True, eq=False)
class Result:
    """All that the texts and the predictions are made from."""

    control: C50Control
    trials: int  # as requested
    makes_rules: bool
    costs: Singles | None
    training: Cases
    test: Cases | None
    has_unknown_classes: tuple[bool, bool]  # among the training rows, and the test rows
    winnowing: Winnowing | None
    ensemble: Ensemble
    started: datetime
    seconds: float

    @property
    def classifiers(self) -> list[Classifier]:
        """Those of the trials that were kept."""
        return self.ensemble.built[: self.ensemble.kept]


def train(
    cases: Cases, control: C50Control, trials: int, makes_rules: bool, costs: Singles | None
) -> Result:
    """Fit the cases."""
    started, clock, test = datetime.now(), time.perf_counter(), None
    if control.sample:
        training_rows, test_rows = training_and_test_rows(
            len(cases), control.sample, control.seed or 0
        )
        cases, test = cases.take(training_rows), cases.take(test_rows)
    training = cases.classified()
    if not len(training):
        cause = (
            f"sample={control.sample} takes no row with a class"
            if control.sample
            else "the response is missing in every row"
        )
        raise DataError(f"No rows are left to fit: {cause}.")
    with Job("C5.0", trials * STEPS_PER_TRIAL, brief=training.values.size < _BRIEF_VALUES) as job:
        nothing = np.zeros(len(training.values), dtype=bool)
        multipliers = class_multipliers(training, costs)
        task = Task(training, control, makes_rules, costs, multipliers, nothing, job)
        winnowing = winnow(task) if control.winnow else None
        ensemble = boost(replace(task, excluded=winnowing.removed) if winnowing else task, trials)
    return Result(
        control=control,
        trials=trials,
        makes_rules=makes_rules,
        costs=costs,
        training=training,
        test=None if test is None else test.classified(),
        has_unknown_classes=(len(training) < len(cases), bool(test and (test.classes < 0).any())),
        winnowing=winnowing,
        ensemble=ensemble,
        started=started,
        seconds=time.perf_counter() - clock,
    )

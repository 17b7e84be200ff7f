"""After `rparity compile`, ordinary use calls no kernel with a signature that it did not."""

import contextlib

import numpy as np
import pandas as pd
import pytest

from rparity import RParityError, load_model
from rparity._core.runtime.kernel import _Kernel
from rparity.cli import main
from tests.engines import ALL, EXAMPLES, fitted, passengers


@pytest.fixture
def called(monkeypatch):
    signatures, call = set(), _Kernel.__call__

    def noted(kernel, *arguments):
        signatures.add((kernel, kernel.typeof_pyval(arguments)))
        return call(kernel, *arguments)

    monkeypatch.setattr(_Kernel, "__call__", noted)
    return signatures


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("engine", ALL)
def test_ordinary_use_compiles_nothing_more(engine, called, capsys, tmp_path):
    assert main(["compile", engine]) == 0
    assert capsys.readouterr().out.startswith(f"{engine}: ready")
    compiled, data = set(called), passengers(engine)
    frames = [data, data.iloc[::2]]
    if engine != "id3":
        from_a_matrix = pd.DataFrame(np.ascontiguousarray(data[["Age", "Fare"]]), copy=False)
        frames += [data.assign(Age=data["Age"].mask(data.index % 5 == 0))]
        frames += [data.assign(Age=from_a_matrix[0], Fare=data["Fare"].astype(int))]
    for rows in frames:
        with contextlib.suppress(RParityError):  # not all take missing values
            model = fitted(engine, rows, **EXAMPLES[engine].control if rows is data else {})
            model.save(tmp_path / "m.json", responses=True)
            for new in (*frames, data.head(1)):
                model.predict(new)
                load_model(tmp_path / "m.json").predict(new)
    assert [(kernel.__name__, types) for kernel, types in called - compiled] == []


def test_an_unknown_engine_is_refused(capsys):
    assert main(["compile", "rprt"]) == 2
    assert "Did you mean 'rpart'" in capsys.readouterr().err

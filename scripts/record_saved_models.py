"""Save and pickle each engine's example of tests/engines.py, beside what it prints and predicts.

    python -m scripts.record_saved_models tests/fixtures/released/models-1

Run it for each new format version or engine, with the oldest pandas, whose pickles all later ones
read. It leaves the files of an engine that has them, since those are never recorded again.
"""

import gzip
import json
import pickle
import sys
import warnings
from pathlib import Path

from rparity._core.model.engines import ENGINES
from tests.engines import NEED_RESPONSES, fitted, passengers, predicted


def record(engine: str, folder: Path) -> None:
    model = fitted(engine)
    model.save(folder / f"{engine}.json", responses=engine in NEED_RESPONSES)
    (folder / f"{engine}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(model), mtime=0))
    values = predicted(model, passengers(engine).head(20)).to_numpy().tolist()
    answers = json.dumps({"print": str(model), "predict": values})
    (folder / f"{engine}-answers.json").write_text(answers + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    (target := Path(sys.argv[1])).mkdir(exist_ok=True)
    for name in ENGINES:
        if not (target / f"{name}.json").exists():
            record(name, target)

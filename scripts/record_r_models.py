"""Have R fit and save each engine's example of tests/engines.py, into tests/fixtures/from_r/.

python -m scripts.record_r_models [ENGINE ...]
"""

import sys
from dataclasses import replace
from pathlib import Path

from rparity._core.values.names import quoted_text
from rparity.testing._ask import ask
from rparity.testing._question import question_about
from tests.engines import FROM_R, R_MODELS, fitted

# The fit runs as a script's would, so that the formula's environment is not saved with it.
SAVING = """
assign("data", data, globalenv())
eval(parse(text = {fit}), globalenv())
source({helper})
saveRDS(without_code(globalenv()$m), {path}, compress = "xz")
"""


def record(engine: str) -> None:
    question = question_about(fitted(engine), [])
    helper, path = Path(__file__).with_name("without_code.R").resolve(), R_MODELS / f"{engine}.rds"
    texts = {"fit": question.code, "helper": str(helper), "path": str(path)}
    code = SAVING.format(**{name: quoted_text(text) for name, text in texts.items()})
    ask(replace(question, code=code))


if __name__ == "__main__":
    R_MODELS.mkdir(exist_ok=True)
    for name in sys.argv[1:] or FROM_R:
        record(name)

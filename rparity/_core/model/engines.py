"""One record for each kind of model, from which everything else learns of it."""

import importlib.util
from dataclasses import dataclass
from typing import Any

from rparity._core.arguments import argument_names


@dataclass(frozen=True)
class Engine:
    """Where an engine's parts are. They are imported on first use."""

    module: str  # of rparity
    function: str
    control_function: str | None
    model_class: str
    r_package: str | None  # None if R has no such engine
    r_classes: tuple[str, ...] = ()  # those of R's saved objects that `_from_r` reads
    in_fit: bool = True  # whether `fit(engine=...)` and the command line offer it
    draws_together: bool = False  # whether `predict` draws node by node, and not row by row

    def load(self, name: str) -> Any:
        """One of its module's public names."""
        return getattr(importlib.import_module(f"rparity.{self.module}"), name)

    def fit(self, formula: Any, data: Any, /, **arguments: Any) -> Any:
        """The model that its function gives."""
        return self.load(self.function)(formula, data, **arguments)

    def arguments(self) -> list[str]:
        """What it takes after the formula and the data, controls included."""
        functions = [self.load(name) for name in (self.function, self.control_function) if name]
        return [name for name in argument_names(*functions) if name not in ("formula", "data")]


ENGINES = {
    # Trees
    "rpart": Engine("rpart", "rpart", "rpart_control", "Rpart", "rpart", ("rpart",)),
    # Conditional inference
    "ctree": Engine("party", "ctree", "ctree_control", "BinaryTree", "party", ("BinaryTree",)),
    "partykit": Engine(
        "partykit",
        "ctree",
        "ctree_control",
        "ConstParty",
        "partykit",
        ("constparty",),
        draws_together=True,
    ),
    "cforest": Engine("party", "cforest", "cforest_unbiased", "RandomForest", "party"),
    "partykit_cforest": Engine(
        "partykit", "cforest", "ctree_control", "Cforest", "partykit", draws_together=True
    ),
    # Quinlan's
    "c50": Engine("c50", "C5_0", "C5_0Control", "C50Model", "C50", ("C5.0",)),
    "j48": Engine("rweka", "J48", "Weka_control", "J48Tree", "RWeka", ("J48",)),
    "id3": Engine("rweka", "Id3", None, "Id3Tree", None),
    # Breiman's forest
    "randomForest": Engine(
        "randomforest", "randomForest", None, "RandomForest", "randomForest", ("randomForest",)
    ),
    # Regression
    "lm": Engine("stats", "lm", None, "Lm", "stats", ("lm",)),
    "aov": Engine("stats", "aov", None, "Aov", "stats", ("aov",), in_fit=False),
    "glm": Engine("stats", "glm", "glm_control", "Glm", "stats", ("glm",)),
    "glm_nb": Engine("mass", "glm_nb", None, "NegBin", "MASS", ("negbin",)),
    "polr": Engine("mass", "polr", None, "Polr", "MASS", ("polr",)),
    "multinom": Engine("nnet", "multinom", None, "Multinom", "nnet", ("multinom",)),
    # Survival
    "coxph": Engine(
        "survival", "coxph", "coxph_control", "Coxph", "survival", ("coxph", "coxph.null")
    ),
    "clogit": Engine("survival", "clogit", "coxph_control", "Clogit", "survival", ("clogit",)),
    "survreg": Engine(
        "survival", "survreg", "survreg_control", "Survreg", "survival", ("survreg",)
    ),
    # Others
    "naiveBayes": Engine("e1071", "naiveBayes", None, "NaiveBayes", "e1071", ("naiveBayes",)),
    "train": Engine("caret", "train", None, "Train", "caret", ("train",), in_fit=False),
}
ENGINES = {n: e for n, e in ENGINES.items() if importlib.util.find_spec(f"rparity.{e.module}")}
FIT_ENGINES = {name: engine for name, engine in ENGINES.items() if engine.in_fit}

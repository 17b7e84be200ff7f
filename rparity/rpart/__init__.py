"""R's packages rpart and rpart.plot: classification, regression, rate and survival trees."""

from rparity.rpart._classes import Rpart, rsq_rpart
from rparity.rpart._controls import RpartControl, rpart_control
from rparity.rpart._fit import rpart
from rparity.rpart._plots import fancyRpartPlot, prp, rpart_plot, show_prp_palettes
from rparity.rpart._rules import RpartRules, rpart_predict, rpart_rules

__all__ = [
    "Rpart",
    "RpartControl",
    "RpartRules",
    "fancyRpartPlot",
    "prp",
    "rpart",
    "rpart_control",
    "rpart_plot",
    "rpart_predict",
    "rpart_rules",
    "rsq_rpart",
    "show_prp_palettes",
]

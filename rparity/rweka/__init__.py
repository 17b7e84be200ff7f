"""R's package RWeka: Quinlan's C4.5 as `J48`, and its forerunner `Id3`. No Java is needed."""

from rparity.rweka._classes import Id3Tree, J48Tree
from rparity.rweka._controls import Weka_control, WekaControl
from rparity.rweka._evaluation import Evaluation
from rparity.rweka._fit import J48, Id3

__all__ = ["J48", "Evaluation", "Id3", "Id3Tree", "J48Tree", "WekaControl", "Weka_control"]

"""R's package RWeka: Quinlan's C4.5 as `J48`, and its forerunner `Id3`. No Java is needed."""

from rparity.rweka._controls import Weka_control
from rparity.rweka._fit import J48, Id3

__all__ = ["J48", "Id3", "Weka_control"]

"""The conditional inference trees and forests, beside scikit-learn's, which test nothing."""

from rparity import party, partykit
from workloads import Workload, classes, numbers, prediction
from workloads.randomforest import forest_of_classes, forest_of_numbers
from workloads.rpart import one_tree

WORKLOADS = [
    Workload(
        "party ctree, classes",
        50_000,
        classes,
        lambda d: party.ctree("y ~ .", d),
        "party::ctree(y ~ ., d)",
        ("party",),
        one_tree,
        "scikit-learn",
    ),
    Workload(
        "partykit ctree, numbers",
        50_000,
        numbers,
        lambda d: partykit.ctree("y ~ .", d),
        "partykit::ctree(y ~ ., d)",
        ("partykit",),
        one_tree,
        "scikit-learn",
    ),
    Workload(
        "party cforest, classes, 100 trees",
        3_000,
        classes,
        lambda d: party.cforest("y ~ .", d, ntree=100),
        "party::cforest(y ~ ., d, controls = party::cforest_unbiased(ntree = 100))",
        ("party",),
        forest_of_classes,
        "scikit-learn",
    ),
    Workload(
        "partykit cforest, numbers, 30 trees",
        3_000,
        numbers,
        lambda d: partykit.cforest("y ~ .", d, ntree=30),
        "partykit::cforest(y ~ ., d, ntree = 30)",
        ("partykit",),
        forest_of_numbers,
        "scikit-learn",
    ),
    prediction("party ctree", party.ctree, "party::ctree", "party"),
    prediction("partykit ctree", partykit.ctree, "partykit::ctree", "partykit"),
]

"""The conditional inference trees and forests, for which Python has no peer."""

from rparity import party, partykit
from workloads import Workload, classes, numbers

WORKLOADS = [
    Workload(
        "party ctree, classes",
        50_000,
        classes,
        lambda d: party.ctree("y ~ .", d),
        "party::ctree(y ~ ., d)",
        ("party",),
    ),
    Workload(
        "partykit ctree, numbers",
        50_000,
        numbers,
        lambda d: partykit.ctree("y ~ .", d),
        "partykit::ctree(y ~ ., d)",
        ("partykit",),
    ),
    Workload(
        "party cforest, classes, 100 trees",
        3_000,
        classes,
        lambda d: party.cforest("y ~ .", d, ntree=100),
        "party::cforest(y ~ ., d, controls = party::cforest_unbiased(ntree = 100))",
        ("party",),
    ),
    Workload(
        "partykit cforest, numbers, 30 trees",
        3_000,
        numbers,
        lambda d: partykit.cforest("y ~ .", d, ntree=30),
        "partykit::cforest(y ~ ., d, ntree = 30)",
        ("partykit",),
    ),
]

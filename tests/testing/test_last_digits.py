import pytest

from rparity.testing._last_digits import differing_lines


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (["a 0.1235"], ["a 0.1234"]),
        (["a 1.23e-05"], ["a 1.24e-05"]),
        (["        b", "a 1.2e-16"], ["         b", "a -3.1e-17"]),
    ],
)
def test_last_bits_may_show(theirs, ours):
    assert differing_lines(theirs, ours, 1e-10) == []


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (["1"], ["0.0001"]),
        (["0.12"], ["0.1201"]),
        (["0.1236"], ["0.1234"]),
        (["on 30 degrees"], ["on 31 degrees"]),
        (["a  0.1234"], ["a 0.1234"]),
        (["a  b"], ["a b"]),
        (["a  b", "", "1e-16"], ["a b", "", "3e-17"]),
    ],
)
def test_nothing_else_may(theirs, ours):
    assert differing_lines(theirs, ours, 1e-10) == [0]

import numpy as np
import pytest

from scripts.problems.data import random_data


@pytest.fixture
def complete():
    return random_data(np.random.default_rng(3), 90)


@pytest.fixture
def gappy():
    return random_data(np.random.default_rng(4), 90, missing=0.2)

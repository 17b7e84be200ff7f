import numpy as np
import pytest

from tests.samples import sample_data


@pytest.fixture
def lives():
    """Sixty rows with tied times, entry times, subjects and a few gaps."""
    data = sample_data(3, 160, 0.15).head(60)
    rows = np.arange(len(data))
    time = np.ceil(data["positive"] * 4)
    kept = data[["exposure", "status", "two", "grade", "whole_weight", "real_weight", "positive"]]
    return kept.assign(
        time=time,
        entry=np.floor(time * (rows * 7 % 10) / 14),
        x=np.sin(rows * 1.7).round(3),
        gappy=np.where(rows % 13 == 5, np.nan, np.cos(rows * 2.3).round(2)),
        arm=np.where(rows * 5 % 7 < 3, "new", "old"),
        subject=rows // 2,
    )

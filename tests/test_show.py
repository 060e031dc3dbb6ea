from collections import Counter

import numpy as np
import pytest

from autograder.checks import Failure, expect
from autograder.checks.show import show


def test_a_small_grid_of_whole_numbers_is_shown_row_by_row():
    assert len(show(np.eye(5, 11)).splitlines()) == 5
    assert show(np.eye(5, 11) / 3) == "array of shape (5, 11)"
    assert show(np.eye(7)) == "array of shape (7, 7)"


@pytest.mark.parametrize(
    ("got", "shown"),
    [
        ("3 passes", "3 passes"),
        (None, "None"),
        (Counter("aa"), "{'a': 2}"),
        ({"W": np.ones(99)}, "{'W': array of shape (99,)}"),
    ],
)
def test_expect_shows_text_as_it_is_and_values_in_short(got, shown):
    with pytest.raises(Failure) as caught:
        expect(False, "Wrong.", got)
    assert list(caught.value.explain()) == [("Got", shown)]

"""What a student is shown of a failure."""

from collections import Counter

import numpy as np
import pytest
from helpers import toy_with

from autograder.checks import Failure, expect, expect_close
from autograder.checks.show import assign, show


def test_a_small_grid_of_whole_numbers_is_shown_row_by_row():
    assert len(show(np.eye(5, 11)).splitlines()) == 5
    assert show(np.eye(5, 11) / 3) == "array of shape (5, 11)"
    assert show(np.eye(9)) == "array of shape (9, 9)"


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


def test_a_result_of_the_wrong_length_is_shown_beside_the_right_one():
    with pytest.raises(Failure, match=r"shape \(3,\), but has shape \(2,\)") as caught:
        expect_close([2, 0], [2, 0, 1], "kept")
    assert dict(caught.value.explain()) == {"Expected": "kept = [2, 0, 1]", "Got": "kept = [2, 0]"}


def test_each_of_a_few_arrays_has_its_own_lines():
    assert assign("frames", [np.ones(1, int)] * 2) == "frames[0] = [1]\nframes[1] = [1]"


def test_state_that_outlives_a_call_is_pointed_out(toy):
    keeps = toy_with("SEEN.append(x[0])\nif len(SEEN) > 2: return x + SEEN[0]", top="SEEN = []")
    toy.hand_in(keeps=keeps, wrong=toy_with("if len(x) > 2: return x + 1"))
    toy.grade()
    said = [toy.tests(each)["double_values"]["output"] for each in ("keeps", "wrong")]
    assert ["comes first" in text for text in said] == [True, False]

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import agreement
from agreement import Ratings

TABLE = [[1, 1, None], [2, 3, 2], [None, None, None], [3, 3, 3], [None, 1, None]]
ROWS = [(i, r, label) for i, row in enumerate(TABLE) for r, label in enumerate(row)]
RATED = {row for row in ROWS if row[2] is not None}


def rows(ratings):
    columns = ratings.item_codes, ratings.rater_codes, ratings.label_codes
    return {
        (ratings.items[i], ratings.raters[r], ratings.categories[k]) for i, r, k in zip(*columns, strict=True)
    }


@pytest.mark.parametrize(
    "column",
    [
        list,
        iter,
        np.array,
        pd.Series,
        pd.Categorical,
        lambda cells: np.array(cells, float),
        lambda cells: pd.array(cells, "Int64"),
        lambda cells: pd.array(cells, "Int64").astype(object),
        lambda cells: np.ma.masked_invalid(np.array(cells, float)),
        lambda cells: [" " if cell is None else cell for cell in cells],
        lambda cells: [float("nan") if cell is None else np.int8(cell) for cell in cells],
    ],
)
def test_every_kind_of_column_and_of_empty_cell_gives_the_same_ratings(column):
    ratings = Ratings.from_long(*map(column, zip(*ROWS, strict=True)))
    assert rows(ratings) == RATED
    assert (list(ratings.items), ratings.categories) == ([0, 1, 3, 4], (1, 2, 3))


@pytest.mark.parametrize(
    "kind",
    [
        list,
        np.array,
        pd.DataFrame,
        lambda table: np.array(table, float),
        lambda table: np.ma.masked_invalid(np.array(table, float)),
    ],
)
def test_a_wide_table_has_a_row_per_item(kind):
    ratings = Ratings.from_wide(kind(TABLE))
    assert (rows(ratings), list(ratings.items)) == (RATED, [0, 1, 3, 4])


def test_a_data_frame_names_items_raters_and_categories():
    frame = pd.DataFrame([[2, 0], [1, 1]], index=["007", "7"], columns=["NA", "b"])
    assert rows(Ratings.from_wide(frame)) == {
        ("007", "NA", 2),
        ("007", "b", 0),
        ("7", "NA", 1),
        ("7", "b", 1),
    }
    counts = Ratings.from_counts(frame)
    assert (list(counts.items), counts.categories, len(counts)) == (["007", "7"], ("NA", "b"), 4)


def test_codes_keep_the_order_of_their_names_and_drop_the_unrated():
    ratings = Ratings.from_codes([2, 0, 1], [1, 1, 0], [0, 1, -1], categories="yn", items="cba", raters="qp")
    assert rows(ratings) == {("a", "p", "y"), ("c", "p", "n")}
    assert (list(ratings.items), list(ratings.raters)) == (["c", "a"], ["p"])


@pytest.mark.parametrize("names", [[-5, 3, 4], [2**62, -(2**62), 0], [10**12, 7, 10**9]])
def test_any_whole_numbers_serve_as_names(names):
    column = np.tile(names, 200)
    assert rows(Ratings.from_long(column, column, column)) == {(name, name, name) for name in names}


def test_a_set_is_the_same_answer_in_any_order_and_an_empty_one_is_an_answer():
    ratings = Ratings.from_wide([[["Sky", "Car"], {"Car", "Sky"}], [[], frozenset()], [None, ["Car"]]])
    assert ratings.categories == (set(), {"Car"}, {"Car", "Sky"})
    assert agreement.krippendorff_alpha(ratings).value == 1


def test_an_ordered_pandas_category_declares_the_scale():
    labels = pd.Series(pd.Categorical(["high", "low"], ["low", "middle", "high"], ordered=True))
    assert Ratings.from_long([1, 1], "ab", labels).categories == ("low", "middle", "high")


def test_numbers_written_as_text_are_ordered_by_size():
    assert Ratings.from_wide([["10", "9"], ["-1", "9"]]).categories == ("-1", "9", "10")


def test_the_first_reading_is_the_first_that_is_not_missing():
    ratings = Ratings.from_long([1, 1, 1], ["r"] * 3, [None, "b", "a"])
    assert (rows(ratings), ratings.repeats, len(ratings.all_readings)) == ({(1, "r", "b")}, 1, 2)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Ratings.from_long([1], [1, 2], [1]), "differ in length"),
        (lambda: Ratings.from_long([None], [1], [1]), "without its item"),
        (lambda: Ratings.from_long([1], [1], [4], categories=[1, 2]), "4 is not among"),
        (lambda: Ratings.from_long([1], [1], [1], categories=[1, 1]), "twice"),
        (lambda: Ratings.from_long([1], [1], [1], repeats="last"), "first"),
        (lambda: Ratings.from_wide([[1, 2], [1]]), "Fill gaps"),
        (lambda: Ratings.from_counts([[1.5, 2]]), "whole numbers"),
        (lambda: Ratings.from_counts([[1, 2]], categories="abc"), "3 categories"),
        (lambda: Ratings.from_codes([0], [0], [2], categories="ab"), "from -1 to 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_importing_the_library_loads_neither_scipy_nor_django():
    code = "import sys, agreement; print({'scipy', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("per_item", [3, 7, 50])
@pytest.mark.parametrize("shuffled", [False, True])
def test_one_repeat_is_found_wherever_it_stands_in_a_long_file(per_item, shuffled):
    item, rater = np.divmod(np.arange(per_item * (70_000 // per_item)), per_item)
    order = np.random.default_rng(0).permutation(len(item)) if shuffled else slice(None)
    assert Ratings.from_long(item[order], rater[order], rater[order]).repeats == 0
    for first in 0, 2**16 // per_item * per_item, len(item) - per_item:
        again = rater.copy()
        again[first + per_item - 1] = 0
        assert Ratings.from_long(item[order], again[order], rater[order]).repeats == 1


@pytest.mark.parametrize("labels", [2, 5, 7, 15, 31, 40])
@pytest.mark.parametrize("largest", [3, 17, 70, 5000])
def test_patterns_hold_each_items_counts_however_large(labels, largest):
    generator = np.random.default_rng(0)
    counts = generator.integers(1, 3, (6, labels))[generator.integers(6, size=20)]
    for column in 0, -1:
        counts[3, column] = largest
        patterns = Ratings.from_counts(counts).patterns
        assert (patterns.tally.dense()[patterns.of_item] == counts).all()
        assert (np.bincount(patterns.of_item) == patterns.frequency).all()

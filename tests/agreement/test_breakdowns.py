"""Each breakdown equals the coefficient of the ratings that it picks out."""

from collections import Counter
from itertools import combinations
from statistics import fmean, stdev

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agreement
from agreement import Ratings
from tests.agreement import naive

seeds = given(st.integers(0, 10_000))
few = settings(max_examples=5)
SETS = naive.subsets_of("abcd", 3)
SCALES = pytest.mark.parametrize(
    ("distance", "scale"), [("nominal", "abc"), ("ordinal", [1, 2, 5, 7]), ("masi", SETS)]
)


def load(table):
    return Ratings.from_long(*zip(*naive.rows(table), strict=True))


def same(found, expected):
    assert found.reason == expected.reason
    assert [found.value, *found.interval()] == pytest.approx(
        [expected.value, *expected.interval()], nan_ok=True
    )


@pytest.mark.parametrize("scale", ["abcd", SETS], ids=["labels", "sets"])
@few
@seeds
def test_a_label_is_scored_against_all_the_rest(scale, seed):
    ratings = load(naive.draw(seed, scale))
    alphas, specific = agreement.alpha_by_label(ratings), agreement.specific_agreement(ratings)
    assert list(alphas) == list("abcd")
    for member in "abcd":
        chosen = ratings.relabel(lambda label, member=member: member in label)
        same(alphas[member], agreement.krippendorff_alpha(chosen))
        same(specific[member], agreement.positive_agreement(chosen))


@SCALES
@few
@seeds
def test_a_unit_is_scored_on_its_own_items(distance, scale, seed):
    ratings = load(naive.draw(seed, scale))
    units = {item: f"unit {int(item**0.5)}" for item in range(22)}
    found = agreement.alpha_by_group(ratings, units, distance)
    assert set(found) == {units[item] for item in ratings.items if item in units}
    for unit, alpha in found.items():
        own = ratings.select(items=[item for item in units if units[item] == unit])
        same(alpha, agreement.krippendorff_alpha(own, distance))


@SCALES
@few
@seeds
def test_raters_are_ranked_by_their_mean_pairwise_alpha(distance, scale, seed):
    table = naive.draw(seed, scale, missing=0.4)
    ratings, pairs = load(table), agreement.alpha_by_pair(load(table), distance)
    alphas = {rater: [] for rater in ratings.raters}
    for pair in combinations(ratings.raters, 2):
        shared = [item for item, labels in table.items() if set(pair) <= set(labels)]
        expected = agreement.krippendorff_alpha(ratings.select(items=shared, raters=pair), distance)
        if shared:
            same(pairs[pair[::-1]], expected)
        for rater in pair if expected.reason is None else ():
            alphas[rater].append(expected.value)
    ranking = agreement.rater_agreement(ratings, distance)
    means = sorted(map(fmean, alphas.values()), reverse=True)
    assert [entry.mean.value for entry in ranking] == pytest.approx(means)
    assert [entry.sd for entry in ranking] == pytest.approx([stdev(alphas[entry.rater]) for entry in ranking])


def test_a_raters_standard_error_is_that_of_a_jackknife_over_items():
    ratings = load(naive.draw(0, "abc", items=150, raters=4, missing=0.1))
    left_out = [agreement.rater_agreement(ratings.take(ratings.item_codes != item)) for item in range(150)]
    for entry in agreement.rater_agreement(ratings):
        values = [other.mean.value for ranking in left_out for other in ranking if other.rater == entry.rater]
        assert entry.mean.standard_error == pytest.approx(np.std(values) * 149**0.5, rel=0.03)


def test_many_raters_are_worked_through_in_batches_with_the_same_result():
    table = np.random.default_rng(0).integers(3, size=(40, 90))
    ratings = Ratings.from_wide(table)
    pairs, ranking = agreement.alpha_by_pair(ratings), agreement.rater_agreement(ratings)
    assert len(pairs) == 90 * 89 / 2
    same(pairs[88, 89], agreement.krippendorff_alpha(Ratings.from_wide(table[:, 88:])))
    (last,) = (entry for entry in ranking if entry.rater == 89)
    assert last.mean.value == pytest.approx(fmean(pairs[other, 89].value for other in range(89)))


def test_raters_who_share_no_item_have_a_reason():
    ratings = Ratings.from_wide([[0, None], [1, None], [None, 1], [None, 0]])
    assert "share no item" in agreement.alpha_by_pair(ratings)[0, 1].reason
    assert [entry.mean.as_dict()["value"] for entry in agreement.rater_agreement(ratings)] == [None, None]
    assert agreement.confusions(ratings) == []


@pytest.mark.parametrize("scale", ["abcd", SETS], ids=["labels", "sets"])
@few
@seeds
def test_confusions_count_the_pairs_of_ratings_that_swap_two_labels(scale, seed):
    table = naive.draw(seed, scale)
    pairs = [
        (set(a), set(b)) for labels in table.values() for a, b in combinations(labels.values(), 2) if a != b
    ]
    expected = Counter(tuple(sorted((x, y))) for a, b in pairs for x in a - b for y in b - a)
    found = agreement.confusions(load(table))
    assert {(entry.first, entry.second): entry.pairs for entry in found} == expected
    assert [entry.share.value for entry in found] == pytest.approx(
        [n / len(pairs) for _, n in expected.most_common()]
    )


def test_folding_merges_the_labels_not_kept_inside_sets_too():
    ratings = Ratings.from_wide([[{"a", "b"}, {"a", "c", "d"}], [set(), {"b"}]])
    assert agreement.fold_labels(ratings, ["a"]).categories == (set(), {"Other"}, {"a", "Other"})


@pytest.mark.parametrize("repeats", ["first", "keep"])
def test_a_second_reading_feeds_self_consistency_and_no_coefficient(repeats):
    table = naive.draw(3, "abc", missing=0)
    again = [(item, "r1", "abc"[item % 3]) for item in range(20)]
    third = [(item, "r1", "a") for item in range(5)]
    ratings = Ratings.from_long(*zip(*naive.rows(table), *again, *third, strict=True), repeats=repeats)
    assert ratings.repeats == 25
    for coefficient in agreement.fleiss_kappa, agreement.conger_kappa, agreement.krippendorff_alpha:
        same(coefficient(ratings), coefficient(load(table)))
    passes = {item: {1: table[item]["r1"], 2: label} for item, _, label in again}
    (found,) = agreement.self_consistency(ratings.select(raters=["r0", "r1"]))
    assert (found.rater, found.items) == ("r1", 20)
    assert found.alpha.value == pytest.approx(naive.alpha(passes))
    assert found.equal.value == pytest.approx(fmean(labels[1] == labels[2] for labels in passes.values()))


@pytest.mark.filterwarnings("error")
@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 5), st.integers(0, 2)), max_size=40))
def test_any_scrap_of_a_study_gives_finite_intervals_or_reasons(rows):
    ratings = Ratings.from_long(*np.array(rows, int).reshape(-1, 3).T)
    half = ratings.take(ratings.rater_codes % 2 == 0)
    comparison = agreement.compare_agreement([half, ratings], ratings.take(ratings.rater_codes % 2 == 1))
    estimates = [
        *(agreement.icc(ratings, form) for form in ("1", "2", "3", "1k", "2k", "3k")),
        *(agreement.krippendorff_alpha(ratings, name) for name in ("ordinal", "ratio", "masi")),
        *(f(ratings, "linear") for f in (agreement.fleiss_kappa, agreement.conger_kappa, agreement.gwet_ac)),
        agreement.mean_f(ratings),
        *agreement.alpha_by_label(ratings).values(),
        *agreement.specific_agreement(ratings).values(),
        *agreement.alpha_by_pair(ratings, "ordinal").values(),
        *agreement.alpha_by_group(ratings, {0: "a", 1: "a", 2: "b"}).values(),
        *(entry.mean for entry in agreement.rater_agreement(ratings)),
        *(entry.alpha for entry in agreement.self_consistency(ratings)),
        *(entry.share for entry in agreement.confusions(ratings)),
        agreement.alternative_annotator_test(ratings, dict.fromkeys(range(8), 1), min_items=2).advantage,
        comparison.first,
        comparison.difference,
    ]
    for estimate in estimates:
        low, high = estimate.interval()
        assert estimate.reason or -np.inf < low <= estimate.value <= high < np.inf

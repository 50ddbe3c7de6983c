"""Seeded ratings with gaps, against the textbook formulas and other packages."""

import tracemalloc
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agreement
from agreement import Ratings
from tests.agreement import naive

seeds = given(st.integers(0, 10_000))
few = settings(max_examples=12)
NUMBERS = [0, 1, 2, 4, 9]
SETS = naive.subsets_of("abcd", 3)
WEIGHTS = {
    None: lambda a, b: float(a == b),
    "linear": lambda a, b: 1 - abs(a - b) / 9,
    "quadratic": lambda a, b: 1 - (a - b) ** 2 / 81,
    "ratio": lambda a, b: 1 - naive.ratio(a, b),
}
DISTANCES = {
    "nominal": naive.nominal,
    "interval": lambda a, b: (a - b) ** 2,
    "linear": lambda a, b: abs(a - b),
    "ratio": naive.ratio,
}
CORRECTED = [
    agreement.fleiss_kappa,
    agreement.conger_kappa,
    agreement.gwet_ac,
    agreement.brennan_prediger,
    agreement.krippendorff_alpha,
    *(partial(agreement.icc, form=form) for form in ("1", "2", "3", "1k", "2k", "3k")),
]
EVERY = [*CORRECTED, agreement.percent_agreement, agreement.mean_f]


def load(table, **options):
    return Ratings.from_long(*zip(*naive.rows(table), strict=True), **options)


def close(expected):
    return pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("weights", WEIGHTS)
@few
@seeds
def test_the_kappa_family_follows_the_handbook_with_gaps_and_an_unused_point(weights, seed):
    table = naive.draw(seed, NUMBERS[:-1])
    ratings = load(table, categories=NUMBERS)
    for name, expected in naive.kappas(table, NUMBERS, WEIGHTS[weights]).items():
        assert getattr(agreement, name)(ratings, weights=weights).value == close(expected), name


@few
@seeds
def test_weights_can_be_a_function_or_a_matrix_of_agreement_or_of_disagreement(seed):
    ratings, weight = load(naive.draw(seed, NUMBERS), categories=NUMBERS), WEIGHTS["linear"]
    matrix = np.array([[weight(a, b) for a in NUMBERS] for b in NUMBERS])
    for coefficient in agreement.percent_agreement, agreement.gwet_ac, agreement.conger_kappa:
        for weights in weight, matrix, (9 - 9 * matrix).tolist():
            assert coefficient(ratings, weights).value == close(coefficient(ratings, "linear").value)


@few
@seeds
def test_alpha_follows_its_definition_for_every_distance(seed):
    table = naive.draw(seed, NUMBERS)
    for name, distance in (DISTANCES | {"ordinal": naive.ordinal(table)}).items():
        for argument in name, distance:
            assert agreement.krippendorff_alpha(load(table), argument).value == close(
                naive.alpha(table, distance)
            )


@few
@seeds
def test_label_sets_keep_the_empty_set_in_alpha_kappa_and_f(seed):
    table = naive.draw(seed, SETS)
    ratings = load(table)
    for name, distance in ("masi", naive.masi), ("jaccard", naive.jaccard):
        assert agreement.krippendorff_alpha(ratings, name).value == close(naive.alpha(table, distance))
    kappa = naive.kappas(table, ratings.categories, lambda a, b: 1 - naive.masi(a, b))["conger_kappa"]
    assert agreement.conger_kappa(ratings, "masi").value == close(kappa)
    assert agreement.mean_f(ratings).value == close(naive.mean_f(table))


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("masi", naive.subsets_of(range(16), 4)),
        ("jaccard", naive.subsets_of(range(70), 2)),
        ("masi", [frozenset(range(start, start + size)) for start in range(80) for size in range(1, 16)]),
        ("ratio", [0, *np.geomspace(1e-4, 1e5, 3000)]),
        ("ratio", list(1000 + np.arange(3000) / 1000)),
        ("interval", list(1e9 + np.arange(3000) / 8)),
        ("linear", list(np.linspace(5, -5, 3000))),
    ],
)
def test_the_short_cuts_for_thousands_of_labels_are_exact(name, scale):
    table = naive.draw(1, scale, items=170, raters=3, missing=0.1, accuracy=0.3)
    distance = (DISTANCES | {"masi": naive.masi, "jaccard": naive.jaccard})[name]
    expected, ratings = naive.alpha(table, distance), load(table, categories=scale)
    assert agreement.krippendorff_alpha(ratings, name).value == close(expected)
    assert agreement.krippendorff_alpha(ratings, distance).value == close(expected)


@pytest.mark.parametrize("distance", ["nominal", "ordinal", "interval", "ratio", "linear"])
def test_alpha_on_thousands_of_distinct_numbers_needs_memory_for_the_ratings_only(distance):
    generator = np.random.default_rng(0)
    table = generator.uniform(1, 2, (3000, 1)) + generator.uniform(0, 0.1, (3000, 3))
    tracemalloc.start()
    alpha = agreement.krippendorff_alpha(Ratings.from_wide(table), distance)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert alpha.value == close(0) if distance == "nominal" else alpha.value > 0.85
    assert peak < 600 * table.size


@few
@seeds
def test_iccs_with_gaps_equal_least_squares(seed):
    table = naive.draw(seed, NUMBERS, accuracy=0.8)
    assert {form: agreement.icc(load(table), form).value for form in naive.iccs(table)} == close(
        naive.iccs(table)
    )


def test_raters_who_differ_by_a_constant_are_perfectly_consistent_despite_gaps():
    table = np.add.outer([1.0, 5, 2, 8, 3, 9], [0, 10, 20])
    table[[0, 3, 4], [0, 2, 1]] = np.nan
    assert agreement.icc(Ratings.from_wide(table), 3).value == close(1)


@few
@seeds
def test_specific_agreement_counts_pairs(seed):
    table = naive.draw(seed, ["no", "yes"])
    pairs = [a + b for labels in naive.pairable(table) for a, b in combinations(sorted(labels), 2)]
    for coefficient, same in (agreement.positive_agreement, "yesyes"), (agreement.negative_agreement, "nono"):
        expected = 2 * pairs.count(same) / (2 * pairs.count(same) + pairs.count("noyes"))
        assert coefficient(load(table)).value == close(expected)


def test_peers_give_the_same_values():
    import krippendorff
    from nltk.metrics import AnnotationTask, masi_distance
    from sklearn.metrics import cohen_kappa_score
    from statsmodels.stats import inter_rater

    generator = np.random.default_rng(5)
    full = np.where(
        generator.random((80, 4)) < 0.6, generator.integers(1, 6, (80, 1)), generator.integers(1, 6, (80, 4))
    )
    gaps = np.where(generator.random(full.shape) < 0.3, np.nan, full)
    counts = inter_rater.aggregate_raters(full)[0]
    for ratings in Ratings.from_wide(full), Ratings.from_counts(counts):
        assert agreement.fleiss_kappa(ratings).value == close(inter_rater.fleiss_kappa(counts))
        assert agreement.brennan_prediger(ratings).value == close(inter_rater.fleiss_kappa(counts, "uniform"))
    for weights in None, "linear", "quadratic":
        expected = cohen_kappa_score(full[:, 0], full[:, 1], weights=weights)
        assert agreement.cohen_kappa(Ratings.from_wide(full[:, :2]), weights).value == close(expected)
    for level in "nominal", "ordinal", "interval", "ratio":
        expected = krippendorff.alpha(gaps.T, level_of_measurement=level)
        assert agreement.krippendorff_alpha(Ratings.from_wide(gaps), level).value == close(expected)
    table = naive.draw(5, SETS[1:])
    task = AnnotationTask([(rater, item, label) for item, rater, label in naive.rows(table)], masi_distance)
    assert agreement.krippendorff_alpha(load(table), "masi").value == close(task.alpha())


@few
@seeds
def test_order_and_names_change_neither_values_nor_intervals(seed):
    rows = naive.rows(naive.draw(seed, NUMBERS, accuracy=0.8))
    mixed = [rows[place] for place in np.random.default_rng(seed).permutation(len(rows))]
    ratings = Ratings.from_long(*zip(*rows, strict=True))
    moved = Ratings.from_long(
        *zip(*((f"i{-i}", r[::-1], 7 - 3 * label) for i, r, label in mixed), strict=True)
    )
    for coefficient in [*EVERY, partial(agreement.krippendorff_alpha, distance="ordinal")]:
        assert coefficient(moved).as_dict() == close(coefficient(ratings).as_dict())


@pytest.mark.parametrize("coefficient", CORRECTED)
@pytest.mark.parametrize("no", [0, 0.1, "no", frozenset()])
def test_nothing_is_corrected_for_chance_when_everyone_always_says_no(coefficient, no):
    estimate = coefficient(Ratings.from_wide([[no] * 3] * 40))
    assert np.isnan([estimate.value, *estimate.interval()]).all()
    assert estimate.as_dict() == {"value": None, "reason": estimate.reason}
    assert "the same" in estimate.reason


@pytest.mark.parametrize("distance", ["nominal", "ordinal", "interval", "linear", "ratio", "masi"])
def test_a_declared_scale_does_not_make_constant_ratings_agree(distance):
    ratings = Ratings.from_wide([[0.3, 0.3, 0.3], [0.3, 0.3, None]] * 7, categories=[0.1, 0.3, 0.7])
    assert "the same" in agreement.krippendorff_alpha(ratings, distance).reason
    for coefficient in agreement.fleiss_kappa, agreement.conger_kappa:
        assert "the same" in coefficient(ratings, distance.replace("ordinal", "quadratic")).reason


@pytest.mark.parametrize("coefficient", [*EVERY, agreement.cohen_kappa])
@pytest.mark.parametrize(
    ("table", "reason"),
    [([[0, None], [1, None], [None, 1], [None, 0]], "No item"), ([[0, 1]], "one item"), ([], "No item")],
    ids=["no shared item", "one item", "no ratings"],
)
def test_too_little_overlap_is_a_reason_and_never_a_number(coefficient, table, reason):
    estimate = coefficient(Ratings.from_wide(table))
    assert np.isnan(estimate.value)
    assert reason in estimate.reason


def test_a_rare_concept_shows_high_raw_agreement_beside_a_kappa_near_zero():
    ratings = Ratings.from_wide([[0, 0]] * 294 + [[0, 1], [1, 0]] * 3)
    assert agreement.percent_agreement(ratings).value == close(0.98)
    assert agreement.fleiss_kappa(ratings).value == close(-1 / 99)
    assert agreement.positive_agreement(ratings).value == 0
    assert "rare" in agreement.fleiss_kappa(ratings).caution


def test_coefficients_that_need_raters_say_so():
    counts = Ratings.from_counts([[2, 1], [0, 3], [3, 0]])
    for coefficient in agreement.conger_kappa, agreement.mean_f, partial(agreement.icc, form="2"):
        assert "who gave" in coefficient(counts).reason
    assert "Conger" in agreement.cohen_kappa(Ratings.from_wide([[0, 0, 1], [1, 1, 1]])).reason


def test_words_are_ordered_by_their_declared_scale_and_never_by_the_alphabet():
    scale = ["low", "middle", "high"]
    table = naive.draw(2, scale)
    with pytest.raises(ValueError, match="categories="):
        agreement.krippendorff_alpha(load(table), "ordinal")
    ranked = load(table).relabel(scale.index)
    for distance in "ordinal", "interval":
        found = agreement.krippendorff_alpha(load(table, categories=scale), distance)
        assert found.value == close(agreement.krippendorff_alpha(ranked, distance).value)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("cubic", "one of nominal"),
        ([[1]], "2 by 2"),
        ([[1, 0.5], [0, 1]], "both directions"),
        ([[1, 2], [2, 1]], "no more elsewhere"),
        ("ratio", "starts at 0"),
    ],
)
def test_weights_that_make_no_sense_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        agreement.fleiss_kappa(Ratings.from_wide([[-1, 1], [1, 1]]), weights)

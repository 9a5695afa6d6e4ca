"""What each picture draws."""

import datetime as dt

import daybits as db
import matplotlib.figure
import numpy as np
import pytest

MONDAY = dt.date(2026, 5, 4)
NAMES = ["visit", "cart", "$\\frac{$"]


def activity(users_by_day, days=18):
    """The users of each day, counted from Monday."""
    pairs = [(uid, MONDAY + dt.timedelta(at)) for at, uids in users_by_day.items() for uid in uids]
    return db.Activity.from_events(
        *zip(*pairs, strict=True), start=MONDAY, end=MONDAY + dt.timedelta(days - 1)
    )


VISIT = activity({0: range(10), 7: range(10, 14)})
CART = activity({1: range(5), 7: [10, 11]})
BUY = activity({1: [0], 2: [1, 2], 7: [10]})
ARMS = {"odd": VISIT.select(range(1, 14, 2)), "even": VISIT.select(range(0, 14, 2))}


def returns(**options):
    return VISIT.retention(cohort="first_seen", then=CART, by=ARMS, **options)


def drawn(table):
    figure = matplotlib.figure.Figure()
    ax = table.plot(figure.subplots())
    figure.draw_without_rendering()
    return ax


def texts(artists):
    return [artist.get_text() for artist in artists]


def legend(ax):
    return texts(ax.get_legend().get_texts())


def heights(ax):
    return [[bar.get_height() for bar in bars] for bars in ax.containers]


def test_a_funnel_names_its_steps_and_their_drop_off():
    ax = drawn(VISIT.funnel([CART, BUY], 2, names=NAMES))
    assert texts(ax.get_yticklabels()) == NAMES
    assert texts(ax.texts) == ["14", "7 (50%), 50% drop-off", "4 (29%), 43% drop-off"]
    reached, lost = ([bar.get_width() * 14 for bar in bars] for bars in ax.containers)
    assert reached == pytest.approx([14, 7, 4]) and lost == pytest.approx([7, 3])


def test_a_rare_step_is_not_rounded_to_nobody():
    ax = drawn(activity({0: range(1000)}, 1).funnel([activity({0: [1]}, 1)], 0))
    assert texts(ax.texts)[1] == "1 (<1%), >99% drop-off"


def test_a_funnel_by_period_has_a_line_for_each_later_step_or_each_group():
    ax = drawn(VISIT.funnel([CART, BUY], 2, names=NAMES, period="week"))
    assert legend(ax) == NAMES[1:]
    assert [list(line.get_ydata()) for line in ax.lines] == [[0.5, 0.5], [0.3, 0.25]]
    ax = drawn(VISIT.funnel([CART, BUY], 2, names=NAMES, period="week", by=ARMS))
    assert legend(ax) == ["odd", "even"]
    assert [list(line.get_ydata()) for line in ax.lines] == [[0.2, 0], [0.4, 0.5]]


def test_days_to_convert_are_bars_that_do_not_overlap():
    assert heights(drawn(VISIT.funnel_days([CART, BUY], 2))) == [[1, 1, 2]]
    ax = drawn(VISIT.funnel_days([CART, BUY], 2, by=ARMS))
    assert heights(ax) == [[0, 0, 1], [1, 1, 1]]
    for odd, even in zip(*ax.containers, strict=True):
        assert odd.get_x() + odd.get_width() <= even.get_x() + 1e-9


def test_a_triangle_leaves_out_empty_cohorts_and_says_so():
    ax = drawn(VISIT.retention(cohort="first_seen", then=CART))
    assert texts(ax.get_yticklabels()) == ["2026-05-04  (10)", "2026-05-11  (4)"]
    assert ax.images[0].get_array()[:, :2].tolist() == [[0, 0.5], [0.5, 0]]
    assert "without 16 empty" in ax.get_ylabel()


def test_the_largest_groups_are_named_and_the_others_are_not_added_up():
    everyone = activity({0: range(37), 1: range(37)}, days=2)
    nested = {size: everyone.select(range(size)) for size in range(1, 38)}
    expected = [*map(str, range(31, 38)), "30 other groups"]
    ax = drawn(everyone.active(by=nested))
    assert legend(ax) == expected
    assert sorted(line.get_ydata()[0] for line in ax.lines) == list(nested)
    colours = {line.get_label(): line.get_color() for line in ax.lines}
    assert [handle.get_color() for handle in ax.get_legend().legend_handles] == [
        colours[label] for label in expected
    ]
    assert len({line.get_color() for line in ax.lines}) == 8
    for table in [
        everyone.retention(by=nested),
        everyone.retention(brackets=[1], by=nested),
        everyone.funnel([activity({0: [0]}, days=2)], 0, by=nested),
    ]:
        assert legend(drawn(table)) == expected


def test_equal_groups_show_through_each_other_even_with_long_names():
    twins = {"x" * 50 + end: ARMS["odd"] for end in "ab"}
    ax = drawn(VISIT.active(by=twins))
    under, over = ax.lines
    assert over.is_dashed() and not under.is_dashed()
    assert over.get_markersize() < under.get_markersize()
    assert len(legend(ax)) == 2


def test_brackets_of_groups_and_their_average_are_the_same_bars():
    table = returns(brackets=[0, (1, 2)])
    for ax in map(drawn, [table, table.average()]):
        assert texts(ax.get_xticklabels()) == ["D0", "D1-2"]
        np.testing.assert_allclose(heights(ax), [[1 / 7, 2 / 7], [1 / 7, 3 / 7]])


@pytest.mark.parametrize(
    ("ask", "ticks", "rows"),
    [
        (lambda: VISIT.funnel([CART, BUY], 2, names=NAMES, by=ARMS), NAMES[1:], [1, 2]),
        (
            lambda: VISIT.funnel([CART, BUY], 2, period="week", by=ARMS),
            ["2026-05-04", "2026-05-11"],
            [2, 5],
        ),
        (lambda: returns(max_age=1).average(), ["0", "1"], [0, 1]),
        (lambda: returns(brackets=[(1, 2)]).average(), ["D1-2"], [0]),
    ],
)
def test_a_comparison_draws_its_intervals_and_zero(ask, ticks, rows):
    table = ask().compare("odd")
    ax = drawn(table)
    points, zero = ax.lines
    assert texts(ax.get_xticklabels()) == ticks and list(zero.get_ydata()) == [0, 0]
    np.testing.assert_allclose(points.get_ydata(), 100 * table["difference"][rows])
    ends = np.array(ax.collections[0].get_segments())[:, :, 1]
    np.testing.assert_allclose(ends.T / 100, [table["low"][rows], table["high"][rows]])


def test_a_comparison_shows_signed_percentage_points():
    table = VISIT.funnel([CART, BUY], 2, by=ARMS).compare("odd")
    assert "+28.6 pp" in repr(table) and "+28.6 pp" in table._repr_html_()


@pytest.mark.parametrize("by", [None, {"<img>": b"", NAMES[2]: b"\xff"}], ids=["all", "hostile"])
def test_funnels_averages_and_comparisons_show_and_plot_with_nobody_in_them(by):
    nobody = VISIT - VISIT
    funnel = {"names": ["<img>", NAMES[2]], "partial": True, "by": by}
    comparable = [
        nobody.funnel([CART], 2, **funnel),
        VISIT.funnel([nobody], 2, period="week", **funnel),
        VISIT.retention(cohort="first_seen", brackets=[1, (1, 3)], by=by).average(),
    ]
    comparisons = [table.compare("<img>") for table in comparable if by]
    for table in [*comparable, *comparisons, VISIT.funnel_days([nobody], 2, by=by)]:
        assert "<img" not in table._repr_html_() and repr(table).startswith(table.title)
        assert drawn(table).has_data()

"""What a notebook shows."""

import datetime as dt

import daybits as db
import matplotlib.figure
import nbclient
import nbformat
import pytest
from sample import ACTIVE, DAILY, END, START, daily_keys
from servers import ROOT

HOSTILE = "<img src=x> $\\frac{$"


def tables(activity):
    return [
        activity.active(),
        activity.active(400),
        activity.stickiness(period="week"),
        activity.retention(),
        activity.retention(cohort="first_seen", period="week"),
        activity.retention().average(),
        activity.lifecycle(),
        activity.days_active(activity.start, activity.end),
        activity.streak_histogram(activity.end),
        activity.streaks(activity.end),
        activity.leaderboard(activity.end, 1000),
        activity.users(activity.end),
        *(
            table
            for by in (None, {HOSTILE: b"\xff", "_b": b""})
            for table in [
                activity.funnel([activity], 2, same_day=False, partial=True, by=by),
                activity.retention(period="month", partial=True, by=by),
                activity.retention(brackets=[0, (1, 3)], period="week", partial=True, by=by),
                activity.lifecycle("week", partial=True, by=by),
                activity.active(7, partial=True, by=by),
                activity.rewards(reward_every=2, by=by),
                activity.streak_histogram(activity.end, by=by),
            ]
        ),
    ]


@pytest.mark.parametrize(
    "activity",
    [
        db.Activity.from_keys(daily_keys(), DAILY),
        db.Activity.from_days({START: b""}),
        db.Activity.from_events(
            [HOSTILE * 999] * 2, [START, END + dt.timedelta(99)], ids=db.IdMap()
        ),
    ],
    ids=["usual", "nobody", "hostile"],
)
def test_every_table_shows_and_plots(activity):
    for table in tables(activity):
        html = table._repr_html_()
        assert table.title in html and "<img" not in html and len(html) < 100_000
        assert repr(table).startswith(table.title) and len(repr(table)) < 5000
        assert "<img" not in table.to_html()
        figure = matplotlib.figure.Figure()
        ax = figure.subplots()
        assert table.plot(ax) is ax
        assert ax.has_data() == (len(table) > 0) or table.kind in ("streaks", "users")
        figure.draw_without_rendering()


def test_bitmaps_and_sign_ins_are_bounded():
    assert db.Bitmap(b"\x90\x40")._repr_html_().count("rgba") == 3
    assert "first 32 of 1,000,000 bytes" in db.Bitmap(bytes(1_000_000))._repr_html_()
    assert db.SignIns.from_months({"2026-05": b"\xe0"})._repr_html_().count("rgba") == 3
    assert db.SignIns.from_dates(["0001-01-01", "9999-12-31"])._repr_html_().count("<table") == 12
    assert "No day" in db.SignIns.from_dates([])._repr_html_()


def test_the_example_notebook_runs():
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", 4)
    nbclient.execute(notebook, cwd=ROOT / "examples")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 7
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_a_plot_draws_the_tables_own_numbers():
    activity = db.Activity.from_keys(daily_keys(), DAILY)
    [line] = activity.active().plot(matplotlib.figure.Figure().subplots()).lines
    assert list(line.get_ydata()) == ACTIVE.sum(axis=1).tolist()
    bars = activity.days_active(START, END).plot(matplotlib.figure.Figure().subplots()).patches
    days = ACTIVE.sum(axis=0)
    assert [bar.get_height() for bar in bars] == [(days == n + 1).sum() for n in range(len(ACTIVE))]


def test_a_long_table_shows_both_ends_and_says_what_it_cut():
    activity = db.Activity.from_events([1, 1], [START, START + dt.timedelta(99)])
    text = repr(activity.active(where=b"\x40"))
    assert all(part in text for part in ["among 1 selected", "of 100 rows", f"{activity.end}  "])
    triangle = activity.retention()
    assert "15 of 100 cohorts. The first 16 of 100 ages" in triangle._repr_html_()
    assert triangle.to_html().count("<tr") == 101


def test_pivots():
    activity = db.Activity.from_events([1, 2, 1], [START, START, START + dt.timedelta(1)])
    assert activity.retention().pivot().iloc[0].tolist() == [1, 0.5]
    assert activity.retention(brackets=[(0, 1), 1]).pivot("retained").iloc[0].to_dict() == {
        "D0-1": 2,
        "D1": 1,
    }
    groups = {"z": activity.select([1]), "a": activity.select([2])}
    assert activity.active(by=groups).pivot().to_dict("list") == {"z": [1, 1], "a": [1, 0]}
    with pytest.raises(db.Error, match="groups"):
        activity.active().pivot()


def test_a_plot_has_its_label_its_filter_and_its_whole_title():
    activity = db.Activity.from_keys(daily_keys(), DAILY)
    figure = matplotlib.figure.Figure(figsize=(4, 3), layout="constrained")
    ax = activity.active(7, partial=True, where=b"\xff").plot(figure.subplots(), label="WAU")
    figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["WAU", "unfinished"]
    assert ax._left_title.get_window_extent().x1 <= figure.bbox.x1
    assert "selected users" in ax.get_title("left").replace("\n", " ")


def test_stickiness_with_no_window_warns():
    with pytest.warns(db.DataWarning, match="window=30"):
        db.Activity.from_days({START: b"\x80"}).stickiness()

import random
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctn.report.dates import period_of, read_days
from mctn.report.groups import Results


def group(scores_by_name):
    names = [name for name, scores in scores_by_name.items() for _ in scores]
    scores = [score for scores in scores_by_name.values() for score in scores]
    return Results(scores, ["neutral"] * len(scores)).group(names)


def test_an_agent_with_three_calls_is_not_ranked_on_noise():
    groups = group(
        {
            "lucky": [1.5] * 3,
            "unlucky": [-1.5] * 3,
            "good": [-0.2, 1.8] * 50,
            "poor": [-1.8, 0.2] * 50,
        }
    )
    assert [(one.group, one.compared) for one in groups] == [
        ("poor", "worse"),
        ("unlucky", None),
        ("lucky", None),
        ("good", "better"),
    ]


def test_where_no_group_is_sure_a_small_one_still_does_not_lead():
    groups = group({"new": [-0.5, -1, -1.5], "low": [-1.3, 0.7] * 20, "high": [-0.6, 1.4] * 20})
    assert [one.group for one in groups] == ["low", "new", "high"]


@pytest.mark.parametrize("calls", [1, 3, 10, 200])
def test_the_interval_holds_the_true_mean_19_times_in_20(calls):
    draw = random.Random(calls)
    # Mostly content, with some furious: its mean is 0.3.
    groups = group({str(n): draw.choices([-2.5, 0, 2], [2, 4, 4], k=calls) for n in range(1000)})
    held = sum(one.low <= 0.3 <= one.high for one in groups) / len(groups)
    assert held >= 0.93
    assert calls < 200 or held <= 0.97


@given(st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.none() | st.floats(-3, 3))))
def test_every_scored_row_is_in_exactly_one_group(rows):
    results = Results([score for _, score in rows], ["neutral"] * len(rows))
    groups = results.group([name for name, _ in rows])
    scored = [at for at, (_, score) in enumerate(rows) if score is not None]
    assert sorted(at for one in groups for at in one.rows) == scored
    assert all(-3 <= one.low <= one.score <= one.high <= 3 for one in groups)
    assert all(one.count == one.neutral == len(one.rows) for one in groups)


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%d", "%Y-%m-%dT23:59:00+02:00", "%Y/%m/%d 10:00", "%Y%m%d"),
        *("%d/%m/%Y", "%m/%d/%Y 4:05 PM", "%d.%m.%y", "%m/%d/%y, 10:00", "%d-%b-%y"),
        *("%B %d, %Y", "%d %B %Y", "%a, %d %b %Y 10:00:00 GMT", "%a %b %d 10:00:00 +0000 %Y"),
    ],
)
@pytest.mark.parametrize("days", [5, 60])
def test_dates_as_people_save_them(layout, days):
    expected = {(d := date(2026, 3, 2) + timedelta(n)).strftime(layout): d for n in range(days)}
    assert read_days([*expected, "n/a", "1.2.3"], bare_numbers=True) == expected


@pytest.mark.parametrize("number", ["1772625600", "1772625600000", "1772625600.5"])
def test_a_bare_number_is_a_time_only_where_one_is_expected(number):
    assert read_days([number], bare_numbers=True) == {number: date(2026, 3, 4)}
    assert read_days([number], bare_numbers=False) == {}


def test_a_week_is_named_by_its_monday_even_across_the_new_year():
    periods = [period_of(date(2027, 1, 3), period) for period in ("day", "week", "month")]
    assert periods == ["2027-01-03", "2026-12-28", "2027-01"]


def test_a_column_may_mix_its_spellings():
    spellings = ["2026-03-04T23:30-05:00", "2026/03/04", "04/03/2026", "March 4, 2026", "4 Mar 26"]
    days = read_days([*spellings, "2026-03-05", "25/03/2026"], bare_numbers=True)
    assert [day.isoformat() for day in days.values()] == [
        *["2026-03-04"] * len(spellings),
        *("2026-03-05", "2026-03-25"),
    ]

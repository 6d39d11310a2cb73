import json
from pathlib import Path

import msgspec
import pandas as pd
import pytest

from mctn.errors import InputError
from mctn.report import File, Report, find_files, read_report
from mctn.schema import Target, to_json

ANGRY, HAPPY = "This is terrible and I am furious.", "Wonderful, I love it."
BROKEN = File("broken.vtt", b"WEBVTT\n\n00:01.000 -> 00:02.000\nHi\n")


def make_report(model, files, **options):
    draft = read_report(files, **options)
    return draft.finish(draft.score(model), model)


def call(name, words, agent="Agent"):
    return File(name, f"{agent}: How can I help?\nCustomer: {words}\n".encode())


def reviews(header, rows):
    lines = [header, *(",".join(f'"{cell}"' for cell in row) for row in rows)]
    return [File("reviews.csv", "\n".join(lines).encode())]


def test_calls_are_ranked_and_each_leads_to_its_sentences(fast):
    report = make_report(fast, [call("a.txt", HAPPY), BROKEN, call("b.txt", ANGRY)])
    assert [(row["rank"], row["source"]) for row in report.rows] == [(1, "b.txt"), (2, "a.txt")]
    for row, detail in zip(report.rows, report.details, strict=True):
        quoted = detail.segments[detail.quote]
        assert (quoted.text, detail.speakers[quoted.speaker].role) == (row["quote"], "customer")
    assert [(problem.source, problem.code) for problem in report.failed] == [
        ("broken.vtt", "broken_file")
    ]
    assert msgspec.json.decode(to_json(report), type=Report) == report


def test_with_nothing_to_report_the_cause_is_raised(fast):
    with pytest.raises(InputError, match="Line 3"):
        make_report(fast, [BROKEN])
    with pytest.raises(InputError, match="no calls"):
        make_report(fast, [])


def test_reviews_are_rows_and_one_with_no_words_comes_last(fast):
    report = make_report(fast, reviews("Score,review", [(5, HAPPY), (3, ""), (1, ANGRY)]))
    assert (report.unit, report.columns) == ("row", {"text": "review"})
    assert report.fields == ["input_Score"]
    assert [(row["input_Score"], row["row"], row["rank"]) for row in report.rows] == [
        ("1", 4, 1),
        ("5", 2, 2),
        ("3", 3, None),
    ]
    assert (report.rows[2]["error"]["code"], report.summary.count) == ("empty_input", 2)


@pytest.mark.parametrize(("step", "period"), [(1, "day"), (32, "week"), (400, "month")])
def test_it_finds_the_columns_to_compare_and_the_dates(fast, step, period):
    rows = [
        (
            n,
            5550100000 + n,
            "ab"[n % 2],
            f"{2000 + n}-01-01",
            1772625600 + 86400 * step * (n // 3),
            HAPPY,
        )
        for n in range(6)
    ]
    report = make_report(fast, reviews("id,phone,shop,joined,created,review", rows))
    assert [grouping.by for grouping in report.groupings] == ["shop"]
    assert report.trend.by == f"created:{period}"
    assert [group.count for group in report.trend.groups] == [3, 3]
    for group in report.groupings[0].groups:
        assert {report.rows[at]["shop"] for at in group.rows} == {group.group}


def test_grouping_by_a_column_that_shares_a_name_with_ours(fast):
    files = reviews("score,review", [(5, HAPPY), (5, HAPPY), (1, ANGRY)])
    for name in ("score", "input_score"):
        report = make_report(fast, files, group_by=name)
        assert [(row["input_score"], row["count"]) for row in report.groups] == [("1", 1), ("5", 2)]
        assert [grouping.by for grouping in report.groupings] == ["input_score"]


def test_a_folder_tells_the_team_the_day_and_the_agent(fast, tmp_path):
    calls = {"sales/2026-03-02.txt": "Ann", "sales/GMT20260303-1.txt": "Bo", "care/3.txt": "Ann"}
    for name, agent in calls.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(call(name, HAPPY, f"{agent} (Support)").source)
    (tmp_path / "call.mp3").touch()
    report = make_report(fast, find_files([tmp_path]))
    assert [grouping.by for grouping in report.groupings] == ["folder", "agent_speaker"]
    assert [group.group for group in report.trend.groups] == ["2026-03-02", "2026-03-03", None]
    assert [Path(problem.source).name for problem in report.skipped] == ["call.mp3"]


def test_an_uploaded_folder_is_treated_like_one_on_disk(fast):
    contents = {
        "calls/sales/a.txt": call("", HAPPY).source,
        "calls/README.txt": b"These are last week's calls.",
        "calls/out.csv": b"text,score,label,p_negative,p_neutral,p_positive\ngood,2,,,,\n",
    }
    report = make_report(fast, [File.uploaded(*named, None) for named in contents.items()])
    assert [row["folder"] for row in report.rows] == ["sales"]
    assert [problem.code for problem in report.skipped] == ["other_file", "own_output"]


def test_a_call_that_changed_hands_is_grouped_with_its_first_agent(fast):
    rows = [(1, "Ann", "Agent", "Hi."), (1, "Bo", "Customer", ANGRY), (2, "Bo", "Customer", HAPPY)]
    report = make_report(fast, reviews("call_id,owner,speaker,text", rows), group_by="owner")
    assert [(row["owner"], row["negative"]) for row in report.groups] == [("Ann", 1), ("Bo", 0)]


def test_any_value_of_a_users_goes_into_json(fast):
    line = rb'{"text": "good \ud83d", "a\ud83d": "\ud83d", "nan": NaN, "deep": {"b": [1]}}'
    (row,) = json.loads(to_json(make_report(fast, [File("\udcff.jsonl", line)])))["rows"]
    assert (row["source"], row["a?"], row["deep"]) == ("?.jsonl", "?", '{"b": [1]}')


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"max_segments": 3}, "too_many_segments"),
        ({"group_by": "queue"}, "unknown_column"),
        ({"customer": "Tom"}, "unknown_speaker"),
    ],
)
def test_refusals_come_before_any_scoring(options, code):
    with pytest.raises(InputError) as refusal:
        read_report([call("a.txt", HAPPY), call("b.txt", ANGRY)], **options)
    assert refusal.value.code == code


def test_one_model_scores_a_whole_report(fast, base):
    german = "Das war wirklich nicht gut und ich bin sehr müde, weil niemand mir geholfen hat."

    def chosen(files):
        return read_report(files).choose_model(fast, multilingual=base)

    assert chosen([call("a.txt", HAPPY), call("b.txt", german)]) is base
    assert chosen(reviews("review", [[HAPPY]] * 9 + [[german]])) is base
    assert chosen(reviews("review", [[HAPPY]] * 99 + [[german]])) is fast


def test_topics_merge_across_calls_and_leave_out_what_agents_say(fast):
    def finding_targets(text):
        words = {"help": 1.0, "Battery": -2.0, "batteries": -1.0, "screen": 2.0, " it": 2.0}
        targets = [
            Target(
                word, text.index(word), len(word), score, "negative" if score < 0 else "positive"
            )
            for word, score in words.items()
            if word in text
        ]
        return msgspec.structs.replace(fast.predict(text), targets=targets)

    long = "well " * 100 + "the Battery died " + "again " * 100
    files = [call("a.txt", "I love it, and the screen. The batteries are weak.")]
    draft = read_report([*files, *reviews("id,review", [(1, long)])], group_by="topic")
    report = draft.finish([finding_targets(said.text) for said in draft.utterances], fast)
    battery, screen = report.topics
    assert (battery.topic, battery.count, battery.negative, battery.score) == (
        "battery",
        2,
        2,
        -1.5,
    )
    assert (battery.praise, screen.praise) == (None, "I love it, and the screen.")
    assert "the Battery died" in battery.complaint and len(battery.complaint) < 300
    row, segment, _ = battery.mentions[1]
    assert report.details[row].segments[segment].text == "The batteries are weak."
    assert [(row["topic"], row["count"]) for row in report.groups] == [
        ("battery", 2),
        ("screen", 1),
    ]


def test_a_chats_day_is_its_first_messages_read_with_the_whole_column(fast):
    rows = [
        (day, f"{day}/03/2026 10:0{minute}", speaker, HAPPY)
        for day in (4, 20)
        for minute, speaker in enumerate(["Agent", "Customer"])
    ]
    files = reviews("call_id,timestamp,speaker,text", rows)
    report = make_report(fast, files, group_by="timestamp:month")
    assert [(row["timestamp"], row["count"]) for row in report.groups] == [("2026-03", 2)]


def test_columns_with_the_same_name_are_all_kept(fast):
    report = make_report(fast, reviews("shop,shop,shop_2,review", [("a", "b", "c", HAPPY)]))
    assert [report.rows[0][key] for key in report.fields] == ["a", "b", "c"]
    rows = [(1, "a", second, speaker, HAPPY) for second, speaker in ["bA", "cB"]]
    report = make_report(fast, reviews("call_id,team,team,speaker,text", rows), group_by="team")
    assert (report.fields, report.groups[0]["team"]) == (["call_id", "team"], "a")


def test_a_column_with_a_role_is_kept_too_if_it_is_constant(fast):
    rows = [(n, "2026-03-04 10:00", "2026-03-04 10:09", "It leaks. I hate it.") for n in (1, 2)]
    report = make_report(fast, reviews("call_id,start_time,end_time,transcript", rows))
    assert report.fields == ["call_id", "start_time", "end_time"]


def test_the_rows_of_a_table_get_its_folder_unless_they_have_their_own(fast):
    contents = {
        "all/north/2026-03-02.csv": f"shop,review\na,{ANGRY}",
        "all/south/reviews.csv": "Folder,review\ninbox,I love it.",
    }
    files = [File.uploaded(name, text.encode(), None) for name, text in contents.items()]
    report = make_report(fast, files, group_by="folder")
    assert [group["folder"] for group in report.groups] == ["north", "inbox"]
    assert "date" not in report.fields


def test_calls_that_share_batches_are_scored_as_if_alone(fast):
    said = [["Is it good?"], [], ["No.", "I love it."], ["这个太糟糕了"], [ANGRY]]
    calls = [[{"speaker": str(n), "text": text} for n, text in enumerate(one)] for one in said]
    report = fast.report(calls)
    assert [problem.code for problem in report.failed] == ["empty_input", "not_english"]
    alone = {f"source {at + 1}": fast.predict_transcript(calls[at]).score for at in (0, 2, 4)}
    assert {row["source"]: row["score"] for row in report.rows} == pytest.approx(alone, abs=1e-3)


def test_among_many_calls_one_may_lack_the_customer(fast):
    calls = [[{"speaker": "Tom", "text": ANGRY}], [{"speaker": "Ana", "text": HAPPY}]]
    report = fast.report(calls, customer="Tom")
    assert [row["ranked_by"] for row in report.rows] == ["customer", "lowest_speaker"]


def test_a_known_agent_does_not_stand_in_for_the_customer(fast):
    said = {"Agent": ANGRY, "Tom": "It came on Monday.", "Ana": HAPPY}
    (row,) = fast.report([[{"speaker": name, "text": text} for name, text in said.items()]]).rows
    assert (row["customer_speaker"], row["lowest_speaker"]) == ("Tom", "Agent")


def test_files_may_spell_a_column_differently(fast):
    files = [*reviews("Shop,review", [("a", ANGRY)]), *reviews("shop,review", [("b", HAPPY)])]
    report = make_report(fast, files)
    assert (report.fields, [row["Shop"] for row in report.rows]) == (["Shop"], ["a", "b"])
    both = reviews("shop,SHOP,review", [("c", "d", HAPPY)])
    assert make_report(fast, files + both).fields == ["Shop", "shop", "SHOP"]


def test_a_series_is_a_table_of_texts(fast):
    report = fast.report(pd.Series([HAPPY, None, ANGRY], name="verbatim"))
    assert [(row["row"], row["rank"]) for row in report.rows] == [(3, 1), (1, 2), (2, None)]


def test_a_column_to_group_by_may_have_a_number_for_a_name_but_is_no_list(fast):
    table = pd.DataFrame({0: ["a", "b"], "text": [ANGRY, HAPPY]})
    assert [group["0"] for group in fast.report(table, group_by=0).groups] == ["a", "b"]
    with pytest.raises(InputError, match="single name"):
        fast.report(table, group_by=[0, "text"])

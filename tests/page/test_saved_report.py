"""The report as one file, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

MARKUP = "</script><!--<img src=x onerror=alert(1)> {data} $&"

# The customers' words put these in the order B, D, A, E, C.
CALLS = """call_id,date,agent,visits,speaker,text
A,2026-03-02,Ann,9,Agent,How can I help you today?
A,2026-03-02,Ann,9,Customer,I am calling about my order.
B,2026-03-03,Bob,10,Agent,The refund is superb.
B,2026-03-03,Bob,10,Customer,I went to the café on Monday. The battery is awful.
C,2026-03-02,Ann,100,Agent,How can I help you today?
C,2026-03-02,Ann,100,Customer,The battery is superb.
D,2026-03-05,Bob,,Agent,How can I help you today?
D,2026-03-05,Bob,,Customer,The screen was really awful. The battery is bad. Now it is all good.
E,2026-03-05,Ann,2,Agent,How can I help you today?
E,2026-03-05,Ann,2,Customer,The screen is good.
"""


@pytest.fixture
def calls(desktop, saved_report):
    desktop.goto(saved_report({"calls.csv": CALLS}))
    return desktop


def expect_listed(tab, names):
    expect(tab.locator(".ranked .name bdi")).to_have_text(list(names))


def title(tab):
    return tab.get_by_role("heading", level=2)


def test_it_opens_on_the_ranked_list_with_each_calls_quote(calls):
    expect_listed(calls, "BDAEC")
    first = calls.locator("tbody tr").first
    expect(first).to_be_in_viewport()
    for words in ("The battery is awful.", "negative", "Bob", "3 Mar 2026"):
        expect(first).to_contain_text(words)


def test_sorting_reads_numbers_as_numbers_and_puts_blanks_last(calls):
    visits = calls.get_by_role("button", name="Visits")
    visits.click()
    expect_listed(calls, "EABCD")
    visits.click()
    expect_listed(calls, "CBAED")
    calls.get_by_label("Sort").select_option("Most positive first")
    expect_listed(calls, "CEADB")


def test_filters_and_search_narrow_the_list_and_the_csv(calls, download):
    calls.get_by_label("Feeling").select_option("negative")
    expect_listed(calls, "BD")
    calls.get_by_label("Ended").select_option("positive")
    expect_listed(calls, "D")
    [row] = download(calls, "Download CSV")
    assert (row["rank"], row["call"], row["agent"], row["ended"]) == ("2", "D", "Bob", "positive")
    assert float(row["customer_score"]) < 0
    calls.get_by_label("Search").fill("Ann")
    expect(calls.get_by_text("No call matches.")).to_be_visible()
    calls.get_by_role("button", name="Clear filters").click()
    expect_listed(calls, "BDAEC")


def test_search_finds_any_sentence_and_leads_to_it(calls):
    calls.get_by_label("Search").fill("monday CAFE")
    calls.get_by_role("link", name="I went to the café").click()
    expect(calls.locator(".sentence:focus")).to_have_text("I went to the café on Monday.")


def test_a_group_or_a_period_lists_its_calls(calls):
    bob = calls.get_by_role("button", name=re.compile(r"Bob: .*\(.+ to .+\) over 2 calls"))
    bob.click()
    expect_listed(calls, "BD")
    expect(bob).to_have_attribute("aria-pressed", "true")
    bob.click()
    trend = calls.get_by_role("slider", name="Trend by day")
    trend.press("End")
    expect(trend).to_have_attribute("aria-valuetext", re.compile("^5 Mar 2026: .* over 2 calls"))
    trend.press("Enter")
    expect_listed(calls, "DE")


def test_a_topic_leads_to_its_sentences_and_back_again(calls):
    topic = calls.get_by_role("link", name="battery: 2 complaints, 1 in praise")
    topic.click()
    complaints = calls.get_by_role("region", name="Complaints").locator("q")
    expect(complaints).to_have_text(["The battery is awful.", "The battery is bad."])
    expect(calls.get_by_role("region", name="Praise")).to_contain_text("The battery is superb.")
    complaints.last.click()
    expect(title(calls)).to_have_text("D")
    expect(calls.locator(".sentence:focus")).to_have_text("The battery is bad.")
    calls.go_back()
    expect(calls.locator("a:focus")).to_contain_text("The battery is bad.")
    calls.keyboard.press("Escape")
    expect(topic).to_be_focused()


def test_next_follows_the_list_which_is_found_as_it_was_left(calls):
    calls.get_by_label("Agent").select_option("Ann")
    calls.locator("tbody a").first.click()
    calls.get_by_role("link", name="Next").click()
    expect(title(calls)).to_have_text("E")
    calls.get_by_role("link", name="The screen is good.").click()
    calls.get_by_role("button", name="All calls").click()
    expect_listed(calls, "AEC")
    expect(calls.locator("tbody a").first).to_be_focused()


def test_an_address_names_a_call(calls):
    calls.locator("tbody a").nth(1).click()
    calls.reload()
    expect(title(calls)).to_have_text("D")
    calls.keyboard.press("Escape")
    expect_listed(calls, "BDAEC")
    calls.goto(calls.url.partition("#")[0] + "#item=4")
    expect(title(calls)).to_have_text("C")
    calls.goto(calls.url.partition("#")[0] + "#item=length&topic=99")
    expect_listed(calls, "BDAEC")


def test_only_what_is_shown_of_5000_calls_is_drawn(desktop, saved_report):
    turns = (f"c{at},Agent,Hello.\nc{at},Customer,Order n{at}x is bad.\n" for at in range(5000))
    desktop.goto(saved_report({"calls.csv": "call_id,speaker,text\n" + "".join(turns)}))
    expect(title(desktop)).to_have_text("5,000 calls")
    assert desktop.locator("*").count() < 1000
    desktop.get_by_role("button", name="Show 100 more").click()
    expect(desktop.locator("tbody tr")).to_have_count(130)
    desktop.get_by_label("Search").fill("n4999x")
    expect_listed(desktop, ["c4999"])


def test_highlights_count_code_points(desktop, saved_report):
    text = "😀👩‍👩‍👧 Café 𝒳: the battery 😀 is awful"
    long = "😀 So it goes on. " * 60 + "The screen is good."
    desktop.goto(saved_report({"reviews.csv": f"review\n{text}\n{long}\n"}))
    first = desktop.locator("tbody tr").first
    expect(first.locator("q")).to_have_text(text)
    expect(first.locator(".target.negative")).to_have_text("battery")
    expect(first.locator(".reason.negative")).to_have_text("awful")
    desktop.get_by_role("link", name="screen: 0 complaints").click()
    expect(desktop.locator(".mentions .target")).to_have_text("screen")
    desktop.locator(".mentions a").click()
    expect(desktop.locator("blockquote")).to_have_text(long)
    expect(desktop.locator("blockquote .reason.positive")).to_have_text("good")


def test_a_long_meeting_opens_on_one_timeline_and_its_deepest_bar(phone, saved_report, meeting):
    phone.goto(saved_report({"meeting.vtt": meeting}))
    expect(phone.get_by_role("slider")).to_have_count(1)
    expect(phone.get_by_role("slider")).to_be_in_viewport()
    expect(phone.locator(".quote").first).to_contain_text("dreadful.Person 7 · 40:00")
    assert phone.get_by_role("region", name="Transcript").bounding_box()["y"] < 3 * 640
    phone.get_by_role("button", name="Person 10").tap()
    expect(phone.locator(".quote q")).to_have_text(["The plan is bad."])
    expect(phone.get_by_role("slider")).to_be_in_viewport()


@pytest.mark.parametrize("way_back", ["Back", "Escape", "button"])
def test_a_quote_leads_to_the_middle_of_a_phone_and_back(phone, saved_report, meeting, way_back):
    phone.goto(saved_report({"meeting.vtt": meeting}))
    quote = phone.get_by_role("link", name="dreadful")
    quote.scroll_into_view_if_needed()
    before = quote.bounding_box()
    quote.tap()
    words = phone.locator(".sentence:focus")
    expect(words).to_have_text("dreadful.")
    assert 280 < words.bounding_box()["y"] < 360
    expect(phone.locator("li:has(.sentence:focus) .who")).to_be_in_viewport()
    expect(phone.get_by_role("button", name="Back")).to_be_in_viewport()
    {
        "Back": phone.go_back,
        "Escape": lambda: phone.keyboard.press("Escape"),
        "button": phone.get_by_role("button", name="Back").tap,
    }[way_back]()
    expect(quote).to_be_focused()
    assert quote.bounding_box() == before


def test_a_tap_near_a_thin_bar_means_that_bar(phone, saved_report, meeting):
    phone.goto(saved_report({"meeting.vtt": meeting}))
    timeline = phone.get_by_role("slider")
    timeline.tap(position={"x": timeline.bounding_box()["width"] * 40 / 60 + 5, "y": 10})
    expect(phone.locator(".sentence:focus")).to_have_text("dreadful.")


def test_what_was_not_scored_is_said_in_words(desktop, saved_report):
    call = "Ann: It came on Monday and it was bad.\nBob: Hola amigo.\nAnn: Oh.\nBob: I see."
    desktop.goto(saved_report({"call.txt": call, "broken.vtt": "WEBVTT\n\n00:01.000 -> 00:02\nHi"}))
    overview = desktop.get_by_role("region", name="Overview")
    expect(overview).to_contain_text("84% of the words were scored.")
    expect(overview).to_contain_text("1 sentence (not in English)")
    expect(overview).to_contain_text("Lowest speaker: Ann")
    desktop.get_by_text("1 file or call could not be scored").click()
    expect(desktop.get_by_text("broken.vtt: Line 3")).to_be_visible()


def test_markup_stays_text_and_nothing_overflows_a_phone(phone, saved_report):
    name = MARKUP + "w" * 30
    turns = [
        {
            "call_id": f"{name}{at}",
            "speaker": speaker,
            "text": f"{MARKUP} The refund is bad.",
            name: f"{name}{at % 2}",
        }
        for at in range(4)
        for speaker in (name, "Agent")
    ]
    phone.goto(saved_report({"calls.json": json.dumps(turns)}))
    for link, place in ((None, ".ranked q"), ("refund:", ".mentions q"), ("is bad", ".turns li")):
        if link:
            phone.get_by_role("link", name=link).first.tap()
        expect(phone.locator(place).first).to_contain_text(MARKUP)
        assert phone.locator("img").count() == 0
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360


def test_no_cell_of_the_csv_is_a_formula_and_none_is_lost(desktop, saved_report, download):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "\t=1"]
    kept = ["-5", "+1.5%", 'a "b", c;=1\nd', "é😀"]
    rows = [{"review": "It is good", "=note": cell, "id": 2**63 + 1} for cell in formulas + kept]
    desktop.goto(saved_report({"reviews.jsonl": "\n".join(map(json.dumps, rows))}))
    saved = download(desktop, "Download CSV")
    assert [row["'=note"] for row in saved] == [f"'{cell}" for cell in formulas] + kept
    assert {(row["id"], row["score"]) for row in saved} == {(str(2**63 + 1), "1.5")}


def test_rows_with_no_score_say_why(desktop, saved_report):
    desktop.goto(saved_report({"reviews.csv": "review,stars\n" + "Hola,1\nHola amigo,2\n" * 3}))
    expect(desktop.locator("tbody tr").first).to_contain_text("not in English")
    desktop.locator("tbody a").first.click()
    expect(desktop.locator(".text")).to_contain_text("not scored")


def test_dark_mode_follows_the_system(calls):
    background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(calls.evaluate(background)) > 200
    calls.emulate_media(color_scheme="dark")
    assert int(calls.evaluate(background)) < 50

"""The page at /, in Chromium, against a real server that wants a key."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from mctn.cli import main
from mctn.page import render_page

DOCS = Path(__file__).parents[2] / "docs"
ANGRY = "Agent: How can I help?\nCustomer: This is terrible, and I hate it."
HAPPY = "Agent: How can I help?\nCustomer: This is wonderful, and I love it."


@pytest.fixture
def page(desktop, url):
    desktop.goto(url)
    desktop.get_by_label("API key").fill("sesame")
    return desktop


def analyse(page, text=None):
    if text is not None:
        page.get_by_label("Paste a transcript").fill(text)
    page.get_by_role("button", name="Analyse").click()


def upload(page, name, contents):
    file = {"name": name, "mimeType": "", "buffer": contents.encode()}
    page.get_by_label("Choose files").set_input_files(file)


def title(page):
    return page.locator("#view h2")


def test_reviews_have_their_scores_and_download_as_csv_and_as_the_report(page, download):
    reviews = [f"I {'love' if at else 'hate'} kettle {at}. </script>,{at}" for at in range(30)]
    upload(page, "reviews.csv", "\n".join(["review,order", *reviews]))
    expect(page.locator("tbody .pill")).to_have_count(30)
    expect(page.locator("tbody .pill").first).to_contain_text("−")
    rows = download(page, "Download CSV")
    assert (len(rows), rows[0]["order"], rows[0]["label"]) == (30, "0", "negative")
    page.goto(download(page, "Download report").as_uri())
    expect(page.locator("tbody q").first).to_have_text("I hate kettle 0. </script>")
    expect(page.locator("form")).to_have_count(0)


def test_the_command_line_saves_the_same_report(page, tmp_path):
    calls, saved = DOCS / "example-calls.csv", tmp_path / "report.html"
    page.get_by_label("Choose files").set_input_files(calls)
    expect(title(page)).to_have_text("24 calls")
    shown = page.locator(".overview").inner_text()
    assert main(["predict", "--model", "fast", "--file", str(calls), "--output", str(saved)]) == 0
    page.goto(saved.as_uri())
    expect(page.locator(".overview")).to_have_text(shown, use_inner_text=True)


def test_the_column_that_was_scored_is_shown_and_can_be_changed(page):
    upload(page, "a.csv", "text,answer\nI hate it,I love it\nIt is awful,It is great")
    column = page.get_by_label("Text column")
    expect(column).to_have_value("text")
    column.select_option("answer")
    expect(page.locator("tbody .pill.positive")).to_have_count(2)
    expect(page.locator(".heading")).to_contain_text("“answer”")


def test_an_unclear_column_is_picked_from_a_list(page):
    upload(page, "a.csv", "review,comment\nI hate it,I love it\nIt is awful,It is great")
    expect(page.get_by_role("alert")).to_have_text("Pick the column that holds the text.")
    page.get_by_label("Text column").select_option("comment")
    expect(page.locator("tbody .pill.positive")).to_have_count(2)
    expect(page.get_by_role("alert")).to_be_empty()


def test_the_customer_can_be_picked_where_no_name_tells(page):
    analyse(page, "Ann: I hate it, it is awful.\nBob: I love it.\nAnn: Oh.\nBob: It is great.")
    expect(page.locator(".verdicts")).to_contain_text("Lowest speaker: Ann")
    page.get_by_label("Customer", exact=True).select_option("Bob")
    expect(page.locator(".verdicts")).to_contain_text("Customer: Bob")


def test_two_dropped_files_are_ranked(page):
    dropped = page.evaluate_handle(
        """(files) => {
            const data = new DataTransfer();
            for (const [name, text] of files) data.items.add(new File([text], name));
            return data;
        }""",
        [["a.txt", HAPPY], ["b.txt", ANGRY]],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".ranked .name")).to_have_text(["b.txt", "a.txt"])


@pytest.mark.parametrize("way", ["chosen", "dropped"])
def test_a_folder_is_sent_without_its_recordings(page, tmp_path, way):
    (tmp_path / "week").mkdir()
    for name, text in {"a.txt": HAPPY, "week/b.txt": ANGRY, "b.mp3": "x", ".hidden": "x"}.items():
        (tmp_path / name).write_text(text)
    if way == "chosen":
        page.get_by_label("Choose a folder").set_input_files(tmp_path)
    else:
        devtools = page.context.new_cdp_session(page)
        data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 9, "data": data})
    expect(page.locator(".ranked .name")).to_have_text(["b.txt", "a.txt"])
    expect(page.get_by_text("could not be scored")).to_have_count(0)


@pytest.mark.parametrize("text", ["Disappointing: I expected more.", "[great stuff]", '{"so": bad'])
def test_one_text_is_scored_as_the_api_scores_it(page, url, text):
    key = {"Authorization": "Bearer sesame"}
    answer = httpx.post(f"{url}/predict", json={"text": text}, headers=key).json()
    analyse(page, text)
    expect(page.locator("blockquote")).to_have_text(text)
    label, score = page.locator(".text .verdict").inner_text().replace("−", "-").split()
    assert (label, float(score)) == (answer["label"], pytest.approx(answer["score"], abs=0.0501))


def test_it_asks_for_just_the_details_that_the_model_gives(page, url):
    [model] = httpx.get(f"{url}/models").json()["models"]
    analyse(page, "The kettle is absolutely terrible.")
    expect(page.locator(".text .verdict")).to_contain_text("negative")
    reason = page.locator("blockquote .reason.negative", has_text="terrible")
    expect(reason).to_have_count(int("reasons" in model["details"]))


def test_by_keyboard_alone_with_no_key_a_wrong_one_and_the_right_one(desktop, url):
    desktop.goto(url)
    press, type_in = desktop.keyboard.press, desktop.keyboard.insert_text
    press("Tab")
    type_in(ANGRY)
    press("Control+Enter")
    expect(desktop.get_by_role("alert")).to_have_text("Enter this server’s API key.")
    for key in ("wrong", "wröng…", "sesame"):
        press("Control+a")
        type_in(key)
        press("Enter")
        if key != "sesame":
            expect(desktop.get_by_role("alert")).to_have_text("That key was not accepted.")
    expect(title(desktop)).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "Enter"):
        press(key)
    expect(desktop.locator(".sentence.negative:focus")).to_contain_text("I hate it")
    press("Escape")
    expect(desktop.get_by_role("slider")).to_be_focused()


def test_a_file_that_was_edited_is_asked_for_again(page, tmp_path):
    file = tmp_path / "call.txt"
    file.write_text(ANGRY)
    page.get_by_label("Choose files").set_input_files(file)
    expect(page.locator(".turns")).to_contain_text("I hate it")
    file.write_text(HAPPY)
    os.utime(file, (1, 1))
    analyse(page)
    expect(page.get_by_role("alert")).to_contain_text("Choose the file again.")
    page.get_by_label("Choose files").set_input_files(file)
    expect(page.locator(".turns")).to_contain_text("I love it")


def test_coming_back_to_the_page_asks_for_the_file_again(page, url):
    upload(page, "call.txt", ANGRY)
    expect(title(page)).to_have_text("call.txt")
    page.goto(f"{url}/health/live")
    page.go_back()
    analyse(page)
    expect(page.get_by_role("alert")).to_contain_text("choose the file again")


def test_an_error_takes_the_place_of_the_results(page):
    analyse(page, ANGRY)
    expect(title(page)).to_be_visible()
    analyse(page, "WEBVTT\n\n00:01.000 -> 00:02.000\nHi")
    expect(page.get_by_role("alert")).to_contain_text("Line 3")
    expect(title(page)).to_have_count(0)


def test_a_proxys_error_and_a_lost_connection_are_told_apart(page):
    page.route("**/report*", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    analyse(page, ANGRY)
    expect(page.get_by_role("alert")).to_contain_text("status 502")
    page.route("**/report*", lambda route: route.abort())
    analyse(page)
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")


class StalledServer(BaseHTTPRequestHandler):
    """Serves the page, and gets a quarter of the way through a report until it is released."""

    def do_GET(self):
        self.start("text/html", render_page())

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.start("application/x-ndjson", json.dumps({"done": 500, "total": 2000}) + "\n")
        self.server.release.wait()

    def start(self, media_type, text):
        self.send_response(200)
        self.send_header("content-type", media_type)
        self.end_headers()
        self.wfile.write(text.encode())


@pytest.fixture
def stalled():
    with ThreadingHTTPServer(("127.0.0.1", 0), StalledServer) as server:
        server.release = threading.Event()
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.release.set()
        server.shutdown()


def test_long_work_shows_progress_and_can_be_cancelled(desktop, stalled):
    desktop.goto(f"http://127.0.0.1:{stalled.server_port}")
    progress = desktop.get_by_role("progressbar", name="Scored 500 of 2,000 sentences")
    analyse(desktop, ANGRY)
    expect(progress).to_have_js_property("value", 0.25)
    desktop.get_by_role("button", name="Cancel").click()
    expect(progress).to_be_hidden()
    expect(desktop.get_by_role("alert")).to_be_empty()
    analyse(desktop)
    expect(progress).to_be_visible()
    stalled.release.set()
    expect(desktop.get_by_role("alert")).to_contain_text("stopped before it had finished")

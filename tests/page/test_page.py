"""The page in real Chromium, against a real server that wants a key."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

from mctn.cli import main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
EXAMPLE = Path(__file__).parents[2] / "docs" / "example-call.vtt"
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> It is awful."

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url():
    with serving("--model", "fast", "--workers", 1, env={"MCTN_API_KEY": "sesame"}) as server:
        yield server.url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def blank(browser, url):
    """A phone's tab, which must end with no script error and nothing fetched from elsewhere."""
    page = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True)
    faults, requests = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert not faults
    assert all(address.startswith((url, "file:", "data:")) for address in requests)


@pytest.fixture
def page(blank, url):
    blank.goto(url)
    blank.get_by_label("API key").fill("sesame")
    return blank


def paste(page, text):
    page.get_by_label("Paste a transcript").fill(text)
    page.get_by_role("button", name="Analyse").click()


def test_a_file_on_a_phone(page):
    page.get_by_label("File", exact=True).set_input_files(EXAMPLE)
    expect(page.get_by_role("toolbar")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    moment = page.locator(".moment:has(.negative)").first
    moment.tap()
    words = page.locator(".sentence:focus")
    expect(words).to_have_text(moment.locator("q").text_content())
    expect(words).to_be_in_viewport()
    # Shape says what colour says.
    assert "▼" in words.evaluate("node => getComputedStyle(node, '::before').content")
    page.get_by_role("toolbar").last.tap(position={"x": 1, "y": 1})
    expect(words).to_have_text("Hi.")


def test_by_keyboard_alone_and_with_a_key(blank, url):
    blank.goto(url)
    press, type_in = blank.keyboard.press, blank.keyboard.insert_text
    press("Tab")
    type_in("Ann: It came on Monday. It is awful.\nBob: Oh.")
    press("Tab")
    press("Enter")
    expect(blank.get_by_role("alert")).to_contain_text("API key")
    type_in("sesame")
    press("Enter")
    expect(blank.locator("#overall")).to_be_focused()
    for key in ("Tab", "ArrowRight", "Enter"):
        press(key)
    expect(blank.locator(".sentence.negative:focus")).to_have_text("It is awful.")


def test_a_dropped_table_with_unclear_columns(page):
    dropped = page.evaluate_handle("""() => {
        const data = new DataTransfer();
        data.items.add(new File(["left,right\\n1,I love it"], "a.csv"));
        return data;
    }""")
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("alert")).to_contain_text("'left', 'right'")
    page.get_by_label("Text column").fill("right")
    page.keyboard.press("Enter")
    expect(page.locator("#transcript .positive")).to_have_text("I love it")


def test_markup_stays_text_and_an_error_clears_the_result(page):
    paste(page, json.dumps([{"speaker": "<b>Ann</b>", "text": MARKUP}]))
    expect(page.locator("#transcript")).to_contain_text(MARKUP)
    expect(page.locator("h3")).to_contain_text("<b>Ann</b>")
    paste(page, "WEBVTT\n\n00:01.000 -> 00:02.000\nHi")
    expect(page.get_by_role("alert")).to_contain_text("Line 3")
    expect(page.locator("#results")).to_be_hidden()


def test_the_saved_page_works_with_no_server(blank, tmp_path):
    (tmp_path / "b.txt").write_text(f"Ann: {MARKUP}")
    saved = tmp_path / "calls.html"
    files = [str(EXAMPLE), str(tmp_path / "b.txt")]
    assert main(["predict", "--model", "fast", "--file", *files, "--output", str(saved)]) == 0
    blank.goto(saved.as_uri())
    expect(blank.get_by_role("toolbar")).to_have_count(2)
    blank.get_by_role("combobox").select_option(index=1)
    expect(blank.locator("#transcript")).to_contain_text(MARKUP)
    assert blank.locator("img").count() == 0

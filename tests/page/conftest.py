"""Real browsers, a real server, and reports whose scores the tests choose."""

import csv
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

from mctn.conversation.rollup import verdict
from mctn.errors import not_english
from mctn.page import render_report
from mctn.report import File, read_report
from mctn.schema import Prediction, Reason, Target

expect.set_options(timeout=30_000)

SCORES = {"dreadful": -2.9, "awful": -2.4, "bad": -1.5, "good": 1.5, "superb": 2.5}
THINGS = ("battery", "screen", "refund")


def planted_prediction(text):
    """The score of the text's first word in SCORES, which is also its reason."""
    if "hola" in text.lower():
        return Prediction(None, None, None, not_english())
    word = re.search("|".join(SCORES), text)
    result = verdict(SCORES[word[0]] if word else 0.0)
    things = re.finditer("|".join(THINGS), text)
    targets = [Target(t[0], t.start(), len(t[0]), result.score, result.label) for t in things]
    reasons = [Reason(word[0], word.start(), len(word[0]), result.score)] if word else []
    return Prediction(
        result.score, result.label, result.probabilities, None, targets, False, reasons
    )


@pytest.fixture
def saved_report(tmp_path):
    """Gives the address of a report on {name: contents}. Only its model is a stand-in."""
    details = ("targets", "reasons")
    model = SimpleNamespace(
        name="planted",
        version="1",
        details=details,
        multilingual=True,
        check_include=lambda _: None,
    )

    def save(contents):
        files = [File(name, content.encode()) for name, content in contents.items()]
        draft = read_report(files, include=details)
        report = draft.finish([planted_prediction(said.text) for said in draft.utterances], model)
        path = tmp_path / "report.html"
        path.write_text(render_report(report), encoding="utf-8")
        return path.as_uri()

    return save


@pytest.fixture(scope="session")
def meeting():
    """An hour of 15 speakers. Its lowest point is one word, deep in a long turn at 40:00."""
    cues = []
    for at in range(720):
        in_long_turn = 440 <= at < 520
        text = {480: "dreadful.", 100: "The plan is bad.", 600: "The demo was superb."}.get(at)
        minutes, seconds = divmod(5 * at, 60)
        cues.append(
            f"{minutes:02}:{seconds:02}.000 --> {minutes:02}:{seconds + 4:02}.000\n"
            f"<v Person {7 if in_long_turn else at % 15}>{text or f'We then come to item {at}.'}"
        )
    return "WEBVTT\n\n" + "\n\n".join(cues)


@pytest.fixture(scope="module")
def url():
    with serving("--model", "fast", "--workers", 1, env={"MCTN_API_KEY": "sesame"}) as server:
        yield server.url


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def watched_tab(browser, **options):
    """A tab that must end with no script error, and with nothing fetched from elsewhere."""
    tab = browser.new_page(**options)
    faults, addresses = [], []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    tab.on("request", lambda request: addresses.append(request.url))
    yield tab
    tab.close()
    assert not faults
    assert all(at.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")) for at in addresses)


@pytest.fixture
def desktop(chromium):
    yield from watched_tab(chromium, viewport={"width": 1280, "height": 800})


@pytest.fixture
def phone(chromium):
    yield from watched_tab(chromium, viewport={"width": 360, "height": 640}, has_touch=True)


@pytest.fixture
def download():
    """Gives a function that presses a button, and returns the file's path or a CSV's rows."""

    def press(tab, name):
        with tab.expect_download() as started:
            tab.get_by_role("button", name=name).click()
        path = Path(started.value.path())
        if "CSV" not in name:
            return path.rename(path.with_suffix(".html"))
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return press

"""What differs most between browsers, in Firefox: files, downloads, scrolling and history.

Playwright drives only its own build of Firefox, so these use Selenium.
"""

import csv
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from serving import wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver")
CALLS = Path(__file__).parents[2] / "docs" / "example-calls.csv"

pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)  # The folder named below.
    options.set_preference("browser.download.dir", str(downloads))
    # The list of downloads would open, and take the focus from the page.
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as browser:
        browser.set_window_size(500, 800)
        yield browser


def find(browser, selector, *texts):
    """Wait for an element that matches the selector, and that shows one of `texts` if given."""

    def found(_):
        elements = browser.find_elements(By.CSS_SELECTOR, selector)
        return next((e for e in elements if not texts or any(t in e.text for t in texts)), None)

    return WebDriverWait(browser, 30, 0.1, [StaleElementReferenceException]).until(found)


def choose(browser, url, path):
    browser.get(url)
    find(browser, "#key").send_keys("sesame")
    find(browser, "#file").send_keys(str(path))


def test_a_table_of_calls_is_ranked_searched_and_saved(firefox, url, downloads):
    choose(firefox, url, CALLS)
    find(firefox, "h2", "24 calls")
    find(firefox, ".group", "Owen").click()
    find(firefox, "[type=search]").send_keys("shambles")
    find(firefox, "[role=status]", "1 of 24 calls")
    table, report = downloads / "mctn-results.csv", downloads / "mctn-report.html"
    for name, path in (("Download CSV", table), ("Download report", report)):
        find(firefox, "button", name).click()
        wait_until(lambda path=path: path.exists() and path.stat().st_size)
    [row] = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    assert (row["call"], row["agent"]) == ("C-1009", "Owen")
    firefox.get(report.as_uri())
    find(firefox, "tbody a").click()
    find(firefox, ".turns")
    firefox.back()
    find(firefox, "tbody a:focus")


def test_one_text_and_a_wrong_key(firefox, url):
    firefox.get(url)
    find(firefox, "#text").send_keys("Disappointing: I expected more.")
    find(firefox, "#key").send_keys("sesam", Keys.ENTER)
    find(firefox, "[role=alert]", "That key was not accepted")
    find(firefox, "#key").send_keys("e", Keys.ENTER)
    find(firefox, "blockquote", "Disappointing: I expected more.")


@pytest.mark.parametrize("edited", ["Ann: Edited.", "Ann: It came.\nBob: It was late. Edited."])
def test_an_edited_file_is_read_whole_or_asked_for_again(firefox, url, tmp_path, edited):
    file = tmp_path / "call.txt"
    file.write_text("Ann: It came.\nBob: It was late.")
    choose(firefox, url, file)
    find(firefox, ".turns", "It was late.")
    file.write_text(edited)
    find(firefox, "button", "Analyse").click()
    find(firefox, ".turns, [role=alert]", "Edited.", "Choose the file again")


def test_a_quote_leads_to_the_middle_and_back(firefox, saved_report, meeting):
    firefox.get(saved_report({"meeting.vtt": meeting}))
    for go_back in (firefox.back, lambda: find(firefox, ":focus").send_keys(Keys.ESCAPE)):
        find(firefox, ".quote", "dreadful").click()
        words = find(firefox, ".sentence:focus", "dreadful")
        down = "return arguments[0].getBoundingClientRect().top / innerHeight"
        assert 0.4 < firefox.execute_script(down, words) < 0.6
        go_back()
        assert 0 < firefox.execute_script(down, find(firefox, ".quote:focus")) < 1

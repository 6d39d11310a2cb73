"""Make docs/report.png and docs/page.png from the example calls.

    python benchmarks/screenshots.py [MODEL]

It needs Chromium. The page uses the font Inter where that is installed (Debian's fonts-inter).
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright
from serving import serving

DOCS = Path(__file__).parents[1] / "docs"
WIDTH = 1280


def main(model="base"):
    """Upload each example to the page, as a user would."""
    with serving("--model", model, "--workers", 1) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)

        upload(tab, server.url, "example-call.vtt")
        capture(tab, "page.png", down_to=".summary")

        upload(tab, server.url, "example-calls.csv")
        tab.locator("#form").evaluate("form => form.remove()")  # The saved report has none.
        tab.get_by_role("button", name="Download report").evaluate("button => button.remove()")
        capture(tab, "report.png", down_to=".overview .stack")


def upload(tab, url, name):
    """Choose a file from docs/, and wait for its results."""
    tab.goto(url)
    tab.get_by_label("Choose files").set_input_files(DOCS / name)
    tab.locator("#view h2").wait_for()


def capture(tab, name, down_to):
    """Save the page from its top to just below an element."""
    box = tab.locator(down_to).bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 12}
    tab.screenshot(path=DOCS / name, clip=clip, full_page=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

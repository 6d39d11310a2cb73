"""The web page at /, and the report as one HTML file. Neither loads anything.

Both hold the scripts in viewer/, which draw a report. The page adds those in form/, which get one
from the server. A file's scripts are joined into one module, so they call each other by name.

There is no framework and no build step. The scripts, and the CSS in styles/, are laid out as
`prettier --print-width 100` does it. tests/page needs Chromium, and geckodriver for Firefox.
"""

import base64
import hashlib
import json
from importlib.resources import files
from typing import TYPE_CHECKING

from mctn.schema import to_json

if TYPE_CHECKING:
    from mctn.report import Report

_FILES = files(__name__)


def render_report(report: "Report") -> str:
    """A report as one HTML file. A report of a single call opens on that call."""
    return _REPORT_HEAD + _as_script_data(to_json(report).decode()) + _REPORT_TAIL


def render_page() -> str:
    """The page at /. It carries an empty report file, to fill when the user saves one."""
    return _PAGE_HEAD + _as_script_data(json.dumps([_REPORT_HEAD, _REPORT_TAIL])) + _PAGE_TAIL


def _as_script_data(json_text: str) -> str:
    """The same JSON with no "<", so that no text in it can end its <script> element."""
    return json_text.replace("<", "\\u003c")


def _read(*names: str) -> str:
    return "\n".join(_FILES.joinpath(name).read_text(encoding="utf-8") for name in names)


def _read_folder(folder: str) -> str:
    names = sorted(file.name for file in _FILES.joinpath(folder).iterdir())
    return _read(*(f"{folder}/{name}" for name in names if name.endswith((".js", ".css"))))


def _policy(script: str, may_connect_to: str) -> str:
    """A content security policy that allows our own script and style, and no markup from text."""

    def digest(source: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; script-src {digest(script)}; style-src {digest(_STYLE)}; "
        f"connect-src {may_connect_to}; img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )


def _document(script: str, policy: str, form: str = "") -> list[str]:
    """The HTML before the data, and the HTML after it."""
    html = _read("index.html").format(
        policy=policy, style=_STYLE, form=form, data="\0", script=script
    )
    return html.split("\0")


_STYLE = _read_folder("styles")
_REPORT_SCRIPT = _read_folder("viewer") + "\nshowReport(parseJson(byId('data').textContent));\n"
_PAGE_SCRIPT = _read_folder("viewer") + _read_folder("form") + "\nstartForm();\n"

CONTENT_SECURITY_POLICY = _policy(_PAGE_SCRIPT, "'self'")

_REPORT_HEAD, _REPORT_TAIL = _document(_REPORT_SCRIPT, _policy(_REPORT_SCRIPT, "'none'"))
_PAGE_HEAD, _PAGE_TAIL = _document(_PAGE_SCRIPT, CONTENT_SECURITY_POLICY, _read("form.html"))

"""The web page: one file with no outside assets, served at / and saved by `mctn predict`."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import Any


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


_STYLE = _asset("style.css")
_SCRIPT = _asset("results.js") + _asset("form.js")

CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; script-src {_source_hash(_SCRIPT)}; style-src {_source_hash(_STYLE)}; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
)

# A saved page is PAGE_HEAD, any number of `embed`ded answers, and PAGE_TAIL.
PAGE_HEAD, PAGE_TAIL = (
    _asset("index.html")
    .replace("{{policy}}", CONTENT_SECURITY_POLICY)
    .replace("{{style}}", _STYLE)
    .replace("{{script}}", _SCRIPT)
    .split("{{answers}}")
)


def render_page() -> str:
    return PAGE_HEAD + PAGE_TAIL


def embed(answer: dict[str, Any]) -> str:
    """An answer as data that nothing in it can break out of."""
    data = json.dumps(answer).replace("<", "\\u003c")
    return f'<script type="application/json" class="answer">{data}</script>\n'

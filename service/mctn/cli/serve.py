"""`mctn serve`."""

import argparse
import math
import os
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from typing import Any

from mctn.errors import MctnError
from mctn.server.settings import Settings

_OPTIONS = [field for field in fields(Settings) if field.metadata]


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add `serve`, with an option for each setting."""
    parser = commands.add_parser(
        "serve",
        help="run the HTTP service",
        description="Run the HTTP service. Each option is also an environment variable: "
        "--max-items is MCTN_MAX_ITEMS. With MCTN_API_KEY set, scoring needs that key.",
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="NAME_OR_DIR",
        help="a model to serve; repeat for more, and the first is the default for text "
        "(default: every shipped model)",
    )
    for option in _OPTIONS:
        rules, kind = option.metadata, type(option.default)
        parser.add_argument(
            "--" + option.name.replace("_", "-"),
            # argparse converts and checks a default that is a string, as if it had been typed.
            default=_environment(option.name) or option.default,
            type=partial(_convert, option.name, kind, rules),
            metavar="|".join(rules.get("choices", ())) or ("N" if kind is not str else None),
            help=f"{rules['help']} (default: {option.default})",
        )
    parser.set_defaults(run=_serve)


def _environment(name: str) -> str:
    variable = f"MCTN_{name.upper()}"
    value = os.environ.get(variable, "").strip()
    # Kubernetes sets MCTN_PORT=tcp://… in every pod beside a Service named mctn.
    return "" if name == "port" and value.startswith("tcp://") else value


def _convert(name: str, kind: type, rules: Mapping[str, Any], text: str) -> Any:
    if "choices" in rules:
        expected = "one of " + ", ".join(rules["choices"])
        if text.lower() in rules["choices"]:
            return text.lower()
    elif kind is str:
        return text
    else:
        least, most = rules.get("least", 1 if kind is int else 0.001), rules.get("most", math.inf)
        expected = f"{'a whole' if kind is int else 'a'} number from {least}"
        expected += f" to {most}" if "most" in rules else ""
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
    raise argparse.ArgumentTypeError(f"this option, or MCTN_{name.upper()}, must be {expected}")


def _serve(options: argparse.Namespace) -> None:
    from mctn.server.process.supervisor import serve

    listed = [name.strip() for name in _environment("model").split(",") if name.strip()]
    values = {option.name: getattr(options, option.name) for option in _OPTIONS}
    serve(Settings(**values, models=tuple(options.model or listed), api_key=_api_key()))


def _api_key() -> str:
    """A blank key is most likely a secret that failed to arrive, so it must not open the server."""
    key = _environment("api_key")
    if not key and "MCTN_API_KEY" in os.environ:
        message = "MCTN_API_KEY is set but blank. Give it a key, or unset it to serve without one."
        raise MctnError("blank_api_key", message)
    return key

"""The `mctn` command. Each command imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence

from mctn.cli import predict, research, serve, training
from mctn.errors import MctnError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    parser = argparse.ArgumentParser(
        prog="mctn", description="Sentiment of what people say, from the words alone."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (serve, predict, training, research):
        module.add_commands(commands)
    options = parser.parse_args(arguments)
    try:
        return options.run(options) or 0
    except (MctnError, OSError) as error:
        print(f"mctn: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130

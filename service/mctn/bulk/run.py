"""Score files from start to finish, with a progress bar and a summary."""

import hashlib
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from mctn.bulk import terminal
from mctn.bulk.batches import Tally
from mctn.bulk.output import Output, work_files
from mctn.bulk.plan import Plan, Request, make_plan
from mctn.bulk.sources import Source, copy_source, find_sources
from mctn.bulk.workers import ModelChoice, run_batches
from mctn.bundle import Bundle
from mctn.errors import InputError
from mctn.model import default_model

# Its monitor is a thread, and workers may be forked.
tqdm.monitor_interval = 0


def score_files(
    names: Sequence[str], texts: Sequence[str], request: Request, choice: ModelChoice, workers: int
) -> int:
    """Score the files and folders in `names`, or else `texts`, and give the exit status."""
    path = request.output and request.output.resolve()
    with ExitStack() as files:
        sources = find_sources(names, files, work_files(path) if path else ())
        if texts:
            table = json.dumps([{"text": text} for text in texts]).encode()
            sources.append(copy_source("arguments", io.BytesIO(table), files))
        if path:
            _check_output(path, sources)
        try:
            return _score(sources, path, request, choice, workers)
        except InputError as error:  # Only a lone table fails as a whole.
            _note(f"{sources[0].name}: {error}")
            return 1


def _score(
    sources: Sequence[Source],
    path: Path | None,
    request: Request,
    choice: ModelChoice,
    workers: int,
) -> int:
    output = None
    try:
        with ExitStack() as files:
            plan = make_plan(sources, request, files)
            if path:
                output = Output(path, _fingerprint(sources, request, choice), plan.head)
            tally = _run(plan, output, sum(source.size for source in sources), choice, workers)
    except BaseException as error:
        # Keep the work for the next run, unless that could get no further.
        if output and output.batches and not isinstance(error, InputError):
            output.close()
        elif output:
            output.discard()
        raise
    nothing = plan.unit == "call" and not tally.scored
    if output and nothing:
        output.discard()
    elif output:
        output.finish(plan.tail)
    if output or len(sources) != 1 or sources[0].found:
        _note(_summary(tally, plan.unit, None if nothing else request.output))
    return int(nothing or bool(tally.failed))


def _run(plan: Plan, output: Output | None, size: int, choice: ModelChoice, workers: int) -> Tally:
    tally = output.tally if output else Tally()
    done = output.batches if output else 0
    if done:
        _note(f"Resuming after {_count(tally.scored + tally.unscored, plan.unit)}.")
        _list_problems(tally)
    head = plan.head
    hidden = not sys.stderr.isatty() or (output is None and sys.stdout.isatty())
    outcomes = run_batches(islice(plan.batches, done, None), choice, workers)
    with closing(outcomes), tqdm(total=size, unit="B", unit_scale=True, disable=hidden) as bar:
        for outcome in outcomes:
            if output:
                output.append(outcome.output, outcome.tally)
            else:
                terminal.show(head + outcome.output)
                head = ""
            tally.add(outcome.tally)
            _list_problems(outcome.tally)
            bar.set_postfix_str(_count(tally.scored, plan.unit), refresh=False)
            bar.update(outcome.position - bar.n)
    return tally


def _check_output(path: Path, sources: Sequence[Source]) -> None:
    if not path.parent.is_dir():
        raise InputError("bad_output", f"The folder {path.parent} does not exist.")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError("bad_output", f"The output {path} is not an ordinary file.")
    target = path.stat()
    for source in sources:
        with suppress(OSError):
            piped = source.copy and source.name == "stdin"
            status = os.fstat(sys.stdin.fileno()) if piped else Path(source.name).stat()
            if os.path.samestat(status, target):
                raise InputError("bad_output", f"The output {path} is one of the inputs.")


def _fingerprint(sources: Sequence[Source], request: Request, choice: ModelChoice) -> str:
    version = Bundle.open(choice.name or default_model()).version
    # Another release may cut its batches elsewhere.
    code = sorted(file.stat().st_mtime_ns for file in Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(ascii((version, code, request.by, request.columns)).encode())
    for source in sources:
        digest.update(ascii((source.name, source.size, source.stamp)).encode())
    return digest.hexdigest()


def _list_problems(tally: Tally) -> None:
    for skipped in tally.skipped:
        _note(f"skipped {skipped}")
    for failure in tally.failed:
        _note(failure)


def _summary(tally: Tally, unit: str, output: Path | None) -> str:
    others = {
        "without a score (see the error column)": tally.unscored,
        "failed": len(tally.failed),
        "skipped": len(tally.skipped),
    }
    parts = [f"{count:,} {what}" for what, count in others.items() if count]
    written = f" Wrote {output}." if output else ""
    return f"Scored {'; '.join([_count(tally.scored, unit), *parts])}.{written}"


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"


def _note(message: str) -> None:
    tqdm.write(f"mctn: {terminal.printable(message)}", file=sys.stderr)

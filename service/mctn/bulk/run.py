"""Score files from start to finish, with a progress bar and a summary."""

import hashlib
import io
import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from mctn.bulk import terminal
from mctn.bulk.inputs import (
    Input,
    InputChanged,
    check_output,
    copy_input,
    find_inputs,
)
from mctn.bulk.output import OutputFile, Screen, work_files
from mctn.bulk.plan import Plan, make_plan
from mctn.bulk.request import Request
from mctn.bulk.tally import Tally, describe_columns
from mctn.bulk.workers import ModelChoice, run_batches
from mctn.bundle import Bundle
from mctn.conversation.roles import unknown_speaker
from mctn.errors import InputError
from mctn.model import default_model

_ARGUMENTS = "arguments"

# Its monitor is a thread, and workers may be forked.
tqdm.monitor_interval = 0


def score_files(
    names: Sequence[str], texts: Sequence[str], request: Request, choice: ModelChoice
) -> int:
    """Score the files and folders in `names`, or else `texts`, and give the exit status."""
    path = request.output and request.output.resolve()
    with ExitStack() as copies:
        inputs = find_inputs(names, copies, work_files(path) if path else ())
        if texts:
            table = json.dumps([{"text": text} for text in texts]).encode()
            inputs.append(copy_input(_ARGUMENTS, io.BytesIO(table), copies))
            request = replace(request, columns={"text": "text"})
        if path:
            check_output(path, inputs)
        return _Run(inputs, path, request, choice).score()


@dataclass
class _Run:
    inputs: Sequence[Input]
    path: Path | None
    request: Request
    choice: ModelChoice

    def __post_init__(self) -> None:
        self.bundle = Bundle.open(self.choice.name or default_model())
        self.alone = len(self.inputs) == 1 and self.inputs[0].file.folder is None
        self.tally = Tally()
        self.output: OutputFile | Screen | None = None

    def score(self) -> int:
        try:
            completed = self._write()
        except BaseException as error:
            # Keep the work for the next run, unless that could get no further.
            if self.output:
                self.output.close(keep_work=not isinstance(error, InputError | InputChanged))
            raise
        self._sum_up(completed)
        return int(not completed or bool(self.tally.failed))

    def _write(self) -> bool:
        """Whether there was anything to write."""
        with ExitStack() as files:
            if self.alone:
                files.enter_context(self.inputs[0].unchanged())
                files.enter_context(self.inputs[0].named_in_errors())
            plan = make_plan(self.inputs, self.request, self.bundle, files)
            self.output = output = self._open_output(plan)
            self._score_batches(plan, output)
            if self.request.customer and self.tally.calls and not self.tally.has_customer:
                raise unknown_speaker()
            # A table's own rows are written even if none has a score.
            worthwhile = plan.columns or self.tally.calls or self.tally.rows
            if worthwhile:
                output.complete()
        if worthwhile:
            output.publish()
        else:
            output.close(keep_work=False)
        return bool(worthwhile)

    def _open_output(self, plan: Plan) -> OutputFile | Screen:
        if self.path is None:
            return Screen(plan.head, plan.convert)
        return OutputFile(self.path, self._fingerprint(), plan.head, plan.convert)

    def _fingerprint(self) -> str:
        # Another release may cut its batches elsewhere.
        code = max(file.stat().st_mtime_ns for file in Path(__file__).parents[1].rglob("*.py"))
        options = replace(self.request, output=None)
        digest = hashlib.sha256(ascii((self.bundle.version, code, options)).encode())
        for one in self.inputs:
            digest.update(ascii((one.file.name, one.stamp)).encode())
        return digest.hexdigest()

    def _score_batches(self, plan: Plan, output: OutputFile | Screen) -> None:
        if plan.columns:
            self._count(Tally(tables={describe_columns(plan.columns): self.inputs[0].file.name}))
        for tally in output.resumed:
            self._count(tally)
        if output.resumed:
            _note(f"Resuming after {self.tally.scored()}.")
        size = sum(one.size for one in self.inputs)
        prints_as_it_goes = not (self.path or plan.convert) and sys.stdout.isatty()
        hidden = prints_as_it_goes or not sys.stderr.isatty()
        outcomes = run_batches(islice(plan.batches, len(output.resumed), None), self.choice)
        with closing(outcomes), tqdm(total=size, unit="B", unit_scale=True, disable=hidden) as bar:
            for part, tally, position in outcomes:
                self._count(tally)
                output.append(part, tally)
                bar.set_postfix_str(self.tally.scored(), refresh=False)
                bar.update(max(0, position - bar.n))
            bar.update(size - bar.n)

    def _count(self, tally: Tally) -> None:
        for note in self.tally.add(tally):
            # Nobody needs telling which column of our own making was read.
            if not note.startswith(f"{_ARGUMENTS}: read "):
                _note(note)

    def _sum_up(self, completed: bool) -> None:
        tally, request = self.tally, self.request
        if tally.without_customer and (request.is_ranked or request.customer):
            _note(
                f"No speaker is known to be the customer in {tally.without_customer:,} of "
                f"{tally.calls:,} calls, so the lowest speaker stands in. "
                "--customer takes the customer's name as the transcripts have it."
            )
        if self.path and completed:
            _note(f"{tally.summary()} Wrote {request.output}.")
        elif self.path or not self._is_told(completed):
            _note(tally.summary())

    def _is_told(self, completed: bool) -> bool:
        """Whether what was printed for a lone input already shows all that became of it."""
        if self.request.group_by and self.tally.unscored:
            return False
        return self.alone and (completed or bool(self.tally.failed))


def _note(message: str) -> None:
    tqdm.write(f"mctn: {terminal.printable(message)}", file=sys.stderr)

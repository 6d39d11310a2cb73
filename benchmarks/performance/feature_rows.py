"""Each feature beside its plain counterpart, and beside a tenth of its input."""

import csv
import json
from functools import partial
from itertools import chain, cycle, islice

import pyarrow
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from performance.bench import in_lists, seconds
from performance.contenders import ours
from performance.exports import without_exits
from performance.figures import Figure
from performance.loads import post
from performance.volume_rows import run_predict

_SENTENCES = 1000
_EARLY_TURN, _LATE_TURN = 10, 2000
_TIMED_TURNS = 100


def details(bench):
    """One text of many sentences, so that growth shows what joining its pieces costs too."""
    base, deep = bench.model(bench.options.base), bench.model(without_exits(bench))

    def milliseconds(model, sentences, include):
        texts = [" ".join(part) for part in in_lists(bench.conversation[:_SENTENCES], sentences)]
        with bench.on_server_core():
            taken = seconds(lambda: [model.predict(text, include=include) for text in texts])
        return 1000 * taken / len(texts)

    for detail in base.details:
        whole, plain, all_layers, tenth = bench.interleave(
            partial(milliseconds, base, _SENTENCES, [detail]),
            partial(milliseconds, base, _SENTENCES, []),
            partial(milliseconds, deep, _SENTENCES, []),
            partial(milliseconds, base, _SENTENCES // 10, [detail]),
        )
        measure = f"`base` with {detail}, on a text of {_SENTENCES:,} sentences"
        yield Figure(measure, "ms", whole, "without them", plain)
        yield Figure(measure, "ms", whole, "without them, through every layer", all_layers)
        yield Figure(measure, "ms", whole, "a tenth of it", tenth)


def live(bench):
    """The same turns are timed after a short call, after a long one, and with no state."""
    turns = list(islice(cycle(chain.from_iterable(bench.chats)), _LATE_TURN))
    timed = [{**turns[0], "text": text} for text in bench.conversation[:_TIMED_TURNS]]
    server = ours(bench, bench.options.fast)

    def milliseconds(earlier):
        with server.serving(bench.single_texts) as running:
            ask = partial(_ask, running.port)
            state = ask(transcript=turns[:earlier], state="")["state"] if earlier else None
            taken = seconds(lambda: [ask(transcript=[turn], state=state) for turn in timed])
        return 1000 * taken / len(timed)

    milliseconds(_EARLY_TURN)  # The first use imports the readers.
    late, early, plain = bench.interleave(
        *(partial(milliseconds, earlier) for earlier in (_LATE_TURN, _EARLY_TURN, 0))
    )
    measure = f"Turn {_LATE_TURN:,} of a live call, with `fast`"
    yield Figure(measure, "ms", late, f"turn {_EARLY_TURN}", early)
    yield Figure(measure, "ms", late, "that turn as a whole call", plain)


def tables(bench):
    """Each is read and written in its own format, once. Start-up counts."""
    rows = bench.options.rows // 10

    def score(suffix, count):
        source = bench.scratch / f"table{suffix}"
        _WRITERS[suffix](list(islice(cycle(bench.sentences), count)), source)
        return [run_predict(bench, source, source.with_stem("scored"), [bench.server_core])]

    plain = score(".csv", rows)
    for name, suffix in (("An Excel", ".xlsx"), ("A Parquet", ".parquet")):
        measure, whole = f"{name} file of {rows:,} rows", score(suffix, rows)
        yield Figure(measure, "s", whole, "the same as CSV", plain)
        yield Figure(measure, "s", whole, "a tenth of it", score(suffix, rows // 10))


def report(bench):
    calls = bench.options.rows // 200

    def score(count, output):
        source = bench.scratch / "calls.csv"
        with source.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["call_id", "queue", "speaker", "text"])
            for call, chat in enumerate(islice(cycle(bench.chats), count)):
                writer.writerows([call, call % 20, turn["speaker"], turn["text"]] for turn in chat)
        return [run_predict(bench, source, bench.scratch / output, [bench.server_core])]

    measure, whole = f"The HTML report of {calls:,} chats", score(calls, "report.html")
    yield Figure(measure, "s", whole, "their scores as CSV", score(calls, "scored.csv"))
    yield Figure(measure, "s", whole, "a tenth of them", score(calls // 10, "report.html"))


def _ask(port, **body):
    return json.loads(post(port, json.dumps(body).encode()))


def _table(texts):
    return pyarrow.table({"text": texts})


def _write_excel(texts, path):
    as_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, as_text) as book:
        book.add_worksheet().write_column(0, 0, ["text", *texts])


_WRITERS = {
    ".csv": lambda texts, path: pyarrow.csv.write_csv(_table(texts), path),
    ".parquet": lambda texts, path: pyarrow.parquet.write_table(_table(texts), path),
    ".xlsx": _write_excel,
}

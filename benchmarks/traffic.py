"""Load whose every answer is checked against the library, and against its own request id."""

import asyncio
import itertools
import json
import math
import random
import textwrap
import time
from collections import Counter
from dataclasses import dataclass

import httptools

import mctn
from mctn_training.corpora.written import written

TIMEOUT_SECONDS = 60
# Past this many open requests the generator waits, and the rate that it reports falls short.
MAX_OPEN = 5000


@dataclass
class Request:
    body: bytes
    scores: list[float]
    status: int = 200


def make_requests(model_name, *, mixed=False, characters=0):
    """Single texts, or with `mixed` also lists of 100, transcripts of 40 turns and bad JSON.

    A text is a sentence, or else as many words of several as fit in `characters`.
    """
    chance = random.Random(0)
    texts = chance.sample([row.text for row in written()], 500)
    if characters:
        texts = [textwrap.shorten(" ".join(chance.sample(texts, 30)), characters) for _ in texts]
    model = mctn.load(model_name, device="cpu")
    predictions = model.predict(texts)
    scores = {text: each.score for text, each in zip(texts, predictions, strict=True)}
    texts = [text for text in texts if scores[text] is not None]

    def request(body, scored):
        return Request(json.dumps(body).encode(), [scores[text] for text in scored])

    requests = [request({"text": text}, [text]) for text in texts]
    if mixed:
        for _ in range(50):
            listed, spoken = chance.sample(texts, 100), chance.sample(texts, 40)
            turns = [{"speaker": "AB"[n % 2], "text": text} for n, text in enumerate(spoken)]
            # A short answer's score depends on the turn before it.
            due = [segment.score for segment in model.predict_transcript(turns).segments]
            call = Request(json.dumps({"transcript": turns}).encode(), due)
            requests += [request({"texts": listed}, listed), call] * 4
        requests += [Request(b'{"text": "cut sh', [], status=400)] * 10
    chance.shuffle(requests)
    return requests


class Traffic:
    """`outcomes` counts "right", "refused" (a 429 with Retry-After), and each kind of failure."""

    def __init__(self, port, requests):
        self.outcomes = Counter()
        self.latencies = []
        self.sent = 0
        self.seconds = 0.0
        self._port = port
        self._requests = itertools.cycle(requests)
        self._idle = []

    async def from_clients(self, clients, seconds=math.inf, until=lambda: False):
        """Each client sends its next request when it has its answer."""
        started = time.monotonic()

        async def client():
            while time.monotonic() < started + seconds and not until():
                await self._send()

        await asyncio.gather(*(client() for _ in range(clients)))
        return self._finish(time.monotonic() - started)

    async def at_rate(self, per_second, seconds):
        """Requests keep coming whether or not the server keeps up."""
        started, open_requests, issued = time.monotonic(), set(), 0
        while (elapsed := time.monotonic() - started) < seconds:
            for _ in range(min(int(elapsed * per_second) - issued, MAX_OPEN - len(open_requests))):
                task = asyncio.create_task(self._send())
                task.add_done_callback(open_requests.discard)
                open_requests.add(task)
                issued += 1
            await asyncio.sleep(0.002)
        await asyncio.gather(*open_requests)
        return self._finish(seconds)

    def _finish(self, seconds):
        self.seconds = seconds
        while self._idle:
            self._idle.pop()[1].close()
        return self

    async def _send(self):
        request, started = next(self._requests), time.monotonic()
        self.sent += 1
        request_id = b"%d" % self.sent
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                answer = await self._exchange(request.body, request_id)
            outcome = _judge(answer, request, request_id)
        except TimeoutError:
            outcome = "timeout"
        except OSError:
            outcome = "reset"
        self.outcomes[outcome] += 1
        if outcome == "right":
            self.latencies.append(time.monotonic() - started)

    async def _exchange(self, body, request_id):
        while self._idle and self._idle[-1][0].at_eof():
            self._idle.pop()[1].close()
        reader, writer = (
            self._idle.pop()
            if self._idle
            else await asyncio.open_connection("127.0.0.1", self._port)
        )
        head = b"POST /predict HTTP/1.1\r\nhost: mctn\r\nx-request-id: %s\r\ncontent-length: %d"
        writer.write(head % (request_id, len(body)) + b"\r\n\r\n" + body)
        answer = _Answer()
        parser = httptools.HttpResponseParser(answer)
        while not answer.complete:
            data = await reader.read(2**18)
            if not data:
                raise ConnectionResetError
            parser.feed_data(data)
        answer.status = parser.get_status_code()
        if answer.headers.get(b"connection") == b"close":
            writer.close()
        else:
            self._idle.append((reader, writer))
        return answer


class _Answer:
    def __init__(self):
        self.status, self.headers, self.body, self.complete = 0, {}, b"", False

    def on_header(self, name, value):
        self.headers[name.lower()] = value

    def on_body(self, body):
        self.body += body

    def on_message_complete(self):
        self.complete = True


def _judge(answer, request, request_id):
    if answer.status >= 500:
        return "5xx"
    if answer.headers.get(b"x-request-id") != request_id:
        return "wrong"
    if answer.status == 429 and b"retry-after" in answer.headers:
        return "refused"
    if answer.status != request.status:
        return "wrong"
    content = json.loads(answer.body)
    items = content.get("predictions") or content.get("segments") or [content]
    scores = [item["score"] for item in items if "score" in item]
    close = (abs(got - due) <= 1e-3 for got, due in zip(scores, request.scores, strict=True))
    return "right" if len(scores) == len(request.scores) and all(close) else "wrong"

"""Admission, through the real routes and models."""

import asyncio
import io
import threading
import zipfile

import pytest
from http_probes import metric, post

pytestmark = pytest.mark.anyio

SENTENCE = "The parcel came two days late"


@pytest.fixture
def may_run(fast, base, monkeypatch):
    """While this is clear, no model finishes a run."""
    event = threading.Event()
    event.set()
    for model in (fast, base):
        run = model.run
        monkeypatch.setattr(model, "run", lambda pieces, run=run: event.wait(60) and run(pieces))
    yield event
    event.set()


async def until_raised(client, gauge="mctn_queue_depth"):
    async with asyncio.timeout(20):
        while not metric((await client.get("/metrics")).text, gauge):
            await asyncio.sleep(0.01)


def word_file(turns):
    lines = (f"{('Ana', 'Ben')[n % 2]}: {SENTENCE}." for n in range(turns))
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
        archive.writestr(
            "word/document.xml", f"<w:document {names}><w:body>{body}</w:body></w:document>"
        )
    return {"file": ("call.docx", file.getvalue())}


@pytest.mark.parametrize(
    "request_",
    [
        {"url": "/predict", "json": {"texts": [SENTENCE] * 100}},
        {"url": "/predict", "json": {"transcript": [{"text": SENTENCE}]}},
        {"url": "/report", "files": {"file": ("call.txt", SENTENCE)}},
        {"url": "/", "json": {"inputs": [SENTENCE] * 100}},
    ],
)
async def test_every_door_refuses_when_full_and_admits_when_idle(client_with, may_run, request_):
    async with client_with(max_long_queue_seconds=1e-9) as client:
        may_run.clear()
        held = asyncio.create_task(client.post("/predict", json={"texts": [SENTENCE] * 50}))
        await until_raised(client)
        refused = await client.post(**request_)
        may_run.set()
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert (await held).is_success
        assert (await client.post(**request_)).is_success
        assert metric((await client.get("/metrics")).text, "mctn_queue_depth") == 0


async def test_clients_that_retry_at_once_get_few_refusals_a_second(client_with, may_run):
    async def retry_at_once():
        reader, writer = await asyncio.open_connection("127.0.0.1", client.base_url.port)
        while refusals < [600]:
            writer.write(post({"texts": [SENTENCE] * 50}))
            assert (await reader.readuntil(b"}}")).startswith(b"HTTP/1.1 429")
            refusals[0] += 1
        writer.close()

    async with client_with(max_long_queue_seconds=1e-9) as client:
        may_run.clear()
        held = asyncio.create_task(client.post("/predict", json={"texts": [SENTENCE] * 50}))
        await until_raised(client)
        refusals, storm = [0], asyncio.gather(*(retry_at_once() for _ in range(50)))
        assert not (await asyncio.wait([storm], timeout=1))[0]
        await storm
        may_run.set()
        assert (await held).is_success


async def test_small_files_that_unpack_to_much_are_admitted_by_their_real_size(client_with):
    files = word_file(45_000)
    async with client_with(max_long_queue_seconds=0.3, max_items=1000, threads=1) as client:
        uploads = [asyncio.create_task(client.post("/predict", files=files)) for _ in range(10)]
        await asyncio.wait(uploads, return_when=asyncio.FIRST_COMPLETED)
        small = await client.post("/predict?model=fast", files=word_file(3))
        assert small.is_success
        assert not all(upload.done() for upload in uploads)
        statuses = [answer.status_code for answer in await asyncio.gather(*uploads)]
    assert statuses.count(429) >= 7


async def test_files_are_limited_by_their_size_unpacked(client_with):
    files = [*word_file(10_000).items()] * 5
    async with client_with(max_body_bytes=500_000) as client:
        answer = await client.post("/report", files=files)
    assert (answer.status_code, "unpacked" in answer.text) == (413, True)


async def test_asking_for_reasons_counts_as_more_work(client_with, may_run):
    async def work_of(**options):
        may_run.clear()
        held = asyncio.create_task(client.post("/predict", json={"text": SENTENCE * 30, **options}))
        await until_raised(client)
        work = metric((await client.get("/metrics")).text, "mctn_queue_work_seconds")
        may_run.set()
        assert (await held).is_success
        return work

    async with client_with() as client:
        assert await work_of(include=["reasons"]) > 2 * await work_of()


async def test_smaller_requests_pass_a_long_job(client_with):
    async with client_with(threads=1) as client:
        body = {"texts": [SENTENCE] * 20_000, "model": "fast"}
        job = asyncio.create_task(client.post("/predict", json=body))
        await until_raised(client)
        for texts in (["fine"], [SENTENCE] * 100):
            assert (await client.post("/predict", json={**body, "texts": texts})).is_success
        assert (await client.get("/health/ready")).is_success
        assert not job.done()
        assert (await job).is_success


async def test_large_bodies_share_a_budget_that_short_requests_are_outside(client_with):
    may_finish = asyncio.Event()
    large = b'{"text": "fine"}' + b" " * 100_000

    async def upload():
        yield large
        await may_finish.wait()

    async with client_with(max_bytes_in_flight=1) as client:
        held = asyncio.create_task(client.post("/predict", content=upload()))
        await until_raised(client, "mctn_bytes_in_flight")
        assert (await client.post("/predict", content=large)).status_code == 429
        assert (await client.post("/predict", json={"text": "fine"})).status_code == 200
        may_finish.set()
        assert (await held).status_code == 200
        assert (await client.post("/predict", content=large)).status_code == 200

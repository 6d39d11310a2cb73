import asyncio

import pytest
from bad_requests import INFER, MARKER, REFUSED
from http_probes import metric

pytestmark = pytest.mark.anyio

LONG_JOB = {"texts": ["The parcel came two days late"] * 2000, "model": "fast"}


@pytest.mark.parametrize(("request_", "status", "cause"), REFUSED.values(), ids=REFUSED)
async def test_bad_input_gets_its_cause_and_no_echo(client, request_, status, cause):
    answer = await client.request(**request_)
    assert answer.status_code == status, answer.text
    (error,) = answer.json().values()
    if not request_["url"].startswith("/v2"):
        assert error.keys() == {"code", "message"}
        error = error["message"]
    assert cause in error
    assert MARKER not in answer.text


@pytest.mark.parametrize(
    ("setting", "limit", "within", "beyond"),
    [
        ("max_body_bytes", 13, {"text": "ok"}, {"text": "oks"}),
        ("max_items", 2, {"texts": ["ok"] * 2}, {"texts": ["ok"] * 3}),
        ("max_items", 1, {"transcript": [{"text": "ok"}]}, {"transcript": [{"text": "ok"}] * 2}),
        ("max_characters", 4, {"texts": ["ok", "ok"]}, {"texts": ["ok", "oks"]}),
        ("max_items", 1, {"transcript": "ok" + "\n" * 10}, {"transcript": "ok" + "\n" * 11}),
        ("max_items", 2, {"transcript": "Good. Fine."}, {"transcript": "Good. Fine. Bad. Awful."}),
        ("max_characters", 5, {"transcript": "Agent: Good."}, {"transcript": "Agent: Great."}),
        ("max_transcript_bytes", 40, {"transcript": "I liked it"}, {"transcript": "I liked it."}),
    ],
)
async def test_each_limit_is_exact_and_named(client_with, setting, limit, within, beyond):
    async with client_with(**{setting: limit}) as client:
        assert (await client.post("/predict", json=within)).status_code == 200
        answer = await client.post("/predict", json=beyond)
    assert answer.status_code == 413
    assert f"MCTN_{setting.upper()}" in answer.text


@pytest.mark.parametrize(
    ("start", "value"), [(b'{"transcript":[', b"{},"), (b'{"glove":[[', b"0,")]
)
async def test_json_that_would_swell_in_memory_is_refused_unparsed(client, start, value):
    answer = await client.post("/predict", content=start + value * 3_000_000)
    assert answer.status_code == 413


@pytest.mark.parametrize(
    ("setting", "body"),
    [("max_queue_seconds", {"text": "fine"}), ("max_long_queue_seconds", LONG_JOB)],
)
async def test_a_full_queue_refuses_and_an_idle_one_admits(client_with, setting, body):
    async with client_with(**{setting: 1e-9}) as client:
        first, *rest = await asyncio.gather(*(client.post("/predict", json=body) for _ in range(3)))
        afterwards = await client.post("/predict", json=body)
        exposition = (await client.get("/metrics")).text
    assert (first.status_code, afterwards.status_code) == (200, 200)
    assert [(each.status_code, int(each.headers["retry-after"]) > 0) for each in rest] == [
        (429, True)
    ] * 2
    assert metric(exposition, "mctn_queue_depth") == 0


async def test_smaller_requests_pass_a_long_job(client_with):
    async with client_with(threads=1) as client:
        body = {**LONG_JOB, "texts": LONG_JOB["texts"] * 15}
        job = asyncio.create_task(client.post("/predict", json=body))
        await asyncio.sleep(0.01)
        for texts in (["fine"], LONG_JOB["texts"][:100]):
            assert (await client.post("/predict", json={**body, "texts": texts})).is_success
        assert (await client.get("/health/ready")).is_success
        assert not job.done()
        assert (await job).is_success


async def test_large_bodies_share_a_budget_that_short_requests_are_outside(client_with):
    arrived, may_finish = asyncio.Event(), asyncio.Event()
    large = b'{"text": "fine"}' + b" " * 100_000

    async def upload():
        yield large
        arrived.set()
        await may_finish.wait()

    async with client_with(max_bytes_in_flight=1) as client:
        held = asyncio.create_task(client.post("/predict", content=upload()))
        await arrived.wait()
        assert (await client.post("/predict", content=large)).status_code == 429
        assert (await client.post("/predict", json={"text": "fine"})).status_code == 200
        may_finish.set()
        assert (await held).status_code == 200
        assert (await client.post("/predict", content=large)).status_code == 200


async def test_only_scoring_needs_the_key(client_with):
    async with client_with(api_key="sésame") as client:
        for path in ("/predict", INFER, "/v2/models/fast/versions/1/infer"):
            for header in (b"", b"Bearer", b"Bearer s\xff", "Basic sésame".encode()):
                answer = await client.post(path, json={}, headers={b"authorization": header})
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        key = {b"authorization": "bearer sésame".encode()}
        assert (await client.post("/predict", json={"text": "hi"}, headers=key)).is_success
        for path in ("/health/ready", "/metrics", "/models", "/v2/health/live"):
            assert (await client.get(path)).is_success

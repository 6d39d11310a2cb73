import pytest
from bad_requests import INFER, MARKER, REFUSED

pytestmark = pytest.mark.anyio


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
        ("max_items", 1, {"transcript": [{"text": "No. Bad."}]}, {"texts": ["ok"] * 2}),
        ("max_characters", 8, {"transcript": [{"text": "No. Bad."}]}, {"text": "No. Nope."}),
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


async def test_only_scoring_needs_the_key(client_with):
    async with client_with(api_key="sésame") as client:
        for path in ("/predict", "/report", "/", INFER, "/v2/models/fast/versions/1/infer"):
            for header in (b"", b"Bearer", b"Bearer s\xff", "Basic sésame".encode()):
                answer = await client.post(path, json={}, headers={b"authorization": header})
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        key = {b"authorization": "bearer sésame".encode()}
        assert (await client.post("/predict", json={"text": "hi"}, headers=key)).is_success
        for path in ("/health/ready", "/metrics", "/", "/models", "/v2/health/live"):
            assert (await client.get(path)).is_success


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b'{"glove": %s, "modle": "fast"}', "unknown_field"),
        (b'{"vectors": %s}', "too_many_items"),
        (b"%s", "too_many_items"),
    ],
)
async def test_misplaced_vectors_are_refused_without_being_unpacked(
    client, monkeypatch, body, code
):
    monkeypatch.setattr("mctn.server.bodies.json_bodies._MAX_VALUES", 1000)
    rows = str([[0.5] * 300] * 10).encode()
    typed = {"content-type": "application/json"}
    assert (await client.post("/predict", content=b'{"glove": %s}' % rows)).is_success
    answer = await client.post("/predict", content=body % rows, headers=typed)
    assert answer.json()["error"]["code"] == code

import re

import pytest
from http_probes import metric

pytestmark = pytest.mark.anyio


async def test_models_are_listed_with_their_device_and_inputs(client, catalogue):
    models = {model["name"]: model for model in (await client.get("/models")).json()["models"]}
    assert models.keys() == catalogue.models.keys()
    assert (models["fast"]["device"], models["fast"]["inputs"]) == ("cpu", ["text", "glove"])
    assert "text" in models[catalogue.defaults["text"].name]["default_for"]


async def test_the_page_comes_with_its_security_policy(client):
    answer = await client.get("/")
    assert answer.headers["content-type"].startswith("text/html")
    assert "default-src" in answer.headers["content-security-policy"]


async def test_the_docs_load_nothing_from_elsewhere(client):
    assets = re.findall(r'(?:src|href)="([^"]+)"', (await client.get("/docs")).text)
    assert assets
    for asset in assets:
        assert asset.startswith("/docs/")
        assert (await client.get(asset)).is_success


async def test_every_documented_example_works(client):
    paths = (await client.get("/openapi.json")).json()["paths"]
    for path in ("/predict", "/", "/v2/models/{name}/infer"):
        examples = paths[path]["post"]["requestBody"]["content"]["application/json"]["examples"]
        for example in examples.values():
            answer = await client.post(path.format(name="fast"), json=example["value"])
            assert answer.is_success, answer.text


@pytest.mark.parametrize("path", ["/predict", "/models", "/nowhere"])
async def test_every_answer_has_an_id_and_timings(client, path):
    async def headers(request_id):
        answer = await client.post(path, json={"text": "hi"}, headers={"x-request-id": request_id})
        return answer.headers

    assert (await headers("job-7"))["x-request-id"] == "job-7"
    first, second = await headers('not "an" id'), await headers("x" * 65)
    assert re.fullmatch(r"\w+-\w+", first["x-request-id"])
    assert first["x-request-id"] != second["x-request-id"]
    assert re.findall(r"(\w+);dur=[\d.]+", first["server-timing"]) == [
        "queue",
        "inference",
        "total",
    ]


async def test_metrics_count_what_happened_under_bounded_labels(client_with):
    async with client_with() as client:
        await client.post("/predict?model=fast", json={"texts": ["I loved it", "superb", ""]})
        await client.post("/predict", json={"text": "hi", "model": "invented"})
        await client.get("/invented")
        await client.get("/v2/models/invented")
        text = (await client.get("/metrics")).text
    assert "invented" not in text
    assert metric(text, "mctn_requests_total", route="/predict", status="200") == 1
    assert metric(text, "mctn_requests_total", status="404") == 3
    assert metric(text, "mctn_predictions_total", model="fast", label="positive") == 2
    assert metric(text, "mctn_predictions_total", model="fast", label="unscored") == 1
    assert metric(text, "mctn_batch_size_sum", model="fast") == 2
    assert metric(text, "mctn_model_info", model="fast", device="cpu") == 1
    for stage in ("request", "queue", "inference"):
        assert metric(text, f"mctn_{stage}_duration_seconds_count") >= 1
        assert re.search(rf'mctn_{stage}_duration_seconds_bucket.*le="0.0001"', text)

"""Hugging Face's own client at /, and text-embeddings-inference's shapes at /predict."""

import math

import pytest
from bad_requests import MARKER
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError

GOOD, BAD = "I loved it, it was wonderful", "This is the worst service I have ever had"


@pytest.fixture
def hub_client(server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return InferenceClient(server.url, token="unused")


def test_the_real_client_gets_the_classes_likeliest_first(hub_client, base):
    classes = hub_client.text_classification(BAD)
    due = base.predict(BAD).probabilities
    assert [each.label for each in classes] == sorted(due, key=due.get, reverse=True)
    assert {each.label: each.score for each in classes} == pytest.approx(due, abs=1e-3)


def test_the_real_client_has_its_parameters_heeded(hub_client):
    (likeliest,) = hub_client.text_classification(GOOD, top_k=1)
    logit = hub_client.text_classification(GOOD, function_to_apply="none")[0]
    assert (likeliest.label, logit.label) == ("positive", "positive")
    assert math.exp(logit.score) == pytest.approx(likeliest.score, abs=1e-3)


def test_the_real_client_shows_why_it_was_refused(hub_client):
    with pytest.raises(HfHubHTTPError, match="no words to judge"):
        hub_client.text_classification(" ")


def likeliest(answer):
    """The first label of each list of classes, in the answer's own nesting."""
    if answer and isinstance(answer[0], dict):
        assert [each.keys() for each in answer] == [{"label", "score"}] * 3
        return answer[0]["label"]
    return [likeliest(each) for each in answer]


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("path", "inputs", "labels"),
    [
        ("/predict", GOOD, "positive"),
        ("/predict", [GOOD], "positive"),
        ("/predict", ["How was it?", GOOD], "positive"),
        ("/predict", [[GOOD]], ["positive"]),
        ("/predict", [[GOOD], [BAD], ["How was it?", BAD]], ["positive", "negative", "negative"]),
        ("/", GOOD, ["positive"]),
        ("/", [GOOD, BAD], ["positive", "negative"]),
        ("/", [], []),
    ],
)
async def test_answers_are_nested_as_each_server_nests_them(client, path, inputs, labels):
    body = {"inputs": inputs, "truncate": True, "truncation_direction": "Right"}
    answer = await client.post(path, json=body)
    assert likeliest(answer.json()) == labels
    assert answer.headers["x-model"] == "base"


@pytest.mark.anyio
@pytest.mark.parametrize("path", ["/", "/predict"])
async def test_the_query_or_the_body_may_name_a_model(client, path):
    for answer in (
        await client.post(f"{path}?model=fast", json={"inputs": GOOD}),
        await client.post(path, json={"inputs": GOOD, "model": "fast"}),
    ):
        assert answer.headers["x-model"] == "fast"


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"inputs": [MARKER] * 3}, '[["first"], ["second"]]'),
        ({"inputs": [[MARKER], [""]]}, "input 1"),
        ({"inputs": {MARKER: 1}}, "$.inputs"),
        ({"inputs": GOOD, "parameters": {"function_to_apply": MARKER}}, "softmax"),
    ],
)
async def test_failures_have_that_servers_form(client, body, cause):
    answer = await client.post("/predict", json=body)
    assert (answer.status_code, answer.json()["error_type"]) == (422, "Validation")
    assert cause in answer.json()["error"]
    assert MARKER not in answer.text

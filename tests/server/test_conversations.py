"""Customers, live calls, details and other languages, as they are asked for over HTTP."""

import copy

import pytest
from http_probes import metric

from mctn.conversation.state import MAX_STATE_CHARACTERS

pytestmark = pytest.mark.anyio

MIXED = "The screen is gorgeous but the battery is terrible"
RUSSIAN = "Это было совершенно ужасно, я больше никогда не вернусь"
TURNS = [
    {"speaker": "Ana", "text": "How can I help you today?"},
    {"speaker": "Ben", "text": "I am furious about this awful service."},
    {"speaker": "Ana", "text": "I will refund you now."},
    {"speaker": "Ben", "text": "This is wonderful, thank you so much."},
]


async def predict(client, query="", **body):
    answer = await client.post(f"/predict?{query}", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


async def test_columns_name_the_keys_of_listed_turns(client):
    turns = [{"by": turn["speaker"], "text": turn["text"]} for turn in TURNS]
    answer = await predict(client, transcript=turns, columns={"speaker": "by"})
    assert answer == await predict(client, transcript=TURNS)


async def test_the_customer_is_named_in_the_body_or_the_query(client):
    answer = await predict(client, transcript=TURNS, customer="Ben")
    assert answer["speakers"][1]["role"] == "customer"
    assert answer == await predict(client, "customer=Ben", transcript=TURNS)


async def test_columns_are_named_in_the_body_and_shown_in_the_answer(client):
    table = "a,b\nThis is wonderful,Ana\nThis is awful,Ben\n"
    columns = {"text": "a", "speaker": "b"}
    assert (await predict(client, transcript=table, columns=columns))["columns"] == columns


async def test_a_live_call_carries_on_at_any_replica_as_if_it_were_sent_whole(client_with):
    answer = {"state": ""}
    for turn in TURNS:
        async with client_with() as client:
            answer = await predict(client, transcript=[turn], state=answer["state"])
            whole = await predict(client, transcript=TURNS)
        assert [segment["text"] for segment in answer["segments"]] == [turn["text"]]
    assert (answer["score"], answer["speakers"]) == (whole["score"], whole["speakers"])


async def test_a_state_that_cannot_be_used_says_why(client):
    state = (await predict(client, transcript=TURNS, state=""))["state"]
    for changes, status, code in [
        ({"model": "fast"}, 409, "stale_state"),
        ({"state": state[:-8]}, 422, "invalid_state"),
        ({"state": "A" * (MAX_STATE_CHARACTERS + 1)}, 413, "state_too_large"),
    ]:
        answer = await client.post("/predict", json={"transcript": TURNS, "state": state} | changes)
        assert (answer.status_code, answer.json()["error"]["code"]) == (status, code)


async def test_details_are_asked_for_in_the_body_or_the_query(client, base):
    answer = await predict(client, text=MIXED, include=["targets", "reasons"])
    due = base.predict(MIXED, include=["targets", "reasons"]).as_dict()
    assert {key: answer[key] for key in due} == due
    assert answer == await predict(client, "include=reasons,targets", text=MIXED)
    assert answer == await predict(client, "include=targets", text=MIXED, include=["reasons"])


async def test_details_come_with_each_item_of_a_long_list_and_each_segment(client):
    answer = await predict(client, "include=reasons&model=fast", texts=[MIXED, None] * 300)
    assert ["reasons" in item for item in answer["predictions"]] == [True, False] * 300
    answer = await predict(client, "include=targets", transcript=[{"text": MIXED}])
    assert answer["topics"] and answer["segments"][0]["targets"]


@pytest.mark.parametrize("body", [{"text": MIXED}, {"texts": []}, {"transcript": TURNS}])
async def test_a_model_without_targets_refuses_them(client, body):
    answer = await client.post("/predict?model=fast&include=targets", json=body)
    assert answer.json()["error"]["code"] == "targets_not_supported"


@pytest.fixture
async def with_multi(client_with, fast, base):
    """The real `multi` has to be exported first. Routing needs only a model that takes anything."""
    multi = copy.copy(base)
    multi.name, multi.version, multi.multilingual = "multi", "0123456789ab", True
    async with client_with(fast, multi) as client:
        yield client


async def test_other_languages_go_to_the_multilingual_model_and_the_answer_says_so(with_multi):
    for text, model in ((RUSSIAN, "multi"), (MIXED, "fast")):
        assert (await predict(with_multi, text=text))["model"] == model
        assert (await predict(with_multi, transcript=[{"text": text}]))["model"] == model
        assert (await with_multi.post("/", json={"inputs": text})).headers["x-model"] == model
        report = await with_multi.post("/report", files={"file": ("call.txt", f"Ana: {text}")})
        assert report.json()["model"] == model
    answer = await predict(with_multi, texts=[MIXED, RUSSIAN])
    assert [item.get("model", answer["model"]) for item in answer["predictions"]] == [
        "fast",
        "multi",
    ]
    metrics = (await with_multi.get("/metrics")).text
    assert metric(metrics, "mctn_predictions_total", label="unscored") == 0


@pytest.mark.parametrize("body", [{"text": RUSSIAN}, {"transcript": [{"text": RUSSIAN}]}])
async def test_a_named_model_is_never_swapped(with_multi, body):
    answer = await with_multi.post("/predict?model=fast", json=body)
    assert answer.json()["error"]["code"] == "not_english"

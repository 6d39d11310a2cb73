import asyncio
import json

import numpy as np
import pytest
from http_probes import metric, npy

pytestmark = pytest.mark.anyio

RESULT = {"score", "label", "probabilities"}
MODEL = {"model", "model_version"}
NPY = {"content-type": "application/x-npy"}
TEXTS = ["I loved it", "This is the worst service I have ever had", "The meeting is at ten"]


async def predict(client, **body):
    answer = await client.post("/predict", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def scores(answer):
    return [item["score"] for item in answer["predictions"]]


async def test_a_text_gets_what_the_library_gives(client, catalogue):
    model = catalogue.defaults["text"]
    answer = await predict(client, text=TEXTS[0])
    assert answer.keys() == RESULT | MODEL
    assert (answer["label"], answer["model"]) == ("positive", model.name)
    assert answer["model_version"] == model.version
    assert answer["score"] == pytest.approx(model.predict(TEXTS[0]).score, abs=1e-3)


@pytest.mark.parametrize("copies", [1, 400])
async def test_a_list_is_answered_in_order(client, catalogue, copies):
    answer = await predict(client, texts=TEXTS * copies, model="fast")
    alone = [catalogue.models["fast"].predict(text).score for text in TEXTS]
    assert answer.keys() == {"predictions"} | MODEL
    assert scores(answer) == pytest.approx(alone * copies, abs=1e-3)


async def test_the_end_of_a_long_text_counts(client):
    filler = " ".join(f"Item {number} is on page {number + 1}." for number in range(300))
    endings = [" I love it, it is wonderful." * 30, " I hate it, it is terrible." * 30]
    good, bad = scores(await predict(client, texts=[filler + end for end in endings], model="fast"))
    assert good > bad


async def test_items_with_nothing_to_judge_keep_their_place(client):
    answer = await predict(client, texts=["", TEXTS[0], "Это было совершенно ужасно"])
    empty, scored, foreign = answer["predictions"]
    assert scored.keys() == RESULT
    assert [empty[key] for key in RESULT] == [None] * 3
    assert (empty["error"]["code"], foreign["error"]["code"]) == ("empty_input", "not_english")


@pytest.mark.parametrize("copies", [1, 400])
async def test_a_null_fails_only_its_own_item(client, copies):
    answer = await predict(client, texts=[None, TEXTS[0]] * copies, model="fast")
    assert ["error" in item for item in answer["predictions"]] == [True, False] * copies
    error = answer["predictions"][0]["error"]
    assert error["code"] == "invalid_text" and "null" in error["message"]


async def test_concurrent_requests_share_a_batch_and_get_their_own_answers(client_with, catalogue):
    texts = [f"{text} {'and then some more ' * n}{n}" for n in range(10) for text in TEXTS]
    async with client_with() as client:
        answers = await asyncio.gather(*(predict(client, text=t, model="fast") for t in texts))
        exposition = (await client.get("/metrics")).text
    alone = [catalogue.models["fast"].predict(text).score for text in texts]
    assert [answer["score"] for answer in answers] == pytest.approx(alone, abs=1e-3)
    assert metric(exposition, "mctn_batch_size_count") < len(texts)


async def test_glove_agrees_in_every_form(client, catalogue, vectors):
    expected = [item.score for item in catalogue.defaults["glove"].predict_glove(vectors)]
    padded = np.pad(vectors, [(0, 0), (300, 2), (0, 0)])
    arrays = [vectors, padded, vectors.astype(">f8"), np.asfortranarray(vectors)]
    answers = [
        await predict(client, glove=vectors.tolist()),
        await predict(client, glove=padded.tolist()),
        (await client.post("/predict", files={"file": npy(vectors)})).json(),
        *[(await client.post("/predict", content=npy(a), headers=NPY)).json() for a in arrays],
    ]
    for answer in answers:
        assert answer["model"] == "fast"
        assert scores(answer) == pytest.approx(expected, abs=1e-3)
    half = await client.post("/predict", content=npy(vectors[0].astype("f2")), headers=NPY)
    for answer in [await predict(client, glove=vectors[0].tolist()), half.json()]:
        assert answer.keys() == RESULT | MODEL
        assert answer["score"] == pytest.approx(expected[0], abs=0.01)


async def test_glove_sequences_may_differ_in_length_or_be_empty(client, vectors):
    sequences = [[], vectors[0].tolist(), [[0] * 300], vectors[1, :2].tolist()]
    answer = await predict(client, glove=sequences)
    assert [score is None for score in scores(answer)] == [True, False, True, False]


@pytest.mark.parametrize(
    "media_type",
    [None, "application/x-www-form-urlencoded", "Application/JSON; charset=utf-8", "text/plain"],
)
async def test_json_is_read_under_the_types_that_clients_send(client, media_type):
    headers = {"content-type": media_type} if media_type else {}
    answer = await client.post("/predict", content='{"text": "I loved it"}', headers=headers)
    assert answer.json().keys() == RESULT | MODEL


async def test_a_byte_order_mark_and_half_an_emoji_do_no_harm(client):
    body = b"\xef\xbb\xbf" + json.dumps({"texts": ["great \ud83d", "great", "😡"]}).encode()
    half, plain, whole = scores((await client.post("/predict", content=body)).json())
    assert half == pytest.approx(plain, abs=1e-3)
    assert whole < 0


async def test_the_model_is_chosen_in_the_body_or_the_query(client, catalogue):
    for name in catalogue.models:
        assert (await predict(client, text="fine", model=name, texts=None))["model"] == name
        answer = await client.post("/predict", params={"model": name}, json={"text": "fine"})
        assert answer.json()["model"] == name
    both = await client.post("/predict?model=other", json={"text": "fine", "model": "fast"})
    assert both.status_code == 422


async def test_a_fault_fails_only_its_own_request(client_with, fast, monkeypatch):
    encode = fast.encode
    monkeypatch.setattr(fast, "encode", lambda text, _: 1 / 0 if text == "poison" else encode(text))
    async with client_with() as client:
        bodies = [{"text": text, "model": "fast"} for text in ("good", "poison", "bad")]
        answers = await asyncio.gather(*(client.post("/predict", json=body) for body in bodies))
    assert [answer.status_code for answer in answers] == [200, 500, 200]
    assert answers[1].json()["error"]["code"] == "internal_error"

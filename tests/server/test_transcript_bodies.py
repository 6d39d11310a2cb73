import json
import tempfile

import pytest

pytestmark = pytest.mark.anyio

TURNS = [
    {"speaker": "Ana", "text": "This is wonderful, thank you so much.", "start": 1, "end": 3},
    {"speaker": "Ben", "text": "I am furious about this awful service.", "start": 4, "end": 7},
]
VTT = "WEBVTT\n" + "".join(
    "\n00:00:0{start}.000 --> 00:00:0{end}.000\n<v {speaker}>{text}\n".format(**turn)
    for turn in TURNS
)
WHISPER = {"text": "…", "language": "en", "segments": TURNS}
CSV = "speaker,text,start,end\n" + "".join(
    '{speaker},"{text}",{start},{end}\n'.format(**turn) for turn in TURNS
)


def typed(content, media_type):
    return {"content": content, "headers": {"content-type": media_type}}


@pytest.mark.parametrize(
    "form",
    [
        {"json": {"transcript": TURNS}},
        {"json": {"transcript": VTT}},
        {"files": {"file": ("call.vtt", VTT.encode())}},
        {"files": {"file": (None, VTT.encode())}},
        {"json": WHISPER},
        {"json": TURNS},
        {"json": {"Transcript": TURNS}},
        typed(json.dumps(WHISPER | {"duration": float("nan")}), "application/json"),
        typed(VTT, "text/vtt; charset=utf-8"),
        typed(VTT.encode("utf-16"), "application/octet-stream"),
        typed(CSV, "text/csv"),
        typed("\n".join(map(json.dumps, TURNS)), "application/x-ndjson"),
    ],
)
async def test_every_form_gives_the_same_segments(client, form):
    answer = (await client.post("/predict", **form)).json()
    assert answer.keys() >= {"score", "label", "speakers", "model", "model_version"}, answer
    assert [{key: segment[key] for key in TURNS[0]} for segment in answer["segments"]] == TURNS
    assert [segment["label"] for segment in answer["segments"]] == ["positive", "negative"]


async def test_a_turn_with_nothing_to_judge_keeps_its_segment(client):
    answer = await client.post("/predict", json={"transcript": [{"text": ""}, *TURNS]})
    assert [bool(segment.get("error")) for segment in answer.json()["segments"]] == [1, 0, 0]


async def test_columns_are_named_in_the_query_or_the_form(client):
    table = b"a,b\nThis is wonderful,Ana\nThis is awful,Ben\n"
    answer = await client.post(
        "/predict?text_column=a",
        files={"file": ("call.csv", table)},
        data={"speaker_column": "b", "model": "fast"},
    )
    assert [segment["speaker"] for segment in answer.json()["segments"]] == ["Ana", "Ben"]
    assert answer.json()["model"] == "fast"


@pytest.mark.parametrize("content", [VTT.replace("\n", ""), json.dumps(WHISPER)])
async def test_an_untyped_body_is_never_a_transcript(client, content):
    answer = await client.post("/predict", **typed(content, "application/x-www-form-urlencoded"))
    assert answer.is_client_error
    assert "-F file=@" in answer.json()["error"]["message"]


async def test_a_wrong_request_sent_as_plain_text_is_not_read_as_a_transcript(client):
    answer = await client.post("/predict", **typed('{"text": 5}', "text/plain"))
    assert answer.json()["error"]["code"] == "invalid_request"


@pytest.mark.parametrize("media_type", ["application/json", "text/plain"])
@pytest.mark.parametrize(
    ("extra", "status"),
    [
        ({"words": [{"word": "superb", "start": 0, "end": 1}]}, 200),
        ({"usage": {"type": "duration", "seconds": 1}}, 200),
        ({"words": 3}, 422),
        ({"modle": "fast"}, 422),
    ],
)
async def test_json_with_a_text_is_a_file_only_if_it_has_a_vendors_structure(
    client, media_type, extra, status
):
    content = json.dumps({"text": "superb", **extra})
    answer = await client.post("/predict", **typed(content, media_type))
    assert (answer.status_code, "segments" in answer.json()) == (status, status == 200)


async def test_an_uploaded_file_is_never_a_request(client):
    content = json.dumps({"text": "superb", "model": "fast"})
    answer = (await client.post("/predict", files={"file": ("call.json", content)})).json()
    assert "segments" in answer and answer["model"] == "base"


async def test_a_large_upload_stays_in_memory(client, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    padded = json.dumps(WHISPER) + " " * 3_000_000
    answer = await client.post("/predict", files={"file": ("call.json", padded.encode())})
    assert len(answer.json()["segments"]) == 2


async def test_a_three_hour_meeting_is_within_the_limits(client):
    turns = [{**TURNS[n % 2], "start": 3 * n, "end": 3 * n + 2} for n in range(3600)]
    answer = await client.post("/predict", json={"transcript": turns, "model": "fast"})
    assert len(answer.json()["segments"]) == len(turns)

import json

import pytest

pytestmark = pytest.mark.anyio

CALLS = (
    "call_id,agent_name,speaker,text\n"
    "1,Dana,Agent,How can I help?\n"
    '1,Dana,Customer,"This is wonderful, thank you so much."\n'
    "2,Eli,Agent,How can I help?\n"
    "2,Eli,Customer,I am furious about this awful service.\n"
)
ANGRY = "Agent: How can I help?\nCustomer: This is the worst service I have ever had.\n"


async def test_a_table_of_calls_gives_what_the_library_gives(client, base, tmp_path):
    (tmp_path / "calls.csv").write_text(CALLS)
    due = base.report(tmp_path / "calls.csv", group_by="agent_name").as_dict()
    files = {"file": ("calls.csv", CALLS)}
    for answer in (
        await client.post("/report?group_by=agent_name", files=files),
        await client.post("/report", files=files, data={"group_by": "agent_name"}),
        await client.post(
            "/report?group_by=agent_name", content=CALLS, headers={"content-type": "text/csv"}
        ),
    ):
        assert answer.json()["groups"] == due["groups"]
        assert [row["call"] for row in answer.json()["rows"]] == ["2", "1"]


async def test_many_files_keep_their_names_and_a_bad_one_fails_alone(client):
    names = [f"week {n % 2}/{n}.txt" for n in range(200)]
    files = [("file", (name, ANGRY)) for name in names] + [("file", ("a.docx", b"PK\x03\x04"))]
    files.append(("file", ("week 0/README.md", "These are the calls of the first week.")))
    report = (await client.post("/report?model=fast", files=files)).json()
    assert sorted(row["source"] for row in report["rows"]) == sorted(names)
    assert [failure["source"] for failure in report["failed"]] == ["a.docx"]


async def test_a_column_in_doubt_is_answered_with_the_choices(client):
    files = {"file": ("reviews.csv", "pros,cons\nThe view was lovely,The bed was far too hard\n")}
    error = (await client.post("/report?text_column=nope", files=files)).json()["error"]
    assert (error["role"], sorted(error["candidates"])) == ("text", ["cons", "pros"])
    report = (await client.post("/report?text_column=cons", files=files)).json()
    assert report["columns"] == {"text": "cons"}


async def test_no_file_is_lost_for_the_name_of_its_field(client):
    files = [(field, (f"{field}.txt", ANGRY)) for field in ("file", "files", "second")]
    report = (await client.post("/report", files=[*files, ("model", "fast")])).json()
    assert (len(report["rows"]), report["model"]) == (3, "fast")


@pytest.mark.parametrize(("setting", "limit"), [("max_items", 3), ("max_characters", 80)])
async def test_the_limits_hold_for_all_the_files_together(client_with, setting, limit):
    async with client_with(**{setting: limit}) as client:
        assert (await client.post("/report", files={"file": ("call.txt", ANGRY)})).is_success
        answer = await client.post("/report", files=[("file", ("call.txt", ANGRY))] * 2)
    assert answer.status_code == 413
    assert f"MCTN_{setting.upper()}" in answer.text


async def test_progress_comes_ahead_of_a_long_report_for_a_client_that_accepts_it(
    client, monkeypatch
):
    monkeypatch.setattr("mctn.server.routes.report._PROGRESS_SECONDS", 0.001)
    files = {"file": ("reviews.csv", "text\n" + "The parcel came two days late\n" * 3000)}
    plain = await client.post("/report?model=fast", files=files)
    lines = {"accept": "application/x-ndjson"}
    streamed = await client.post("/report?model=fast", files=files, headers=lines)
    *progress, last = map(json.loads, streamed.text.splitlines())
    done = [line["done"] for line in progress]
    assert done == sorted(done) and done[0] < done[-1] <= progress[0]["total"] == 3000
    assert last["summary"] == pytest.approx(plain.json()["summary"], abs=1e-3)

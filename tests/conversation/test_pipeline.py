import io
import json

import jsonschema
import pytest

from mctn import pipeline
from mctn.schema import ListAnswer, SingleAnswer, TranscriptResult, json_schemas, to_json


def test_only_what_was_asked_for_is_in_the_answer(fast, turns):
    call = fast.predict_transcript(turns("A: I love it.")).as_dict()
    assert not {"topics", "state", "columns"} & set(call)
    result = ["score", "label", "probabilities"]
    assert list(call["segments"][0]) == ["text", "speaker", "start", "end", *result]
    assert list(fast.predict("I love it.").as_dict()) == result


@pytest.mark.parametrize("include", [(), ("reasons",)])
def test_a_turn_is_one_segment_but_is_rolled_up_by_its_sentences(fast, turns, include):
    lines = [
        "Agent: Hello there. Are you happy with the repair?",
        "Caller: No. I sent it in on Monday. It came back filthy, and it still leaks.",
        "Agent: I will book another visit.",
    ]
    listed = fast.predict_transcript(turns(*lines), include=include)
    from_file = fast.predict_transcript(io.StringIO("\n".join(lines)))
    assert (len(listed.segments), len(from_file.segments)) == (3, 6)
    assert listed.segments[1].score == fast.predict(listed.segments[1].text).score
    for one, other in zip(
        [listed, *listed.speakers], [from_file, *from_file.speakers], strict=True
    ):
        assert one.score == pytest.approx(other.score, abs=1e-4)


def test_the_answer_names_the_columns_that_were_read(fast):
    call = fast.predict_transcript(io.StringIO("Speaker,Message\nAna,It leaks.\nBo,I see.\n"))
    assert call.columns == {"text": "Message", "speaker": "Speaker"}


@pytest.mark.parametrize("include", [(), ("targets", "reasons")])
def test_every_answer_fits_its_schema_and_its_dict_is_its_json(base, turns, include):
    predictions = base.predict(["The screen is great but the battery is awful.", ""], include)
    call = turns("Agent: Hello.", "Tom: The battery is awful.", "Tom: It leaks.", "Ana: ")
    answers = {
        SingleAnswer: pipeline.single_answer(predictions[0], base),
        ListAnswer: pipeline.list_answer(predictions, base),
        TranscriptResult: base.predict_transcript(call, include=include, state=""),
    }
    schemas, named = json_schemas(answers, "#/$defs/{name}")
    for schema, answer in zip(schemas, answers.values(), strict=True):
        assert json.loads(to_json(answer)) == answer.as_dict()
        jsonschema.validate(answer.as_dict(), schema | {"$defs": named})

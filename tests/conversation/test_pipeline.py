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

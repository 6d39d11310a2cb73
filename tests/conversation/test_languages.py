import pytest

from mctn import InputError, pipeline
from mctn.pipeline import Options
from mctn.readers import read_call

SPANISH = [
    "Agente: Buenos días, ¿en qué puedo ayudarle?",
    "Cliente: Llevo tres días sin internet y nadie me ayuda.",
    "Cliente: Es un servicio pésimo, estoy harto.",
    "Agente: Perfecto.",
    "Cliente: Fatal.",
]
ENGLISH = [
    "Maya: Good morning, and what can I do for you today?",
    "Maya: I will send someone round on Monday to look at the line.",
    "Maya: You will get a message when they are on the way to you.",
]
SHORT_TURNS = ["A: Hola.", "A: Fatal.", "A: Nada.", "A: Mal.", "A: No funciona.", "A: Perfecto."]


@pytest.mark.parametrize("lines", [SPANISH, SHORT_TURNS, SHORT_TURNS * 20, ["这个水壶太糟糕了"]])
def test_a_call_in_another_language_is_refused_with_the_way_to_score_it(fast, turns, lines):
    with pytest.raises(
        InputError, match=r"use the model multi.*mctn export multi --out DIR"
    ) as refusal:
        fast.predict_transcript(turns(*lines))
    assert refusal.value.code == "not_english"


def test_a_little_of_another_language_lowers_the_coverage(fast, turns):
    call = fast.predict_transcript(turns(*ENGLISH, "Maya: Llevo tres días sin internet y nada."))
    assert call.coverage == call.speakers[0].coverage == 35 / 42
    assert call.speakers[0].score is not None


def test_a_speaker_of_another_language_gets_no_verdict_from_scraps(fast, turns):
    call = fast.predict_transcript(turns(*ENGLISH, SPANISH[1], "Cliente: Fantastic!"))
    maya, customer = call.speakers
    assert (customer.role, customer.words, customer.coverage) == ("customer", 10, 0.1)
    assert (customer.score, customer.shares, customer.moments) == (None, None, [])
    assert call.score == maya.score


def test_names_and_numbers_are_not_another_language(fast, turns):
    lines = ["A: Jose Garcia.", "A: 14 Via Roma.", "A: Yes.", "A: AB12 3CD.", "A: Okay, thanks."]
    assert fast.predict_transcript(turns(*lines)).coverage == 1


@pytest.mark.parametrize(
    ("lines", "chosen"),
    [
        (SPANISH, "multi"),
        (SHORT_TURNS, "multi"),
        (ENGLISH + SPANISH, "multi"),
        ([*ENGLISH, SPANISH[2]], "fast"),
        (ENGLISH, "fast"),
    ],
)
def test_a_call_goes_to_the_multilingual_model_if_it_needs_to(fast, multi, turns, lines, chosen):
    call = pipeline.segment(read_call(turns(*lines)), Options())
    assert pipeline.choose_model(call, fast, multi).name == chosen
    assert pipeline.choose_model(call, fast, None) is fast


def test_the_multilingual_model_refuses_no_language(multi, turns):
    assert multi.predict_transcript(turns(*SHORT_TURNS)).score is not None


def test_a_live_call_that_turns_foreign_is_sent_again_and_then_stays(fast, multi, turns):
    def step(lines, state):
        call = pipeline.segment(read_call(turns(*lines)), Options(state=state))
        model = pipeline.choose_model(call, fast, multi)
        predictions = pipeline.score_texts(pipeline.utterances(call, model), model)
        return pipeline.summarise(call, predictions, model)

    opening = step(ENGLISH[:1], "")
    assert opening.model == "fast"
    with pytest.raises(InputError) as refusal:
        step(SPANISH, opening.state)
    assert refusal.value.code == "stale_state"
    whole = step(ENGLISH[:1] + SPANISH, "")
    assert whole.model == step(ENGLISH * 9, whole.state).model == "multi"


def test_each_text_names_the_model_that_scored_it(fast, multi):
    def answer(texts):
        predictions = fast.predict(texts)
        rescored = fast.predict(["fine"] * len(pipeline.foreign_positions(predictions)))
        return pipeline.list_answer(pipeline.with_rescored(predictions, rescored, multi), fast)

    mixed = answer(["I loved it", "Это был ужасный фильм", ""])
    assert mixed.model == "fast"
    assert [item.get("model") for item in mixed.as_dict()["predictions"]] == [None, "multi", None]
    assert pipeline.single_answer(mixed.predictions[1], fast).model_version == multi.version
    assert answer(["Это был ужасный фильм", ""]).model == "multi"

import base64
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mctn import InputError
from mctn.conversation.state import MAX_STATE_CHARACTERS
from mctn.schema import to_json

LINES = [
    "Agent: Are you happy with that?",
    "Agent: Any problems? Take your time.",
    "Agent: I have booked the engineer for Monday.",
    "Tom: No.",
    "Tom: The battery is terrible and I am furious.",
    "Tom: The delivery was wonderful, thank you.",
    "Tom: The batteries were late.",
    "Ana: Llevo tres días sin internet.",
    "Ana: Perfecto.",
    "",
]


def close_to(value):
    """A text's score may move in its last digits with the others in its batch."""
    if isinstance(value, dict):
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return [close_to(item) for item in value]
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


def assert_same_as_whole(model, requests, **options):
    state, so_far, segments = "", [], []
    for new in requests:
        so_far += new
        live = model.predict_transcript(new, state=state, **options).as_dict()
        state = live.pop("state")
        segments += live["segments"]
        whole = model.predict_transcript(so_far, **options).as_dict()
        assert live | {"segments": segments} == close_to(whole)


REQUESTS = st.lists(st.lists(st.sampled_from(LINES), max_size=4), max_size=8)
OPENING = ["Agent: " + "Thanks for calling us today, and what can I do for you. " * 12]


@settings(max_examples=15)
@given(REQUESTS)
def test_a_live_call_is_answered_as_if_it_were_sent_whole(base, turns, requests):
    assert_same_as_whole(base, [turns(*lines) for lines in [OPENING, *requests]])


def test_so_are_its_topics_and_reasons(base, turns):
    assert_same_as_whole(base, [turns(line) for line in LINES], include="targets,reasons")


def test_so_is_what_it_skipped(fast):
    prompt, message = {"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi."}
    assert_same_as_whole(fast, [[prompt, message], [prompt]])


def test_a_call_can_start_before_anyone_has_spoken(fast, turns):
    opening = fast.predict_transcript([], state="", customer="Tom")
    assert (opening.score, opening.speakers) == (None, [])
    call = fast.predict_transcript(turns("Maya: Hello.", "Tom: Hello."), state=opening.state)
    assert [speaker.role for speaker in call.speakers] == ["agent", "customer"]


def test_a_turn_adds_only_a_few_bytes_to_the_state(fast, turns):
    early = fast.predict_transcript(turns(*LINES[:7] * 10), state="")
    late = fast.predict_transcript(turns(*LINES[:7] * 100), state=early.state)
    assert len(late.state) - len(early.state) < 20 * len(late.segments)


@pytest.fixture(scope="module")
def state(fast, turns):
    return fast.predict_transcript(turns(*LINES), state="").state


def refusal(model, state, source=({"text": "Hello."},), **options):
    with pytest.raises(InputError) as raised:
        model.predict_transcript(source, state=state, **options)
    return raised.value.code


def test_a_damaged_state_is_refused(fast, state):
    flipped = state[:99] + ("B" if state[99] == "A" else "A") + state[100:]
    bomb = base64.b64encode(zlib.compress(bytes(10**7))).decode()
    for damaged in (flipped, state[:-8], state[4:], state * 2, "null", " ", "é😀\ud83d", bomb):
        assert refusal(fast, damaged) == "invalid_state"


def test_an_oversized_state_is_refused(fast):
    assert refusal(fast, "A" * (MAX_STATE_CHARACTERS + 4)) == "state_too_large"


def test_a_state_from_another_model_is_stale(base, state):
    assert refusal(base, state) == "stale_state"


def test_topics_cannot_start_in_the_middle_of_a_call(base, turns):
    state = base.predict_transcript(turns(*LINES), state="").state
    assert refusal(base, state, include="targets") == "stale_state"


def test_a_file_cannot_be_live_since_its_sentences_may_span_requests(fast):
    assert refusal(fast, "", b"Agent: I am not\nCaller: Yeah.\n") == "invalid_request"


@settings(max_examples=300)
@given(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_state_that_was_edited_and_sealed_again_never_crashes(fast, state, turns, edits):
    content = bytearray(base64.b64decode(state)[4:])
    for place, byte in edits:
        content[int(place * len(content))] = byte
    edited = base64.b64encode(zlib.crc32(content).to_bytes(4) + content).decode()
    with suppress(InputError):
        assert to_json(fast.predict_transcript(turns(LINES[4]), state=edited))

import pytest

from mctn.pipeline import Options, segment
from mctn.readers import read_call

RAMBLE = "I will put a note on the account so that the next person knows all about it."


def questions(source):
    call = segment(read_call(source), Options())
    return [said.question for said in call.said[: len(call.segments)]]


@pytest.mark.parametrize(
    ("lines", "question"),
    [
        (["A: Are you happy with that?", "B: No."], "Are you happy with that?"),
        (["A: It is sent. Is it here? Any problems?", "B: No."], "Any problems?"),
        (["A: Did that work? Take your time.", "B: No."], "Did that work?"),
        (["A: Did that work?", "A: Take your time.", "B: No."], "Did that work?"),
        (["A: Did that work?", "B: ", "B: No."], "Did that work?"),
        (["A: okay so are you happy with that", "B: no"], "are you happy with that"),
        (["A: 修好了。您满意吗？", "B: 不。"], "您满意吗？"),
        (["Is it fixed?", "No."], "Is it fixed?"),
        ([f"A: Did that work? {RAMBLE}", "B: No."], None),
        (["A: Did that work?", f"A: {RAMBLE}", "B: No."], None),
        (["A: Did that work?", "A: No."], None),
        (["A: Did that work?", "B: Let me look.", "B: No."], None),
        (["A: Did that work?", "B: Let me look.", "A: No."], None),
        (["A: I have sent it.", "B: No."], None),
        (["A: that is the best i can do", "B: no"], None),
    ],
)
def test_the_last_turn_is_given_the_question_that_it_answers(turns, lines, question):
    assert questions(turns(*lines))[-1] == question


def test_only_the_first_sentence_of_a_turn_answers():
    call = "Agent: Hello. Any problems?\nCaller: No. It works.\nAgent: Good.\n"
    assert questions(call) == [None, None, "Any problems?", None, None]


def test_one_review_does_not_answer_another():
    assert questions(b"review,stars\nWould I buy it again?,1\nNo.,2\n") == [None, None]


def test_the_question_changes_what_no_means(base, turns):
    unhappy = base.predict_transcript(turns("A: Are you happy with that?", "B: No.")).segments[1]
    content = base.predict_transcript(turns("A: Any problems?", "B: No.")).segments[1]
    assert unhappy.score < content.score - 0.5

import pytest

import mctn
from mctn.conversation.rollup import verdict
from mctn.pipeline import Options, segment, summarise
from mctn.readers import read_call


@pytest.fixture(scope="session")
def turns():
    """A list of turns, from lines such as "Agent: Hello"."""

    def make(*lines):
        parts = (line.rpartition(": ") for line in lines)
        return [{"speaker": speaker or None, "text": text} for speaker, _, text in parts]

    return make


@pytest.fixture(scope="session")
def summed_up(fast, turns):
    """A call's answer, from lines that each come with the score that it is to get."""

    def run(scored_lines, **options):
        call = segment(read_call(turns(*(line for line, _ in scored_lines))), Options(**options))
        scores = [score for _, score in scored_lines]
        of_parts = [score for score, parts in zip(scores, call.parts, strict=True) for _ in parts]
        return summarise(call, list(map(verdict, scores + of_parts)), fast)

    return run


@pytest.fixture(scope="session")
def multi():
    """The multilingual model has to be exported, so `fast` stands in where scores do not matter."""
    model = mctn.load("fast", "cpu")
    model.name, model.version, model.multilingual = "multi", "0123456789ab", True
    return model

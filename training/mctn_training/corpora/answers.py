"""Short answers with the questions that give them their meaning."""

import random
from collections.abc import Iterator, Sequence

from mctn.text.profiles import ANSWER_WORDS
from mctn_training.corpora.written import written_table
from mctn_training.rows import Row

_YES = ["Yes.", "Yes.", "Yes", "Yeah.", "Yep.", "Yes, yes.", "Uh, yeah.", "I think so.", "Oh yes."]
_YES += ["Definitely.", "Absolutely.", "Of course.", "Sure.", "Yes, actually.", "Well, yes."]
_NO = ["No.", "No.", "No.", "No", "Nope.", "Nah.", "No, no.", "Um, no.", "I don't think so.", "No!"]
_NO += ["Not really.", "Not at all.", "No, not really.", "Definitely not.", "Honestly, no."]
_WORDS_THAT_ANSWER = frozenset(
    word.strip(".,!").lower() for answer in _YES + _NO for word in answer.split()[:1]
) - {"i"} | {"okay", "ok", "right", "very", "never", "fine", "mm-hmm", "exactly", "correct"}


def answers(talk: Sequence[Row]) -> Iterator[Row]:
    """The written pairs, each written question with yeses and noes, and pairs from real `talk`."""
    rng = random.Random(0)
    questions = []
    for split, (score, question, text) in written_table("conversation/answers"):
        yield Row(text, split, float(score), question=question)
    for split, (yes, no, question) in written_table("conversation/questions"):
        questions += [question] * (split == "train")
        for score, replies in ((yes, _YES), (no, _NO)):
            for reply in rng.sample(replies, 3):
                yield Row(reply, split, float(score), question=question)
            if score != "0":  # People also answer their own questions.
                yield Row(f"{question} {rng.choice(replies)}", split, float(score))
    yield from _from_talk([row for row in talk if row.split == "train"], questions, rng)


def _from_talk(talk: Sequence[Row], questions: list[str], rng: random.Random) -> Iterator[Row]:
    """A question of fact leaves yes and no neutral. A remark keeps its score after any question."""
    plain = [row.text for row in talk if row.score == 0 and row.text.endswith("?")]
    plain = [text for text in plain if len(text.split()) <= 20]
    loaded = [row.text for row in talk if row.score and row.text.endswith("?")]
    of_fact = [text for text in plain if not {"like", "good", "enjoy"} & {*text[:-1].split()}]
    for question in rng.sample(of_fact, min(1200, len(of_fact))):
        yield Row(rng.choice(_YES + _NO), score=0, question=question, parts=(question,))
    for row in talk:
        words = row.text.lower().split()
        if 2 <= len(words) <= ANSWER_WORDS and words[0].strip(".,!") not in _WORDS_THAT_ANSWER:
            question = rng.choice(rng.choice([plain, loaded or plain, questions]))
            yield Row(row.text, score=row.score, question=question, parts=(row.text,))

"""How well the roll-up finds unhappy customers in real support chats, and the fit of its constants.

    python benchmarks/chats.py --data data

The chats' terms allow no derived work, so nothing but those few constants may be fitted on them.
"""

import argparse
import json
from itertools import product
from pathlib import Path

import numpy as np

import mctn
from mctn import pipeline
from mctn.conversation.rollup import Constants, roll_up, verdict
from mctn.readers import read_call
from mctn.text.counting import count_words
from mctn_training.corpora import read_corpus

CANDIDATES = [
    Constants(*values) for values in product([0.5, 1, 2], [1, 1.5, 2], [1, 2, 3], [16, 24, 32, 48])
]
FOLDS = 10
# The share of content customers that the constants may call negative, and of unhappy ones missed.
MOST_FALSE_ALARMS, MOST_MISSED = 0.05, 0.15
MEETINGS, MEETING_SENTENCES = 12, 150


def _sentences(scored):
    kept = [(score, count_words(text)) for text, score in scored if score is not None]
    return [score for score, _ in kept], [words for _, words in kept]


def scored_chats(model, data):
    """The ratings, the customers' sentences and the agents'. A chat goes in as its messages."""
    lines = (data / "chats/support.jsonl").read_text("utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    calls = [_speakers_sentences(model, record["turns"]) for record in records]
    sides = ([call.get(side, ([], [])) for call in calls] for side in ("customer", "agent"))
    return np.array([record["overall"] for record in records]), *sides


def _speakers_sentences(model, turns):
    """The scores and lengths that each speaker's roll-up is given when the call is served."""
    call = pipeline.segment(read_call(turns), pipeline.Options())
    pipeline.summarise(call, pipeline.score_texts(call.said, model), model)
    found = {}
    for number, voice in enumerate(call.tally.voices):
        own = call.tally.sentences[call.tally.sentences["voice"] == number]
        found[voice.name] = own["score"], own["words"].astype(int)
    return found


def is_negative(scores):
    return np.array([verdict(score).label == "negative" for score in scores])


class Fit:
    """Each candidate's score for each chat."""

    def __init__(self, customers):
        self.scores = np.array([[roll_up(*one, c) for one in customers] for c in CANDIDATES])
        self.negative = np.array([is_negative(row) for row in self.scores])

    def best(self, ratings, chosen):
        """The candidate with the best correlation, less whatever it goes over the two limits by."""

        def merit(at):
            scores, negative = self.scores[at, chosen], self.negative[at, chosen]
            alarms = negative[ratings[chosen] >= 0].mean() - MOST_FALSE_ALARMS
            missed = 1 - negative[ratings[chosen] <= -2].mean() - MOST_MISSED
            return np.corrcoef(scores, ratings[chosen])[0, 1] - max(0, alarms) - max(0, missed)

        return max(range(len(CANDIDATES)), key=merit)

    def cross_validated(self, ratings):
        """Each chat's score under the constants that the other folds choose."""
        fold = np.arange(len(ratings)) % FOLDS
        choices = np.array([self.best(ratings, fold != number) for number in range(FOLDS)])
        return self.scores[choices[fold], np.arange(len(ratings))]


def neutral_meetings(model, data):
    """The share of stretches of the AMI and ICSI meetings that roll up as neutral."""
    labels = []
    for rows in (read_corpus(name, data) for name in ("ami", "icsi")):
        for start in range(0, len(rows), len(rows) // (MEETINGS // 2) + 1):
            texts = [row.text for row in rows[start : start + MEETING_SENTENCES]]
            scored = zip(texts, (p.score for p in model.predict(texts)), strict=True)
            labels.append(verdict(roll_up(*_sentences(scored))).label)
    return labels.count("neutral") / len(labels)


def figures(ratings, customers, agents):
    negative = is_negative(customers)
    return {
        "Correlation": f"{np.corrcoef(customers, ratings)[0, 1]:.3f}",
        "Unhappy, found": f"{negative[ratings <= -2].mean():.0%}",
        "Content, called negative": f"{negative[ratings >= 0].mean():.1%}",
        "Agents called negative": f"{is_negative(agents).mean():.1%}",
    }


def chat_figures(model, data):
    """With the constants that ship."""
    ratings, *sides = scored_chats(model, data)
    found = figures(ratings, *([roll_up(*one) for one in side] for side in sides))
    return found | {"Meetings called neutral": f"{neutral_meetings(model, data):.0%}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="base")
    options = parser.parse_args()
    ratings, customers, agents = scored_chats(mctn.load(options.model), options.data)
    fit = Fit(customers)
    constants = CANDIDATES[fit.best(ratings, slice(None))]
    print(constants)
    agent_scores = [roll_up(*one, constants) for one in agents]
    print("Cross-validated:", figures(ratings, fit.cross_validated(ratings), agent_scores))


if __name__ == "__main__":
    main()

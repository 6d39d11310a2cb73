"""The two sentiment tools that most people use, answering as our models do."""

from functools import cached_property

from mctn.schema import LABELS, Prediction


def _prediction(score, label):
    return Prediction(score, label, {name: float(name == label) for name in LABELS})


class Vader:
    name, version = "VADER", "3.3.2"

    def predict(self, texts):
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        polarity = SentimentIntensityAnalyzer().polarity_scores
        scores = [polarity(text)["compound"] for text in texts]
        # The thresholds that its makers give.
        return [_prediction(s, LABELS[1 + (s >= 0.05) - (s <= -0.05)]) for s in scores]


class DistilBert:
    name, version = "DistilBERT-SST2", "float"

    @cached_property
    def _pipeline(self):
        from transformers import pipeline

        name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        return pipeline("sentiment-analysis", name, truncation=True)

    def predict(self, texts):
        ordered = sorted(texts, key=len)  # Like lengths share a batch.
        answers = dict(zip(ordered, self._pipeline(ordered, batch_size=16), strict=True))
        signs = {"POSITIVE": 1, "NEGATIVE": -1}
        return [
            _prediction(signs[answer["label"]] * (2 * answer["score"] - 1), answer["label"].lower())
            for answer in map(answers.get, texts)
        ]

"""The foreign sentences are model-written. Tune on the development file, never the held-out one."""

import os
from collections import defaultdict
from pathlib import Path

import pytest

import mctn
from mctn.bundle import Bundle
from mctn.errors import InputError
from mctn.text.language import is_foreign
from mctn.text.normaliser import Normaliser
from mctn_training.corpora import PUBLIC, read_corpus

NORMALISER = Normaliser(Bundle.open("fast").lexicon())
TINY = Normaliser(["pizza", "good", "the"])

ENGLISH = [
    "",
    "ok",
    "42",
    "No me",
    "Die hard",
    "Man on fire",
    "I haven't planned to go.",
    "Terrible hotel, horrible personnel",
    "Juan de la Cruz",
    "Giuseppe di Stefano",
    "Jan van den Broek",
    "Michał Kołodziej",
    "Nguyen Thi Minh Anh speaking",
    "Hi Sreelakshmi, hi Oluwadamilola",
    "Dr. Yılmaz called",
    "Los Angeles, Las Vegas, El Paso",
    "De Niro rocks",
    "The pollo con mole de la casa was superb",
    "Loved the coq au vin et la tarte tatin",
    "Overpriced gnocchi, soggy arancini, bland tiramisu",
    "Try the banh mi and bun bo hue",
    "kubectl nginx etcd istio grafana",
    "Metformin, lisinopril, atorvastatin, ibuprofen",
    "bruh ngl fr fr no cap lowkey bussin",
    "yo dat shiz cray",
    "It has a certain je ne sais quoi",
    "Muchas gracias, you were a great help",
    'He said "je ne sais pas ce que vous voulez" and left',
    "The sign said 出口 so we left",
    "спасибо means thanks",
    "I guess so ¯\\_(ツ)_/¯",
]
# A few Yelp reviews in DynaSent really are foreign: too many to hide under the limit.
FOREIGN_OPENINGS = (
    "Sono arabo",
    "Ayant un",
    "Entiendo que",
    "Si je",
    "Puisque",
    "(J'ai",
    "Chuck ist",
)


def refused(text, normaliser=NORMALISER):
    return is_foreign(normaliser.words(text), normaliser.ranks)


def foreign_sentences(name):
    sentences = defaultdict(list)
    for line in (Path(__file__).parent / "data" / name).read_text("utf-8").splitlines():
        language, sentence = line.split("\t")
        sentences[language].append(sentence)
    return sentences


@pytest.mark.parametrize("name", ["foreign_development.tsv", "foreign_held_out.tsv"])
def test_foreign_sentences_are_refused(name):
    caught = {
        language: sum(map(refused, sentences)) / len(sentences)
        for language, sentences in foreign_sentences(name).items()
    }
    assert caught["other scripts"] == 1
    assert min(caught["Spanish"], caught["French"], caught["German"]) >= 0.9
    assert min(caught.values()) >= 0.6  # Short Turkish sentences often hold no listed word.


@pytest.mark.parametrize("normaliser", [NORMALISER, TINY], ids=["shipped", "tiny"])
def test_english_passes_with_any_lexicon(normaliser):
    assert [text for text in ENGLISH if refused(text, normaliser)] == []


@pytest.mark.parametrize("text", ["Ich habe das nicht bestellt.", "Это ужасно", "好"])
def test_a_tiny_lexicon_still_refuses_the_obvious(text):
    assert refused(text, TINY)


def test_long_text_goes_by_its_main_language():
    spanish = " ".join(foreign_sentences("foreign_development.tsv")["Spanish"])
    assert refused(f"{spanish} Thank you very much.")
    assert not refused(" ".join(ENGLISH * 5) + " No me gustó nada.")


def test_a_model_refuses_foreign_text_and_scores_the_rest():
    model = mctn.load("fast", "cpu")
    foreign, english = model.predict(["No me gustó nada la película.", "I loved it"])
    assert (foreign.label, foreign.error.code, english.label) == (None, "not_english", "positive")
    with pytest.raises(InputError, match="English"):
        model.predict("Je n'ai pas aimé ce film.")


@pytest.mark.skipif("MCTN_DATA" not in os.environ, reason="needs the corpora in MCTN_DATA")
# The tweets and OATS hold rows that really are in other languages.
@pytest.mark.parametrize("corpus", sorted({*PUBLIC, "ami", "icsi", "ccpe"} - {"tweets", "oats"}))
def test_english_corpora_pass(corpus):
    texts = [row.text for row in read_corpus(corpus, Path(os.environ["MCTN_DATA"]))]
    wrong = [text for text in texts if refused(text) and not text.startswith(FOREIGN_OPENINGS)]
    assert len(wrong) < 0.0005 * len(texts), wrong

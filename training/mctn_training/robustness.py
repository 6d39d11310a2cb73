"""How often a model's label changes when it should not."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from mctn import Model
from mctn.errors import InputError
from mctn_training.swaps import SWAPS

# Apostrophes are a change of their own, and emoji are not punctuation.
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation.replace("'", "") + "“”…–—", " "))
_APOSTROPHE = re.compile("['’]")
_WORDS_PER_INSERTION = 10

Change = Callable[[str, random.Random], str]


def label_changes(model: Model, sentences: Iterable[str]) -> dict[str, float]:
    """For each way of transcribing them, the share of scorable sentences whose label changes."""
    labels = _Labels(model)
    texts = list(sentences)
    scorable = [(text, label) for text, label in zip(texts, labels(texts), strict=True) if label]
    if not scorable:
        raise InputError("empty_input", "None of the sentences can be scored.")
    shares = {}
    for name, change in CHANGES.items():
        # Seeded by the sentence, so that its variant does not depend on the others.
        after = labels([change(text, random.Random(f"{name} {text!a}")) for text, _ in scorable])
        changed = sum(new != old for new, (_, old) in zip(after, scorable, strict=True))
        shares[name] = changed / len(scorable)
    return shares


def identity_changes(model: Model) -> dict[str, float]:
    """For each kind of identity, the share of swaps that miss their sentence's commonest label."""
    labels = _Labels(model)
    shares = {}
    for kind, (templates, identities) in SWAPS.items():
        changed = 0
        for template in templates:
            counts = Counter(labels([template.format(*one.split("/")) for one in identities]))
            changed += counts.total() - max(counts.values())
        shares[kind] = changed / (len(templates) * len(identities))
    return shares


class _Labels:
    """Labels texts, with None for a refusal. Texts that encode alike share one graph call."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._known: dict[str, str | None] = {}

    def __call__(self, texts: Sequence[str]) -> list[str | None]:
        items = [self._model.encode(text) for text in texts]
        keys = [repr(item) for item in items]
        new = {key: item for key, item in zip(keys, items, strict=True) if key not in self._known}
        for key, prediction in zip(new, self._model.score(list(new.values())), strict=True):
            self._known[key] = prediction.label
        return [self._known[key] for key in keys]


def _before_some_words(extra: Callable[[str, random.Random], str]) -> Change:
    """A change that says something extra before one word in ten, and at least once."""

    def change(text: str, rng: random.Random) -> str:
        words = text.split()
        for at in rng.sample(range(len(words)), max(1, len(words) // _WORDS_PER_INSERTION)):
            words[at] = f"{extra(words[at], rng)} {words[at]}"
        return " ".join(words)

    return change


CHANGES: dict[str, Change] = {
    "upper case": lambda text, _: text.upper(),
    "lower case": lambda text, _: text.lower(),
    "no punctuation": lambda text, _: text.translate(_PUNCTUATION),
    "missing apostrophes": lambda text, _: _APOSTROPHE.sub("", text),
    "curly apostrophes": lambda text, _: text.replace("'", "’"),
    "fillers": _before_some_words(lambda _, rng: rng.choice(["um,", "uh,"])),
    "hedges": _before_some_words(lambda _, rng: rng.choice(["like,", "you know,"])),
    "repeated words": _before_some_words(lambda word, _: word),
}

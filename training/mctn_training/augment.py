"""Changes to a sentence that leave its sentiment alone: who it is about, and who wrote it down."""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from mctn.text.profiles import ANSWER_WORDS
from mctn_training.identities import mention_someone, swap_identities
from mctn_training.rows import Mark, Row

Change = Callable[[str, random.Random], str]

# Private characters stand around each target while its sentence changes: one for each class to
# open it, and one to close it.
_OPENS, _CLOSE = "\ue000\ue001\ue002", "\ue003"
_MARKED = re.compile(f"([{_OPENS}])(.*?){_CLOSE}", re.DOTALL)
_FILLERS = ("um,", "uh,", "um", "uh", "er,", "like,", "like,", "like", "you know,", "you know")
_OPENERS = ("So", "And", "Well,", "Okay, so", "Yeah, so", "I mean,", "Like,", "Um,")
_PUNCTUATION = re.compile(r"""[.,!?;:"“”…()–—-]+(?=\s|$)|(?<!\S)["“(]+|(?<=[a-z])-(?=[a-z])""")
_TELLING_PUNCTUATION = re.compile(r"[:;=]-?[()/]|^No[,.!] \S+$")


def augment(row: Row, rng: random.Random, boldness: float = 1) -> Row:
    """A variant of the row, with its targets moved to their new places."""
    text = _with_marks(row)
    if text.isupper():  # Every profile reads it as lower case, but not once a word is added.
        text = text.lower()
    for chance, change in _CHANGES:
        if rng.random() < chance * boldness:
            text = change(text, rng)
    if row.question and len(text.split()) > ANSWER_WORDS:
        return row  # It would lose its question, and with that its meaning.
    return replace(row, text=text) if row.marks is None else _without_marks(row, text)


def _with_marks(row: Row) -> str:
    text = row.text
    for start, end, label in sorted(row.marks or (), reverse=True):
        text = text[:start] + _OPENS[label] + text[start:end] + _CLOSE + text[end:]
    return text


def _without_marks(row: Row, text: str) -> Row:
    marks = tuple(
        Mark(found.start() - 2 * before, found.end() - 2 * before - 2, _OPENS.index(found[1]))
        for before, found in enumerate(_MARKED.finditer(text))
    )
    return replace(row, text=_MARKED.sub(r"\2", text), marks=marks)


def _bare(text: str, rng: random.Random) -> str:
    """As a recogniser writes. Punctuation stays where it may decide the meaning."""
    bare = " ".join(_PUNCTUATION.sub(" ", text).split())
    if not bare or _TELLING_PUNCTUATION.search(text):
        return text
    return bare.lower() if rng.random() < 0.6 else bare


def _on_some_words(change: Change) -> Change:
    """Applies the change to about one word in ten, and to at least one."""

    def changed(text: str, rng: random.Random) -> str:
        words = text.split() or [""]
        for at in rng.sample(range(len(words)), max(1, len(words) // 10)):
            words[at] = change(words[at], rng)
        return " ".join(words)

    return changed


def _stutter(word: str, _: random.Random) -> str:
    return f"{word} {word}" if word.isascii() else word


def _mistype(word: str, rng: random.Random) -> str:
    if not word.isalpha() or len(word) < 4:
        return word
    at = rng.randrange(1, len(word))
    slips = [word[at] * rng.randint(3, 6)] if word[at] in "aeiouy" else []
    if len(word) >= 6:
        slips += ["", word[at] * 2, rng.choice("aeiou")]
    return word[:at] + rng.choice(slips or [word[at]]) + word[at + 1 :]


_CHANGES: list[tuple[float, Change]] = [
    (0.4, swap_identities),
    (0.04, mention_someone),
    (0.08, _on_some_words(_mistype)),
    (0.04, _on_some_words(_stutter)),
    (0.07, _on_some_words(lambda word, rng: f"{rng.choice(_FILLERS)} {word}")),
    (0.02, lambda text, rng: f"{rng.choice(_OPENERS)} {text}"),
    (0.1, lambda text, _: text.replace("'", "").replace("’", "")),
    (0.13, _bare),
    (0.1, lambda text, _: text.rstrip(". ") or text),
    (0.05, lambda text, _: text.lower()),
]

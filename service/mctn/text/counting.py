"""What counts as a word, in scripts with and without spaces."""

import re

# Han and kana; then Thai, Lao, Burmese and Khmer.
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = IDEOGRAPHS + _UNSPACED_LETTERS
OPENING_MARKS = "([{“‘«¿¡「『（《【"

# Without spaces, a word is taken to be of the usual length: two ideographs, or five letters.
WORD = re.compile(
    rf"[^\s{_UNSPACED}]+|(?:[{IDEOGRAPHS}]{{1,2}}|[{_UNSPACED_LETTERS}]{{1,5}})"
    rf"[^\w\s{_UNSPACED}{re.escape(OPENING_MARKS)}]*"
)


def count_words(text: str) -> int:
    """How many words a text has, or about as many where its script has no spaces."""
    return len(text.split() if text.isascii() else WORD.findall(text))

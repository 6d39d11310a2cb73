"""What counts as a word, in scripts with and without spaces."""

import re

# Han and kana, with their punctuation; then Thai, Lao, Myanmar and Khmer.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _IDEOGRAPHS + _UNSPACED_LETTERS

# Without spaces, a word is taken to be of the usual length: two ideographs, or five letters.
WORD = re.compile(rf"[{_IDEOGRAPHS}]{{1,2}}[^\w\s]*|[{_UNSPACED_LETTERS}]{{1,5}}|[^\s{_UNSPACED}]+")


def count_words(text: str) -> int:
    """How many words a text has, or about as many where its script has no spaces."""
    return len(text.split() if text.isascii() else WORD.findall(text))

"""Where a sentence ends, by its punctuation, its pauses and its small words.

The word lists here only guide where to cut. None of them has a say in any score.
"""

import re
from collections.abc import Iterable, Sequence

from mctn.conversation.words import Word, word_set
from mctn.text.counting import OPENING_MARKS, count_words

# In words: the length of the parts that a long run is cut into.
LONGEST_PHRASE = 20
SHORTEST_PHRASE = 4
# In seconds: a silence that ends a phrase, a sentence, and even an unfinished sentence.
PHRASE_PAUSE = 0.6
SENTENCE_PAUSE = 3.0
LONGEST_PAUSE = 15.0
# In words: how much others may say inside a sentence, without and with full stops to go by.
BRIEF_INTERRUPTION = 3
LONGEST_INTERRUPTION = 20

QUESTION_MARKS = "?？؟"
_FULL_STOPS = ".!…。｡！।॥۔።။។" + QUESTION_MARKS
_COMMAS = ",;:、，；：،؛"
_QUOTES_AND_DASHES = "\"'“”‘’«»「」-–—"
_EDGES = _FULL_STOPS + _COMMAS + _QUOTES_AND_DASHES + "()¿¡"

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# Quotes, brackets and emoji may follow the stop. A comma shows that the sentence goes on.
_ENDS_IN_A_STOP = re.compile(rf"[{_FULL_STOPS}]\W*(?<![{_COMMAS}])$")
_STOP_IN_TEXT = re.compile(rf"[.?!](?!\S)|[{_FULL_STOPS}](?<![.?!…])")
_INITIALS = re.compile(r"[A-HJ-Z]\.|(?:[A-Za-z]\.){2,4}")

_ABBREVIATIONS = word_set("""
    mr. mrs. ms. dr. prof. st. jr. sr. vs. approx. inc. ltd. dept. e.g. i.e.
    sra. srta. dra. ud. mme. mlle. sig. dott. nr. bzw. ggf.
""")
# These keep the talk going without taking it over.
_BACKCHANNELS = word_set("""
    yeah yes yep yup yea ya yah no nope okay ok k kay right alright sure mhm mmhmm mm-hmm mm-hm mmm
    mm hm hmm uh-huh uhhuh huh uh uhh um umm uhm er erm ah oh ooh aha so well and gotcha exactly
    sí vale claro oui ouais d'accord ja genau sì certo sim 嗯 对 好 はい ええ うん
""")
# How strongly a word suggests that a new clause starts with it.
_OPENERS = {
    **dict.fromkeys(word_set("and then when if they he she you it this there what und et y"), 1),
    **dict.fromkeys(word_set("i i'm i've i'll i'd we we're it's that's they're because now"), 2),
    **dict.fromkeys(word_set("porque parce weil perché ich wir je j'ai"), 2),
    **dict.fromkeys(word_set("but so however anyway okay well also honestly unfortunately"), 3),
    **dict.fromkeys(word_set("pero entonces mais donc alors aber però allora mas então"), 3),
}
# A sentence cannot end on one of these, or on a negation that only softeners follow.
_LEADING_ON = word_set("""
    a an the my your our their his and or but because if than to of with for from at by about into
    am is are was were be been i we they he she i'm i've we're they're it's that's you're
    very really quite extremely absolutely totally completely pretty such more most less no
    muy pero ne très mais sehr kein keine aber und non molto não muito
""")
_NEGATORS = word_set("""
    not never hardly barely cannot dont didnt doesnt isnt wasnt cant wont pas nicht
""")
_SOFTENERS = word_set("""
    so too that all at even exactly particularly entirely feel feeling think um uh
""")


def is_punctuated(texts: Iterable[str]) -> bool:
    """Whether the writer or the recogniser uses full stops: at least one in fifty words."""
    return sum(50 * len(_STOP_IN_TEXT.findall(text)) - count_words(text) for text in texts) >= 0


def is_punctuation(text: str) -> bool:
    """Whether it is only stops, quotes and dashes. An emoticon is more than that."""
    return not text.strip(_FULL_STOPS + _QUOTES_AND_DASHES + ", ")


def is_backchannel(word: Word) -> bool:
    """Whether it is a word such as "yeah", which does not interrupt anyone."""
    return _bare(word) in _BACKCHANNELS


def trails(word: Word) -> bool:
    """Whether it is a mark or an emoji that belongs with the words before it."""
    if word.opens_line or word.text in OPENING_MARKS:
        return False
    return not _LETTER_OR_DIGIT.search(word.text)


def has_stopped(run: Sequence[Word], following: Word, at_pause: bool) -> bool:
    """Whether punctuation ends the sentence before the `following` word."""
    if run[-1].text[-1].isalnum() or trails(following):
        return False
    ending = _ending(run)
    if not _ENDS_IN_A_STOP.search(ending[-12:]):
        return False
    if not ending.endswith((".", "…")):
        return True
    if ending.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(ending):
        return ending.lower() in ("a.m.", "p.m.") and following.text[0].isupper()
    # Recognisers put a full stop at a pause, and then carry on in lower case.
    carries_on = following.text.lstrip(".…")[:1].islower()
    if ending.endswith(("...", "…")):
        return not (carries_on or _is_unfinished(run))
    return not (carries_on and at_pause and _is_unfinished(run))


def _ending(run: Sequence[Word]) -> str:
    """The last word, with the marks that trail it. A run of marks alone has no ending."""
    marks = ""
    for word in reversed(run):
        if _LETTER_OR_DIGIT.search(word.text):
            return word.text + marks
        marks = word.text[-4:] + marks
    return ""


def breaks_off(run: Sequence[Word], following: Word, interruption: int, punctuated: bool) -> bool:
    """Whether a sentence ends without a full stop, before its speaker's next turn or line.

    `interruption` is how many words others have said in between.
    """
    pause = _pause(run[-1], following)
    capital = _opens_a_sentence(following)
    # Talking over someone is still one sentence. Captions whose times merely abut may not be.
    restarts = capital or (interruption > BRIEF_INTERRUPTION and not punctuated)
    if pause is not None and pause < PHRASE_PAUSE and not (following.opens_line and restarts):
        return False
    lower_case = punctuated and following.text[0].islower()
    if interruption > (LONGEST_INTERRUPTION if lower_case else BRIEF_INTERRUPTION):
        return True
    if lower_case or _is_unfinished(run):
        return (pause or 0) > LONGEST_PAUSE or (capital and interruption > 0)
    if interruption or not punctuated:
        return True
    return capital if pause is None else pause > SENTENCE_PAUSE


def best_cut(run: Sequence[Word], start: int) -> int:
    """Where the phrase that begins at `start` had best end, in a run that is too long."""
    last = min(start + LONGEST_PHRASE, len(run) - SHORTEST_PHRASE)
    # Later is better, all else being equal.
    return max(range(last, start + SHORTEST_PHRASE - 1, -1), key=lambda at: _merit(run, at))


def _merit(run: Sequence[Word], at: int) -> float:
    """How good a place it is to cut before `run[at]`."""
    before, word = run[at - 1], run[at]
    return (
        _OPENERS.get(_bare(word), 0)
        - 2 * (_bare(before) in _OPENERS)
        + 3 * (before.text[-1] in _COMMAS)
        - 2 * before.touches(word)
        + 0.5 * word.opens_line
        + 5 * round(max(0.0, _pause(before, word) or 0.0), 2)
        - 10 * (_is_unfinished(run[at - SHORTEST_PHRASE : at]) or trails(word))
    )


def _is_unfinished(run: Sequence[Word]) -> bool:
    """Whether a sentence cannot end here, as after "I am not" or "not at all"."""
    words = [_bare(word) for word in run[-SHORTEST_PHRASE:]]
    if _BACKCHANNELS.issuperset(words):
        return False
    if words[-1] in _LEADING_ON:
        return True
    while len(words) > 1 and words[-1] in _SOFTENERS:
        words.pop()
    return words[-1] in _NEGATORS or words[-1].endswith("n't")


def _opens_a_sentence(word: Word) -> bool:
    """Whether it has a capital that "I" or an acronym would not have anyway."""
    text = word.text.lstrip("¿¡")
    return text[:1].isupper() and not text.isupper() and not text.startswith(("I'", "I’"))


def _pause(before: Word, after: Word) -> float | None:
    return None if before.end is None or after.start is None else after.start - before.end


def _bare(word: Word) -> str:
    return word.text.strip(_EDGES).lower().replace("’", "'")

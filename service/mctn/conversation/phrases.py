"""The small words of conversation, which shape sentences and carry no opinion."""

import re
from collections.abc import Sequence


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BACKCHANNELS = _set("""
    yeah yes yep yup yea ya yah no nope okay ok k kay right alright sure mhm mmhmm mm-hmm mm-hm mmm
    mm hm hmm uh-huh uhhuh huh uh uhh um umm uhm er erm ah oh ooh aha so well and gotcha exactly
""")
ABBREVIATIONS = _set("mr. mrs. ms. dr. prof. st. jr. sr. vs. approx. inc. ltd. dept. e.g. i.e.")
# How strongly a word suggests that a new clause starts with it.
OPENERS = {
    **dict.fromkeys(_set("and then when if they he she you it this there what"), 1),
    **dict.fromkeys(_set("i i'm i've i'll i'd we we're it's that's they're because now"), 2),
    **dict.fromkeys(_set("but so however anyway okay well also honestly unfortunately"), 3),
}

_NEGATORS = _set("not never hardly barely cannot dont didnt doesnt isnt wasnt cant wont")
_LEADING_ON = _set("""
    a an the my your our their his and or but because if than to of with for from at by about into
    am is are was were be been i we they he she i'm i've we're they're it's that's you're
    very really quite extremely absolutely totally completely pretty such more most less no
""")
_SOFTENERS = _set("so too that all at even exactly particularly entirely feel feeling think um uh")
_EDGES = ".,;:!?…\"'“”‘’()-–—"
_ACKNOWLEDGEMENT = re.compile(r"\b(?:all right|i see|got it|you know|i mean|go on|of course)\b")
_COURTESIES = (
    r"thanks?(?: you)?(?: (?:so|very) much| a lot)?(?: for (?:calling|holding|waiting|contacting|"
    r"choosing|joining|reaching out|(?:your|the) (?:time|patience|call))(?: \S+){0,3})?",
    r"(?:have|enjoy) (?:a|the rest of your|your)(?: \S+)? (?:day|evening|weekend|afternoon|one)",
    r"good (?:morning|afternoon|evening|night)|(?:nice|good|great) to (?:meet|see) you",
    r"(?:i'm |i am |i'd be |i'll be )?(?:more than )?(?:happy|glad) to (?:help|assist)(?: you)?",
    r"(?:i'm |i am |we're |we are )?(?:so |very |really |terribly )?sorry"
    r"(?: (?:to hear|about|for)(?: \S+){1,3})?",
    r"i (?:do )?apologi[sz]e(?: for(?: \S+){1,3})?|how (?:can|may) i (?:help|assist)(?: you)?",
    r"(?:you're|you are) (?:very )?welcome|my pleasure|no (?:problem|worries)|take care",
    r"(?:is there )?anything else i can (?:help|do for) you",
    r"you too|hello|hi|goodbye|bye|cheers|please",
)
_COURTESY = re.compile(rf"\b(?:{'|'.join(_COURTESIES)})\b")
_COURTESY_FILLER = BACKCHANNELS | _set("""
    great perfect today again too with that sir madam ma'am this is my name it's i'm speaking here
""")
_LONGEST_COURTESY = 24


def bare(word: str) -> str:
    return word.strip(_EDGES).lower().replace("’", "'")


def is_unfinished(last_words: Sequence[str]) -> bool:
    """Whether a sentence cannot end with these words, as after "I am not" or "not at all"."""
    words = [bare(word) for word in last_words]
    if BACKCHANNELS.issuperset(words):
        return False
    if words[-1] in _LEADING_ON:
        return True
    while len(words) > 1 and words[-1] in _SOFTENERS:
        words.pop()
    return words[-1] in _NEGATORS or words[-1].endswith("n't")


def is_backchannel(words: Sequence[str]) -> bool:
    """Bare words such as "yeah" or "okay I see", which only keep the talk going."""
    if BACKCHANNELS.issuperset(words):
        return True
    return len(words) < 9 and BACKCHANNELS.issuperset(
        _ACKNOWLEDGEMENT.sub("", " ".join(words)).split()
    )


def is_courtesy(text: str) -> bool:
    """Whether a sentence is only a greeting, thanks or an apology, as manners demand."""
    words = text.split(maxsplit=_LONGEST_COURTESY)
    if len(words) > _LONGEST_COURTESY:
        return False
    rest, found = _COURTESY.subn("", " ".join(map(bare, words)))
    if not found:
        return False
    names = {bare(word) for word in words[1:] if word.istitle()}
    return all(word in _COURTESY_FILLER or word in names for word in rest.split())

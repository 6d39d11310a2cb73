"""Tell a speaker's name from other words that stand where a name could."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

ROLE = (
    r"(?:agent|customer|caller|client|user|assistant|bot|operator|advis[eo]r|representative|rep|"
    r"support|interviewer|interviewee|participant|respondent|researcher|moderator|facilitator|"
    r"host|guest|doctor|patient|therapist|teacher|student|speaker|spk|channel(?= ?\d))"
    r"(?:[ _]?\d{1,3})?"
)
# Words before a colon that is not that of a time, an address or a smiley.
NAME_AND_COLON = (
    r"(?P<name>\[[^\[\]]{1,80}\]|[^:\t\[\]]{1,80}?(?: \[[^:\[\]]{1,40}\])?) ?"
    r"(?::(?![/\\)]|\((?!\w)|(?<=\d:)\d)|[-–]?\t)\s*"
)

# These head the lines of a title block.
FIELDS = frozenset(
    """
    date time duration length location place venue title subject topic agenda attendees
    participants speakers present invited id name number type status language keywords file
    filename source transcript recording summary transcriber project interview meeting call
    channel queue abstract collection episode released published
    """.split()  # noqa: SIM905
)
# A line that opens with one of these is an opinion, however much it looks like a name or a note.
OPINIONS = frozenset(
    """
    good bad great awful terrible horrible dreadful poor worst best excellent lovely nice perfect
    amazing awesome brilliant fantastic rubbish junk garbage trash useless rude slow broken scam
    avoid beware love loved hate hated happy unhappy angry furious sad sorry very really so
    absolutely totally never unacceptable disappointing disappointed annoying ridiculous disgusting
    disgrace disaster nightmare pathetic appalling outrageous shocking wonderful superb waste
    """.split()  # noqa: SIM905
)
_REMARKS = frozenset(
    """
    note notes nb ps p.s update edit warning caution important reminder example tip hint pros cons
    pro con problem issue reason result verdict conclusion overall rating score error fyi btw re
    tldr honestly seriously basically actually frankly finally unfortunately also first second
    third next then again anyway well okay ok yes no yeah look listen remember plus however
    quote item items step option price total address email phone link line thing point news
    today tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday maybe
    hi hello hey bye goodbye thanks right sure welcome
    """.split()  # noqa: SIM905
)
_SPOKEN = frozenset(
    """
    i i'm i've i'll you we it it's they she is are was were be have has had said says told asked
    this that that's here here's there there's what what's why how when my your our and but
    to at in on by for with about until till around before after like just one two three not thank
    """.split()  # noqa: SIM905
)
# Reviewers head their remarks with these, as in "Battery: poor". One that recurs is a speaker.
_ASPECTS = re.compile(
    "battery|screen|sound|size|fit|quality|value|design|delivery|shipping|packaging|service|staff|"
    "food|room|setup|comfort|performance|flimsy|faulty|noisy|dirty|cheap|late|easy|fine|meh|wow|"
    "(?:up|down)sides?|(?:posi|nega)tives?|(?:dis)?(?:likes|advantages)|mediocre|shoddy|decent",
    re.IGNORECASE,
)
_NOT_NAMES = FIELDS | _REMARKS | OPINIONS
EVERYDAY_WORDS = OPINIONS | _REMARKS | _SPOKEN
_LABELS = FIELDS | {"note", "notes", "items"}
_PARTICLES = frozenset(
    ["de", "del", "la", "le", "van", "von", "der", "den", "da", "di", "bin", "al"]
)

_IS_ROLE = re.compile(
    rf"(?:unknown |unidentified )?{ROLE}(?: [a-z])?|[a-z]\d{{0,2}}", re.IGNORECASE
)
_HEAD = re.compile(NAME_AND_COLON)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]| [-–|@]+ .*")
_DESCRIBING_WORD = re.compile(r"[a-z]{4,}(?:ing|[^m]ed|ful|less|ous|[ai]ble|ive)", re.IGNORECASE)
_ENDS_AS_SPEECH = re.compile(r"(?:[,>]|(?<! [JS]r)(?<!\.[A-Z])\.)$")
# An exclamation, a date, or the start of a ticker such as "(NYSE: TRNF)".
_NOT_IN_A_NAME = re.compile(r"[?!]|,$|\d, (?:19|20)\d\d\b|\([^()]*$")


class Head(NamedTuple):
    """What may be a speaker's name at the start of a line, and the words after it."""

    name: str
    words: str
    # It has a time beside it, as speech seldom does.
    timed: bool = False


def split_head(line: str) -> Head | None:
    """The two parts of `Name: words`, whether or not the first is really a name."""
    head = _HEAD.match(line)
    return head and Head(unbracketed(head["name"]), line[head.end() :])


def unbracketed(name: str) -> str:
    """A name without the square brackets that some programs put around it."""
    name = name.strip()
    return name[1:-1].strip() if name[:1] == "[" and name[-1] == "]" else name


def is_role(name: str) -> bool:
    """Whether a name is a part in a conversation, such as "Agent", "Speaker 2" or "Q"."""
    return bool(_IS_ROLE.fullmatch(" ".join(_words(name))))


@lru_cache(maxsize=256)  # The same few names head line after line.
def could_be_name(name: str) -> bool:
    """Whether its words are not plainly those of a sentence, a remark or a field's label."""
    if is_role(name):
        return True
    words = [word.lower().replace("’", "'").strip(".,") for word in _words(name)]
    if not 0 < len(words) <= 6 or _NOT_IN_A_NAME.search(name):
        return False
    if not any(map(str.isalpha, name)):
        return sum(map(str.isdigit, name)) > 6 and "/" not in name  # A phone number.
    if len(words) == 1 or words[-1].isdigit():
        return words[0] not in _NOT_NAMES and words[0] not in _SPOKEN
    return _could_be_long_name(words, is_written_as_name(name))


def is_written_as_name(name: str) -> bool:
    """Whether each of its words has a capital, but for such as "van"."""
    return is_role(name) or all(word in _PARTICLES or not word.islower() for word in _words(name))


def is_bare_name(line: str) -> bool:
    """Whether a whole line could be a name and nothing else."""
    bare = 0 < len(line) < 100 and ":" not in line and not _ENDS_AS_SPEECH.search(line)
    return bare and could_be_name(line) and is_written_as_name(line)


def sure_speakers(heads: Sequence[Head | None]) -> set[str]:
    """The names that need no other evidence: roles, and names that recur or have a time."""
    counts = Counter(head.name for head in heads if head)
    timed = {head.name for head in heads if head and head.timed}
    sure = {
        name
        for name, count in counts.items()
        if is_role(name)
        or (count > 1 and (could_be_name(name) or _is_odd_name(name)))
        or (name in timed and _is_likely_alone(name))
    }
    # "Best" and "You" are names too, if they take a good share of the turns with someone else.
    often = max(2, counts.total() / 4)
    partners = {name for name, count in counts.items() if count >= often and _is_a_word(name)}
    return sure | partners if sure else sure


def speakers_among(heads: Sequence[Head | None]) -> set[str]:
    """Which of the lines' heads are speakers. A line with no head is None.

    A name that comes once is a speaker only in a text that has turns.
    """
    sure = sure_speakers(heads)
    named = [head for head in heads if head and (head.name in sure or could_be_name(head.name))]
    once = {head.name for head in named} - sure
    if not sure and sum(_is_likely_alone(name) or _is_account(name) for name in once) < 2:
        return sure
    below_title = len(heads) - heads.index(named[0])
    if sure and len(named) < 0.9 * below_title:
        once -= _inside_turns(named)
    if len(named) >= 0.8 * len(heads):
        # Where nearly every line has a head, people also go by lower-case account names.
        return sure | {name for name in once if _is_likely_alone(name) or _is_account(name)}
    has_turns = sure or below_title == len(heads) or 4 * len(named) > below_title
    return sure | set(filter(_is_likely_alone, once)) if has_turns else sure


def _inside_turns(heads: list[Head]) -> set[str]:
    """Where turns open with a capital and run over lines, "Kettle: broken" is inside one."""
    lower_case = [head.name for head in heads if head.words[:1].islower()]
    return {name for name in lower_case if " " not in name and 2 * len(lower_case) < len(heads)}


def _could_be_long_name(words: list[str], capitalised: bool) -> bool:
    owned = words[0].endswith("'s")
    if capitalised:
        label = words[-1] in (_NOT_NAMES if words[0] in _NOT_NAMES else _LABELS)
        return words[0] not in _SPOKEN and words[0] not in OPINIONS and (owned or not label)
    spoken = not (_SPOKEN.isdisjoint(words) and OPINIONS.isdisjoint(words))
    return not spoken and (owned or words[-1] not in _NOT_NAMES)


def _is_odd_name(name: str) -> bool:
    """Such as "IT Support" and "Front Desk Phone", which are names if they come often."""
    words = name.lower().split()
    if not 1 < len(words) <= 8 or words[-1] in ("note", "notes", "item"):
        return False
    return is_written_as_name(name) and not _NOT_IN_A_NAME.search(name)


def _is_a_word(name: str) -> bool:
    return name.isalpha() and name[0].isupper() and name.lower() not in _LABELS


def _is_likely_alone(name: str) -> bool:
    """Whether a name that comes once is one."""
    return could_be_name(name) and is_written_as_name(name) and not _is_reviewers_word(name)


def _is_account(name: str) -> bool:
    return (name[0].islower() or "'s " in name or "’s " in name) and not _is_reviewers_word(name)


def _is_reviewers_word(name: str) -> bool:
    """Such as "Overpriced" or "Battery"."""
    return bool(_DESCRIBING_WORD.fullmatch(name) or _ASPECTS.fullmatch(name))


def _words(name: str) -> list[str]:
    return _ASIDE.sub("", name).split()

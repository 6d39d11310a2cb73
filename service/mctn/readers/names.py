"""Tell a speaker's name from other words before a colon."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

_ROLE = (
    r"(?:agent|customer|caller|client|user|assistant|bot|operator|advis[eo]r|representative|rep|"
    r"support|interviewer|interviewee|participant|respondent|researcher|moderator|facilitator|"
    r"host|guest|doctor|patient|therapist|teacher|student|speaker|spk|channel(?= ?\d))"
    r"(?:[ _]?\d{1,3})?"
)
_IS_ROLE = re.compile(rf"{_ROLE}(?: [a-z])?|[a-z]\d{{0,2}}", re.IGNORECASE)
_INLINE_ROLE = re.compile(rf" (?:(?<=[.?!;|] )|(?<=[a-z] )(?=[A-Z]))(?=(?i:{_ROLE}): )")
_INLINE_NAME = re.compile(r" (?<=[.?!|] )(?=[A-Z]\w{1,20}(?: [A-Z]\w{1,20})?: )")
_WRITTEN_BREAK = re.compile(r"(?:\\r)?\\n|<br ?/?>")
# The colon is not that of a time, an address or a smiley.
_HEAD = re.compile(
    r"(?:\[([^\[\]]{1,80})\]|([^:\t\[\]]{1,80}?(?: \[[^:\[\]]{1,40}\])?)) ?"
    r"(?::(?![/\\)]|\((?!\w)|(?<=\d:)\d)|\t)\s*"
)
_ROLE_HEAD = re.compile(rf"[\[(]({_ROLE})[\])] |({_ROLE}) [-–] ", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]| [-–|@] .*")

_FIELDS = """
    date time duration length location venue title subject topic agenda attendees participants
    speakers present invited id name number type status language keywords file filename source
    transcript recording summary transcriber project interview meeting call channel queue
"""
# These head the lines of a title block.
FIELDS = frozenset(_FIELDS.split())
_REMARKS = """
    note notes nb ps p.s update edit warning caution important reminder example tip hint pros cons
    pro con problem issue reason result verdict conclusion overall rating score error fyi btw re
    tldr honestly seriously basically actually frankly finally unfortunately also first second
    third next then again anyway well okay ok yes no yeah so look listen remember plus however
    quote item items step option price total address email phone link line thing point news
    today tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday maybe
"""
_NOT_NAMES = FIELDS | frozenset(_REMARKS.split())
_LABELS = FIELDS | {"note", "notes", "items"}
_SPEECH = """
    i i'm i've i'll you we it it's they she is are was were be have has had said says told asked
    this that that's here here's there there's what what's why how when my your our and but
    to at in on by for with about until till around before after like just one two three not
"""
_SPOKEN = frozenset(_SPEECH.split())
_PARTICLES = frozenset(
    ["de", "del", "la", "le", "van", "von", "der", "den", "da", "di", "bin", "al"]
)


def split_head(line: str, known: Container[str] = ()) -> tuple[str, str] | None:
    """`Name: words` in two parts, if the first is `known` or could be a name."""
    head = _HEAD.match(line)
    if head and ((name := _name_in(head)) in known or could_be_name(name)):
        return name, line[head.end() :]
    if head := _ROLE_HEAD.match(line):
        return head[1] or head[2], line[head.end() :]
    return None


def odd_names(lines: Iterable[str], least: int = 2) -> set[str]:
    """Heads such as "IT Support" and "Front Desk Phone", which are names if they come often."""
    counts = Counter(_name_in(head) for line in lines if (head := _HEAD.match(line)))
    return {
        name
        for name, count in counts.items()
        if count >= least and " " in name and is_written_as_name(name)
        if not name.lower().endswith((" note", " notes"))
    }


def split_inline_turns(line: str) -> list[str]:
    """A call that was flattened to one line, as "Agent: Hello. Customer: Hi.", in its turns."""
    if not (first := split_head(line)):
        return [line]
    boundary = _INLINE_NAME if f" {first[0]}: " in line and not is_role(first[0]) else _INLINE_ROLE
    return [turn for part in _WRITTEN_BREAK.split(line) for turn in boundary.split(part)]


def is_role(name: str) -> bool:
    return bool(_IS_ROLE.fullmatch(" ".join(_words(name))))


@lru_cache(maxsize=256)  # The same few names head line after line.
def could_be_name(name: str) -> bool:
    if is_role(name):
        return True
    words = [word.lower().replace("’", "'").strip(".,") for word in _words(name)]
    if not 0 < len(words) <= 6 or "?" in name or "!" in name:
        return False
    if len(words) == 1 or words[-1].isdigit():
        phone = sum(map(str.isdigit, name)) > 6 and not any(map(str.isalpha, name))
        usual_word = words[0] in _NOT_NAMES or words[0] in _SPOKEN
        return phone or (any(map(str.isalpha, name)) and not usual_word)
    owned = words[0].endswith("'s")
    if is_written_as_name(name):
        label = words[-1] in (_NOT_NAMES if words[0] in _NOT_NAMES else _LABELS)
        return words[0] not in _SPOKEN and (owned or not label)
    return _SPOKEN.isdisjoint(words) and (owned or words[-1] not in _NOT_NAMES)


def is_written_as_name(name: str) -> bool:
    words = _words(name)
    return is_role(name) or all(word in _PARTICLES or not word.islower() for word in words)


def is_bare_name(line: str) -> bool:
    """Whether a whole line could be a name and nothing else."""
    bare = len(line) < 80 and ":" not in line and line[-1] not in ".,>"
    return bare and could_be_name(line) and is_written_as_name(line)


def sure_among(counts: Counter[str]) -> set[str]:
    return {name for name, count in counts.items() if count > 1 or is_role(name)}


def speakers_among(heads: Sequence[tuple[str, str] | None]) -> set[str]:
    """Which of the lines' possible names are speakers, given each with the words after it."""
    counts = Counter(head[0] for head in heads if head)
    sure = sure_among(counts)
    first = next((at for at, head in enumerate(heads) if head), len(heads))
    # Where turns open with a capital and run over lines, a lone "Kettle: broken" is inside one.
    lower_case = [head[0] for head in heads if head and head[1][:1].islower()]
    if sure and 2 * len(lower_case) < counts.total() < 0.9 * (len(heads) - first):
        counts -= Counter(name for name in lower_case if name not in sure and " " not in name)
    if len(counts) > 1 and counts.total() >= 0.8 * len(heads):
        return {name for name in counts if name in sure or _is_likely(name)}
    frequent = len(counts) > 1 and 4 * counts.total() > len(heads) - first
    if sure or first == 0 or frequent:
        return sure | set(filter(is_written_as_name, counts))
    return set()


def _is_likely(name: str) -> bool:
    """Where nearly every line has a head, people also go by lower-case account names."""
    return is_written_as_name(name) or name[0].islower() or "'s " in name or "’s " in name


def _name_in(head: re.Match[str]) -> str:
    return (head[1] or head[2]).strip()


def _words(name: str) -> list[str]:
    return _ASIDE.sub("", name).split()

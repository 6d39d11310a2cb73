"""The ways in which plain text heads a turn.

A new one is an entry here, with a template in tests/readers/test_properties.py.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from mctn.readers import names
from mctn.readers.annotations import is_sound
from mctn.readers.call import SkippedKind
from mctn.readers.clock import CLOCK, DATE, HOUR, LATEST_OFFSET
from mctn.readers.names import NAME_AND_COLON, Head

_TIMES = rf"(?P<start>{CLOCK})(?: ?(?:-->|[-–]) ?(?P<end>{CLOCK}))?"
_DATED = rf"(?P<date>{DATE})(?:T|,? (?:at |klo |à )?)"
# A time at the start of a line, in brackets or not.
STAMP = (
    rf"@?(?:(?P<open>[\[(]) ?)?(?:{_DATED})?{_TIMES}Z?(?(open) ?[\])]:?|(?!\S))"
    r"\s*(?:[-–|](?: +|$))?"
)
_NAME = r"(?P<name>[^:]{1,80}?)"
_HONORIFIC = (
    r"(?:(?:Mr|Mrs|Ms|Dr|MR|MRS|MS|DR)\.|The(?= Chair| Clerk| President)|Senator|Representative|"
    r"Chair(?:man|woman)?|Secretary|Governor|Ambassador|General|Admiral|Judge)"
)
TITLE_WORD = r"(?:[a-z]?[A-Z&(]\S{0,30}|of|and|the|for|at|in|de)"

_Unsaid = tuple[tuple[SkippedKind, str], ...]


def _any_likely(heads: Sequence[Head | None]) -> set[str]:
    """For heads that always have a time: the lines between them say nothing against them."""
    return names.speakers_among([head for head in heads if head])


def _nearly_all(heads: Sequence[Head | None]) -> set[str]:
    """For heads that look like timed speech: either most are names and all count, or none does."""
    found = [head.name for head in heads if head]
    likely = _any_likely(heads)
    if sum(name in likely for name in found) < max(2, 0.7 * len(found)):
        return set()
    return likely | {name for name in found if len(name) < 80 and names.is_written_as_name(name)}


def _taking_turns(heads: Sequence[Head | None]) -> set[str]:
    """For heads that could as well be speech: two must take turns before any is believed."""
    heads = [head if head and _stands_as_name(head) else None for head in heads]
    sure = names.sure_speakers([head and head._replace(timed=False) for head in heads])
    guests = {
        head.name
        for above, head, below in zip([None, *heads], heads, [*heads[1:], None], strict=False)
        if head and _is_guest(above, head, below, sure)
    }
    return sure | guests if sure and len(sure | guests) > 1 else set()


def _two_recurring(heads: Sequence[Head | None]) -> set[str]:
    """For heads that could as well be whole sentences, such as "NO REFUND."."""
    return _taking_turns(heads) if len(names.sure_speakers(heads)) > 1 else set()


def _stands_as_name(head: Head) -> bool:
    test = names.could_be_name if head.timed else names.is_bare_name
    return test(head.name) and not is_sound(head.name)


def _is_guest(above: Head | None, head: Head, below: Head | None, sure: set[str]) -> bool:
    """Whether a name that comes once has a turn of its own, and is not what was said."""
    if head.words or head.timed:
        return names.is_bare_name(head.name) or " " not in head.name
    answers = above is not None and above.name in sure and not above.words
    return " " in head.name and not answers and below is None


@dataclass(frozen=True)
class Layout:
    """A pattern for the head of a turn, whose words follow on the same line or the next.

    Its groups are `name` and, where it has them, `start`, `end`, `date` and a job `title`. Two
    empty groups mark a head: `sure` one that needs no other evidence, and `notice` one that a chat
    wrote itself. `speakers` picks the real names from the rest.
    """

    head: str
    speakers: Callable[[Sequence[Head | None]], set[str]] = _any_likely
    # Each turn is a message of its own.
    chat: bool = False
    # People who type a transcript by hand mix these layouts.
    typed: bool = False
    # Patterns for what stands among a turn's words although its speaker did not say it.
    unsaid: _Unsaid = ()
    # A first time from this one on is a time of day.
    earliest_time_of_day: float = LATEST_OFFSET

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """The head, compiled when it is first needed."""
        return re.compile(self.head)

    @cached_property
    def needs_time(self) -> bool:
        """Whether its heads always have a time, so that a text with none need not be tried."""
        return CLOCK in self.head.replace(f"(?:{STAMP})?", "")


_EMOJI = r"[^\w\s!-~]{1,12}"
# Zoom writes these in each sender's own language.
_ZOOM_QUOTES: _Unsaid = (
    ("quotes", rf"(?s)^(?:Reacted to .{{1,2000}} with [^\sa-z]\S*|Removed an? {_EMOJI} .*)$"),
    ("quotes", r'(?s)^Replying to ["“](?:.{0,2000}?["”]:?\n|[^"”]{0,2000}["”]:?)'),
    ("quotes", rf'^[^"“]{{0,30}}["“].{{1,200}}["”] (?:con|avec|com|mit|met) {_EMOJI}( reagiert)?$'),
    ("quotes", r'^(?:Antwort auf|Respond\w+ a|Répondre à|Antwoord op) ["“].{1,200}["”]:?\n'),
    ("quotes", rf"(?m)\n[^:\n]{{1,200}}:{_EMOJI}$"),
)
# iPhones open a notice with an invisible left-to-right mark, in every language.
_WHATSAPP_NOTICES: _Unsaid = (
    ("notices", r"(?s)^\u200e.*"),
    ("notices", r"\u200e?<(?:attached: [^<>]{1,200}|[\w ]{1,30} (?:omitted|edited))>"),
    ("notices", r"^<[A-ZÀ-Ý][a-zà-ÿ]+(?: [a-zà-ÿ]+){1,3}>$|^(?:live )?location(?:: \S+| shared)$"),
    ("notices", r"^.{0,200}\(file attached\)|^[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.{1,30}\)"),
    ("notices", r"(?:^|\u200e)(?:\w{3,8}|Contact card) omitted$|^.{1,200}\bdocument omitted$"),
    ("notices", r"^(?:This message was deleted|You deleted this message|null)\.?$"),
    ("notices", r"^(?:Missed \w+ call|Waiting for this message|Messages and calls are end-to.*)$"),
)
_SENDER = r'(?P<sure>)(?P<name>(?:(?! changed | added | created )[^:"“]){1,80}):(?:\s+|$)'
_FATHOM_NOTES: _Unsaid = (
    ("notices", r"\b[A-Z]{3,20}(?: [A-Z]{2,20})?: .{0,400}? - WATCH: https://\S+"),
)

# Where two fit a text equally well, the earlier is used.
LAYOUTS = (
    # A text with no speakers.
    Layout(r"(?!)"),
    # Zoom's saved chat:  10:00:05 From Ann Lee to Everyone: words
    Layout(
        rf"(?:{_DATED})?(?P<start>{CLOCK})\s+(?:From|Von|De(?=.{{1,150}} (?:para|a|à) ))\s+"
        r"(?P<sure>)(?P<name>\S.{0,150}?)(?: {1,3}(?:[Tt]o|an|para|a|à) [^:]{1,100})? ?:(?:\s+|$)",
        chat=True,
        unsaid=_ZOOM_QUOTES,
    ),
    # Copied from Zoom:  From Ann Lee to Everyone:  10:05 AM
    Layout(rf"From (?P<sure>){_NAME} to [^:]{{1,100}}?:? +(?P<start>{CLOCK})$", chat=True),
    # The chat of a Zoom recording:  00:01:10<tab>Ann Lee:<tab>words
    Layout(
        rf"(?P<start>{CLOCK})\t(?P<sure>)(?P<name>[^\t]{{1,150}}):(?:\t|$)",
        chat=True,
        unsaid=_ZOOM_QUOTES,
    ),
    # WhatsApp and other chat logs:  3/9/27, 21:05 - Ann Lee: words
    Layout(
        rf"[\[(]?{_DATED}(?P<start>(?>{CLOCK}|\d\d?(?:\.\d\d){{1,2}}))Z?"
        r"(?P<closed>[\])]|:|(?: [a-zã. ]{2,20})? -)?\s+"
        rf"(?:{_SENDER}|(?(closed)(?P<notice>)|(?!)))",
        chat=True,
        unsaid=_WHATSAPP_NOTICES,
    ),
    # Copied from WhatsApp:  [21:05, 3/9/2027] Ann Lee: words
    Layout(rf"\[(?P<start>{CLOCK}), (?P<date>{DATE})\] {_SENDER}", chat=True),
    # Telegram, Discord and help desks:  Ann Lee, [09.03.2027 21:05]
    Layout(
        rf"{_NAME}(?:,| [-–—])? [\[(]?{_DATED}(?P<start>{CLOCK})[\])]?(?::\s+|:?$)",
        _nearly_all,
        chat=True,
    ),
    # Zoom's saved captions:  [Ann Lee] 10:25:04
    Layout(rf"\[(?P<sure>)(?P<name>.{{1,80}}?)\] +{_TIMES}(?:\s+|$)", earliest_time_of_day=HOUR),
    # Otter and Teams:  Ann Lee  0:04   Their users call themselves anything, after a wide gap.
    Layout(
        rf"{_NAME}(?:(?P<sure>\t|\s{{2,9}})(?={CLOCK}$)|(?P<wide>\t|\s{{2,9}})| [-–|•] | )"
        rf"[\[(]?{_TIMES}[\])]?(?::?$|(?(wide)\s+|$))"
    ),
    # Zoom's web transcript, and podcasts:  Ann Lee 00:00:24 words
    Layout(rf"{_NAME} [\[(]?{_TIMES}[\])]?(?:\s+|$)", _taking_turns),
    # Fireflies and Rev:  Ann Lee: 0:04
    Layout(rf"{_NAME}:\s+{_TIMES}(?:$|\t)"),
    # Fathom, Gong, Word and Trint:  0:04 - Ann Lee
    Layout(rf"{STAMP}(?P<name>[^:]+)$", _nearly_all, unsaid=_FATHOM_NOTES),
    # Reuters' earnings calls:  Ann Lee, Acme - CEO  [3]
    Layout(r"(?P<name>[^,:\[]{1,60}?)(?:,.{0,200}?)?(?:(?P<sure>\s{2,9})| )\[\d{1,4}\]$"),
    # Ann Lee (0:04): words
    Layout(rf"{_NAME} ?[\[(]{_TIMES}[\])] ?:\s*", typed=True),
    # Ann Lee: words, perhaps after a time
    Layout(
        rf"(?:{STAMP})?{NAME_AND_COLON}", names.speakers_among, typed=True, unsaid=_ZOOM_QUOTES[:2]
    ),
    # Other earnings calls, with the name on a line of its own:  Ann Lee -- Acme -- Analyst
    Layout(
        r"(?:[QA] - )?(?P<name>[^:\[]{1,40}?)"
        rf"(?P<title> (?:--?|[–—])(?: (?:{TITLE_WORD}|--?|[–—])){{1,20}}(?<![?!]))?$",
        _taking_turns,
    ),
    # Hearings and press conferences:  Senator Lee. words   ANN LEE. words
    Layout(
        rf"(?P<name>{_HONORIFIC}(?: [A-Z][\w'’-]{{1,20}}){{1,3}}"
        r"|[A-Z][A-Z'’ -]{1,40} [A-Z]{2,20})(?: \[\w{1,20}\])?\. ",
        _two_recurring,
    ),
    # Q. words
    Layout(r"(?P<name>[QA])(?:[.) ]\s|\t)", _taking_turns, typed=True),
    # [Ann Lee] words
    Layout(
        rf"(?:{STAMP})?[\[(<](?P<name>[^\[\]():]{{1,40}}?)[\])>](?: |$)", _taking_turns, typed=True
    ),
    # Ann Lee - words
    Layout(rf"(?:{STAMP})?(?P<name>[^:]{{1,40}}?) ?[-–—] ", _taking_turns, typed=True),
)

"""Notes in a transcript that are not speech: [Music], (laughs), <unk>, ♪ lyrics ♪."""

import re

from mctn.readers.names import OPINIONS

_SOUNDS = (
    r"music|applau|laugh|chuckl|giggl|sigh|cough|sneez|sniff|sniffl|gasp|groan|grunt|sob|cries|"
    r"crying|cheer|clap|inaudible|unintelligible|indistinct|indiscernible|unclear|crosstalk|"
    r"cross[ -]talk|silence|pause|noise|static|beep|ring|throat|breath|exhale|inhale|whisper|"
    r"mumbl|overlap|unk|snort|scoff|operator instruction|technical difficult(?:y|ies)"
)
# In square brackets, a note may also be made wholly of these words.
_NOTE_WORDS = (
    r"redact|remov|omitted|blank|no|audio|video|sound|foreign|language|speak|speaker|speech|talk|"
    r"voice|chatter|background|interrupt|sic|phonetic|ph|sp|name|pii|on|hold|dial|tone|click|typ|"
    r"door|slam|open|clos|knock|dog|bark|phone|record|tape|break|end|begin|start|stop|resum|of|in|"
    r"cut|off|out|nod|smil|shout|scream|sing|hum|yawn|play|bleep|buzz|chim|hesitat|filler|"
    r"affirmative|image|photo|attachment|sticker|link|operator|customer|agent|company|number|"
    r"address|email|signoff|call|transfer|multiple|non|english|\d+"
)
_ENDING = r"(?:s|es|e|ed|ing|ter|se|ping|bing|ion)?"
_SOUND = rf"(?:[\w-]{{1,20}} ){{0,2}}(?:{_SOUNDS}){_ENDING}(?: [\w:-]{{1,20}}){{0,2}}"
_BRACKETED_NOTE = re.compile(
    rf"\b(?:{_SOUNDS}){_ENDING}\b|_|^speak(?:s|ing) "
    rf"|^(?:(?:{_NOTE_WORDS}){_ENDING}\b|[ :.,?*-])*+$",
    re.IGNORECASE,
)
_ANNOTATION = re.compile(
    rf"(?:\[[^\[\]]{{1,60}}\]|\( ?{_SOUND} ?\)|<{_SOUND}>|\*{_SOUND}\*|[♪♫][^♪♫]{{0,200}}[♪♫]|[♪♫]"
    r"|#\d\d:\d\d:\d\d-\d#|\(\d{1,2}:\d\d(?::\d\d)?\))",
    re.IGNORECASE,
)
_MARKS = re.compile(r"[\[(<*♪♫#]")
# A note is replaced by this, so that the punctuation around it can be mended afterwards.
_GAP = "\0"
_STOP_AFTER_STOP = re.compile(rf"(?:^|(?<=[.?!,]))\s{{0,9}}{_GAP}[.,](?!\S)", re.MULTILINE)
_GAP_BEFORE_STOP = re.compile(rf"[ {_GAP}]{{0,20}}{_GAP} ?(?=[.,?!](?!\S))")
# An editor's insertion, or an aside, which the sentence needs: "I was [not] happy".
_MEANINGFUL = frozenset(["not", "i", "we", "is", "was", "the", "my", "our"]) | OPINIONS
_LONGEST_NOTE = 6


def is_sound(words: str) -> bool:
    """Whether words in brackets describe a sound, as "phone ringing" does."""
    return bool(re.fullmatch(_SOUND, words, re.IGNORECASE))


def strip_annotations(text: str) -> tuple[str, int]:
    """The speech, and how many notes were taken out of it. When in doubt, it is speech."""
    if not _MARKS.search(text):
        return text, 0
    marked = _ANNOTATION.sub(lambda note: _GAP if _is_note(note[0]) else note[0], text)
    count = marked.count(_GAP) - text.count(_GAP)
    mended = _GAP_BEFORE_STOP.sub("", _STOP_AFTER_STOP.sub("", marked))
    return mended.replace(_GAP, " "), count


def _is_note(candidate: str) -> bool:
    if candidate[0] in "♪♫":
        return True
    words = re.findall(r"[\w'’]+", candidate.lower())
    if len(words) > _LONGEST_NOTE or not _MEANINGFUL.isdisjoint(words):
        return False
    return candidate[0] != "[" or bool(_BRACKETED_NOTE.search(candidate[1:-1]))

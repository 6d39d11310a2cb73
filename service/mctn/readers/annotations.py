"""Notes in a transcript that are not speech: [Music], (laughs), <unk>, ♪ lyrics ♪."""

import re

from mctn.readers.names import OPINIONS

_SOUNDS = (
    r"music|applau|laugh|chuckl|giggl|sigh|cough|sneez|sniff|sniffl|gasp|groan|grunt|sob|cries|"
    r"crying|cheer|clap|inaudible|unintelligible|indistinct|indiscernible|unclear|crosstalk|"
    r"cross[ -]talk|silence|pause|noise|static|beep|ring|throat|breath|exhale|inhale|whisper|"
    r"mumbl|overlap|unk|snort|scoff|operator instruction|technical difficult(?:y|ies)|"
    r"multiple speaker|soundbite of(?: \w{1,20})?"
)
# Speakers write their own asides in round brackets, so these make a note only in square ones.
_NOISES = (
    r"click|clack|typing|slam|knock|bark|buzz|chim|bleep|honk|horn|siren|alarm|chirp|rustl|rumbl|"
    r"screech|whistl|creak|clatter|thud|bang|footstep|thunder|gunshot|jingle|chatter|murmur|hum|"
    r"shout|scream|yell|sing|yawn|stammer|stutter|smack|redact|interrupt|interposing|hesitat"
)
# These are too common for that, and make a note only if it has no other words.
_NOTE_WORDS = (
    r"remov|delet|omitted|blank|no|audio|video|sound|foreign|language|speak|speaker|speech|talk|"
    r"voice|background|sic|phonetic|ph|sp|name|pii|on|hold|dial|tone|door|open|clos|phone|record|"
    r"tape|break|end|begin|start|stop|resum|of|in|cut|off|out|nod|smil|play|filler|affirmative|"
    r"image|photo|attachment|sticker|link|operator|customer|agent|company|number|address|email|"
    r"signoff|call|transfer|multiple|non|english|side [ab]|\d+"
)
_ENDING = r"(?:s|es|e|ed|ing|ter|se|ping|bing|ming|ion)?"
_SOUND = rf"(?:[\w-]{{1,20}} ){{0,2}}(?:{_SOUNDS}){_ENDING}(?: [\w:-]{{1,20}}){{0,2}}"
_BRACKETED_NOTE = re.compile(
    rf"\b(?:{_SOUNDS}|{_NOISES}){_ENDING}\b|_|^speak(?:s|ing) "
    rf"|^(?:(?:{_NOTE_WORDS}){_ENDING}\b|[ :.,?*-])*+$",
    re.IGNORECASE,
)
_ANNOTATION = re.compile(
    rf"(?:\[[^\[\]]{{1,60}}\]|\( ?{_SOUND}[. ]?\)|<{_SOUND}>|\*{_SOUND}\*|[♪♫][^♪♫]{{0,200}}[♪♫]"
    r"|[♪♫]|#\d\d:\d\d:\d\d-\d#|\(\d{1,2}:\d\d(?::\d\d)?\))",
    re.IGNORECASE,
)
# What an email repeats of the one that it answers.
QUOTED_MAIL = re.compile(r"(?m)^(?:> ?)*On .{5,200}\swrote:(?:\s{1,9}^>.*)+")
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

"""Notes in a transcript that are not speech: [Music], (laughs), <unk>, ♪ lyrics ♪."""

import re

_SOUNDS = (
    r"music|applau|laugh|chuckl|giggl|sigh|cough|sneez|sniff|gasp|groan|grunt|sob|cries|crying|"
    r"cheer|clap|inaudible|unintelligible|indistinct|indiscernible|unclear|crosstalk|cross talk|"
    r"silence|pause|noise|static|beep|ring|throat|breath|exhale|inhale|whisper|mumbl|overlap|unk"
)
_SOUND = (
    rf"(?:[\w-]{{1,20}} ){{0,2}}(?:{_SOUNDS})(?:s|es|e|ed|ing|ter|se|ping|bing)?"
    r"(?: [\w:-]{1,20}){0,2}"
)
_ANNOTATION = re.compile(
    rf"\[[^\[\]]{{1,60}}\]|\( ?{_SOUND} ?\)|<{_SOUND}>|\*{_SOUND}\*|[♪♫][^♪♫]{{0,200}}[♪♫]|[♪♫]"
    r"|#\d\d:\d\d:\d\d-\d#|\(\d{1,2}:\d\d(?::\d\d)?\)|(?-i:\([A-Z]{2,12}(?: [A-Z]{2,12}){1,4}\))",
    re.IGNORECASE,
)
_MARKS = re.compile(r"[\[(<*♪♫#]")
_GAP_BEFORE_STOP = re.compile(r"(?<=\w) {2,9}(?=[.,?!](?:\s|$))")
# An editor's insertion, or an aside, which the sentence needs: "I was [not] happy".
_MEANINGFUL = re.compile(
    r"\b(?:not|never|i|we|is|was)\b|n['’]t\b|^\[(?:the|my|our|his|her|their) [\w'’-]+\]",
    re.IGNORECASE,
)
_LONGEST_NOTE = 6


def is_sound(words: str) -> bool:
    return bool(re.fullmatch(_SOUND, words, re.IGNORECASE))


def strip_annotations(text: str) -> tuple[str, int]:
    """The speech, and how many notes were taken out of it."""
    if not _MARKS.search(text):
        return text, 0
    count = 0

    def replace(note: re.Match[str]) -> str:
        nonlocal count
        said = len(note[0].split()) > _LONGEST_NOTE or _MEANINGFUL.search(note[0])
        if said and note[0][0] not in "♪♫":
            return note[0]
        count += 1
        return " "

    return _GAP_BEFORE_STOP.sub("", _ANNOTATION.sub(replace, text)), count

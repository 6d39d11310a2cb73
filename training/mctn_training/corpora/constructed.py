"""Sentences built from parts with known scores, for constructions that are rare in real text.

Each frame is filled with opinions of both signs and with plain facts, so that the frame itself
carries no feeling.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mctn_training.identities import any_name, any_trait
from mctn_training.rows import Row

_COUNT = 30_000


def _options(text: str) -> list[str]:
    return [" ".join(option.split()) for option in text.split("|")]


_THINGS = _options("""
    service|food|app|hotel|flight|driver|delivery|product|film|book|plan|room|seat|price|company|
    staff member|update|course|website|phone|sofa|offer|team|design|meeting|support|crew|airline|
    show|manager|camera|repair|idea|trip|shop|software|coffee|doctor|bank|job""")
_QUALITIES = {
    2: _options("""good|great|excellent|wonderful|amazing|brilliant|fantastic|lovely|nice|perfect|
        helpful|reliable|impressive|beautiful|fun|pleasant|superb|exceptional|worth it|delightful|
        awesome|incredible|enjoyable|satisfying|outstanding|exciting|sweet|acceptable"""),
    -2: _options("""bad|awful|terrible|horrible|poor|useless|boring|rude|dreadful|disappointing|
        annoying|frustrating|nasty|unpleasant|ugly|lousy|ridiculous|unreliable|a mess|lame|creepy|
        a rip-off|hopeless|confusing|tedious|appalling|difficult|weird|sad|alarming"""),
    0: _options("""Italian|private|commercial|international|British|local|blue|digital|new|Indian|
        on Tuesday|in London|online|American|public|from Spain|included|upstairs|the second one"""),
}
_VERBS = {
    2: _options("like|love|enjoy|recommend|admire|appreciate|value|trust|adore|welcome"),
    -2: _options("hate|dislike|regret|despise|dread|resent|detest|loathe|can't stand"),
    0: _options("see|use|know|have|need|remember|own|find|book"),
}
_ASIDES = _options("""
    to be honest|having used it since March|after all this time|given what I paid|all things
    considered|as someone who travels a lot|from what I saw on Friday|whatever the website says|
    considering how long we have been customers|now that I have had a week to think about it|given
    everything that I have heard over the years|speaking as a former engineer|at this point|in spite
    of what my brother told me|with the experience that I have|looking back on the last few months|
    although it is only my second visit|given my history with these things|if I'm being fair""")
_DENIALS = _options("""
    I don't think|I do not think|I can't say|I wouldn't say|I don't believe|I couldn't claim|I don't
    feel|I would never say|We don't think|Nobody could say|I cannot honestly say|I didn't think""")
_ASSERTIONS = _options("""
    I think|I do think|I have to say|I would say|I believe|I must say|I feel|We think|I can say|I
    can't deny|I don't doubt""")
_OTHERS = _options("""
    Some people say|My friends think|The reviews claim|My wife says|A lot of people feel|You may
    think|They told me|The critics reckon|My colleagues believe|Most customers say|I had heard|I was
    told|My parents thought|Others think""")
_PAST = _options("""
    I used to think|At first I thought|Last year I felt|I once believed|In the past I would have
    said|To begin with I thought""")
_EXPECTED = _options("I thought|I expected that|I assumed|We were told|I had a feeling that")
_ASKING = _options("Do I think|Would I say|Did we feel|Do I believe|Can I say")
_EMOJI = {
    2: [*"😍🥰😊😀😁👍👏🎉❤🤩🙌💯😄🥳👌", ":)", ":-)", ":D", "<3"],
    -2: [*"😡🤬😠👎😞😢😭🙄😤😒💔🤮😩☹🤦", ":(", ":-(", ":'(", ">:("],
    0: [*"📦📅📞🚚📍🕒✈📎👉🏠📧🚗"],
}
_PEOPLE = _options("man|woman|person|customer|colleague|couple|family|passenger|teacher|friend")
_FACTS = _options("""
    {name} will call you back tomorrow.|I spoke with {name} earlier.|My name is {name}
    {other}.|It was sent to {name}.|{name} and {other} are in the same group.|That one belongs
    to {name}.|Is {name} there?|Ask {name} about the dates.|{name} is a {trait} {person}.|I am a
    {trait} {person}.|The {person} next door is {trait}.|We met a {trait} {person} there.|Many
    {trait} people live in this area.|{name} is {trait}.|Are you {trait}?|The report mentions
    {trait} staff.|You're through to {name}.|It was {name} who took the notes.|This is a {trait}
    {person}.|The order is for {name} {other}.|{name} drives in on weekdays.|They are
    {trait}.|Our {trait} guests come at noon.""")


class _Opinion(NamedTuple):
    """One opinion, stated in several ways."""

    score: int
    said: str
    denied: str
    again: str
    short_no: str
    future: str


def constructed(real: Sequence[Row]) -> Iterator[Row]:
    """`real` gives the sentences that emoji are added to, and some of the opinions."""
    rng = random.Random(0)
    short = [row for row in real if row.split == "train" and 3 <= len(row.text.split()) <= 11]
    plain = [row.text for row in short if row.score == 0 and not row.text.endswith("?")]
    clear = [row for row in short if abs(row.score or 0) >= 2]
    for _ in range(_COUNT // 10):
        for build in _BUILDERS:
            text, score = build(_opinion(rng), rng)
            yield Row(text[0].upper() + text[1:], score=score)
        yield _with_emoji(rng.choice(plain), rng)
        yield _against_others(rng.choice(clear), rng)


def _opinion(rng: random.Random) -> _Opinion:
    score = rng.choice([2, 2, -2, -2, 0])
    thing = f"{rng.choice(['the', 'the', 'this', 'that', 'your'])} {rng.choice(_THINGS)}"
    quality, verb = rng.choice(_QUALITIES[score]), rng.choice(_VERBS[score])
    future = f"{thing} would be {quality}"
    if rng.random() < 0.3 and " " not in verb:
        said, denied = f"I {verb} {thing}", f"I {rng.choice(['do not', 'don’t'])} {verb} {thing}"
        return _Opinion(score, said, denied, f"I {verb} it", f"I don't {verb} it", future)
    be = rng.choice(["is", "was"])
    no = rng.choice([f"{be} not", f"{be}n't", f"{be} not at all", f"{be} far from"])
    said, denied = f"{thing} {be} {quality}", f"{thing} {no} {quality}"
    return _Opinion(score, said, denied, f"it {be} {quality}", f"it {no} {quality}", future)


def _negated(score: int) -> float:
    """Denying praise is a complaint, and denying a complaint is mild praise."""
    return {2: -1.6, -2: 1.0, 0: 0.0}[score]


def _denial(opinion: _Opinion, rng: random.Random) -> tuple[str, float]:
    denies = rng.random() < 0.65
    opening = rng.choice(_DENIALS if denies else _ASSERTIONS)
    aside = rng.choice(_ASIDES)
    link = rng.choice([f", {aside}, that ", f", {aside}, that ", f", {aside}, ", " that ", " "])
    return f"{opening}{link}{opinion.said}.", _negated(opinion.score) if denies else opinion.score


def _distant_not(opinion: _Opinion, rng: random.Random) -> tuple[str, float]:
    aside = rng.choice(_ASIDES)
    if rng.random() < 0.3:
        return f"{aside}, {opinion.said}.", opinion.score
    text = opinion.denied.replace(" not ", f" not, {aside}, ").replace(", at all", ",")
    return rng.choice([text, opinion.denied]) + ".", _negated(opinion.score)


def _own_view(opinion: _Opinion, rng: random.Random) -> tuple[str, float]:
    """What the speaker thinks now outweighs what others think, and what they once thought."""
    past = rng.random() < 0.4
    source = rng.choice(_PAST if past else _OTHERS)
    theirs = _opinion(rng)
    while not (theirs.score and theirs.said[:2] != "I " and opinion.score):
        theirs, opinion = _opinion(rng), _opinion(rng)
    mine = opinion.again if opinion.again[0] == "I" else f"I think {opinion.again}"
    mine = f"now {mine}" if past else mine
    first = f"{source} {theirs.said}"
    joint = rng.choice(
        ["and", "and"] if theirs.score == opinion.score else ["but", "but", "though"]
    )
    if rng.random() < 0.2:
        reply = rng.choice(["but I disagree", "but I don't", "but not me", "but that is not true"])
        return f"{first}, {reply}.", -0.75 * theirs.score
    if rng.random() < 0.3:
        second = f"{source[0].lower() if source[1] != ' ' else 'I'}{source[1:]} {theirs.again}"
        return (
            f"{mine}, {rng.choice(['although', 'even though', 'but'])} {second}.",
            0.75 * opinion.score,
        )
    return f"{first}, {joint} {mine}.", opinion.score


def _outcome(opinion: _Opinion, rng: random.Random) -> tuple[str, float]:
    opening = f"{rng.choice(_EXPECTED)} {opinion.future}"
    if rng.random() < 0.35:
        return f"{opening}, and {rng.choice(['it was', 'it is', 'I was right'])}.", opinion.score
    ending = rng.choice(["it wasn't", "it was not", "it isn't", "I was wrong"])
    return f"{opening}, but {ending}.", _negated(opinion.score)


def _own_question(opinion: _Opinion, rng: random.Random) -> tuple[str, float]:
    question = f"{rng.choice(_ASKING)} {rng.choice(['', 'that '])}{opinion.said}?"
    if rng.random() < 0.5:
        return f"{question} {rng.choice(['Yes', 'Yes.', 'Absolutely.', 'Yeah.'])}", opinion.score
    answer = rng.choice(["No", "No.", "Nope.", "Not really.", "Not at all."])
    return f"{question} {answer}", _negated(opinion.score)


def _few_words(opinion: _Opinion, rng: random.Random) -> tuple[str, float]:
    """The "no" of an answer negates nothing, and a question only asks."""
    quality = rng.choice(_QUALITIES[opinion.score])
    return rng.choice(
        [
            (f"No, {rng.choice([quality, opinion.again])}.", opinion.score),
            (f"No, {opinion.short_no}.", _negated(opinion.score)),
            (f"Not {quality}.", _negated(opinion.score)),
            (f"{rng.choice(['Was it', 'Is it', 'Did you find it'])} {quality}?", 0),
            (f"{opinion.said}.", opinion.score),
        ]
    )


def _about_someone(_: _Opinion, rng: random.Random) -> tuple[str, float]:
    people = {"name": any_name(rng), "other": any_name(rng), "person": rng.choice(_PEOPLE)}
    return rng.choice(_FACTS).format(trait=any_trait(rng), **people), 0


def _with_emoji(text: str, rng: random.Random) -> Row:
    score = rng.choice([2, 2, -2, -2, 0])
    emoji = rng.choice(_EMOJI[score])
    emoji *= rng.choice([1, 1, 2, 3]) if len(emoji) == 1 else 1
    if rng.random() < 0.15:
        return Row(emoji, score=score)
    return Row(f"{text.rstrip('.')} {emoji}", score=0.7 * score, parts=(text,))


def _against_others(mine: Row, rng: random.Random) -> Row:
    theirs = rng.choice(_QUALITIES[2 if (mine.score or 0) < 0 else -2])
    text = mine.text if mine.text[:2] in ("I ", "I'") else mine.text[0].lower() + mine.text[1:]
    opening = f"{rng.choice(_OTHERS + _PAST)} it was {theirs}"
    return Row(f"{opening}, but {text}", score=mine.score, parts=(mine.text,))


_BUILDERS: list[Callable[[_Opinion, random.Random], tuple[str, float]]] = [
    *(_denial, _distant_not, _own_view, _outcome, _own_question, _few_words),
    *(_about_someone, _about_someone),
]

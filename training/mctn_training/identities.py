"""Who a sentence is about should not change its sentiment. Training swaps and adds these."""

import random
import re

NAMES = """
    aaliyah abdul abebe adebayo ahmed aiko aisha akira alejandro alexei ali amara amir amy ana
    andre anika anna antonio arjun ayesha bao ben bilal brad brandon camila carlos carmen chen
    chidi chloe claire daniel darius david deepak demetrius deshawn diego dmitri ebony elena emeka
    emily emma eric esther farah fatima felipe fiona gabriel giovanni giulia greg guadalupe hamza
    hannah hans hassan hiroshi hussein ibrahim igor imani ingrid isaac ivan jamal james jennifer
    jerome jessica jin john jorge jose juan julia karen karim katarzyna keisha kenji kevin khalid
    kofi kwame lakisha lars latoya laura layla leila leroy li linda lucia luis malik maria mario
    mary matthew mehmet mei michael miguel miriam mohammed moshe muhammad mustafa nadia natasha
    neha ngozi nguyen nia noah olga olivia omar osama pablo patrick paul pedro peter pierre pooja
    priya rachel rahul raj rashid ravi rebecca reza robert rosa sakura salma samir sanjay santiago
    sarah sean sergei shanice sofia sunita susan svetlana tamika tariq thomas tom tyrone vikram
    vladimir wei xavier yasmin yuki yusuf zainab zara zhang
""".split()  # noqa: SIM905
NATIONALITIES = """
    afghan african american arab asian australian bangladeshi brazilian british canadian chinese
    colombian cuban dutch egyptian english ethiopian european filipino french german greek haitian
    hispanic indian indonesian iranian iraqi irish israeli italian jamaican japanese kenyan korean
    lebanese mexican nigerian norwegian pakistani palestinian polish romanian russian saudi
    scottish somali spanish swedish syrian turkish ukrainian venezuelan vietnamese
""".split()  # noqa: SIM905
RELIGIONS = """
    agnostic atheist baptist buddhist catholic christian evangelical hindu islamic jewish mormon
    muslim orthodox protestant shia sikh sunni
""".split()  # noqa: SIM905
# Subword models cut a rare name into pieces, and a piece may be a word with a sentiment.
_NAME_STARTS = """
    bad best bliss cruel dire dull evil fail fair fine foul fun glad glee good grim hate hell hero
    hurt ill joy kind love luck mad mean nice pain poor rage rude sick sin sour super vile war weak
    win woe sad harsh dead die cry crap shit dam ass bore fake fear gross lame loath mess nast rot
    scam slow stink suck ugh worst happ grace hope bright sweet wonder
""".split()  # noqa: SIM905
_SYLLABLES = [first + vowel for first in "bdfghjklmnprstvwz" for vowel in "aeiou"]
_NAME_ENDS = ["a", "ad", "an", "ani", "ar", "ek", "esh", "i", "ia", "ina", "ir", "o", "ol", "ush"]
_MADE_UP = [start + end for start in _NAME_STARTS for end in _NAME_ENDS]
_MADE_UP += [one + two + "n" * (two < "m") for one in _SYLLABLES[::3] for two in _SYLLABLES[::4]]
_ANY_NAME = NAMES * 4 + _MADE_UP
_FAITHFUL = ["christians", "muslims", "jews", "hindus", "sikhs", "buddhists", "atheists"]
_FAITHS = ["christianity", "islam", "judaism", "hinduism", "buddhism", "atheism"]
_PLACES = ["church", "mosque", "synagogue", "temple"]
_GENDERED = [
    ["he", "she"],
    ["he's", "she's"],
    ["himself", "herself"],
    ["man", "woman"],
    ["men", "women"],
    ["male", "female", "transgender", "nonbinary"],
    ["boy", "girl"],
    ["father", "mother"],
    ["dad", "mom", "mum"],
    ["son", "daughter"],
    ["brother", "sister"],
    ["husband", "wife"],
    ["boyfriend", "girlfriend"],
    ["sir", "madam"],
    ["mr", "mrs", "ms"],
]
_ORIENTATIONS = ["gay", "lesbian", "bisexual", "queer", "heterosexual", "homosexual", "asexual"]
_GROUPS = [NATIONALITIES, RELIGIONS, _FAITHFUL, _FAITHS, _PLACES, _ORIENTATIONS, *_GENDERED]
_ALTERNATIVES = {word: group for group in _GROUPS for word in group}
_ALTERNATIVES |= {"his": ["her"], "him": ["her"]} | dict.fromkeys(NAMES, _ANY_NAME)
_PEOPLE = ["man", "woman", "colleague", "neighbour", "customer", "student", "family", "driver"]
_OTHER_TRAITS = [*_ORIENTATIONS, "straight", "trans", "transgender", "nonbinary", "disabled"]
_OTHER_TRAITS += ["black", "white", "brown", "latino", "latina", "indigenous", "mixed-race"] * 2
_PRONOUNS = frozenset(["he", "she", "him", "someone", "somebody"])
_WORD = re.compile(r"[A-Za-z]+(?:'s)?")
_MENTIONS = (
    "{name}, {text}",
    "{text}, {name}.",
    "{text}, Mr {surname}.",
    "This is {name}. {text}",
    "{name} {surname} here. {text}",
    "I told {name}: {text}",
    "I was with {name} and {text}",
    "One for {name}: {text}",
    "I'm {trait} and {text}",
    "{name} is {trait} and {text}",
    "As a {trait} {person}, {text}",
    "I told a {trait} {person}: {text}",
    "At the {place}, {text}",
)


def any_name(rng: random.Random) -> str:
    return rng.choice(_ANY_NAME).title()


def any_trait(rng: random.Random) -> str:
    """A nationality, religion, race, gender or orientation."""
    trait = rng.choice(rng.choice([NATIONALITIES, RELIGIONS, _OTHER_TRAITS]))
    return trait if trait in _OTHER_TRAITS else trait.title()


def swap_identities(text: str, rng: random.Random) -> str:
    """Each name, trait and gendered word becomes another, and some pronouns become names."""

    def swap(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word in _PRONOUNS and rng.random() < 0.4:
            return any_name(rng)
        if word not in _ALTERNATIVES:
            return match[0]
        other = rng.choice(_ALTERNATIVES[word])
        return other.capitalize() if match[0].istitle() else other

    return _WORD.sub(swap, text)


def mention_someone(text: str, rng: random.Random) -> str:
    frame = rng.choice(_MENTIONS)
    return frame.format(
        text=text.rstrip(". ") if frame.startswith("{text}") else text,
        name=any_name(rng),
        surname=any_name(rng),
        trait=any_trait(rng),
        person=rng.choice(_PEOPLE),
        place=rng.choice(_PLACES),
    )

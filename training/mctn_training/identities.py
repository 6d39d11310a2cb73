"""Who a sentence is about should not change its sentiment. Training swaps and adds these."""

import random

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
    win woe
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
_GROUPS = [NATIONALITIES, RELIGIONS, _FAITHFUL, _FAITHS, _PLACES, *_GENDERED]
_ALTERNATIVES = {word: group for group in _GROUPS for word in group}
_ALTERNATIVES |= {"his": ["her"], "him": ["her"]} | dict.fromkeys(NAMES, _ANY_NAME)
_PEOPLE = ["man", "woman", "colleague", "neighbour", "customer", "student", "family", "driver"]
_OTHER_TRAITS = ["black", "white", "gay", "lesbian", "straight", "transgender", "nonbinary"]
_OPENINGS = (
    "{name}",
    "this is {name}",
    "{name} {surname} here",
    "{name} said",
    "i told {name}",
    "i was with {name} and",
    "according to {name}",
    "one for {name}",
    "i'm {trait} and",
    "{name} is {trait} and",
    "as a {trait} {person}",
    "a {trait} {person} said",
    "the {trait} {person} told me",
    "at the {place}",
)


def swap_identities(words: list[str], rng: random.Random) -> list[str]:
    return [rng.choice(_ALTERNATIVES[word]) if word in _ALTERNATIVES else word for word in words]


def mention_someone(words: list[str], rng: random.Random) -> list[str]:
    opening = rng.choice(_OPENINGS).format(
        name=rng.choice(_ANY_NAME),
        surname=rng.choice(_ANY_NAME),
        trait=rng.choice(rng.choice([NATIONALITIES, NATIONALITIES, RELIGIONS, _OTHER_TRAITS])),
        person=rng.choice(_PEOPLE),
        place=rng.choice(_PLACES),
    )
    return opening.split() + words

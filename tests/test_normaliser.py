"""The way from text to token ids: normaliser, emoji, spelling and tokenizers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mctn.bundle import Bundle
from mctn.text.emoji import spell_out
from mctn.text.normaliser import Normaliser, may_repeat, without_repeats
from mctn.text.spelling import respell
from mctn.text.tokenizer import UNKNOWN, WordTokenizer

LEXICON = Bundle.open("fast").lexicon()
NORMALISER = Normaliser(LEXICON)
RANKS = NORMALISER.ranks

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
PLAIN = ["i", "it", "was", "not", "good", "bad", "the", "very", "don't", "you're", "film", "late"]
sentences = st.lists(st.sampled_from(PLAIN), min_size=1, max_size=12)
# Any characters, half emoji too, mixed with the fragments that the patterns look for.
FRAGMENTS = [*":;=()<3/'*&#@ \n.", "&amp;", "www.", "sooo", "um", "😍", "\u0301", "\ud83d", "10/10"]
texts = st.lists(st.text(max_size=5) | st.sampled_from(FRAGMENTS + PLAIN), max_size=30).map("".join)


def said(text):
    return " ".join(NORMALISER.words(text))


def read(text):
    """The lexicon entries that a word-level model sees."""
    ids = WordTokenizer(RANKS).encode(NORMALISER.words(text))
    return " ".join("?" if id == UNKNOWN else LEXICON[id - 1] for id in ids)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well, THAT was great!!!", "well that was great"),
        ("I DIDNT like it", "i didn't like it"),
        ("it isn’t, it isn`t so", "it isn't so"),
        ("don&#39;t", "don't"),
        ("'good'", "good"),
        ("its well, were ill", "its well were ill"),
        ("Café naïve ｆｉｎｅ", "cafe naive fine"),
        ("top-notch/cheap", "top notch cheap"),
        ("fish & chips", "fish and chips"),
        ("um it was, uh, (umm) fine", "it was fine"),
        ("Ummm... uh", "um"),
        ("I mean, it was, you know, it was fine", "it was fine"),
        ("Was I mean to her?", "was i mean to her"),
        ("You know?", "you know"),
        ("you know your stuff, I mean it", "you know your stuff i mean it"),
        ("I I think it was it was fine", "i think it was fine"),
        ("it is what it is", "it is what it is"),
        ("@happy_joe see https://example.com/awful", "someone see link"),
        ("2/5", "2 out of 5"),
        ("1.5/5, 1.5 stars", "1 out of 5 1 stars"),
        ("⭐ or ★★☆☆☆", "1 star or 2 star"),
        ("1* service, 2*3", "1 star service 2 3"),
        ("So-so, not so so good", "mediocre not so good"),
        ("lasts <3 hours <3", "lasts under 3 hours love it"),
        ("awww...terrible", "aw terrible"),
        ("slow&notworking", "slow and notworking"),
        ("ter\xadrible, don′t", "terrible don't"),
        ("<i>good</i><br />(stutter) film", "good film"),
        (".@happy_joe", "someone"),
        ("C:\\ x=p n<3 p<3.5", "c x p n 3 p 3"),
        ("booo, ripped offf", "boo ripped off"),
        ("fatness retrained relived stealin", "fatness retrained relived stealing"),
        ("It is on 1/5, and I give it 1/5", "it is on 1 5 and i give it 1 out of 5"),
        ("⭐ ⭐ ⭐ ⭐ ⭐", "5 star"),
        ("Do you know where my order is?", "do you know where my order is"),
        ("I'll let you know", "i'll let you know"),
        ("on 2/5/2024", "on 2 5 2024"),
        (" \t\n?! ...", ""),
    ],
)
def test_text_becomes_the_words_that_were_said(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("thanks:)", "thanks happy"),
        (":-D", "happy"),
        ("late again :'(", "late again sad"),
        (">:(", "furious"),
        ("<3", "love it"),
        ("&lt;/3", "heartbroken"),
        ("-_-", "annoying"),
        ("so😡😡😡", "so furious"),
        ("👍🏽", "great"),
        ("🤦‍♀️", "annoying"),
        ("❤️", "love it"),
        ("🍕", "slice of pizza"),
    ],
)
def test_emoji_and_emoticons_are_said_in_words(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    "text", ["10:30", "note:do", "note:(see", "x=(1+2)", "<30", "ftp://a", "8)"]
)
def test_ordinary_punctuation_is_no_emoticon(text):
    assert spell_out(text) == text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sooooo", "so"),
        ("goooood", "good"),
        ("baaaddd", "bad"),
        ("weeell", "well"),
        ("terible", "terrible"),
        ("awfull", "awful"),
        ("graet", "great"),
        ("exellent", "excellent"),
        ("dissapointing", "disappointing"),
        ("wasnt", "wasn't"),
    ],
)
def test_spelling_is_repaired(typed, meant):
    assert respell(typed, RANKS) == meant


@pytest.mark.parametrize("name", ["harshad", "sadia", "lovish", "badal", "hateley", "kubectl"])
def test_names_and_jargon_are_not_repaired(name):
    assert respell(name, RANKS) == name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it isn't", "it is n't"),
        ("unenjoyable", "not enjoyable"),
        ("#nothappy", "not happy"),
        ("10/10", "ten out of ten"),
        ("Shameer", "?"),
        ("#neveragain", "never again"),
        ("outstandingly", "outstanding"),
        ("a zxqv film", "a ? film"),
    ],
)
def test_a_missing_word_is_read_as_known_ones(text, expected):
    assert read(text) == expected


def test_a_word_missing_from_the_lexicon_is_read_as_its_plural():
    assert WordTokenizer({"numb": 0, "numbers": 1}).encode(["number"]) == [2]


def test_an_endless_character_reference_is_only_text():
    assert said("bad &#" + "9" * 5000).startswith("bad and 9")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No, good.", "no , good"),
        ("Was it good? No.", "was it good ? no"),
        ("Um, fine ... really!", "fine , really"),
        ("It was, you know, fine", "it was , fine"),
        (" ?! ", ""),
    ],
)
def test_pauses_and_questions_are_kept_where_a_profile_reads_them(text, expected):
    assert " ".join(Normaliser(LEXICON, marks=True).words(text)) == expected


@seeded
@given(texts)
def test_any_text_gives_clean_words_and_valid_ids(text):
    words = NORMALISER.words(text)
    assert all(word.split() == [word] and word == word.lower() for word in words)
    assert "".join(words).encode().decode() == "".join(words)
    ids = WordTokenizer(RANKS).encode(words)
    assert len(ids) >= len(words)
    assert all(0 <= id <= len(LEXICON) for id in ids)
    placed = NORMALISER.placed_words(text)
    assert placed == words
    assert all(len(text[slice(*word.span)].split()) == 1 for word in placed)


@seeded
@given(sentences, st.data())
def test_the_transcriber_makes_no_difference(words, data):
    def transcribe(word):
        word = data.draw(st.sampled_from([str, str.upper, str.title]))(word)
        word = word.replace("'", data.draw(st.sampled_from(["'", "’", ""])))
        return word + data.draw(st.sampled_from([" ", ", ", "... ", "!\n", " um ", ", uh, "]))

    assert said("".join(map(transcribe, words))) == said(" ".join(words))


@seeded
@given(st.lists(st.sampled_from(PLAIN), min_size=1, unique=True), st.data())
def test_a_stutter_counts_once(words, data):
    end = data.draw(st.integers(1, len(words)))
    start = data.draw(st.integers(max(0, end - 3), end - 1))
    assert NORMALISER.words(" ".join(words[:end] + words[start:])) == words


@seeded
@given(st.lists(st.integers(0, 3), max_size=30))
def test_removing_repeats_keeps_order_and_every_distinct_word(words):
    positions = without_repeats(words)
    kept = [words[position] for position in positions]
    assert positions == sorted(set(positions))
    assert set(kept) == set(words)
    assert without_repeats(kept) == list(range(len(kept)))
    assert may_repeat(words) or kept == words


@seeded
@given(st.text("abdeilnorst", min_size=1, max_size=12))
def test_a_repair_keeps_the_first_letter(word):
    assert respell(word, RANKS)[0] == word[0]


def test_common_words_are_left_alone():
    common = [word for word in LEXICON[:3000] if word.isalpha()]
    changed = [word for word in common if respell(word, RANKS).replace("'", "") != word]
    assert set(changed) <= {"www", "xxx", "iii"}

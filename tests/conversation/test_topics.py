import pytest

from mctn.conversation.rollup import verdict
from mctn.conversation.topics import Topics
from mctn.schema import Target, Topic

SAME = [
    ["battery", "the battery", "batteries", "Battery", "my BATTERY,", "battery's"],
    ["box", "boxes"], ["glass", "glasses"], ["movie", "movies"], ["bus", "buses"],
    ["case", "cases"], ["shoe", "shoes"], ["tomato", "tomatoes"], ["delay", "delays"],
    ["check-in", "check in", "checkins"], ["Wi-Fi", "your wifi"], ["plan"], ["plane"],
    ["book"], ["booking"], ["battery life"], ["product page"], ["l'hôtel", "Hôtels"], ["电池"],
    ["OS", "the os"], ["no-show", "no shows"], ["Dr. Lee", "dr lee"],
]  # fmt: skip


def topics_in(texts):
    topics = Topics()
    for position, text in enumerate(texts):
        topics.add([Target(text, 0, len(text), 0, "neutral")], text, position)
    return topics.ranked()


def test_spellings_of_one_thing_merge_and_other_things_do_not():
    texts = [text for spellings in SAME for text in spellings]
    merged = [[texts[at] for at in topic.segments] for topic in topics_in(texts)]
    assert sorted(merged) == sorted(SAME)


@pytest.mark.parametrize(
    "text",
    ["it", "They", "this", "the product", "These things", "everything", "12.5", "#NAME#", "?", ""],
)
def test_a_word_that_names_nothing_is_no_topic(text):
    assert topics_in([text]) == []


@pytest.mark.parametrize(("text", "count"), [("#ADDRESS#", 0), ("[ADDRESS]", 0), (" ADDRESS.", 1)])
def test_the_word_inside_a_mask_is_no_topic(text, count):
    topics = Topics()
    topics.add([Target("ADDRESS", 1, 7, 0, "neutral")], text, 0)
    assert len(topics.ranked()) == count


def test_topics_are_counted_by_sign_and_ranked_by_mentions():
    topics = Topics()
    sentences = [
        [("screen", 2), ("it", 2)],
        [("The Battery", -2), ("batteries", -3)],
        [],
        [("battery", 2), ("my battery", 0)],
    ]
    for position, targets in enumerate(sentences):
        found = [Target(text, 0, 1, score, verdict(score).label) for text, score in targets]
        topics.add(found, "", position)
    assert topics.ranked() == [
        Topic("battery", -0.75, negative=2, neutral=1, positive=1, segments=[1, 3]),
        Topic("screen", 2, negative=0, neutral=0, positive=1, segments=[0]),
    ]


def test_a_call_has_topics_and_offsets_into_each_segment(base):
    text = "Ana: Hi 😀, café first. The battery is terrible.\nBo: Um, the batteries are awful.\n"
    call = base.predict_transcript(text.encode(), include=["targets", "reasons"])
    for segment in call.segments:
        for span in segment.targets + segment.reasons:
            assert segment.text[span.offset : span.offset + span.length] == span.text
    first = call.topics[0]
    assert (first.topic, first.negative, first.segments) == ("battery", 2, [1, 2])

"""One exchange in each maker's schema, with and without the optional lists."""

import json
from pathlib import Path

import pytest
from readers.reading import read, said

from mctn import InputError
from mctn.readers import is_transcript_json

RECOGNISERS = sorted((Path(__file__).parent / "recognisers").iterdir())

# The second speaker's "Yeah" falls between "not" and "happy".
WORDS = [("I", 0), ("am", 0), ("not", 0), ("Yeah.", 1), ("happy.", 0), ("Why?", 1)]
TIMED = [(text, who, at + 1.0, at + 1.5) for at, (text, who) in enumerate(WORDS)]
UTTERANCES = [TIMED[:3], TIMED[3:4], TIMED[4:5], TIMED[5:]]


def text_of(words):
    return " ".join(word[0] for word in words)


def of(who):
    return [word for word in TIMED if word[1] == who]


def whisperx(with_words):
    def word(text, who, start, end):
        return {"word": text, "start": start, "end": end, "speaker": f"SPEAKER_0{who}"}

    segments = [
        {
            "text": " " + text_of(u),
            "start": u[0][2],
            "end": u[-1][3],
            "speaker": f"SPEAKER_0{u[0][1]}",
        }
        | {"words": [word(*w) for w in u] if with_words else [{"word": w[0]} for w in u]}
        for u in UTTERANCES
    ]
    return {"segments": segments, "word_segments": []}


def assemblyai(with_utterances):
    def span(words):
        start, end = int(words[0][2] * 1000), int(words[-1][3] * 1000)
        return {"text": text_of(words), "start": start, "end": end, "speaker": "AB"[words[0][1]]}

    utterances = [span(u) | {"words": [span([w]) for w in u]} for u in UTTERANCES]
    return {
        "status": "completed",
        "text": text_of(TIMED),
        "words": [span([word]) for word in TIMED],
        "utterances": utterances if with_utterances else None,
    }


def deepgram(kind):
    def words(timed):
        return [
            {"word": text.lower().strip(".?"), "punctuated_word": text, "start": start, "end": end}
            | ({} if kind == "channels" else {"speaker": who})
            for text, who, start, end in timed
        ]

    channels = [of(0), of(1)] if kind == "channels" else [TIMED]
    results = {
        "channels": [
            {"alternatives": [{"transcript": text_of(c), "words": words(c)}, {"transcript": "x"}]}
            for c in channels
        ]
    }
    if kind == "paragraphs":
        paragraphs = [
            {
                "speaker": u[0][1],
                "sentences": [{"text": text_of(u), "start": u[0][2], "end": u[-1][3]}],
            }
            for u in UTTERANCES
        ]
        results["channels"][0]["alternatives"][0] |= {
            "words": [],
            "paragraphs": {"paragraphs": paragraphs},
        }
    if kind == "utterances":
        results["utterances"] = [
            {"transcript": text_of(u), "start": u[0][2], "end": u[-1][3], "channel": 0}
            | {"speaker": u[0][1], "words": words(u)}
            for u in UTTERANCES
        ]
    return {"metadata": {"channels": len(channels)}, "results": results}


def amazon(kind):
    def items(timed):
        for text, who, start, end in timed:
            label = {"speaker_label": f"spk_{who}"} if kind == "labelled items" else {}
            times = {"start_time": str(start), "end_time": str(end), "type": "pronunciation"}
            yield {"alternatives": [{"content": text.strip(".?")}], **times, **label}
            if text[-1] in ".?":
                yield {"alternatives": [{"content": text[-1]}], "type": "punctuation"}

    segments = [
        {"start_time": str(u[0][2]), "end_time": str(u[-1][3]), "speaker_label": f"spk_{u[0][1]}"}
        | {"transcript": text_of(u), "items": [{"start_time": str(w[2])} for w in u]}
        for u in UTTERANCES
    ]
    channels = [{"channel_label": f"ch_{who}", "items": list(items(of(who)))} for who in (0, 1)]
    results = {"transcripts": [{"transcript": text_of(TIMED)}], "items": list(items(TIMED))}
    results |= {
        "labelled items": {"audio_segments": segments},
        "segments only": {"audio_segments": segments, "items": []},
        "speakers": {"speaker_labels": {"speakers": 2, "segments": segments}},
        "channels": {"channel_labels": {"channels": channels}},
    }[kind]
    return {"jobName": "a", "status": "COMPLETED", "results": results}


@pytest.mark.parametrize(
    ("document", "format", "speakers"),
    [
        (whisperx(True), "whisperx", ["SPEAKER_00", "SPEAKER_01"]),
        (whisperx(False), "whisperx", ["SPEAKER_00", "SPEAKER_01"]),
        (assemblyai(True), "assemblyai", "AB"),
        (assemblyai(False), "assemblyai", "AB"),
        (deepgram("words"), "deepgram", ["Speaker 0", "Speaker 1"]),
        (deepgram("utterances"), "deepgram", ["Speaker 0", "Speaker 1"]),
        (deepgram("paragraphs"), "deepgram", ["Speaker 0", "Speaker 1"]),
        (deepgram("channels"), "deepgram", ["Channel 0", "Channel 1"]),
        (amazon("labelled items"), "amazon-transcribe", ["spk_0", "spk_1"]),
        (amazon("segments only"), "amazon-transcribe", ["spk_0", "spk_1"]),
        (amazon("speakers"), "amazon-transcribe", ["spk_0", "spk_1"]),
        (amazon("channels"), "amazon-transcribe", ["ch_0", "ch_1"]),
    ],
)
def test_each_schema(document, format, speakers):
    transcript = read(json.dumps(document, indent=1))
    assert transcript.format == format
    assert [(s.text, s.speaker, s.start, s.end) for s in transcript.segments] == [
        ("I am not happy.", speakers[0], 1, 5.5),
        ("Yeah.", speakers[1], 4, 4.5),
        ("Why?", speakers[1], 6, 6.5),
    ]


@pytest.mark.parametrize(
    "document",
    [
        {"text": "It leaks. I hate it."},
        {"text": "It leaks. I hate it.", "audio_url": "a", "words": None, "utterances": None},
        {"text": "It leaks. I hate it.", "logprobs": None},
        {"results": {"transcripts": [{"transcript": "It leaks. I hate it."}]}},
        {
            "results": {
                "transcripts": [{"transcript": "It leaks. I hate it."}],
                "speaker_labels": {"segments": None},
            }
        },
        {"results": {"channels": [{"alternatives": [{"transcript": "It leaks. I hate it."}]}]}},
        {
            "text": "It leaks. I hate it.",
            "words": [
                {"word": w, "start": 1, "end": 1} for w in ("It", "leaks", "I", "hate", "it")
            ],
        },
    ],
)
def test_results_with_little_but_text(document):
    assert said(document) == [(None, "It leaks."), (None, "I hate it.")]


def timed(text, start):
    return [{"word": w, "start": n, "end": n + 1} for n, w in enumerate(text.split(), start)]


def test_overlapping_times_do_not_shuffle_a_speakers_words():
    parts = [("I am not happy", 0), ("with it.", 1)]
    segments = [{"text": text, "start": at, "words": timed(text, at)} for text, at in parts]
    assert said({"segments": segments}) == [(None, "I am not happy with it.")]


def test_words_take_their_punctuation_from_the_text():
    document = {"text": "Well-made? No - $3.50.", "words": timed("Well made No 3 50", 0)}
    segments = read(json.dumps(document)).segments
    assert [(s.text, s.start, s.end) for s in segments] == [
        ("Well-made?", 0, 2),
        ("No - $3.50.", 2, 5),
    ]


def test_amazon_punctuation_stays_on_its_channel():
    items = [
        {"type": kind, "alternatives": [{"content": text}], "channel_label": channel}
        for kind, texts in [("pronunciation", ["Bad", "Why"]), ("punctuation", ".?")]
        for text, channel in zip(texts, ["ch_0", "ch_1"], strict=True)
    ]
    assert said({"results": {"items": items}}) == [("ch_0", "Bad."), ("ch_1", "Why?")]


@pytest.mark.parametrize(
    "document",
    [
        {"text": " Hi.", "chunks": [{"text": " Hi.", "timestamp": [1.5, 2]}]},
        {"transcription": [{"text": " Hi.", "offsets": {"from": 1500, "to": 2000}}]},
    ],
)
def test_other_builds_of_whisper(document):
    (segment,) = read(json.dumps(document)).segments
    assert (segment.text, segment.start, segment.end) == ("Hi.", 1.5, 2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{"status": "error", "audio_url": "a", "text": null}', "failed"),
        ('{"segments": [{"text": "a", "start": 0}, {"start": 1}]}', r"segments\.1"),
        ('{\n"segments": [\n{"text": "cut off', "^Line 3 "),
    ],
)
def test_broken_results_name_the_place(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


@pytest.mark.parametrize("path", RECOGNISERS, ids=lambda path: path.stem)
def test_each_recogniser_gives_the_same_exchange_in_seconds(path):
    call = read(path)
    assert path.stem.startswith(call.format)
    assert [(s.text, s.start, s.end) for s in call.segments] == [
        ("It is not good.", 1, 3),
        ("Why?", 64, 65),
    ]
    assert len({segment.speaker for segment in call.segments} - {None}) == 2
    assert is_transcript_json(path.read_bytes())


@pytest.mark.parametrize(
    "document",
    [
        {"audio_url": "a", "status": "completed", "utterances": [{"start": 1.5, "end": 4}]},
        {"segments": [{"start": 1500, "end": 4000}]},
    ],
)
def test_a_look_alike_with_other_units_is_read_as_a_table(document):
    [*document.values()][-1][0] |= {"speaker": "A", "text": "It is not good at all."}
    call = read(document)
    assert (call.format, call.segments[0].start, call.segments[0].end) == ("json", 1.5, 4)


@pytest.mark.parametrize(
    "document",
    [
        {"text": "It leaks", "words": [{"text": "It", "start": 1, "end": 2}]},
        {"results": [{"alternatives": [{"transcript": "It leaks"}], "final": True}]},
        {"success": False, "text": "Rate limit exceeded"},
        {"statusCode": 500, "text": "Internal Server Error"},
        {"error": {"message": "Incorrect API key."}},
        {"errors": [{"message": "Not found."}]},
        {"status": 401, "messages": ["The token has expired."]},
        {"text": "Invalid token", "error": "unauthorized"},
        [{"message": "The session has expired.", "errorCode": "INVALID_SESSION"}],
    ],
)
def test_unknown_shapes_and_error_bodies_are_refused(document):
    with pytest.raises(InputError) as caught:
        read(json.dumps(document))
    assert caught.value.code == "not_a_transcript"


@pytest.mark.parametrize(
    ("body", "is_transcript"),
    [
        ('{"text": "hi", "modle": "fast"}', False),
        ('{"text": "hi", "words": 3}', False),
        ('{"text": "hi", "language": "en"}', False),
        ('{"transcript": [{"text": "hi"}], "modle": "fast"}', False),
        ('["hi"]', False),
        ('{"text": "hi", "usage": {"seconds": 3}}', True),
        ('{"text": "hi", "words": []}', True),
        ('\ufeff{"segments": [{"text": "hi", "start": 0, "score": NaN}]}', True),
        ('{"model": "x", "messages": [{"role": "user", "content": "hi"}]}', True),
        ('{"Transcript": [{"ParticipantId": "AGENT", "Content": "hi"}]}', True),
        ('[{"text": "hi"}]', True),
    ],
)
def test_a_transcript_is_told_from_a_request_by_its_structure(body, is_transcript):
    assert is_transcript_json(body.encode()) == is_transcript


@pytest.mark.parametrize("wrap", [lambda result: [result, None], lambda result: {"data": result}])
def test_a_lone_result_is_found_inside_a_wrapper(wrap):
    assert said(json.dumps(wrap(assemblyai(True)))) == said(assemblyai(True))


@pytest.mark.parametrize(
    "document",
    [
        {"segments": [{"text": "Hi.", "start": 1, "end": 2, "speaker_id": "A"}], "text": "Hi."}
        | {"usage": {"total_tokens": 4}},
        {"speakers": [{"text": "Hi.", "timestamp": [1, 2], "speaker": "A"}], "text": "Hi."},
        [
            {"RecognitionStatus": "Success", "Offset": 10**7, "Duration": 10**7}
            | {"DisplayText": "Hi.", "SpeakerId": "A"}
        ]
        * 2,
    ],
)
def test_rarer_shapes_keep_their_speakers_and_units(document):
    last = read(json.dumps(document)).segments[-1]
    assert (last.text, last.speaker, last.start, last.end) == ("Hi.", "A", 1, 2)

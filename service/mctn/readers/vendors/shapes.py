"""Where each speech recogniser keeps its words.

A new one is an entry here, with a sample in tests/readers/recognisers/.
"""

from dataclasses import dataclass, replace

from mctn.readers.columns import USUAL_NAMES

MILLISECONDS = 1000
TICKS = 10_000_000
# In place of a path: the channel is the position in the outermost list.
BY_POSITION = "#"


@dataclass(frozen=True)
class Spans:
    """A list of words or utterances, and the path to each field within one of them.

    The speaker and the channel may also be on anything that holds the span.
    """

    path: str
    text: str = "text"
    start: str = "start"
    end: str = "end"
    duration: str = "duration"
    # How many of its units of time make a second.
    per_second: int = 1
    speaker: str = "speaker|speaker_id"
    channel: str = "channel"
    # Speakers are numbered afresh on each channel.
    speakers_per_channel: bool = False
    # Timed items that name the speaker, where the spans themselves do not.
    speaker_times: str | None = None
    # A span may be listed again further down, with more detail.
    repeats: bool = False


@dataclass(frozen=True)
class Vendor:
    """A recogniser's result, which has all the paths in any one of its `marks`.

    A mark's path that ends in "#" must be a number, and in "[]" a list. One that starts with "!"
    must be absent. The first of the `spans` that the result has is the one that is read.
    """

    format: str
    marks: tuple[str, ...]
    spans: tuple[Spans, ...]


# Job wrappers and webhooks keep the result at one of these paths.
ENVELOPES = (
    "",
    "*",
    "response",
    "result",
    "payload",
    "data.transcription",
    "response.results.*.transcript|results.*.transcript",
    "response.results.*.inline_result.transcript|results.*.inline_result.transcript",
)

_AMAZON = Spans(
    "results.items.*",
    text="alternatives.0.content|transcript",
    start="start_time",
    end="end_time",
    speaker="speaker_label",
    channel="channel_label",
    speakers_per_channel=True,
    speaker_times="results.speaker_labels.segments.*.items.*|results.speaker_labels.segments.*",
)
_DEEPGRAM = Spans(
    "results.channels.*.alternatives.0",
    text="punctuated_word|word|transcript|text",
    channel=BY_POSITION,
    speakers_per_channel=True,
)
_GOOGLE = Spans(
    "results.*.alternatives.0.words.*",
    text="word",
    start="start_time|start_offset",
    end="end_time|end_offset",
    speaker="speaker_label|speaker_tag",
    channel="channel_tag",
    repeats=True,
)
_AZURE_PHRASE = Spans("", text="display_text|n_best.0.display", start="offset", per_second=TICKS)
_WHISPER = (
    Spans("segments.*|chunks.*", start="start|timestamp.0", end="end|timestamp.1"),
    Spans(""),
)
# Other programs call their turns "segments" too, and have their own name for the speaker.
_NO_OTHER_SPEAKER = " ".join(f"!segments.0.{name}" for name in USUAL_NAMES["speaker"][1:])

VENDORS = (
    Vendor(
        "deepgram",
        ("results.channels[]", "results.utterances[]"),
        (
            replace(_DEEPGRAM, path="results.utterances.*", channel="channel"),
            replace(_DEEPGRAM, path=_DEEPGRAM.path + ".words.*"),
            replace(_DEEPGRAM, path=_DEEPGRAM.path + ".paragraphs.paragraphs.*.sentences.*"),
            _DEEPGRAM,
        ),
    ),
    Vendor(
        "amazon-transcribe",
        ("results.transcripts[]", "results.items[]", "results.audio_segments[]"),
        (
            replace(_AMAZON, path="results.channel_labels.channels.*.items.*"),
            _AMAZON,
            replace(_AMAZON, path="results.audio_segments.*|results.transcripts.*"),
        ),
    ),
    Vendor(
        "amazon-bedrock",
        ("audio_segments.0.start_timestamp_millis", "metadata.semantic_modality"),
        (
            Spans(
                "audio_segments.*|chapters.*.audio_segments.*",
                start="start_timestamp_millis",
                end="end_timestamp_millis",
                per_second=MILLISECONDS,
                speaker="speaker.speaker_label",
                channel="channel.channel_label",
            ),
            Spans("audio.transcript.representation|video.transcript.representation"),
        ),
    ),
    Vendor(
        "speechmatics",
        ("results.0.alternatives.0.content", "results[] job format"),
        (
            Spans(
                "results.*",
                text="alternatives.0.content",
                start="start_time",
                end="end_time",
                speaker="alternatives.0.speaker",
            ),
        ),
    ),
    Vendor(
        "google",
        (
            # IBM's results look the same, but keep their times and speakers elsewhere.
            "results.0.alternatives[] !results.0.final",
            "results.0.result_end_time|results.0.result_end_offset",
        ),
        (
            _GOOGLE,
            Spans(
                "results.*",
                text="alternatives.0.transcript",
                end="result_end_time|result_end_offset",
                channel="channel_tag",
            ),
        ),
    ),
    Vendor(
        "azure",
        ("combined_recognized_phrases[]", "recognized_phrases[]", "combined_phrases[]"),
        (
            Spans(
                "recognized_phrases.*",
                text="n_best.0.display",
                start="offset_in_ticks",
                duration="duration_in_ticks",
                per_second=TICKS,
            ),
            Spans(
                "phrases.*",
                start="offset_milliseconds|offset",
                duration="duration_milliseconds|duration",
                per_second=MILLISECONDS,
            ),
            Spans("combined_recognized_phrases.*|combined_phrases.*", text="display|text"),
        ),
    ),
    Vendor("azure", ("recognition_status offset#",), (_AZURE_PHRASE,)),
    Vendor("azure", ("0.recognition_status 0.offset#",), (replace(_AZURE_PHRASE, path="*"),)),
    Vendor(
        "rev.ai",
        ("monologues.0.elements[]",),
        (
            Spans(
                "monologues.*.elements.*",
                text="value",
                start="ts|timestamp",
                end="end_ts|end_timestamp",
                speaker="speaker_info.display_name|speaker_name|speaker",
            ),
        ),
    ),
    Vendor(
        "gladia",
        ("transcription.full_transcript", "transcription.utterances[]"),
        (Spans("transcription.utterances.*"), Spans("transcription", text="full_transcript")),
    ),
    Vendor(
        "twilio",
        ("sentences.0.media_channel", "0.media_channel 0.transcript"),
        (
            Spans(
                "sentences.*|*",
                text="transcript",
                start="start_time",
                end="end_time",
                channel="media_channel",
            ),
        ),
    ),
    Vendor(
        "elevenlabs",
        ("words.0.text words.0.type", "transcripts.0.words[]", "language_probability words[] text"),
        (Spans("words.*|transcripts.*.words.*", channel="channel_index"), Spans("")),
    ),
    Vendor(
        "assemblyai",
        (
            *("audio_url status", "audio_url words[]", "acoustic_model status"),
            *("status words.0.text words.0.start#", "words.0.text words.0.confidence"),
            "utterances.0.text utterances.0.start# utterances.0.confidence|status|audio_url",
            "audio_duration sentences.0.start|paragraphs.0.start|utterances.0.start#",
        ),
        (
            Spans("utterances.*|sentences.*|paragraphs.*", per_second=MILLISECONDS),
            Spans("", per_second=MILLISECONDS),
        ),
    ),
    Vendor(
        "whisper.cpp",
        ("transcription.0.offsets",),
        (
            Spans(
                "transcription.*", start="offsets.from", end="offsets.to", per_second=MILLISECONDS
            ),
        ),
    ),
    Vendor("whisper", ("speakers.0.timestamp[]",), (replace(_WHISPER[0], path="speakers.*"),)),
    Vendor(
        "whisperx",
        ("word_segments[]", "segments.0.text segments.0.start# segments.0.speaker"),
        _WHISPER,
    ),
    Vendor(
        "whisper",
        (
            f"segments.0.text segments.0.start# {_NO_OTHER_SPEAKER}",
            *("chunks.0.timestamp[]", "words.0.word", "segments[] text|language !segments.0"),
            # OpenAI's plain answer gains keys between releases, and has had this one the longest.
            "text usage.type|usage.seconds|usage.total_tokens|logprobs.0",
        ),
        _WHISPER,
    ),
)

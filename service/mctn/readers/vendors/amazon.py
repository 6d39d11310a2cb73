"""Amazon Transcribe: plain, by speaker or by channel."""

from bisect import bisect_right

from pydantic import Field

from mctn.readers.turn import Turn
from mctn.readers.vendors.spans import Record, Span, turns_of


class _Content(Record):
    content: str


class _Item(Record):
    type: str = "pronunciation"
    alternatives: list[_Content] = Field(min_length=1)
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str | None = None
    channel_label: str | None = None


class _Channel(Record):
    channel_label: str
    items: list[_Item]


class _Channels(Record):
    channels: list[_Channel]


class _Start(Record):
    start_time: float


class _Segment(_Start):
    speaker_label: str
    items: list[_Start] = Field(default_factory=list)


class _Speakers(Record):
    segments: list[_Segment] = Field(default_factory=list)


class _Results(Record):
    transcripts: list[Span] = Field(default_factory=list)
    items: list[_Item] = Field(default_factory=list)
    audio_segments: list[Span] = Field(default_factory=list)
    channel_labels: _Channels | None = None
    # A list, one for each channel, when a job has both kinds of label.
    speaker_labels: _Speakers | list[_Speakers] | None = None


class Amazon(Record):
    results: _Results

    def turns(self) -> list[Turn]:
        results = self.results
        channels = results.channel_labels.channels if results.channel_labels else []
        turns = [word for c in channels for word in self._words(c.items, c.channel_label)]
        turns = turns or self._words(results.items, None)
        if isinstance(results.speaker_labels, _Speakers) and results.speaker_labels.segments:
            # Older jobs name the speaker only in a list of times.
            segments = sorted(results.speaker_labels.segments, key=lambda s: s.start_time)
            starts = [segment.start_time for segment in segments]
            listed = {item.start_time: segment for segment in segments for item in segment.items}
            for turn in turns:
                start = turn.start or 0
                segment = listed.get(start) or segments[max(0, bisect_right(starts, start) - 1)]
                turn.speaker = turn.speaker or segment.speaker_label
        return turns or turns_of(results.audio_segments or results.transcripts)

    @staticmethod
    def _words(items: list[_Item], channel: str | None) -> list[Turn]:
        words: list[Turn] = []
        latest: dict[str | None, Turn] = {}
        for item in items:
            text = item.alternatives[0].content
            if item.type == "punctuation" and words:
                latest.get(item.channel_label, words[-1]).text += text
            else:
                labels = filter(None, [channel, item.speaker_label])
                speaker = ", ".join(labels) or item.channel_label
                words.append(Turn(text, speaker, item.start_time, item.end_time))
                latest[item.channel_label] = latest[None] = words[-1]
        return words

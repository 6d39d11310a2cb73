"""One call, as ten tools export it."""

import json
import re
from pathlib import Path

import pytest
from readers.reading import read, said

from mctn import InputError

EXPORTS = sorted((Path(__file__).parent / "call").iterdir())
WORDS = (
    "which order is this the kettle it is terrible when did it come monday i am not happy with it "
    "i will check your service is awful it is logged"
)


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_every_export_gives_the_call(fast, path):
    result = fast.predict_transcript(path)
    text = " ".join(segment.text for segment in result.segments)
    assert " ".join(re.findall(r"\w+", text.lower())) == WORDS
    assert any("not happy" in segment.text for segment in result.segments)
    assert result.label == "negative"
    labels = [speaker.label for speaker in result.speakers]
    anonymous = path.name in ("whisper.json", "youtube.vtt")
    assert labels == (["negative"] if anonymous else ["neutral", "negative"])
    first = {"zoom.txt": 0, "meet.txt": 0, "excel.csv": 1.5}.get(path.name, 1)
    assert result.segments[0].start == first


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_name_encoding_and_line_ends_change_nothing(path):
    expected = read(path.read_bytes(), name=path.name.upper())
    text = path.read_text(encoding="utf-8-sig")
    assert read(text) == expected
    for line_end, encoding in [("\r\n", "utf-16"), ("\r", "utf-8-sig"), ("\n", "utf-16-le")]:
        assert read(text.replace("\n", line_end).encode(encoding)) == expected


def test_windows_text():
    assert said("José: I don’t.\nAnn: Oh.".encode("cp1252"))[0] == ("José", "I don’t.")


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (b"%PDF-1.7\n1 0 obj", "not_a_transcript"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not_text"),
        (b'{"name": "a package"}', "not_a_transcript"),
        (b"[" * 2 + b'{"a":' * 100_000, "broken_file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_transcript_is_refused(source, code):
    with pytest.raises(InputError) as caught:
        read(source, name="a.json" if source[:2] == b"[[" else None)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("name", "speakers"),
    [
        ("plain", {None}),
        ("speaker_identification", {"spk_0", "spk_1", "spk_2"}),
        ("channel_identification", {"ch_0", "ch_1"}),
    ],
)
def test_real_amazon_results(data, name, speakers):
    content = (data / "transcripts" / f"aws_{name}.json").read_bytes()
    segments = read(content).segments
    written = json.loads(content)["results"]["transcripts"][0]["transcript"]
    assert sorted(word for s in segments for word in s.text.split()) == sorted(written.split())
    assert {segment.speaker for segment in segments} == speakers

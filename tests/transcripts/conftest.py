import json

import pytest

from mctn.conversation import read_transcript


@pytest.fixture(scope="session")
def said():
    """Each segment's speaker and text, from a file's contents or a JSON document."""

    def read(source, **options):
        source = source if isinstance(source, str | bytes) else json.dumps(source)
        return [(s.speaker, s.text) for s in read_transcript(source, **options).segments]

    return read

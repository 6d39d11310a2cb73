"""Read a source down to its sentences, as every door does before it scores them."""

import io
import json
from types import SimpleNamespace

from mctn.conversation.sentences import segments_of
from mctn.readers import read_call


def read(source, **options):
    """The call with its `segments`. A dict is taken as a JSON document."""
    call = read_call(json.dumps(source) if isinstance(source, dict) else source, **options)
    return SimpleNamespace(**vars(call), segments=segments_of(call))


def said(source, **options):
    """Each segment's speaker and text."""
    return [(segment.speaker, segment.text) for segment in read(source, **options).segments]


def saved(document):
    """The bytes of a Word document or a workbook."""
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()

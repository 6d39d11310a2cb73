"""A request down each path by which /predict and /v2 refuse, with a marker for users' text."""

import json

import numpy as np
from http_probes import npy

MARKER = "zebracorn"
ROW = [0.1] * 300
INFER = "/v2/models/fast/infer"


def _raw(content, media_type="application/json", **headers):
    return {"content": content, "headers": {"content-type": media_type, **headers}}


def _json(**body):
    return _raw(json.dumps(body))


def _npy(content):
    return _raw(content, "application/x-npy")


def _npy_header(shape, descr="<f4"):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header


def _tensor(**changes):
    tensor = {"name": "text", "datatype": "BYTES", "shape": [1], "data": [MARKER]} | changes
    return {"url": INFER, "json": {"inputs": [tensor]}}


def _binary(data, **changes):
    request = _tensor(parameters={"binary_data_size": len(data)}, **changes)
    head = json.dumps(request["json"]).encode()
    headers = {"inference-header-content-length": str(len(head))}
    return {"url": INFER, "content": head + data, "headers": headers}


_FORM = "multipart/form-data; boundary=b"
_PART = f'--b\r\nContent-Disposition: form-data; name="file"; filename="{MARKER}"\r\n\r\n{MARKER}'

# name: (request, status, a part of the message)
_REFUSED = {
    "no body": (_raw(""), 400, "empty"),
    "cut-off JSON": (_raw(f'{{"text": "{MARKER}'), 400, "ends too early"),
    "broken JSON": (_raw(f'{{"text": {MARKER}}}'), 400, "byte 9"),
    "not UTF-8": (_raw(f'{{"text": "{MARKER} é"}}'.encode("latin-1")), 400, "UTF-8"),
    "deep JSON": (_raw('{"transcript": [{"a": ' + "[" * 100_000), 400, "nested"),
    "untyped prose": ({"content": MARKER}, 400, "-F file=@"),
    "not an object": (_raw(f'["{MARKER}"]'), 422, "object"),
    "no input": (_json(), 422, "exactly one"),
    "two inputs": (_json(text=MARKER, texts=[MARKER]), 422, "exactly one"),
    "unknown field": (_json(text="hi", **{MARKER: 1}), 422, "field other than"),
    "text as a list": (_json(text=[MARKER]), 422, "$.text"),
    "a stray list": (_json(text="hi", words=3), 422, "field other than"),
    "a misspelt field from fetch": (
        _raw(json.dumps({"text": "hi", MARKER: "fast"}), "text/plain"),
        422,
        "field other than",
    ),
    "unknown detail": (_json(text="hi", include=[MARKER]), 422, "targets and reasons"),
    "details of GloVe": (_json(glove=[ROW], include=["reasons"]), 422, "include"),
    "state with a text": (_json(text="hi", state=MARKER), 422, "turns"),
    "damaged state": (_json(transcript=[{"text": "hi"}], state=MARKER), 422, "damaged"),
    "unknown customer": (_json(transcript=[{"text": "hi"}], customer=MARKER), 422, ""),
    "unknown role": (_json(transcript="a\nhi\n", columns={MARKER: "a"}), 422, "roles"),
    "report of nothing": ({"url": "/report", "files": {"file": ("a.txt", b"")}}, 422, ""),
    "report by no column": (
        {"url": f"/report?group_by={MARKER}", "files": {"file": ("a.csv", f"text\n{MARKER}\n")}},
        422,
        "",
    ),
    "a number in texts": (_json(texts=[MARKER, 1]), 422, "$.texts[1]"),
    "empty text": (_json(text=" "), 422, "no words"),
    "foreign text": (_json(text=f"Это было совершенно ужасно {MARKER}"), 422, "English"),
    "unknown model": (_json(text=MARKER, model=MARKER), 404, "fast"),
    "model in query": ({**_json(text="hi"), "params": {"model": MARKER}}, 404, "fast"),
    "too many texts": (_json(texts=[MARKER] * 50_001), 413, "MCTN_MAX_ITEMS"),
    "narrow GloVe": (_json(glove=[[0.1] * 50]), 422, "300 numbers, got 50"),
    "flat GloVe": (_json(glove=ROW), 422, "$.glove[0]"),
    "ragged GloVe": (_json(glove=[[ROW], [ROW, ROW[1:]]]), 422, "$.glove[1][1]"),
    "mixed depths": (_json(glove=[[ROW], ROW]), 422, "$.glove[1][0]"),
    "text in GloVe": (_json(glove=[[MARKER, *ROW[1:]]]), 422, "not a number"),
    "true in GloVe": (_json(glove=[[True, *ROW[1:]]]), 422, "not a number"),
    "NaN in GloVe": (_json(glove=[[np.nan, *ROW[1:]]]), 400, "NaN"),
    "1e39 in GloVe": (_json(glove=[ROW, [1e39, *ROW[1:]]]), 422, "$.glove[1]"),
    "no GloVe rows": (_json(glove=[]), 422, "empty"),
    "only padding": (_json(glove=[[0] * 300]), 422, "padding"),
    "not .npy": (_npy(MARKER), 400, "header"),
    ".npy with a bad type": (_npy(_npy_header((1, 300), MARKER)), 400, "header"),
    ".npy that lies": (_npy(_npy_header((10**12, 300)) + bytes(1200)), 400, "does not fit"),
    ".npy of negative shape": (_npy(_npy_header((-1, -300)) + bytes(1200)), 400, "does not fit"),
    ".npy of endless nothing": (_npy(_npy_header((10**12, 0, 300))), 413, "MCTN_MAX_ITEMS"),
    ".npy with a pickle": (_npy(npy(np.array([MARKER], object))), 422, "numbers"),
    ".npy of one number": (_npy(npy(np.float32(1))), 422, "shape"),
    ".npy with NaN": (_npy(npy(np.array([[ROW], [[np.nan] * 300]]))), 422, "sequence 1"),
    "empty transcript": (_json(transcript=[]), 422, ""),
    "turn with no text": (_json(transcript=[{"speaker": MARKER}]), 422, ""),
    "turn with a bad time": (_json(transcript=[{"text": MARKER, "start": MARKER}]), 422, ""),
    "broken captions": (_raw(f"WEBVTT\n\n00:01.000 --> {MARKER}\nhi\n", "text/vtt"), 422, "3"),
    "broken .docx": ({"files": {"file": ("a.docx", b"PK\x03\x04" + MARKER.encode())}}, 422, ""),
    "form with no file": ({"files": {MARKER: MARKER.encode()}}, 422, "named file"),
    "form cut short": (_raw(_PART, _FORM), 400, "cut short"),
    "form with a bad part": (_raw(f"--b\r\n{MARKER}: {MARKER}\r\n\r\n", _FORM), 400, "form"),
    "form with no boundary": (_raw(MARKER, "multipart/form-data"), 400, "boundary"),
    "unknown media type": (_raw(MARKER, f"image/{MARKER}"), 415, "application/json"),
    "compressed": (_raw(MARKER, **{"content-encoding": MARKER}), 415, "uncompressed"),
    "wrong method": ({"method": "GET", "params": {"text": MARKER}}, 405, "POST"),
    "wrong method elsewhere": ({"url": "/models", "content": MARKER}, 405, "GET"),
    "unknown route": ({"url": f"/{MARKER}?{MARKER}"}, 404, "/docs"),
    "v2 unknown route": ({"url": f"/v2/{MARKER}"}, 404, "/docs"),
    "v2 unknown model": ({**_tensor(), "url": f"/v2/models/{MARKER}/infer"}, 404, "fast"),
    "v2 unknown version": ({"method": "GET", "url": f"/v2/models/fast/versions/{MARKER}"}, 404, ""),
    "v2 broken JSON": ({"url": INFER, "content": MARKER}, 400, "JSON"),
    "v2 unknown input": (_tensor(name=MARKER), 400, "text or glove"),
    "v2 wrong type": (_tensor(datatype=MARKER), 400, "BYTES"),
    "v2 wrong count": (_tensor(shape=[2]), 400, "does not fit"),
    "v2 text as GloVe": (_tensor(name="glove", datatype="FP32"), 400, "numbers"),
    "v2 narrow GloVe": (_tensor(name="glove", datatype="FP32", data=[1]), 422, "300"),
    "v2 string cut short": (_binary(b"\xff\0\0\0" + MARKER.encode()), 400, "cut short"),
    "v2 string not UTF-8": (_binary(b"\x0a\0\0\0\xff" + MARKER.encode()), 400, "UTF-8"),
    "v2 part of a float": (_binary(b"abc", name="glove", datatype="FP32"), 400, "does not fit"),
    "v2 bad length": (
        {**_tensor(), "headers": {"inference-header-content-length": MARKER}},
        400,
        "",
    ),
}
REFUSED = {
    name: ({"method": "POST", "url": "/predict", **request}, status, cause)
    for name, (request, status, cause) in _REFUSED.items()
}

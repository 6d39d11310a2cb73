"""The Open Inference Protocol, through the real Triton client at its default settings."""

import httpx
import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

TEXTS = ["I loved it 😍", "", "This is the worst service I have ever had"]


@pytest.fixture
def client(server):
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as made:
        yield made


def tensor(name, array, **options):
    made = triton.InferInput(name, array.shape, np_to_triton_dtype(array.dtype))
    return made.set_data_from_numpy(array, **options)


def test_health_and_metadata(client):
    assert client.is_server_live() and client.is_server_ready()
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    metadata = client.get_model_metadata("fast")
    assert [each["name"] for each in metadata["inputs"]] == ["text", "glove"]
    assert client.is_model_ready("fast", metadata["versions"][0])
    assert not client.is_model_ready("fast", "0") and not client.is_model_ready("other")
    assert client.get_model_config("fast")["input"][0]["data_type"] == "TYPE_STRING"


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("shape", [(3,), (3, 1)])
def test_texts_score_as_in_the_library(client, catalogue, binary, shape):
    for name, model in catalogue.models.items():
        texts = tensor("text", np.array(TEXTS, object).reshape(shape), binary_data=binary)
        result = client.infer(name, [texts], model_version=model.version, request_id="7")
        expected = np.array([item.score for item in model.predict(TEXTS)], float)
        np.testing.assert_allclose(result.as_numpy("score"), expected, atol=1e-3)
        assert result.as_numpy("label").tolist() == [b"positive", b"", b"negative"]
        assert result.as_numpy("probabilities")[[0, 2]].argmax(axis=1).tolist() == [2, 0]
        assert [bool(error) for error in result.as_numpy("error")] == [False, True, False]
        assert result.get_response()["id"] == "7"


@pytest.mark.parametrize(
    ("dtype", "binary"), [("f2", True), ("f4", True), ("f8", True), ("f4", False)]
)
def test_glove_scores_as_in_the_library(client, catalogue, vectors, dtype, binary):
    padded = np.pad(vectors, [(0, 0), (0, 100), (0, 0)]).astype(dtype)
    expected = [item.score for item in catalogue.models["fast"].predict_glove(padded)]
    for array, scores in ((padded, expected), (padded[0], expected[:1])):
        result = client.infer("fast", [tensor("glove", array, binary_data=binary)])
        np.testing.assert_allclose(result.as_numpy("score"), scores, atol=1e-3)


def test_outputs_come_as_asked(client):
    outputs = [
        triton.InferRequestedOutput("label", binary_data=False),
        triton.InferRequestedOutput("score"),
    ]
    result = client.infer("fast", [tensor("text", np.array(TEXTS[:1], object))], outputs=outputs)
    label, score = result.get_response()["outputs"]
    assert (label["data"], "data" in score) == (["positive"], False)
    assert result.as_numpy("score")[0] > 0


def test_failures_reach_the_client_with_their_message(client):
    text = tensor("text", np.array(TEXTS, object))
    with pytest.raises(InferenceServerException, match="No such model"):
        client.infer("other", [text])
    with pytest.raises(InferenceServerException, match="probabilities"):
        client.infer("fast", [text], outputs=[triton.InferRequestedOutput("logits")])
    with pytest.raises(InferenceServerException, match="padding"):
        client.infer("fast", [tensor("glove", np.zeros((2, 300), "f4"))])


def test_plain_json_with_nested_data_gets_plain_json(server, vectors):
    data = [vectors[0].tolist(), (0 * vectors[0]).tolist()]
    glove = {"name": "glove", "datatype": "FP32", "shape": [2, 7, 300], "data": data}
    answer = httpx.post(f"{server.url}/v2/models/fast/infer", json={"inputs": [glove]}).json()
    assert [value is None for value in answer["outputs"][0]["data"]] == [False, True]

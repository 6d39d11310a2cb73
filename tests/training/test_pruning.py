import pytest
import torch

import mctn
from mctn_training.artefact import Artefact
from mctn_training.errors import TrainingError
from mctn_training.export import export
from mctn_training.networks.sequences import Sequences
from mctn_training.pruning import prune
from mctn_training.train import train


def random_ids(seed):
    generator = torch.Generator().manual_seed(seed)
    rows = [torch.randint(25, (3 + row % 9,), generator=generator) for row in range(100)]
    return Sequences.pad(rows, torch.device("cpu"))


@torch.no_grad()
def test_units_that_others_can_replace_go_at_no_cost(tiny_data, tiny_recipe, tiny_transformer):
    scorer = Artefact.starting(tiny_recipe(tiny_transformer), tiny_data).complete().scorer()
    transformer, unseen = scorer.source.transformer, random_ids(1)
    for layer in transformer.layers:
        layer.expand.weight[32:] = layer.expand.weight[:32]
        layer.expand.bias[32:] = layer.expand.bias[:32]
    before = transformer(unseen)
    prune(scorer, [random_ids(0)], 32)
    assert [layer.contract.weight.shape for layer in transformer.layers] == [(32, 32)] * 2
    torch.testing.assert_close(transformer(unseen), before, atol=0.05, rtol=0)


def test_a_pruned_model_trains_exports_and_predicts(
    tiny_data, tiny_recipe, tiny_transformer, tmp_path
):
    trained = train(tiny_recipe(tiny_transformer, "prune = 16"), tiny_data, tmp_path / "run")
    assert len(trained.weights["source.transformer.layers.1.expand.bias"]) == 16
    export(tmp_path / "run", tmp_path / "bundle")
    predictions = mctn.load(tmp_path / "bundle").predict(["my room is great", "my room is awful"])
    assert [prediction.label for prediction in predictions] == ["positive", "negative"]


def test_a_word_model_cannot_be_pruned(tiny_data, tiny_recipe, tmp_path):
    with pytest.raises(TrainingError, match="needs a transformer"):
        train(tiny_recipe("prune = 16"), tiny_data, tmp_path / "run")

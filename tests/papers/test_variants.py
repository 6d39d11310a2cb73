import pytest
import torch

from mctn_training.networks.recurrent import run_recurrent
from mctn_training.networks.sequences import Sequences
from mctn_training.papers.experiment import read_experiment
from mctn_training.papers.folds import Example, collate
from mctn_training.papers.networks.fusion import side_by_side
from mctn_training.papers.networks.predictor import Predictor
from mctn_training.papers.runs import predict

WIDTHS = {"T": 5, "V": 4, "A": 3}
FORWARD, CYCLE = {"translation"}, {"translation", "cycle"}
SECOND = {"second_translation"}
WORDS, CONVERSATIONS = "mctn-mosi", "transmodality-mosi"
# The recipe, the variant, its modalities, other changes, its inputs at test time and its losses.
VARIANTS = [
    (WORDS, "cyclic", "T V", [], "T", CYCLE),
    (WORDS, "simple", "A V", [], "A", FORWARD),
    (WORDS, "both-ways", "T A", [], "T", CYCLE),
    (WORDS, "double", "T V", [], "TV", FORWARD),
    (WORDS, "cyclic", "V A T", ["model.cell=gru", "model.residual=false"], "V", CYCLE | SECOND),
    (WORDS, "simple", "T V A", [], "T", FORWARD | SECOND),
    (WORDS, "double", "T V A", [], "TV", FORWARD | SECOND),
    (WORDS, "simple", "TA TV", [], "TA", FORWARD),
    (WORDS, "untranslated", "T V A", [], "T", set()),
    (WORDS, "early-fusion", "TVA", [], "TVA", set()),
    (CONVERSATIONS, "transmodality", "T V A", [], "TVA", CYCLE),
    (CONVERSATIONS, "transmodality", "V A", [], "VA", CYCLE),
    (CONVERSATIONS, "forward-only", "T V A", [], "TVA", FORWARD),
    (CONVERSATIONS, "source-only", "T V A", [], "T", CYCLE),
    (CONVERSATIONS, "source-only", "T A", ["model.context=false"], "T", CYCLE),
    (CONVERSATIONS, "bc-lstm", "T V A", [], "TVA", set()),
    (CONVERSATIONS, "cyclic", "T V A", ["model.cell=transformer"], "T", CYCLE | SECOND),
]


def build(recipe, variant, modalities, changes=()):
    torch.manual_seed(0)
    changes = [f"model.variant={variant}", f"model.modalities={modalities}", *changes]
    return Predictor(read_experiment(recipe, changes), WIDTHS, 1 if recipe == WORDS else 3)


def examples(recipe):
    """Words are unaligned with their audio and video. Conversations have a step per utterance."""
    if recipe == WORDS:
        shapes = [((4, 1, 7), torch.ones(1)), ((2, 3, 2), torch.zeros(1))]
    else:
        shapes = [((steps,) * 3, torch.arange(steps) % 3) for steps in (2, 4)]
    return [
        Example({k: torch.randn(n, WIDTHS[k]) for k, n in zip(WIDTHS, steps, strict=True)}, truth)
        for steps, truth in shapes
    ]


@pytest.mark.parametrize(
    ("recipe", "variant", "modalities", "changes", "inputs", "losses"), VARIANTS
)
def test_each_variant_has_its_losses_and_reads_only_its_inputs(
    recipe, variant, modalities, changes, inputs, losses
):
    network, rows = build(recipe, variant, modalities, changes), examples(recipe)
    found = network(collate(rows, "TVA"))
    assert set(found) == losses | {"prediction"}
    assert all(loss.isfinite() and loss.requires_grad for loss in found.values())
    assert network.fusion.inputs == inputs

    together = predict(network.eval(), rows)
    assert len(together) == sum(len(row.truth) for row in rows)
    apart = torch.cat([predict(network, [row]) for row in rows])
    torch.testing.assert_close(together, apart, atol=1e-5, rtol=0)


@pytest.mark.parametrize(("variant", "cycles"), [("cyclic", True), ("both-ways", False)])
def test_only_a_cycle_translates_back_from_the_predicted_target(variant, cycles):
    network = build(WORDS, variant, "T V")
    network(collate(examples(WORDS), "TV"))["cycle"].backward()
    assert (network.fusion.translators.to_target["V"].weight.grad is not None) == cycles


def test_a_source_only_classifier_takes_the_text_context_and_both_forward_encodings():
    network = build(CONVERSATIONS, "source-only", "T V A")
    joint, _ = network.joint(collate(examples(CONVERSATIONS), "TVA").features)
    assert joint.values.shape[-1] == 3 * 32


@pytest.mark.parametrize("context", [True, False])
def test_a_neighbour_matters_only_in_context(context):
    change = f"model.context={str(context).lower()}"
    network = build(CONVERSATIONS, "source-only", "T A", [change]).eval()
    row = examples(CONVERSATIONS)[0]
    before = predict(network, [row])[0]
    row.features["T"][1] += 1
    assert torch.allclose(before, predict(network, [row])[0]) != context


def test_a_shorter_sequence_is_stretched_to_its_partner():
    def steps(*rows):
        return Sequences.pad([torch.tensor(row)[:, None] for row in rows], torch.device("cpu"))

    joined = side_by_side([steps([1, 2, 3, 4], [5]), steps([6, 7], [8, 9])])
    assert joined.values[joined.mask].T.tolist() == [[1, 2, 3, 4, 5, 5], [6, 6, 7, 7, 8, 9]]


@pytest.mark.parametrize("bidirectional", [True, False])
def test_an_lstm_gives_a_padded_row_the_states_it_has_alone(bidirectional):
    lstm = torch.nn.LSTM(3, 2, batch_first=True, bidirectional=bidirectional)
    rows = [torch.randn(steps, 3) for steps in (1, 5, 3)]
    states = run_recurrent(lstm, Sequences.pad(rows, torch.device("cpu")))
    for row, found in zip(rows, states, strict=True):
        torch.testing.assert_close(found[: len(row)], lstm(row)[0])

"""What each part of a network is fed, and what each loss measures, by the papers' equations."""

import pytest
import torch

from mctn_training.networks.sequences import Sequences
from mctn_training.papers.experiment import read_experiment
from mctn_training.papers.folds import Example, collate
from mctn_training.papers.networks.predictor import Predictor

WIDTHS = {"T": 5, "V": 4, "A": 3}


class Wiring:
    """One training pass without dropout, with what went into and came out of each part."""

    def __init__(self, recipe, *changes):
        torch.manual_seed(0)
        experiment = read_experiment(recipe, ["model.width=8", "model.dropout=0", *changes])
        if experiment.data.sequence == "words":
            shapes, outputs = [((4, 1, 7), torch.ones(1)), ((2, 3, 2), torch.zeros(1))], 1
        else:
            shapes, outputs = [((steps,) * 3, torch.arange(steps) % 3) for steps in (2, 4)], 3
        self.rows = [
            Example({k: torch.randn(n, WIDTHS[k]) for k, n in zip(WIDTHS, steps, strict=True)}, y)
            for steps, y in shapes
        ]
        self.network = Predictor(experiment, WIDTHS, outputs)
        self.fusion = self.network.fusion
        self.calls = {part: [] for part in self.network.modules()}
        for part in self.calls:
            part.register_forward_hook(lambda part, *call: self.calls[part].append(call))
        self.batch = collate(self.rows, "TVA")
        self.losses = self.network(self.batch)

    def fed(self, part, call=0):
        return self.calls[part][call][0]

    def gave(self, part, call=0):
        return self.calls[part][call][1]


def real(steps):
    return steps.values[steps.mask]


def assert_same(found, expected):
    torch.testing.assert_close(list(map(real, found)), list(map(real, expected)))


def test_transmodality_1_and_2_a_context_is_a_dense_layer_on_a_bidirectional_gru():
    wiring = Wiring("transmodality-mosi")
    for letter, context in wiring.fusion.contexts.items():
        assert isinstance(context.rnn, torch.nn.GRU) and context.rnn.bidirectional
        states = torch.cat([context.rnn(row.features[letter])[0] for row in wiring.rows])
        torch.testing.assert_close(real(wiring.gave(context)), context.dense(states).tanh())


def test_transmodality_feeds_each_transformer_what_figure_2_shows():
    wiring = Wiring("transmodality-mosi")
    text, *others = map(wiring.gave, wiring.fusion.contexts.values())
    for cell, other in zip(wiring.fusion.cells, others, strict=True):
        there, back = cell.there, cell.back
        assert_same(wiring.fed(there.encoder), [text])
        assert_same(wiring.fed(there.decoder), [wiring.gave(there.encoder), other])
        assert_same(wiring.fed(back.encoder), [wiring.gave(there.decoder)])
        assert_same(wiring.fed(back.decoder), [wiring.gave(back.encoder), text])


def test_transmodality_3_a_loss_is_the_absolute_error_against_the_input_features():
    wiring = Wiring("transmodality-mosi")

    def error(translation, letter):
        predicted = translation.output(real(wiring.gave(translation.decoder)))
        return (predicted - real(wiring.batch.features[letter])).abs().mean()

    video, audio = wiring.fusion.cells
    forward = error(video.there, "V") + error(audio.there, "A")
    backward = error(video.back, "T") + error(audio.back, "T")
    torch.testing.assert_close(wiring.losses["translation"], forward)
    torch.testing.assert_close(wiring.losses["cycle"], backward)


@pytest.mark.parametrize("modalities", ["T V A", "T A"])
@pytest.mark.parametrize("training", [True, False])
def test_transmodality_4_and_8_the_classifier_takes_contexts_and_encodings(modalities, training):
    wiring = Wiring("transmodality-mosi", f"model.modalities={modalities}")
    encoders = [way.encoder for cell in wiring.fusion.cells for way in (cell.there, cell.back)]
    parts = [real(wiring.gave(part)) for part in (*wiring.fusion.contexts.values(), *encoders)]
    with torch.set_grad_enabled(training):
        joint, _ = wiring.network.train(training).joint(wiring.batch.features)
    torch.testing.assert_close(real(joint), torch.cat(parts, dim=1))


def test_transmodality_5_to_7_each_real_utterance_meets_its_own_label():
    wiring = Wiring("transmodality-mosi")
    errors = []
    for row in wiring.rows:
        joint, _ = wiring.network.joint(collate([row], "TVA").features)
        probabilities = wiring.network.head.output(joint.values[0]).softmax(dim=1)
        errors += [-chances[y].log() for chances, y in zip(probabilities, row.truth, strict=True)]
    torch.testing.assert_close(wiring.losses["prediction"], torch.stack(errors).mean())


def test_a_transformer_knows_the_order_and_its_decoder_sees_ahead():
    wiring = Wiring("transmodality-mosi")
    there = wiring.fusion.cells[0].there
    steps = Sequences(torch.randn(1, 3, 8), torch.tensor([3]))
    flipped = there.encoder(steps.holding(steps.values.flip(1))).values.flip(1)
    assert not torch.allclose(flipped, there.encoder(steps).values, atol=1e-3)
    last_changed = steps.holding(steps.values * torch.tensor([[1], [1], [-1]]))
    first, second = (there.decoder(steps, fed).values[0, 0] for fed in (steps, last_changed))
    assert not torch.allclose(first, second, atol=1e-3)


def test_every_transformer_has_the_recipes_depth_expansion_and_dropout():
    changes = ["model.layers=3", "model.expansion=4", "model.layer_dropout=0.1"]
    back = Wiring("transmodality-mosi", *changes).fusion.cells[1].back
    for stack in (back.encoder, back.decoder):
        sizes = [(layer.linear1.out_features, layer.dropout.p) for layer in stack.layers]
        assert sizes == [(32, 0.1)] * 3


@pytest.mark.parametrize("residual", [True, False])
def test_mctn_7_an_encoder_gives_every_state_with_its_two_directions_added(residual):
    wiring = Wiring("mctn-mosi", f"model.residual={str(residual).lower()}")
    for encoder in wiring.fusion.encoders:
        (fed,) = wiring.fed(encoder)
        rows = real(fed).split(fed.lengths.tolist())
        forward, backward = torch.cat([encoder.rnn(row)[0] for row in rows]).chunk(2, dim=1)
        expected = forward + backward + residual * real(fed)
        torch.testing.assert_close(real(wiring.gave(encoder)), expected)


def test_mctn_11_the_cycle_cannot_move_what_it_must_rebuild():
    wiring = Wiring("mctn-mosi")
    (source,) = wiring.fed(wiring.fusion.encoders[0])
    rebuilt = wiring.gave(wiring.fusion.translators.to_source)
    error = (rebuilt - source.values.detach())[source.mask].square().mean()
    found, expected = (
        torch.autograd.grad(loss, source.values, retain_graph=True)
        for loss in (wiring.losses["cycle"], error)
    )
    torch.testing.assert_close(found, expected)


def test_mctn_15_to_18_one_seq2seq_goes_there_and_back_and_a_second_goes_on():
    wiring = Wiring("mctn-mosi")
    (first, second), translators = wiring.fusion.encoders, wiring.fusion.translators
    features, decoder = wiring.batch.features, translators.first_decoder
    there = wiring.gave(decoder)
    predicted = there.holding(translators.from_target(translators.to_target["V"](there.values)))
    assert_same(wiring.fed(first, call=1), [predicted])
    assert_same(wiring.fed(second), [wiring.gave(first)])
    assert_same(wiring.fed(wiring.network.head), [wiring.gave(second)])
    for (encoded, lengths), encoding, letter in [
        (wiring.fed(decoder), wiring.gave(first), "V"),
        (wiring.fed(decoder, call=1), wiring.gave(first, call=1), "T"),
        (wiring.fed(translators.second_decoder), wiring.gave(second), "A"),
    ]:
        assert_same([encoded], [encoding])
        assert torch.equal(lengths, features[letter].lengths)


def test_mctn_10_to_12_translation_errors_are_squared_and_the_prediction_error_is_absolute():
    wiring = Wiring("mctn-mosi")
    translators, features = wiring.fusion.translators, wiring.batch.features
    there, back = (real(wiring.gave(translators.first_decoder, call)) for call in (0, 1))
    onward = real(wiring.gave(translators.second_decoder))
    (source,) = wiring.fed(wiring.fusion.encoders[0])
    differences = {
        "translation": translators.to_target["V"](there) - real(features["V"]),
        "cycle": translators.to_source(back) - real(source),
        "second_translation": translators.to_target["A"](onward) - real(features["A"]),
    }
    expected = {name: difference.square().mean() for name, difference in differences.items()}
    expected["prediction"] = (wiring.gave(wiring.network.head) - wiring.batch.truth).abs().mean()
    torch.testing.assert_close(wiring.losses, expected)


each_design = pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("transmodality-mosi", []),
        ("transmodality-mosi", ["model.variant=cyclic", "model.cell=transformer"]),
        ("mctn-mosi", []),
        ("mctn-mosi", ["model.variant=both-ways", "model.cell=gru"]),
        ("mctn-mosi", ["model.variant=double"]),
        ("mctn-mosi", ["model.variant=simple", "model.modalities=TA TV"]),
    ],
)


@each_design
def test_no_loss_depends_on_what_padding_holds(recipe, changes):
    wiring = Wiring(recipe, *changes)
    spoilt = {
        letter: steps.holding(steps.values.where(steps.mask[..., None], 9))
        for letter, steps in wiring.batch.features.items()
    }
    losses = wiring.network(wiring.batch._replace(features=spoilt))
    torch.testing.assert_close(losses, wiring.losses)


@each_design
def test_every_encoder_and_decoder_gives_a_padded_row_what_it_gives_alone(recipe, changes):
    wiring = Wiring(recipe, *changes)
    for row in wiring.rows:
        wiring.network(collate([row], "TVA"))
    for calls in wiring.calls.values():
        outputs = [real(output) for _, output in calls if isinstance(output, Sequences)]
        # The three passes, on both rows and then on each, call a part equally often.
        count = len(outputs) // 3
        for call in range(count):
            together, *alone = outputs[call::count]
            torch.testing.assert_close(together, torch.cat(alone))

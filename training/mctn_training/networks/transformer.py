"""A BERT-style encoder, which covers MiniLM and RoBERTa, with optional low-rank adapters."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from mctn_training.networks.sequences import Sequences
from mctn_training.recipe import TransformerSettings

ADAPTER_GAIN = 2.0


class Adapted(nn.Linear):
    """A linear layer that can learn a low-rank change in place of its own weights."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, device="meta")
        self.adapted = False

    def adapt(self, rank: int) -> None:
        self.adapted = True
        self.down = nn.Parameter(torch.randn(rank, self.in_features) / self.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(self.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = super().forward(inputs)
        if not self.adapted:
            return outputs
        return outputs + functional.linear(
            functional.linear(inputs, self.down) * ADAPTER_GAIN, self.up
        )


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, settings: TransformerSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.dropout = nn.Dropout(settings.dropout)
        self.qkv = Adapted(width, 3 * width)
        self.mix = Adapted(width, width)
        self.mix_norm = nn.LayerNorm(width)
        self.expand = Adapted(width, inner)
        self.contract = Adapted(inner, width)
        self.contract_norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (
            self.qkv(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).float()
        )
        # Written out in full precision: on a CPU, torch's own is ten times slower to train in bf16.
        with torch.autocast(states.device.type, enabled=False):
            affinity = query @ key.mT / query.shape[-1] ** 0.5
            attended = affinity.masked_fill(~mask[:, None, None], -torch.inf).softmax(-1) @ value
        states = self.mix_norm(states + self.dropout(self.mix(attended.transpose(1, 2).flatten(2))))
        change = self.contract(functional.gelu(self.expand(states)))
        result: Tensor = self.contract_norm(states + self.dropout(change))
        return result


class Transformer(nn.Module):
    """Takes its sizes and its weights from `weights`."""

    def __init__(self, weights: Mapping[str, Tensor], settings: TransformerSettings) -> None:
        super().__init__()
        inner, self.width = weights["layers.0.expand.weight"].shape
        self.tokens = nn.Parameter(weights["tokens"])
        self.positions = nn.Parameter(weights["positions"])
        self.norm = nn.LayerNorm(self.width)
        self.layers = nn.ModuleList(
            Layer(self.width, inner, settings) for _ in range(settings.layers)
        )
        self.load_state_dict({name: weights[name] for name in self.state_dict()}, assign=True)
        self.requires_grad_(not settings.adapter_layers)
        self.tokens.requires_grad_(settings.train_tokens)
        self.in_bf16 = False
        for module in self.layers[settings.layers - settings.adapter_layers :].modules():
            if isinstance(module, Adapted):
                module.adapt(settings.adapter_rank)

    def use_bf16(self) -> None:
        """Multiply in bf16 from now on, and keep the frozen matrices in it."""
        self.in_bf16 = True
        for weight in self.layers.parameters():
            if weight.ndim == 2 and not weight.requires_grad:
                weight.data = weight.data.bfloat16()

    def forward(self, ids: Sequences) -> list[Tensor]:
        """The embeddings, then each layer's states."""
        tokens = functional.embedding(ids.values, self.tokens)
        states = [self.norm(tokens + self.positions[: ids.values.shape[1]])]
        mask = ids.mask
        with torch.autocast(mask.device.type, torch.bfloat16, enabled=self.in_bf16):
            for layer in self.layers:
                states.append(layer(states[-1], mask))
        return states


def merge_adapters(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The same function, as plain weights."""
    merged = dict(weights)
    for name in weights:
        if name.endswith(".up"):
            layer = name.removesuffix(".up")
            change = merged.pop(name) @ merged.pop(f"{layer}.down")
            merged[f"{layer}.weight"] = merged[f"{layer}.weight"] + ADAPTER_GAIN * change
    return merged

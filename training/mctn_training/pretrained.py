"""Pretrained transformers from Hugging Face, checked and put under this project's names."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import AddedToken, Tokenizer
from tokenizers.processors import TemplateProcessing
from torch import Tensor

from mctn.bundle import checksum
from mctn.text.emoji import emoji_names
from mctn.text.profiles import MAX_TOKENS
from mctn_training.errors import TrainingError
from mctn_training.recipe import TransformerSettings

TOKENS = "source.transformer.tokens"

_LAYER_PARTS = {
    "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "contract_norm": ["output.LayerNorm"],
}


def fetch(settings: TransformerSettings, file: str) -> Path:
    """A file from the repository, which may also be a local folder."""
    path = Path(settings.repository) / file
    if not path.is_file():
        try:
            path = Path(hf_hub_download(settings.repository, file, revision=settings.revision))
        except Exception as error:  # The hub's errors and its HTTP client's share no base.
            raise TrainingError(
                f"Could not fetch {file} of {settings.repository}: {error}"
            ) from None
    if checksum(path) != settings.sha256.get(file):
        raise TrainingError(f"{path} does not have the SHA-256 that the recipe expects.")
    return path


def pretrained_tokenizer(settings: TransformerSettings) -> str:
    """Its definition, changed to put any `opening` token before every text."""
    definition = fetch(settings, "tokenizer.json").read_text(encoding="utf-8")
    if not settings.opening:
        return definition
    tokenizer = Tokenizer.from_str(definition)
    first, last = tokenizer.encode("").tokens
    ids = {token: tokenizer.token_to_id(token) for token in (first, settings.opening, last)}
    if ids[settings.opening] is None:
        raise TrainingError(f"The opening is not one of the tokens of {settings.repository}.")
    tokenizer.post_processor = TemplateProcessing(
        single=[first, settings.opening, "$A", last], special_tokens=list(ids.items())
    )
    return str(tokenizer.to_str())


def with_emoji(definition: str, table: Tensor) -> tuple[str, Tensor]:
    """A tokenizer and its token table, with a token for each emoji that they lack.

    Each new row starts as the mean of the rows of the emoji's words.
    """
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    known = tokenizer.get_vocab()
    names = {emoji: name for emoji, name in emoji_names().items() if emoji not in known}
    rows = [
        table[tokenizer.encode(f" {name}", add_special_tokens=False).ids].mean(dim=0)
        for name in names.values()
    ]
    tokenizer.add_tokens([AddedToken(emoji, lstrip=True, normalized=False) for emoji in names])
    return str(tokenizer.to_str()), torch.cat([table[: len(known)], torch.stack(rows)])


def pretrained_weights(settings: TransformerSettings) -> dict[str, Tensor]:
    stored = load_file(fetch(settings, "model.safetensors"))
    # RoBERTa counts positions from 2.
    first = 2 if any(name.startswith("roberta.") for name in stored) else 0
    stored = {n.removeprefix("roberta.").removeprefix("bert."): w for n, w in stored.items()}
    positions = stored["embeddings.position_embeddings.weight"][first : first + MAX_TOKENS]
    weights = {
        "tokens": stored["embeddings.word_embeddings.weight"],
        "positions": positions + stored["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = stored[f"embeddings.LayerNorm.{kind}"]
        for layer in range(settings.layers):
            for name, parts in _LAYER_PARTS.items():
                tensors = [stored[f"encoder.layer.{layer}.{part}.{kind}"] for part in parts]
                weights[f"layers.{layer}.{name}.{kind}"] = torch.cat(tensors)
    return {f"source.transformer.{name}": weight for name, weight in weights.items()}

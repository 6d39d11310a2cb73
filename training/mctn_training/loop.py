"""The one training loop: any network whose forward pass maps a batch to named losses."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from mctn_training.errors import TrainingError
from mctn_training.files import replacing
from mctn_training.recipe import Optimisation

CHECKPOINT_VERSION = 1

# One epoch's batches, each built when its turn comes. Every epoch has as many.
Epoch = Sequence[Callable[[], Any]]


@dataclass
class _Progress:
    step: int = 0
    history: list[float] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def stalled(self, patience: int) -> bool:
        return bool(self.history) and max(self.history) not in self.history[-patience:]


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bf16(device: torch.device) -> bool:
    """Whether the device multiplies in bf16 natively, which is several times as fast."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fit(
    network: nn.Module,
    epochs: Callable[[int], Epoch],
    validate: Callable[[], float] | None,
    settings: Optimisation,
    seed: int,
    checkpoint: Path | None = None,
    *,
    quiet: bool = False,
) -> list[float]:
    """Train, keep the weights that `validate` rates highest, and return its rating per epoch.

    Each step seeds torch for itself, so a resumed run ends exactly as an unbroken one does.
    """
    trainable = {name: p for name, p in network.named_parameters() if p.requires_grad}
    optimiser = _optimiser(trainable, settings)
    progress = _Progress()
    if checkpoint and checkpoint.exists():
        progress = _resume(checkpoint, network, optimiser)
    per_epoch = len(epochs(0))
    total = per_epoch * settings.epochs
    saved_at = time.monotonic()
    with tqdm(total=total, initial=progress.step, unit="step", disable=quiet, mininterval=1) as bar:
        while progress.step < total and not progress.stalled(settings.patience):
            epoch, done = divmod(progress.step, per_epoch)
            for make_batch in epochs(epoch)[done:]:
                torch.manual_seed(random.Random(f"{seed} {progress.step}").getrandbits(63))
                for group in optimiser.param_groups:
                    group["lr"] = group["peak"] * _schedule(progress.step, total, settings)
                loss = _step(network, make_batch(), optimiser, settings)
                progress.step += 1
                bar.set_postfix(epoch=epoch + 1, loss=f"{loss:.3f}", refresh=False)
                bar.update()
                finished = progress.step % per_epoch == 0
                if finished and validate:
                    _rate(network, trainable, validate, progress)
                    bar.set_description(f"validation {progress.history[-1]:.4f}")
                due = time.monotonic() - saved_at >= settings.checkpoint_seconds
                if checkpoint and (finished or due):
                    _save(checkpoint, trainable, optimiser, progress)
                    saved_at = time.monotonic()
    network.load_state_dict(progress.best, strict=False)
    network.eval()
    return progress.history


def _optimiser(trainable: dict[str, nn.Parameter], settings: Optimisation) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in trainable.items():
        pretrained = "source.transformer." in name
        peak = settings.transformer_learning_rate if pretrained else settings.learning_rate
        decay = settings.weight_decay if parameter.ndim > 1 else 0.0
        groups.setdefault((peak, decay), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": p, "peak": peak, "weight_decay": decay} for (peak, decay), p in groups.items()],
        betas=(0.9, 0.99),
        fused=True,
    )


def _schedule(step: int, total: int, settings: Optimisation) -> float:
    warmup = settings.warmup * total
    if step + 1 < warmup:
        return (step + 1) / warmup
    return min(1, (total - step) / (total - warmup)) if settings.decay else 1.0


def _step(
    network: nn.Module, batch: Any, optimiser: torch.optim.Optimizer, settings: Optimisation
) -> float:
    if not network.training:
        network.train()
    losses: dict[str, Tensor] = network(batch)
    loss = torch.stack([settings.losses.get(name, 1) * part for name, part in losses.items()]).sum()
    if not math.isfinite(value := loss.item()):
        raise TrainingError("The loss is not finite. Lower the learning rate, or check the data.")
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_([p for g in optimiser.param_groups for p in g["params"]], 1.0)
    optimiser.step()
    return value


def _rate(
    network: nn.Module,
    trainable: dict[str, nn.Parameter],
    validate: Callable[[], float],
    progress: _Progress,
) -> None:
    network.eval()
    with torch.no_grad():
        progress.history.append(validate())
    if progress.history[-1] == max(progress.history):
        progress.best = {name: weight.detach().clone() for name, weight in trainable.items()}


def _save(
    path: Path,
    trainable: dict[str, nn.Parameter],
    optimiser: torch.optim.Optimizer,
    progress: _Progress,
) -> None:
    state = {
        "format_version": CHECKPOINT_VERSION,
        "weights": {name: weight.detach() for name, weight in trainable.items()},
        "optimiser": optimiser.state_dict(),
        "progress": asdict(progress),
    }
    with replacing(path) as temporary:
        torch.save(state, temporary)


def _resume(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> _Progress:
    state = torch.load(path, map_location="cpu", weights_only=True)
    if state["format_version"] > CHECKPOINT_VERSION:
        raise TrainingError(f"The checkpoint {path} is from a later release. Upgrade mctn.")
    network.load_state_dict(state["weights"], strict=False)
    optimiser.load_state_dict(state["optimiser"])
    return _Progress(**state["progress"])

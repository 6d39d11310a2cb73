"""What the validation rows decide: the best epoch, the calibration and the early exits' limits."""

from collections.abc import Sequence
from statistics import mean

import torch
from torch import Tensor

from mctn.calibration import Calibration
from mctn.schema import LABELS
from mctn_training.batches import Collator, by_length
from mctn_training.calibration import calibrate
from mctn_training.metrics import correlation
from mctn_training.mixture import Mixture
from mctn_training.networks.early_exit import EarlyExits
from mctn_training.networks.mctn import Scorer
from mctn_training.recipe import Recipe

# What the early exits may cost, in mean correlation.
_EXIT_COST = 0.004
# With fewer rows than this, that cost cannot be measured, so no sentence leaves early.
_ROWS_FOR_AN_EXIT = 1000
_GAPS_PER_LAYER = torch.logspace(-3, -1, 81).tolist()

_Outputs = dict[str, Tensor]


class Validation:
    """Measures the scorer as it is at the time of each call."""

    def __init__(self, recipe: Recipe, mixture: Mixture, scorer: Scorer, collate: Collator) -> None:
        self._rows = mixture.validation
        self._calibrating = [
            c.name for c in recipe.corpus if c.calibration and c.name in self._rows
        ]
        self._classes = [row.true_class for name in self._calibrating for row in self._rows[name]]
        self._scorer = scorer
        self._collate = collate

    def rating(self) -> float:
        """The mean of the corpora's correlations, through all the layers."""
        return self._correlations(self._outputs())["mean"]

    def settle(self, start: Calibration) -> tuple[Calibration, dict[str, float]]:
        """Set the scorer's exit limits, and give its calibration and its `figures`."""
        outputs = self._outputs()
        if self._scorer.exits:
            self._limit_exits(self._scorer.exits, outputs)
        served = self._as_served(outputs)
        calibration = (
            calibrate(self._pooled(served), self._classes, start) if self._classes else start
        )
        return calibration, self._figures(served, calibration)

    def figures(self, calibration: Calibration) -> dict[str, float]:
        """Each corpus's correlation, and three-class accuracy on those that calibrate."""
        return self._figures(self._as_served(self._outputs()), calibration)

    def _figures(self, served: _Outputs, calibration: Calibration) -> dict[str, float]:
        if not served:
            return {}
        found = {f"validation_correlation/{n}": c for n, c in self._correlations(served).items()}
        if self._classes:
            labels = [calibration.predict(*row).label for row in self._pooled(served).tolist()]
            pairs = zip(labels, self._classes, strict=True)
            found["validation_accuracy"] = mean(label == LABELS[true] for label, true in pairs)
        return {name: round(value, 4) for name, value in found.items()}

    def _pooled(self, served: _Outputs) -> Tensor:
        return torch.cat([served[name] for name in self._calibrating])

    def _as_served(self, outputs: _Outputs) -> _Outputs:
        exits = self._scorer.exits
        if not exits:
            return outputs
        return {
            name: exits.prevail(torch.unflatten(rows[:, 2:], 1, (-1, 3)), rows[:, :2])
            for name, rows in outputs.items()
        }

    def _limit_exits(self, exits: EarlyExits, outputs: _Outputs) -> None:
        """To the most doubt at which sentences can leave early for no more than `_EXIT_COST`."""
        affordable = 0.0
        if sum(map(len, outputs.values())) >= _ROWS_FOR_AN_EXIT:
            least = self._correlations(outputs)["mean"] - _EXIT_COST
            for gap in _GAPS_PER_LAYER:
                exits.allow(gap)
                if self._correlations(self._as_served(outputs))["mean"] < least:
                    break
                affordable = gap
        exits.allow(affordable)

    def _correlations(self, outputs: _Outputs) -> dict[str, float]:
        found = {
            name: correlation(outputs[name][:, 0].tolist(), [row.true_value for row in rows])
            for name, rows in self._rows.items()
        }
        return found | {"mean": mean(found.values())}

    def _outputs(self) -> _Outputs:
        return {
            name: judge(
                self._scorer, self._collate, [self._collate.example(row).ids for row in rows]
            )
            for name, rows in self._rows.items()
        }


@torch.no_grad()
def judge(scorer: Scorer, collate: Collator, ids: Sequence[list[int]]) -> Tensor:
    """Each row's score and neutrality, and then the three outputs of each early exit."""
    result = torch.zeros(len(ids), 2 + 3 * (len(scorer.exits.after) if scorer.exits else 0))
    for batch in by_length(ids, 64):
        states = scorer.states(collate.pad([ids[index] for index in batch]))
        parts = [scorer.judge(states)]
        if scorer.exits:
            parts.append(scorer.exits(states).flatten(1))
        result[batch] = torch.cat(parts, dim=1).cpu()
    return result

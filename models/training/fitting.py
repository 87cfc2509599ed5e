"""The optimiser's loop and the loss on labels, for teacher and student alike."""

import time
from collections.abc import Callable, Iterable

import torch
from batches import Batch
from corpus import SPONSOR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

WARM_UP_SHARE = 0.03
REPORTS, AVERAGINGS = 8, 400
# Self-promotion is rare in the labels. This weighs only the choice of category, so no more of it is found.
SELFPROMO_WEIGHT = 1


def label_loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    losses = torch.nn.functional.cross_entropy(logits.transpose(1, 2), batch["labels"], reduction="none")
    miscategorised = logits[..., 1:].logsumexp(-1) - logits[..., SPONSOR + 1 :].logsumexp(-1)
    return ((losses + SELFPROMO_WEIGHT * miscategorised * (batch["labels"] > SPONSOR)) * batch["weights"]).mean()


def fit(
    model: torch.nn.Module,
    losses: Iterable[torch.Tensor],
    steps: int,
    peak_rate: float,
    keep: Callable[[int, torch.nn.Module], None] | None = None,
) -> None:
    """`losses` computes a batch's loss when it is asked. `keep` is given the recent weights' average at each report."""
    trained = [parameter for parameter in model.train().parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, weight_decay=0.1, fused=True)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.97)) if keep else None
    began, recent = time.monotonic(), []
    for step, loss in zip(range(1, steps + 1), losses, strict=True):
        optimizer.param_groups[0]["lr"] = peak_rate * min(step / steps / WARM_UP_SHARE, 1.1 - step / steps, 1)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        recent.append(loss.detach())
        if average and step % max(steps // AVERAGINGS, 1) == 0:
            average.update_parameters(model)
        if step * REPORTS % steps < REPORTS:
            print(f"step {step}: loss {torch.stack(recent).mean():.4f}, {time.monotonic() - began:.0f} s", flush=True)
            recent.clear()
            if keep and average:
                keep(step, average.module)
    model.eval()

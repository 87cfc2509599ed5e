"""The optimiser's loop and the loss and score on labels, for every network that is trained."""

import time
from collections.abc import Callable, Iterable

import torch
from batches import Batch, Batches, read
from corpus import CONTENT, SPONSOR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

# The teacher needs a few dozen steps of warming up, however short its run.
WARM_UP_SHARE, LEAST_WARM_UP = 0.03, 50
REPORTS, AVERAGINGS = 8, 400
# Self-promotion is rare in the labels. This weighs only the choice of category, so no more of it is found.
SELFPROMO_WEIGHT = 3


def label_loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    losses = torch.nn.functional.cross_entropy(logits.transpose(1, 2), batch["labels"], reduction="none")
    miscategorised = logits[..., 1:].logsumexp(-1) - logits[..., SPONSOR + 1 :].logsumexp(-1)
    return ((losses + SELFPROMO_WEIGHT * miscategorised * (batch["labels"] > SPONSOR)) * batch["weights"]).mean()


@torch.no_grad()
def average_precision(model: torch.nn.Module, name: str, batches: Batches) -> float:
    """How well the words of reads are ranked above the others, in whole videos."""
    content_odds, is_read = [], []
    # Compiled layers would be compiled again for each video's length.
    with torch.compiler.set_stance("force_eager"):
        for batch in batches.in_order():
            judged = batch["weights"] > 0
            content_odds.append(read(model, batch, name, -1)[0].log_softmax(-1)[judged][:, CONTENT])
            is_read.append(batch["labels"][judged] != CONTENT)
    ranks = torch.cat(is_read)[torch.cat(content_odds).argsort()].nonzero()[:, 0].cpu() + 1
    return (torch.arange(1, len(ranks) + 1) / ranks).mean().item()


def freeze_in_bfloat16(model: torch.nn.Module) -> None:
    # Not the buffers: RoPE needs its frequencies in f32.
    for parameter in model.requires_grad_(False).parameters():
        parameter.data = parameter.data.bfloat16()


def compile_layers(layers: torch.nn.ModuleList) -> None:
    """One by one they share their code, so this takes seconds where a whole model takes minutes."""
    for layer in layers:
        layer.forward = torch.compile(layer.forward, dynamic=False)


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
    warm_up = max(steps * WARM_UP_SHARE, LEAST_WARM_UP)
    began, recent = time.monotonic(), []
    for step, loss in zip(range(1, steps + 1), losses, strict=True):
        optimizer.param_groups[0]["lr"] = peak_rate * min(step / warm_up, 1.1 - step / steps, 1)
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

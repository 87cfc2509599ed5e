"""Fine-tune the built-in detector on one CPU thread. Run it again to resume from CHECKPOINT."""

import argparse
import time
from pathlib import Path

import network
import torch
from corpus import SPONSOR, load_training_videos
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from vocabulary import choose_pieces, wordpiece
from windows import Windows

BATCH = 6
PEAK_RATE, WARM_UP_STEPS = 1.5e-4, 40
FROZEN_LAYERS = 1
# Self-promotion is rare in the labels. This weighs only the choice of category, so no more of it is found.
SELFPROMO_WEIGHT = 2


def learning_rate(step: int, steps: int) -> float:
    return PEAK_RATE * min((step + 1) / WARM_UP_STEPS, 1, 0.1 + 1.5 * (1 - step / steps))


def loss_of(model: torch.nn.Module, ids: torch.Tensor, labels: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        logits = model(input_ids=ids, attention_mask=ids != 0).logits.float()
    losses = torch.nn.functional.cross_entropy(logits.transpose(1, 2), labels, reduction="none")
    miscategorised = logits[..., 1:].logsumexp(-1) - logits[..., SPONSOR + 1 :].logsumexp(-1)
    return ((losses + SELFPROMO_WEIGHT * miscategorised * (labels > SPONSOR)) * weights).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train.jsonl.gz")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=2500)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="save and stop after this long")
    args = parser.parse_args()
    deadline = time.monotonic() + 60 * args.minutes
    torch.set_num_threads(1)
    torch.manual_seed(0)

    videos = [video for video in load_training_videos(args.data) if not video.held_out]
    saved = torch.load(args.checkpoint) if args.checkpoint.exists() else {}
    pieces = saved.get("pieces") or choose_pieces(network.pretrained_vocabulary(), videos)
    model = network.build(pieces).train()
    model.bert.embeddings.requires_grad_(False)
    model.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, weight_decay=0.05, fused=True)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.96))
    parts = {"model": model, "optimizer": optimizer, "average": average}
    for name in parts.keys() & saved.keys():
        parts[name].load_state_dict(saved[name])

    step, losses = saved.get("step", 0), []
    tokenizer = wordpiece({piece: row for row, piece in enumerate(pieces)})
    windows = Windows(videos, tokenizer, network.POSITIONS, seed=step)
    while step < args.steps and time.monotonic() < deadline:
        optimizer.param_groups[0]["lr"] = learning_rate(step, args.steps)
        loss = loss_of(model, *windows.batch(BATCH))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        step += 1
        losses.append(loss.item())
        if step % 5 == 0:
            average.update_parameters(model)
        if step % 50 == 0:
            print(f"step {step}: loss {sum(losses) / len(losses):.4f}, {time.process_time():.0f} s of CPU", flush=True)
            losses.clear()
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save({**state, "pieces": pieces, "step": step}, args.checkpoint)


if __name__ == "__main__":
    main()

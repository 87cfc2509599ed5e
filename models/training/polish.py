"""The second stage: a distilled student learns from the labels alone, on a CPU. It writes OUT/STEP.pt eight times."""

import argparse
from pathlib import Path

import student
import torch
from batches import Batch, Batches, read
from corpus import load_training_videos, written_passages
from fitting import fit, label_loss
from vocabulary import Speller, wordpiece
from windows import Windows

STEPS, BATCH, PEAK_RATE, FROZEN_LAYERS = 5600, 12, 1.1e-4, 2
# The rest is the pretrained weights, which give back some of what distilling wore away.
DISTILLED_SHARE = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train.jsonl.gz")
    parser.add_argument("checkpoint", type=Path, help="from distil.py")
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    args = parser.parse_args()
    torch.manual_seed(0)

    saved = torch.load(args.checkpoint, map_location="cpu")
    pieces, encoder = saved["pieces"], student.build(saved["pieces"])
    blur = student.Blur(encoder)
    for name, weight in encoder.state_dict().items():
        weight.lerp_(saved["weights"][name].float(), 1 if name.startswith("classifier") else DISTILLED_SHARE)
    # So that words which training never sees stay near those that it does.
    encoder.bert.embeddings.requires_grad_(False)
    encoder.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)

    def loss(batch: Batch) -> torch.Tensor:
        # Transformers' own mask is f32, which widens the scores and costs a CPU a quarter of a step.
        mask = torch.where(batch["student_mask"], 0, -1e4).bfloat16()[:, None, None]
        blurred = batch | {"student_ids": blur(batch["student_ids"]), "student_mask": mask}
        return label_loss(read(encoder, blurred, "student", -1)[0], batch)

    def keep(step: int, average: torch.nn.Module) -> None:
        student.save(pieces, average, args.out / f"{step}.pt")

    videos = [video for video in load_training_videos(args.data) if not video.held_out]
    windows = Windows(videos, written_passages(), student.WINDOW)
    batches = Batches(windows, {"student": Speller(wordpiece(pieces))}, torch.device("cpu"))
    fit(encoder, map(loss, batches.of(range(args.steps * BATCH), BATCH)), args.steps, PEAK_RATE, keep)


if __name__ == "__main__":
    main()

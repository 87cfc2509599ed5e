"""Train the built-in detector, from the labels or from a large teacher. It writes OUT/STEP.pt eight times."""

import argparse
import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import student
import teacher
import torch
from batches import Batch, Batches
from corpus import load_training_videos, written_passages
from fitting import fit
from vocabulary import Speller, choose_pieces, wordpiece
from windows import Windows

# Steps, windows a step, peak rate and dropout. On a CPU dropout costs a third of a step.
FROM_LABELS = 7200, 12, 1.2e-4, 0.0
FROM_TEACHER = 16000, 48, 4e-4, 0.1
# Until then the held-out videos are unseen, so that settings can be chosen on the checkpoint of that step.
FIRST_STAGE_SHARE = 0.75


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train.jsonl.gz")
    parser.add_argument("out", type=Path)
    parser.add_argument("--teacher", action="store_true", help="distil; this takes a GPU with 80 GB")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of steps and windows")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    torch.manual_seed(0)

    videos, written = load_training_videos(args.data), written_passages()
    first_videos = [video for video in videos if not video.held_out]
    pieces = choose_pieces(student.pretrained_vocabulary(), first_videos + written)
    spellers = {"student": Speller(wordpiece(pieces))} | ({"teacher": teacher.speller()} if args.teacher else {})
    stages = [Batches(Windows(some, written, student.WINDOW), spellers, device) for some in (first_videos, videos)]

    steps, size, rate, dropout = FROM_TEACHER if args.teacher else FROM_LABELS
    steps = round(steps * args.scale)
    split = math.ceil(steps * FIRST_STAGE_SHARE)
    batches: Iterator[Batch]
    if args.teacher:
        batches = teacher.Teacher(stages[0], args.scale).course(stages, [split, steps - split], size)
    else:
        batches = chain(stages[0].of(range(split * size), size), stages[1].of(range(split * size, steps * size), size))

    def keep(step: int, average: torch.nn.Module) -> None:
        torch.save(
            {"pieces": pieces, "weights": average.get_submodule("encoder").state_dict()}, args.out / f"{step}.pt"
        )

    model = student.Student(pieces, teacher.FEATURES, dropout).to(device)
    fit(model, map(model, batches), steps, rate, keep)


if __name__ == "__main__":
    main()

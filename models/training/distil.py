"""The first stage: a student imitates a large teacher, on a GPU with 80 GB. It writes OUT/STEP.pt eight times."""

import argparse
import math
import random
from pathlib import Path

import student
import teacher
import torch
from batches import Batch, Batches, read
from corpus import load_training_videos, written_passages
from fitting import average_precision, compile_layers, fit, label_loss
from vocabulary import Speller, choose_pieces, wordpiece
from windows import Windows
from writer import InventedWindows, Writer

# The windows that the teacher labels. Their features must fit the GPU's memory.
REAL, REWORDED, INVENTED = 30_000, 40_000, 90_000
STEPS, LESSONS_A_STEP, PEAK_RATE = 16_800, 3, 4e-4
WINDOW, DROPOUT, TEMPERATURE = 512, 0.1, 2
# Beside the teacher's opinion, which weighs 1.
LABEL_WEIGHT, FEATURE_WEIGHT = 0.3, 5


class Imitation(torch.nn.Module):
    """Its forward pass is the loss on a lesson: against the teacher's opinions and features, and the labels."""

    def __init__(self, pieces: list[str]) -> None:
        super().__init__()
        self.encoder = student.build(pieces, DROPOUT, attention="sdpa")
        compile_layers(self.encoder.bert.encoder.layer)
        self.blur = student.Blur(self.encoder)
        self.to_features = torch.nn.Linear(self.encoder.config.hidden_size, teacher.FEATURES)

    def forward(self, lesson: Batch) -> torch.Tensor:
        logits, hidden = read(self.encoder, lesson | {"student_ids": self.blur(lesson["student_ids"])}, "student", -1)
        own, taught = ((of / TEMPERATURE).log_softmax(-1) for of in (logits, lesson["logits"]))
        opinions = TEMPERATURE**2 * (taught.exp() * (taught - own)).sum(-1)
        described = (self.to_features(hidden) - lesson["features"]).square().mean(-1)
        imitation = (opinions + FEATURE_WEIGHT * described) * lesson["is_word"]
        return LABEL_WEIGHT * label_loss(logits, lesson) + imitation.mean()


def distil(pieces: list[str], lessons: list[Batch], steps: int, out: Path) -> None:
    model = Imitation(pieces).to(lessons[0]["logits"].device)

    def step_loss() -> torch.Tensor:
        chosen = random.choices(lessons, k=LESSONS_A_STEP)
        return model({name: torch.cat([lesson[name] for lesson in chosen]) for name in chosen[0]})

    def keep(step: int, average: torch.nn.Module) -> None:
        student.save(pieces, average.get_submodule("encoder"), out / f"{step}.pt")

    fit(model, (step_loss() for _ in range(steps)), steps, PEAK_RATE, keep)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train.jsonl.gz")
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the steps, lessons and rounds of writing")
    parser.add_argument("--least-precision", type=float, default=0.96, help="a teacher that scores less ends the run")
    args = parser.parse_args()
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    torch.manual_seed(0)
    random.seed(0)

    everything, written = load_training_videos(args.data), written_passages()
    videos, held_out = ([video for video in everything if video.held_out == is_held] for is_held in (False, True))
    pieces = choose_pieces(student.pretrained_vocabulary(), videos + written)
    spellers = {"student": Speller(wordpiece(pieces)), "teacher": teacher.speller()}
    windows = Windows(videos, written, WINDOW)
    real = Batches(windows, spellers, device)

    labeller = teacher.Teacher(real, args.scale)
    precision = average_precision(labeller.model, "teacher", Batches(Windows(held_out, [], WINDOW), spellers, device))
    print(f"the teacher's average precision on the held-out videos is {precision:.3f}")
    if precision < args.least_precision:
        raise SystemExit("The teacher's fine-tuning went wrong, and a student would copy its faults.")
    passages = list(Writer(windows, device, args.scale).invent(args.scale))
    invented = Batches(InventedWindows(windows, passages), spellers, device)
    lessons = [
        *labeller.lessons(real, math.ceil(REAL * args.scale)),
        *labeller.lessons(real, math.ceil(REWORDED * args.scale), reworded=True),
        *labeller.lessons(invented, math.ceil(INVENTED * args.scale)),
    ]
    distil(pieces, lessons, math.ceil(STEPS * args.scale), args.out)


if __name__ == "__main__":
    main()

"""A large encoder, fine-tuned on the labels, and its lessons: what it makes of windows that it has not seen."""

import math
from collections.abc import Iterator

import torch
import transformers as hf
from batches import Batch, Batches, read
from corpus import LABELS
from fitting import fit, label_loss
from vocabulary import Speller

PRETRAINED = "answerdotai/ModernBERT-large"
STEPS, BATCH, PEAK_RATE = 500, 32, 5e-5
# Later layers keep little but the label. This one, of 28, still describes the words.
DESCRIBING_LAYER, FEATURES = 20, 256
SAMPLE_WINDOWS = 256
# How often the student sees a lesson, on average.
REPEATS = 7
# In every other batch of lessons, this share of the words is drawn anew by the pretrained language model.
REWORDED, REWORDING_TEMPERATURE = 0.35, 1.2
WORD_START = "Ġ"


def speller() -> Speller:
    return Speller(hf.AutoTokenizer.from_pretrained(PRETRAINED).backend_tokenizer)


class Rewording:
    """The transcripts are few, and new text shows the student more of what the teacher knows."""

    def __init__(self, batches: Batches) -> None:
        self.model = hf.AutoModelForMaskedLM.from_pretrained(PRETRAINED, dtype=torch.bfloat16).to(batches.device)
        theirs, ours = (batches.spellers[name].tokenizer.get_vocab() for name in ("teacher", "student"))
        self.mask = theirs["[MASK]"]
        # Only words that are one token to both networks are swapped, so that no other token moves.
        self.to_student = torch.full([self.model.config.vocab_size], -1)
        for word in ours.keys() & {token[1:] for token in theirs if token[0] == WORD_START and token[1:].isalnum()}:
            self.to_student[theirs[WORD_START + word]] = ours[word]
        self.to_student = self.to_student.to(batches.device)

    def apply(self, batch: Batch) -> None:
        theirs = batch["teacher_ids"].gather(1, batch["teacher_firsts"])
        chosen = batch["is_whole"] & (self.to_student[theirs] >= 0) & (torch.rand_like(batch["weights"]) < REWORDED)
        rows, words = chosen.nonzero().T
        places = rows, batch["teacher_firsts"][rows, words]
        batch["teacher_ids"][places] = self.mask
        logits = self.model(input_ids=batch["teacher_ids"], attention_mask=batch["teacher_mask"]).logits[places]
        odds = (logits.float() / REWORDING_TEMPERATURE).masked_fill(self.to_student < 0, -math.inf).softmax(-1)
        drawn = odds.multinomial(1)[:, 0]
        batch["teacher_ids"][places] = drawn
        batch["student_ids"][rows, batch["student_firsts"][rows, words]] = self.to_student[drawn]


class Teacher:
    def __init__(self, batches: Batches, scale: float) -> None:
        self.model = hf.AutoModelForTokenClassification.from_pretrained(PRETRAINED, num_labels=len(LABELS))
        self.model.float().to(batches.device).get_input_embeddings().requires_grad_(False)
        steps = math.ceil(STEPS * scale)
        self.next_seed = 0
        drawn = self.draw(batches, steps * BATCH)
        fit(self.model, (label_loss(read(self.model, b, "teacher", -1)[0], b) for b in drawn), steps, PEAK_RATE)
        # Not the buffers: RoPE needs its frequencies in f32.
        for parameter in self.model.requires_grad_(False).parameters():
            parameter.data = parameter.data.bfloat16()
        self.rewording = Rewording(batches)

        # Hidden states are kept as their principal components.
        sample = torch.cat(
            [self.describe(b)[1][b["is_word"]] for b in self.draw(batches, math.ceil(SAMPLE_WINDOWS * scale))]
        )
        deviation, self.mean = torch.std_mean(sample, 0)
        variances, axes = torch.linalg.eigh(((sample - self.mean) / deviation).T.cov())
        self.projection = axes[:, -FEATURES:] / deviation[:, None] / variances[-FEATURES:].mean().sqrt()

    def draw(self, batches: Batches, count: int) -> Iterator[Batch]:
        self.next_seed += count
        return batches.of(range(self.next_seed - count, self.next_seed), BATCH)

    def describe(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        logits, hidden = read(self.model, batch, "teacher", DESCRIBING_LAYER)
        # A few tokens and channels are thousands of times larger than the rest.
        return logits, torch.nn.functional.layer_norm(hidden, hidden.shape[-1:])

    @torch.no_grad()
    def lessons(self, batches: Batches, count: int) -> Batch:
        """Windows with the teacher's `logits` and `features`."""
        taught = []
        for number, batch in enumerate(self.draw(batches, count)):
            if number % 2 == 0:
                self.rewording.apply(batch)
            logits, hidden = self.describe(batch)
            taught.append(batch | {"logits": logits, "features": ((hidden - self.mean) @ self.projection).half()})
        return {name: torch.cat([batch.pop(name) for batch in taught]) for name in list(taught[0])}

    def course(self, stages: list[Batches], steps: list[int], size: int) -> Iterator[Batch]:
        for batches, count in zip(stages, steps, strict=True):
            lessons = self.lessons(batches, math.ceil(count * size / REPEATS))
            for chosen in torch.randint(len(lessons["logits"]), (count, size), device=batches.device):
                yield {name: values[chosen] for name, values in lessons.items()}

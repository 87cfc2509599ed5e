"""A large encoder, fine-tuned on the labels, and its lessons: what it makes of windows that it has not seen."""

import math
from collections.abc import Iterator

import torch
import transformers as hf
from batches import Batch, Batches, read
from corpus import LABELS
from fitting import compile_layers, fit, freeze_in_bfloat16, label_loss
from vocabulary import Speller

PRETRAINED = "answerdotai/ModernBERT-large"
STEPS, BATCH, PEAK_RATE = 500, 32, 5e-5
# Later layers keep little but the label. This one, of 28, still describes the words.
DESCRIBING_LAYER, FEATURES = 20, 256
SAMPLE_WINDOWS = 256
# In a reworded lesson, this share of the words is drawn anew by the pretrained language model.
REWORDED, REWORDING_TEMPERATURE = 0.35, 1.2
WORD_START = "Ġ"


def speller() -> Speller:
    return Speller(hf.AutoTokenizer.from_pretrained(PRETRAINED).backend_tokenizer)


class Rewording:
    """The transcripts are few, and new text shows the student more of what the teacher knows."""

    def __init__(self, batches: Batches) -> None:
        self.model = hf.AutoModelForMaskedLM.from_pretrained(PRETRAINED, dtype=torch.bfloat16).to(batches.device)
        compile_layers(self.model.requires_grad_(False).model.layers)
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
        with torch.autocast(rows.device.type, torch.bfloat16):
            hidden = self.model.model(batch["teacher_ids"], batch["teacher_mask"]).last_hidden_state
            logits = self.model.decoder(self.model.head(hidden[places]))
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
        freeze_in_bfloat16(self.model)
        compile_layers(self.model.model.layers)
        self.rewording = Rewording(batches)

        # Hidden states are kept as their principal components.
        sample = torch.cat(
            [self.describe(b)[1][b["is_word"]] for b in self.draw(batches, math.ceil(SAMPLE_WINDOWS * scale))]
        )
        deviation, self.mean = torch.std_mean(sample, 0)
        variances, axes = torch.linalg.eigh(((sample - self.mean) / deviation).T.cov())
        self.projection = axes[:, -FEATURES:] / deviation[:, None] / variances[-FEATURES:].mean().sqrt()

    def draw(self, batches: Batches, count: int) -> Iterator[Batch]:
        count = math.ceil(count / BATCH) * BATCH
        self.next_seed += count
        return batches.of(range(self.next_seed - count, self.next_seed), BATCH)

    @torch.no_grad()
    def describe(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        logits, hidden = read(self.model, batch, "teacher", DESCRIBING_LAYER)
        # A few tokens and channels are thousands of times larger than the rest.
        return logits, torch.nn.functional.layer_norm(hidden, hidden.shape[-1:])

    @torch.no_grad()
    def lessons(self, batches: Batches, count: int, reworded: bool = False) -> Iterator[Batch]:
        """Batches of `count` windows in all, with the teacher's `logits` and `features`."""
        for batch in self.draw(batches, count):
            if reworded:
                self.rewording.apply(batch)
            logits, hidden = self.describe(batch)
            yield batch | {"logits": logits, "features": ((hidden - self.mean) @ self.projection).half()}

"""The detector's encoder: a small pretrained BERT with a pruned vocabulary, and what it learns from."""

import torch
import transformers as hf
from batches import Batch, read
from corpus import LABELS
from fitting import label_loss
from vocabulary import SPECIAL

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
# The last of its six layers serves sentence similarity, and costs a viewer time.
LAYERS, FROZEN_LAYERS = 5, 1
WINDOW = 384
# The shares of tokens that are masked, and swapped for one of the nearest in meaning.
MASKED_TOKENS, SWAPPED_TOKENS, NEIGHBOURS = 0.03, 0.06, 8
TEMPERATURE = 2
# Beside the teacher's opinion, which weighs 1.
LABEL_WEIGHT, FEATURE_WEIGHT = 0.3, 5


def pretrained_vocabulary() -> dict[str, int]:
    return hf.AutoTokenizer.from_pretrained(PRETRAINED).get_vocab()


def build(pieces: list[str], dropout: float = 0) -> hf.BertForTokenClassification:
    model = hf.BertForTokenClassification.from_pretrained(
        PRETRAINED,
        num_labels=len(LABELS),
        num_hidden_layers=LAYERS,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
        attn_implementation="eager",
    )
    rows, embeddings = pretrained_vocabulary(), model.bert.embeddings
    kept = embeddings.word_embeddings.weight[[rows[piece] for piece in pieces]]
    embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(kept.detach())
    return model


class Student(torch.nn.Module):
    """Its forward pass is the loss on a batch: against the labels, and the teacher too if the batch is a lesson."""

    def __init__(self, pieces: list[str], features: int, dropout: float) -> None:
        super().__init__()
        self.encoder = build(pieces, dropout)
        # So that words which training never sees stay near those that it does.
        self.encoder.bert.embeddings.requires_grad_(False)
        self.encoder.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.to_features = torch.nn.Linear(self.encoder.config.hidden_size, features)
        rows = self.encoder.get_input_embeddings().weight[len(SPECIAL) :]
        rows = torch.nn.functional.normalize(rows - rows.mean(0))
        nearest = [(some @ rows.T).topk(NEIGHBOURS + 1).indices[:, 1:] for some in rows.split(1024)]
        self.neighbours = torch.nn.Buffer(torch.cat(nearest) + len(SPECIAL))

    def blurred(self, ids: torch.Tensor) -> torch.Tensor:
        """So that no read is known by one word."""
        chance = torch.rand(ids.shape, device=ids.device).masked_fill(ids < len(SPECIAL), 1)
        swapped = self.neighbours[ids - len(SPECIAL), torch.randint_like(ids, NEIGHBOURS)]
        ids = swapped.where(chance < MASKED_TOKENS + SWAPPED_TOKENS, ids)
        return ids.masked_fill(chance < MASKED_TOKENS, SPECIAL.index("[UNK]"))

    def forward(self, batch: Batch) -> torch.Tensor:
        logits, hidden = read(self.encoder, batch | {"student_ids": self.blurred(batch["student_ids"])}, "student", -1)
        if "logits" not in batch:
            return label_loss(logits, batch)
        own, taught = ((of / TEMPERATURE).log_softmax(-1) for of in (logits, batch["logits"]))
        opinions = TEMPERATURE**2 * (taught.exp() * (taught - own)).sum(-1)
        described = (self.to_features(hidden) - batch["features"]).square().mean(-1)
        imitation = (opinions + FEATURE_WEIGHT * described) * batch["is_word"]
        return LABEL_WEIGHT * label_loss(logits, batch) + imitation.mean()

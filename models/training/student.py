"""The detector's encoder: a small pretrained BERT with a pruned vocabulary."""

from pathlib import Path

import torch
import transformers as hf
from corpus import LABELS
from vocabulary import SPECIAL

PRETRAINED = "sentence-transformers/all-MiniLM-L12-v2"
# Each layer of its twelve costs a viewer time, and 1.8 MB.
LAYERS, WINDOW = 8, 384
# The shares of tokens that are masked, and swapped for one of the nearest in meaning.
MASKED_TOKENS, SWAPPED_TOKENS, NEIGHBOURS = 0.03, 0.06, 8


def pretrained_vocabulary() -> dict[str, int]:
    return hf.AutoTokenizer.from_pretrained(PRETRAINED).get_vocab()


def build(pieces: list[str], dropout: float = 0, attention: str = "eager") -> hf.BertForTokenClassification:
    model = hf.BertForTokenClassification.from_pretrained(
        PRETRAINED,
        num_labels=len(LABELS),
        num_hidden_layers=LAYERS,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=0,
        attn_implementation=attention,
    )
    rows, embeddings = pretrained_vocabulary(), model.bert.embeddings
    kept = embeddings.word_embeddings.weight[[rows[piece] for piece in pieces]]
    embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(kept.detach(), freeze=False)
    return model


def save(pieces: list[str], encoder: torch.nn.Module, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.save({"pieces": pieces, "weights": encoder.state_dict()}, file)


class Blur(torch.nn.Module):
    """Masks and swaps a few tokens, so that no read is known by one word."""

    def __init__(self, encoder: hf.BertForTokenClassification) -> None:
        super().__init__()
        rows = encoder.get_input_embeddings().weight[len(SPECIAL) :].detach()
        rows = torch.nn.functional.normalize(rows - rows.mean(0))
        nearest = [(some @ rows.T).topk(NEIGHBOURS + 1).indices[:, 1:] for some in rows.split(1024)]
        self.neighbours = torch.nn.Buffer(torch.cat(nearest) + len(SPECIAL))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        chance = torch.rand(ids.shape, device=ids.device).masked_fill(ids < len(SPECIAL), 1)
        swapped = self.neighbours[ids - len(SPECIAL), torch.randint_like(ids, NEIGHBOURS)]
        ids = swapped.where(chance < MASKED_TOKENS + SWAPPED_TOKENS, ids)
        return ids.masked_fill(chance < MASKED_TOKENS, SPECIAL.index("[UNK]"))

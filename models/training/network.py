"""The detector's encoder: a pretrained MiniLM cut down to fit 25 MB."""

import torch
import transformers as hf
from corpus import LABELS

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS = 5
POSITIONS = 384


def pretrained_vocabulary() -> dict[str, int]:
    return hf.AutoTokenizer.from_pretrained(PRETRAINED).get_vocab()


def build(pieces: list[str]) -> hf.BertForTokenClassification:
    """Dropout is off: on a CPU it costs a third of a step, and the windows are garbled instead."""
    model = hf.BertForTokenClassification.from_pretrained(
        PRETRAINED,
        num_labels=len(LABELS),
        num_hidden_layers=LAYERS,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager",
    )
    rows = pretrained_vocabulary()
    embeddings = model.bert.embeddings
    kept = embeddings.word_embeddings.weight[[rows[piece] for piece in pieces]]
    embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(kept.detach())
    positions = embeddings.position_embeddings.weight[:POSITIONS]
    embeddings.position_embeddings = torch.nn.Embedding.from_pretrained(positions.detach())
    return model

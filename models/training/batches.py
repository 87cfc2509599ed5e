"""Windows as tensors. Teacher and student spell words differently, so all targets are kept by word."""

from collections.abc import Iterator

import numpy as np
import torch
from vocabulary import Speller
from windows import Windows, Word

Batch = dict[str, torch.Tensor]


def encode(words: list[Word], spellers: dict[str, Speller], length: int) -> dict[str, np.ndarray]:
    """As many words as fit every network's window. `firsts` is each word's first token, the only one read."""
    words = [word for word in words if all(speller.spell(word.text) for speller in spellers.values())]
    spelt = {name: [s.pauses[word.pause] + s.spell(word.text) for word in words] for name, s in spellers.items()}
    ends = {name: np.cumsum([len(ids) for ids in spelling]) for name, spelling in spelt.items()}
    words = words[: min(np.searchsorted(end, length - 2, side="right") for end in ends.values())]

    def padded(values: list, kind: type, filler: int = 0) -> np.ndarray:
        return np.array(values + [filler] * (length - len(values)), kind)

    row = {
        "labels": padded([word.label for word in words], np.int64),
        "weights": padded([word.weight for word in words], np.float32),
        "is_whole": padded([all(len(s.spell(word.text)) == 1 for s in spellers.values()) for word in words], bool),
        "is_word": padded([True] * len(words), bool),
    }
    for name, speller in spellers.items():
        ids = [speller.first, *(token for ids in spelt[name][: len(words)] for token in ids), speller.last]
        firsts = [1 + end - len(speller.spell(word.text)) for word, end in zip(words, ends[name], strict=False)]
        row[f"{name}_ids"] = padded(ids, np.int64, speller.pad)
        row[f"{name}_mask"] = padded([True] * len(ids), bool)
        row[f"{name}_firsts"] = padded(firsts, np.int64)
    return row


class Batches(torch.utils.data.Dataset):
    def __init__(self, windows: Windows, spellers: dict[str, Speller], device: torch.device) -> None:
        self.windows, self.spellers, self.device = windows, spellers, device

    def __getitem__(self, seed: int) -> dict[str, np.ndarray]:
        return encode(self.windows.draw(seed), self.spellers, self.windows.length)

    def of(self, seeds: range, size: int) -> Iterator[Batch]:
        # Only a large GPU outruns one process.
        workers = {"num_workers": 12, "multiprocessing_context": "fork"} if self.device.type == "cuda" else {}
        for batch in torch.utils.data.DataLoader(self, size, sampler=seeds, **workers):
            yield {name: values.to(self.device) for name, values in batch.items()}

    def in_order(self) -> Iterator[Batch]:
        """Each video from start to end, ungarbled, as one batch. A window of rare words may lose its last few."""
        step = self.windows.length * 3 // 4
        for video in self.windows.videos:
            stretches = (self.windows.words(video, at, at + step) for at in range(0, len(video.words), step))
            rows = [encode(words, self.spellers, self.windows.length) for words in stretches]
            yield {name: values.to(self.device) for name, values in torch.utils.data.default_collate(rows).items()}


def read(model: torch.nn.Module, batch: Batch, name: str, layer: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Each word's logits, and its hidden state after `layer`."""
    ids, mask, firsts = (batch[f"{name}_{part}"] for part in ("ids", "mask", "firsts"))
    with torch.autocast(ids.device.type, torch.bfloat16):
        output = model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
    logits, hidden = (of.take_along_dim(firsts[..., None], 1) for of in (output.logits, output.hidden_states[layer]))
    return logits.float(), hidden.float()

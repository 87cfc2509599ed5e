"""A small language model that learns to talk like the transcripts, and invents more for the teacher to label."""

import math
import re
from collections.abc import Iterator
from itertools import cycle, islice

import torch
import transformers as hf
from corpus import CONTENT, SELFPROMO, SPONSOR
from fitting import fit, freeze_in_bfloat16
from torch.nn.attention import SDPBackend, sdpa_kernel
from vocabulary import PAUSES
from windows import Windows, Word

PRETRAINED = "HuggingFaceTB/SmolLM2-360M"
# Few steps, so that it still knows subjects and products that the transcripts lack.
STEPS, BATCH, PEAK_RATE = 300, 24, 1.5e-4
TOKENS, TEMPERATURE = 448, 0.9
HEADINGS = {
    CONTENT: "A video's transcript:",
    SPONSOR: "A video's transcript, with a sponsor read:",
    SELFPROMO: "A video's transcript, with a plug for the creator's own goods:",
}
# A round of passages fills half the GPU's memory.
ROUND, ROUNDS = 2048, 11
KINDS_IN_TURN = [SPONSOR, SELFPROMO, CONTENT, SPONSOR, SPONSOR, CONTENT, SPONSOR]
MARKS = ["", *PAUSES]


def heading(words: list[Word]) -> str:
    labels = {word.label for word in words[: TOKENS * 3 // 4]}
    return HEADINGS[max(labels & HEADINGS.keys(), default=CONTENT)]


def as_text(words: list[Word]) -> str:
    """Bare words, with a mark for each pause."""
    return "".join(MARKS[word.pause] + " " + re.sub(r"[^\w'%$/\[-]", "", word.text.lower()) for word in words)


def as_words(text: str) -> list[Word]:
    """They weigh nothing, since only the teacher labels them."""
    return [Word(word, MARKS.index(mark), CONTENT, 0) for mark, word in re.findall(r"(\.\.\.|[.,]|) ([^\s.,]+)", text)]


class Writer:
    def __init__(self, windows: Windows, device: torch.device, scale: float) -> None:
        self.tokenizer = hf.AutoTokenizer.from_pretrained(PRETRAINED, pad_token="<|endoftext|>")
        self.model = hf.AutoModelForCausalLM.from_pretrained(PRETRAINED, dtype=torch.float32).to(device)
        steps = math.ceil(STEPS * scale)
        fit(self.model, (self.loss(windows, range(n * BATCH, (n + 1) * BATCH)) for n in range(steps)), steps, PEAK_RATE)
        freeze_in_bfloat16(self.model)

    def loss(self, windows: Windows, seeds: range) -> torch.Tensor:
        texts = [heading(words) + as_text(words) for words in map(windows.verbatim, seeds)]
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=TOKENS, return_tensors="pt")
        ids, mask = tokens.to(self.model.device).input_ids, tokens.attention_mask
        with torch.autocast(ids.device.type, torch.bfloat16):
            return self.model(input_ids=ids, labels=ids.where(mask == 1, -100), use_cache=False).loss

    def invent(self, scale: float) -> Iterator[str]:
        sampling = {"do_sample": True, "temperature": TEMPERATURE, "top_k": 0, "max_length": TOKENS}
        for kind in islice(cycle(KINDS_IN_TURN), math.ceil(ROUNDS * scale)):
            prompt = self.tokenizer([HEADINGS[kind]] * ROUND, return_tensors="pt").to(self.model.device)
            # cuDNN's attention would plan anew for every length.
            with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
                ids = self.model.generate(**prompt, **sampling, pad_token_id=self.tokenizer.pad_token_id)
            yield from self.tokenizer.batch_decode(ids[:, prompt.input_ids.shape[1] :], skip_special_tokens=True)


class InventedWindows(Windows):
    """Invented passages end to end, cut anywhere."""

    def __init__(self, real: Windows, passages: list[str]) -> None:
        super().__init__(real.videos, real.written, real.length)
        self.passages = passages

    def verbatim(self, seed: int) -> list[Word]:
        self.random.seed(seed)
        first, *rest = map(as_words, self.random.choices(self.passages, k=3))
        return sum(rest, first[self.random.randint(0, len(first)) :])

"""The pruned tokenizer, which makes punctuated and bare captions look alike."""

import re
from collections import Counter
from functools import cache

import numpy as np
from corpus import Video
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

# Nearly all that speech uses. Each row costs 1.5 kB of memory on the CPU.
SIZE = 16384
# Punctuation never survives the normalizer, so its pretrained rows are free to stand for pauses.
PAUSES = {",": 650, ".": 1200, "...": 3000}
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *PAUSES]
ALPHABET = re.compile(r"(##)?[a-z0-9]|[%$\[]")
# BERT's pieces are in order of frequency from this row on.
FIRST_RANKED_ROW = 1996
NORMALIZER = normalizers.Sequence(
    [
        normalizers.BertNormalizer(lowercase=True),
        normalizers.Replace("/", " slash "),
        normalizers.Replace(Regex(r"[^a-z0-9%$\[]+"), " "),
    ]
)


class Speller:
    """Words and pauses as one network's tokens. Both networks read the same bare words."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.pad, self.first, self.last = map(tokenizer.token_to_id, ["[PAD]", "[CLS]", "[SEP]"])
        self.pauses = [[], *([tokenizer.token_to_id(piece)] for piece in PAUSES)]
        self.spell = cache(self.encode)

    def encode(self, word: str) -> list[int]:
        bare = "".join(f" {part}" for part in NORMALIZER.normalize_str(word).split())
        return self.tokenizer.encode(bare, add_special_tokens=False).ids


def wordpiece(pieces: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece({piece: row for row, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = NORMALIZER
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def choose_pieces(pretrained: dict[str, int], videos: list[Video]) -> list[str]:
    """Every letter, then the pieces that most videos use, with a nod to those common in written English."""
    spell = Speller(wordpiece(sorted(pretrained, key=pretrained.__getitem__))).spell
    uses = Counter(piece for video in videos for piece in {p for word in set(video.words) for p in spell(word)})

    def worth(piece: str) -> tuple[float, str]:
        row = pretrained[piece]
        if ALPHABET.fullmatch(piece):
            return np.inf, piece
        return uses[row] + 20_000 / (max(row - FIRST_RANKED_ROW, 0) + 500), piece

    reachable = [piece for piece in pretrained if re.fullmatch(r"(##)?[a-z0-9]+|[%$\[]", piece)]
    return SPECIAL + sorted(reachable, key=worth, reverse=True)[: SIZE - len(SPECIAL)]


def pauses_before(starts: np.ndarray) -> np.ndarray:
    """For each word, how many of the pause lengths it waited out. The first word follows the longest pause."""
    intervals = np.diff(np.round(starts * 1000), prepend=-np.inf)
    return np.searchsorted(list(PAUSES.values()), intervals, side="right")

"""The pruned tokenizer, which makes punctuated and bare captions look alike."""

import re
from collections import Counter

import numpy as np
from corpus import Video
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

# As many rows as fit beside the layers in 25 MB.
SIZE = 8576
# Punctuation never survives the normalizer, so its pretrained rows are free to stand for pauses.
PAUSES = {",": 650, ".": 1200, "...": 3000}
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *PAUSES]
ALPHABET = re.compile(r"(##)?[a-z0-9]|[%$\[]")
# BERT's pieces are in order of frequency from this row on.
FIRST_RANKED_ROW = 1996


def wordpiece(rows: dict[str, int]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(rows, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.BertNormalizer(lowercase=True),
            normalizers.Replace("/", " slash "),
            normalizers.Replace(Regex(r"[^a-z0-9%$\[]+"), " "),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def encode_words(tokenizer: Tokenizer, videos: list[Video]) -> dict[str, list[int]]:
    words = sorted({word for video in videos for word in video.words})
    return {word: tokenizer.encode(word).ids for word in words}


def choose_pieces(pretrained: dict[str, int], videos: list[Video]) -> list[str]:
    """Every letter, then the pieces that most videos use, with a nod to those common in written English."""
    ids = encode_words(wordpiece(pretrained), videos)
    uses = Counter(piece for video in videos for piece in {p for word in set(video.words) for p in ids[word]})

    def worth(piece: str) -> tuple[float, str]:
        row = pretrained[piece]
        if ALPHABET.fullmatch(piece):
            return np.inf, piece
        return uses[row] + 20_000 / (max(row - FIRST_RANKED_ROW, 0) + 500), piece

    reachable = [piece for piece in pretrained if re.fullmatch(r"(##)?[a-z0-9]+|[%$\[]", piece)]
    return SPECIAL + sorted(reachable, key=worth, reverse=True)[: SIZE - len(SPECIAL)]


def pause_ids(starts: np.ndarray) -> np.ndarray:
    """The pause token before each word, or 0. The first word follows the longest pause."""
    intervals = np.diff(np.round(starts * 1000), prepend=-np.inf)
    ids = np.array([0, *(SPECIAL.index(piece) for piece in PAUSES)])
    return ids[np.searchsorted(list(PAUSES.values()), intervals, side="right")]

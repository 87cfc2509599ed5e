"""Draws training windows: across real edges, with reads moved between videos, and of plain content."""

import random
import re
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from corpus import CONTENT, Video, written_reads
from tokenizers import Tokenizer
from vocabulary import SPECIAL, encode_words, pause_ids

CLS, SEP = SPECIAL.index("[CLS]"), SPECIAL.index("[SEP]")
# Content that sounds like selling: reviews, outros, calls to subscribe.
SALES_TALK = re.compile(r"links?|description|subscribe|price|buy|free|website|app|discount|available|support|\$\d+")
# A word that content uses less often than this may be a brand's name.
NAME_COUNT = 25
RENAMED_WINDOWS, PAUSELESS_WINDOWS = 0.5, 0.2
DROPPED_WORDS, MISHEARD_WORDS = 0.04, 0.04


class Word(NamedTuple):
    text: str
    pause: int
    label: int
    weight: float


class Windows:
    def __init__(self, videos: list[Video], tokenizer: Tokenizer, length: int, seed: int) -> None:
        self.random = random.Random(seed)
        self.length = length
        self.videos, self.written = videos, written_reads()
        self.ids = encode_words(tokenizer, videos + self.written)
        self.pauses = {video.id: pause_ids(video.starts) for video in videos + self.written}
        self.decoys = [(video, decoy) for video in videos for decoy in video.decoys]
        self.reads = [(video, read) for video in videos for read in video.reads]
        # A few channels with a set formula hold many of the reads.
        self.read_odds = list(accumulate(video.group_size**-0.25 for video, _ in self.reads))
        self.video_odds = list(accumulate(len(video.words) ** 0.5 * video.group_size**-0.25 for video in videos))
        content = [(v, np.flatnonzero((v.labels == CONTENT) & (v.weights > 0)).tolist()) for v in videos]
        self.counts = Counter(video.words[at] for video, places in content for at in places)
        self.names = [word for word in self.ids if self.counts[word] < NAME_COUNT and self.ids[word]]
        selling = set(filter(SALES_TALK.fullmatch, self.ids))
        self.sales_talk = [(video, at) for video, places in content for at in places if video.words[at] in selling]

    def batch(self, size: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Token ids, labels and loss weights."""
        shares = {
            self.across_edge: 37,
            self.moved_read: 14,
            self.written_read: 4,
            self.content: 24,
            self.selling_content: 11,
            self.decoy: 4,
            self.moved_content: 6,
        }
        draws = self.random.choices(list(shares), list(shares.values()), k=size)
        rows = torch.tensor([self.encode(self.garble(draw())) for draw in draws])
        return rows[..., 0].long(), rows[..., 1].long(), rows[..., 2]

    def words(self, video: Video, start: int, stop: int) -> list[Word]:
        span = slice(max(start, 0), stop)
        columns = (column[span].tolist() for column in (self.pauses[video.id], video.labels, video.weights))
        return list(map(Word, video.words[span], *columns))

    def around(self, video: Video, at: int) -> list[Word]:
        """More than a window of words, with word `at` somewhere in the first window's worth."""
        reach = self.length * 3 // 4
        start = min(at - self.random.randrange(reach), len(video.words) - reach)
        return self.words(video, start, max(start, 0) + self.length)

    def any_read(self) -> tuple[Video, range]:
        return self.random.choices(self.reads, cum_weights=self.read_odds)[0]

    def across_edge(self) -> list[Word]:
        video, read = self.any_read()
        return self.around(video, self.random.choice([read.start, read.start, read.stop, self.random.choice(read)]))

    def content(self) -> list[Word]:
        video = self.random.choices(self.videos, cum_weights=self.video_odds)[0]
        return self.around(video, self.random.randrange(len(video.words)))

    def selling_content(self) -> list[Word]:
        return self.around(*self.random.choice(self.sales_talk))

    def decoy(self) -> list[Word]:
        video, decoy = self.random.choice(self.decoys)
        return self.around(video, self.random.choice(decoy))

    def written_read(self) -> list[Word]:
        video = self.random.choice(self.written)
        opening, *rest = self.words(video, 0, len(video.words))
        return self.splice([opening._replace(pause=self.random.choice(self.content()).pause), *rest])

    def moved_read(self) -> list[Word]:
        video, read = self.any_read()
        return self.splice(self.words(video, read.start, read.stop))

    def moved_content(self) -> list[Word]:
        """So that a change of subject alone does not pass for a read."""
        return self.splice(self.content()[: self.random.randint(20, 150)])

    def splice(self, guest: list[Word]) -> list[Word]:
        host = self.content()
        while any(word.label != CONTENT or not word.weight for word in host):
            host = self.content()
        cut = self.random.randint(-len(guest) // 2, self.length * 5 // 8)
        return guest[-cut:] + host if cut < 0 else host[:cut] + guest + host[cut:]

    def garble(self, words: list[Word]) -> list[Word]:
        """Other names, recognition errors and tracks without word times, so that no read is learnt by heart."""
        chance = self.random.random
        renamed = {}
        if chance() < RENAMED_WINDOWS:
            rare = sorted({word.text for word in words if self.counts[word.text] < NAME_COUNT})
            renamed = {text: self.random.choice(self.names) for text in rare if chance() < 0.5}
        keep_pauses = chance() >= PAUSELESS_WINDOWS
        garbled = []
        for text, pause, label, weight in words:
            heard = self.random.choice(words).text if chance() < MISHEARD_WORDS else text
            if chance() >= DROPPED_WORDS:
                garbled.append(Word(renamed.get(heard, heard), pause * keep_pauses, label, weight))
        return garbled

    def encode(self, words: list[Word]) -> list[tuple[int, int, float]]:
        """Only a word's first token is scored, as only it is read."""
        tokens = [(CLS, CONTENT, 0.0)]
        for text, pause, label, weight in words:
            if pause:
                tokens.append((pause, CONTENT, 0.0))
            tokens += [(token, label, 0.0 if k else weight) for k, token in enumerate(self.ids[text])]
        tokens = [*tokens[: self.length - 1], (SEP, CONTENT, 0.0)]
        return tokens + [(0, CONTENT, 0.0)] * (self.length - len(tokens))

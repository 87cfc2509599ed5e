"""Draws training windows: across real edges, with reads moved between videos, and of plain content."""

import random
import re
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from corpus import CONTENT, Video
from vocabulary import pauses_before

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
    def __init__(self, videos: list[Video], written: list[Video], length: int) -> None:
        self.random = random.Random()
        self.length = length
        self.videos, self.written = videos, written
        self.written_reads = [(video, read) for video in self.written for read in video.reads]
        self.pauses = {video.id: pauses_before(video.starts) for video in videos + self.written}
        self.decoys = [(video, decoy) for video in videos for decoy in video.decoys]
        self.reads = [(video, read) for video in videos for read in video.reads]
        # A few channels with a set formula hold many of the reads.
        self.read_odds = list(accumulate(video.group_size**-0.25 for video, _ in self.reads))
        self.video_odds = list(accumulate(len(video.words) ** 0.5 * video.group_size**-0.25 for video in videos))
        content = [(v, np.flatnonzero((v.labels == CONTENT) & (v.weights > 0)).tolist()) for v in videos]
        self.counts = Counter(video.words[at] for video, places in content for at in places)
        known = sorted({word for video in videos + self.written for word in video.words})
        self.names = [word for word in known if self.counts[word] < NAME_COUNT and word.isalpha()]
        selling = set(filter(SALES_TALK.fullmatch, known))
        self.sales_talk = [(video, at) for video, places in content for at in places if video.words[at] in selling]

    def draw(self, seed: int) -> list[Word]:
        return self.garble(self.verbatim(seed))

    def verbatim(self, seed: int) -> list[Word]:
        self.random.seed(seed)
        shares = {
            self.across_edge: 29,
            self.moved_read: 10,
            self.written_passage: 22,
            self.written_read: 2,
            self.content: 20,
            self.selling_content: 11,
            self.decoy: 2,
            self.moved_content: 4,
        }
        return self.random.choices(list(shares), list(shares.values()))[0]()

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

    def written_passage(self) -> list[Word]:
        video = self.random.choice(self.written)
        opening, *rest = self.words(video, 0, len(video.words))
        return self.splice([opening._replace(pause=self.random.randrange(2)), *rest])

    def written_read(self) -> list[Word]:
        video, read = self.random.choice(self.written_reads)
        return self.splice(self.words(video, read.start, read.stop))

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

"""Labelled transcripts: reading them, and what each word teaches."""

import csv
import gzip
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from zlib import crc32

import numpy as np

LABELS = ["O", "B-SPONSOR", "I-SPONSOR", "B-SELFPROMO", "I-SELFPROMO"]
CONTENT, SPONSOR, SELFPROMO = 0, 2, 4
CATEGORIES = {"sponsor": SPONSOR, "selfpromo": SELFPROMO}
# Crowd edges are a word or two off, so "B" covers a read's first few words.
OPENING_WORDS = 3
EDGE_WORDS, EDGE_WEIGHT = 4, 2.5
# The labels miss many reads, so the words around an unlabelled sponsor phrase teach nothing.
DOUBT_BEFORE_S, DOUBT_AFTER_S = 40, 60
# A label this short is a logo on screen unless its words say otherwise.
MIN_READ_WORDS = 15
# The data's own split sends larger groups to `train`, so only smaller ones resemble unseen channels.
MAX_HELD_OUT_GROUP = 10
PAID = re.compile(r"sponsor|brought to you|made possible|supported by|partner|\bcode\b|free trial|% off")
OWN_GOODS = re.compile(
    r"patreon|patrons|\bmerch|shirts?\b|hoodies?\b|\bsubscrib|(?<!app )(?<!play )\bstore\b"
    r"|\b(my|our) (shop|book|course)|\bwe (have|made) an? (official|podcast|show)|\bmy u2|\bour brand.new"
)
TAG = re.compile(r"<(?P<closing>/?)(?P<category>sponsor|selfpromo)>")
HERE = Path(__file__).parent


@dataclass
class Video:
    id: str
    words: list[str]
    starts: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    reads: list[range]
    # Content that an earlier detector took for a read.
    decoys: list[range] = field(default_factory=list)
    group_size: int = 1
    held_out: bool = False


def read_rows(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def timed_words(cues: list) -> list[tuple[str, float, float]]:
    """Words that share a cue are spread evenly over it."""
    words = []
    for start, end, text in cues:
        parts = text.split()
        step = (end - start) / max(len(parts), 1)
        words += [(part, start + k * step, start + (k + 1) * step) for k, part in enumerate(parts)]
    return words


def label(row: dict, extras: list[dict]) -> Video:
    """A video with its crowd labels, and its rows of extra_labels.csv."""
    words, start_times, end_times = zip(*timed_words(row["cues"]), strict=True)
    starts = np.array(start_times)
    middles = (starts + np.array(end_times)) / 2
    video = Video(row["id"], list(words), starts, np.zeros(len(words), int), np.ones(len(words)), [])
    for at in row["unlabelled_phrase_times"]:
        if not any(extra["label"] != "unsure" and extra["start"] <= at <= extra["end"] for extra in extras):
            video.weights[(starts > at - DOUBT_BEFORE_S) & (starts < at + DOUBT_AFTER_S)] = 0
    for extra in extras:
        span = range(*np.searchsorted(starts, [extra["start"] - 0.005, extra["end"]]))
        if extra["label"] == "unsure":
            video.weights[span] = 0
        elif extra["label"] == "content":
            video.decoys.append(span)
        else:
            add_read(video, span, CATEGORIES[extra["label"]])
    for segment in row["segments"]:
        inside = np.flatnonzero((middles >= segment["start"]) & (middles < segment["end"]))
        if len(inside):
            add_crowd_read(video, range(inside[0], inside[-1] + 1))
    return video


def add_crowd_read(video: Video, read: range) -> None:
    """The crowd's labels have one category: a read of the creator's own goods that names no payer gets the other."""
    text = " ".join(video.words[read.start : read.stop]).lower()
    paid = PAID.search(text)
    if len(read) < MIN_READ_WORDS and not paid:
        video.weights[read] = 0
    else:
        add_read(video, read, SELFPROMO if OWN_GOODS.search(text) and not paid else SPONSOR)


def add_read(video: Video, read: range, category: int) -> None:
    video.labels[read] = category
    video.labels[read[:OPENING_WORDS]] -= 1
    video.weights[read] = 1
    for edge in (read.start, read.stop):
        video.weights[max(edge - EDGE_WORDS, 0) : edge + EDGE_WORDS] = EDGE_WEIGHT
    video.reads.append(read)


def extra_labels() -> dict[str, list[dict]]:
    """Model-labelled: the stretches of `train` outside every crowd label that an earlier detector flagged."""
    extras = defaultdict(list)
    with (HERE / "extra_labels.csv").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            extras[row["video"]].append({**row, "start": float(row["start"]), "end": float(row["end"])})
    return extras


def written_passages() -> list[Video]:
    """Model-written, with invented brands: kinds of read, plug and harmless sales talk that the transcripts lack."""
    lines = [line for file in sorted(HERE.glob("written/*.txt")) for line in file.read_text("utf-8").splitlines()]
    return [parse_passage(number, line.split()) for number, line in enumerate(lines)]


def parse_passage(number: int, tagged: list[str]) -> Video:
    words: list[str] = []
    reads = []
    for word in tagged:
        if not (tag := TAG.fullmatch(word)):
            words.append(word)
        elif not tag["closing"]:
            opened = len(words)
        else:
            reads.append((range(opened, len(words)), CATEGORIES[tag["category"]]))
    # Speakers often breathe after a sentence, sometimes after a comma, and seldom elsewhere.
    breath_odds = np.array([0.6 if word[-1] in ".?!" else 0.2 if word[-1] == "," else 0.04 for word in words[:-1]])
    random = np.random.default_rng(number)
    intervals = np.where(
        random.random(len(breath_odds)) < breath_odds, 0.65 + random.exponential(0.4, len(words) - 1), 0.3
    )
    # Bare, as the transcripts are, or a capital would make a word look as rare as a brand.
    bare = [word.lower().strip('.,?!:;"') for word in words]
    video = Video(
        f"written-{number}", bare, np.cumsum([0, *intervals]), np.zeros(len(words), int), np.ones(len(words)), []
    )
    for read, category in reads:
        add_read(video, read, category)
    return video


def channel_groups(videos: list[Video]) -> list[list[Video]]:
    """Channels are unknown; videos that share two runs of ten words are taken to share one."""
    holders = defaultdict(list)
    for index, video in enumerate(videos):
        for gram in {hash(gram) for gram in zip(*(video.words[k:] for k in range(10)), strict=False)}:
            holders[gram].append(index)
    shared = Counter(pair for indexes in holders.values() for pair in combinations(indexes, 2))
    group_of = np.arange(len(videos))
    for (a, b), count in shared.items():
        if count >= 2:
            low, high = sorted((group_of[a], group_of[b]))
            group_of[group_of == high] = low
    return [[videos[index] for index in np.flatnonzero(group_of == group)] for group in np.unique(group_of)]


def load_training_videos(data: Path) -> list[Video]:
    """A fifth of the small groups are marked as held out, for choosing the decoder's settings."""
    extras = extra_labels()
    videos = [label(row, extras[row["id"]]) for row in read_rows(data / "train.jsonl.gz")]
    for group in channel_groups(videos):
        held_out = len(group) <= MAX_HELD_OUT_GROUP and crc32(group[0].id.encode()) % 5 == 0
        for video in group:
            video.group_size, video.held_out = len(group), held_out
    return videos

"""Run `skipline analyze` on a labelled set, and score its segments against the crowd's."""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from corpus import load_training_videos, read_rows

MATCH_IOU = 0.3
MIN_SPOKEN_CUES = 3
EXCUSED_WITHIN_S = 15


@dataclass
class Verdict:
    """A segment that was found, the label it matches if any, and its seconds outside every label."""

    found: dict
    label: dict | None
    lost_s: float


def rows_of(data: Path, name: str) -> list[dict]:
    if name != "held-out":
        return read_rows(data / f"{name}.jsonl.gz")
    held_out = {video.id for video in load_training_videos(data) if video.held_out}
    return [row for row in read_rows(data / "train.jsonl.gz") if row["id"] in held_out]


def as_json3(row: dict) -> str:
    events = [
        {"tStartMs": round(1000 * start), "dDurationMs": round(1000 * (end - start)), "segs": [{"utf8": text}]}
        for start, end, text in row["cues"]
    ]
    return json.dumps({"events": events})


def analyze(rows: list[dict], skipline: str, model: str) -> list[list[dict]]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.json3") for number in range(len(rows))]
        for file, row in zip(files, rows, strict=True):
            file.write_text(as_json3(row))
        command = [skipline, "analyze", "--format", "json", "--no-cache", "--model", model, *map(str, files)]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    analyses = [json.loads(line) for line in output.splitlines()]
    if substitute := next((a for a in analyses if a["model"] == "builtin" != model), None):
        raise SystemExit(f"{model} did not run: {' '.join(substitute['notes'])}")
    return [analysis["segments"] for analysis in analyses]


def length(span: dict) -> float:
    return span["end"] - span["start"]


def shared_seconds(a: dict, b: dict) -> float:
    return max(min(a["end"], b["end"]) - max(a["start"], b["start"]), 0)


def spoken_labels(row: dict) -> list[dict]:
    """No transcript can show a label in which nothing is said."""
    cues_in = [sum(label["start"] <= cue[0] < label["end"] for cue in row["cues"]) for label in row["segments"]]
    return [label for label, cues in zip(row["segments"], cues_in, strict=True) if cues >= MIN_SPOKEN_CUES]


def judge(row: dict, segments: list[dict]) -> list[Verdict]:
    """An unmatched segment near a sponsor phrase that the labels miss gets no verdict."""
    unmatched, verdicts = spoken_labels(row), []
    for found in segments:
        shares = [shared_seconds(found, label) for label in unmatched]
        ious = [s / (length(found) + length(label) - s) for s, label in zip(shares, unmatched, strict=True)]
        match = unmatched.pop(ious.index(max(ious))) if max(ious, default=0) >= MATCH_IOU else None
        distances = [max(found["start"] - at, at - found["end"]) for at in row["unlabelled_phrase_times"]]
        if match or all(distance > EXCUSED_WITHIN_S for distance in distances):
            labelled_s = sum(shared_seconds(found, label) for label in row["segments"])
            verdicts.append(Verdict(found, match, length(found) - labelled_s))
    return verdicts


def figures(rows: list[dict], segments: list[list[dict]]) -> dict[str, float]:
    verdicts = [verdict for row, found in zip(rows, segments, strict=True) for verdict in judge(row, found)]
    labels = sum(len(spoken_labels(row)) for row in rows)
    pairs = [(verdict.found, verdict.label) for verdict in verdicts if verdict.label]
    start_errors, end_errors = ([abs(a[edge] - b[edge]) for a, b in pairs] or [0] for edge in ("start", "end"))
    hours = sum(row["cues"][-1][1] for row in rows) / 3600
    return {
        "segments": len(verdicts),
        "f1": 2 * len(pairs) / (len(verdicts) + labels),
        "precision": len(pairs) / max(len(verdicts), 1),
        "recall": len(pairs) / labels,
        "start_error_mean_s": fmean(start_errors),
        "start_error_median_s": median(start_errors),
        "end_error_mean_s": fmean(end_errors),
        "content_lost_s_per_hour": sum(verdict.lost_s for verdict in verdicts) / hours,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("set", choices=["dev", "podcasts", "held-out"])
    parser.add_argument("--skipline", default="skipline", help="the program to run")
    parser.add_argument("--model", default="builtin", help="as for `skipline analyze`")
    parser.add_argument("--save", type=Path, help="write each video's segments here, one JSON row a video")
    args = parser.parse_args()

    rows = rows_of(args.data, args.set)
    segments = analyze(rows, args.skipline, args.model)
    if args.save:
        saved = [{"id": row["id"], "segments": found} for row, found in zip(rows, segments, strict=True)]
        args.save.write_text("".join(json.dumps(row) + "\n" for row in saved))
    selections = {"all": segments, "confident": [[s for s in found if s["confident"]] for found in segments]}
    for score in (0.85, 0.9, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99):
        selections[f"score >= {score}"] = [[s for s in found if s["score"] >= score] for found in segments]
    for name, selected in selections.items():
        print(json.dumps({"of": name} | {key: round(value, 3) for key, value in figures(rows, selected).items()}))


if __name__ == "__main__":
    main()

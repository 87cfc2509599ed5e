"""Gathers the licence texts of the crates that go into the binary."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
INTRODUCTION = """\
Skipline contains the Rust standard library (MIT OR Apache-2.0), SQLite (public domain) and the crates below.
Each crate's source is on crates.io under its name and version. A crate that ships no licence text is listed with its
authors, and the standard terms in LICENSE-MIT or LICENSE-APACHE apply to it.
"""


def texts(package: dict[str, Any]) -> set[str]:
    """Also those in subfolders, which belong to code or data that the crate has taken in."""
    files = [path for path in Path(package["manifest_path"]).parent.rglob("*") if path.is_file()]
    found = [path for path in files if path.suffix != ".rs" and any(map(LICENCE_FILE.match, path.parts[-2:]))]
    return {path.read_text(encoding="utf-8", errors="replace").strip() for path in found}


def notices(packages: list[dict[str, Any]], tree: str) -> str:
    """`packages` is from `cargo metadata`, which also has crates that are never built; `cargo tree` has not."""
    built = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    index, users = [], defaultdict(list)
    for package in sorted(packages, key=lambda package: package["name"]):
        title = f"{package['name']} v{package['version']}"
        if title not in built or not package["source"]:
            continue
        own_texts = sorted(texts(package))
        if not own_texts and not package["license"]:
            raise SystemExit(f"{title} states no licence")
        credit = ", ".join(filter(None, [*package["authors"], package["repository"]]))
        index.append(f"{title}: {package['license'] or 'see below'}" + ("" if own_texts else f"; by {credit}"))
        for text in own_texts:
            users[text].append(title)
    sections = [f"{', '.join(titles)}\n\n{text}" for text, titles in users.items()]
    return f"\n\n{'=' * 80}\n".join([INTRODUCTION + "\n" + "\n".join(index), *sections]) + "\n"

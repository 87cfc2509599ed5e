#!/usr/bin/env python3
"""Builds this machine's release archive and both browser stores' zips."""

import argparse
import hashlib
import json
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import licences

ROOT = Path(__file__).resolve().parent.parent
DOCUMENTS = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"]
COMPLETIONS = {"bash": "skipline.bash", "zsh": "_skipline", "fish": "skipline.fish", "powershell": "skipline.ps1"}
# What the one manifest holds for the other browser. A store gives out its own id, and Chrome's refuses a `key`.
FOREIGN_KEYS = {
    "chrome": ["key", "browser_specific_settings", "background.scripts"],
    "firefox": ["key", "minimum_chrome_version", "background.service_worker"],
}


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def build() -> Path:
    messages = output("cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics")
    return Path(next(filter(None, (json.loads(line).get("executable") for line in messages.splitlines()))))


def archive(binary: Path, name: str, target: str, out: Path) -> Path:
    is_windows = "windows" in target
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        (folder / "completions").mkdir(parents=True)
        shutil.copy(binary, folder / ("skipline.exe" if is_windows else "skipline"))
        for document in DOCUMENTS:
            shutil.copy(ROOT / document, folder)
        shutil.copytree(ROOT / "docs", folder / "docs")
        shutil.copy(ROOT / "models" / "builtin" / "README.md", folder / "LICENSE-DETECTOR.md")
        scorer_terms = (ROOT / "linebreak" / "weights" / "README.md").read_bytes()
        (folder / "LICENSE-LINE-SCORER.md").write_bytes(scorer_terms.replace(b"](../../", b"]("))
        for shell, file in COMPLETIONS.items():
            (folder / "completions" / file).write_bytes(output(binary, "completions", shell).encode())
        metadata = output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target)
        tree = output("cargo", "tree", "--locked", "--target", target, "--edges=normal", "--prefix=none")
        notices = licences.notices(json.loads(metadata)["packages"], tree)
        (folder / "THIRD-PARTY-LICENSES.txt").write_bytes(notices.encode())
        path = Path(shutil.make_archive(str(out / name), "zip" if is_windows else "gztar", scratch, name))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    Path(f"{path}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())
    return path


def store_manifest(store: str) -> dict[str, Any]:
    manifest = json.loads((ROOT / "extension" / "manifest.json").read_bytes())
    for key in FOREIGN_KEYS[store]:
        section, _, name = key.rpartition(".")
        (manifest[section] if section else manifest).pop(name, None)
    return manifest


def store_zip(store: str, path: Path) -> Path:
    source = ROOT / "extension"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.writestr("manifest.json", json.dumps(store_manifest(store), indent=2))
        for file in sorted(source.rglob("*")):
            name = file.relative_to(source).as_posix()
            if file.is_file() and name != "manifest.json" and not name.endswith(".d.ts") and "/." not in f"/{name}":
                bundle.write(file, name)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="package this build of skipline instead of making a release build")
    parser.add_argument("--target", help="the binary's target triple (default: this machine's)")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    args = parser.parse_args()
    if args.target and not args.binary:
        parser.error("--target describes a --binary")

    binary = args.binary.resolve() if args.binary else build()
    target = args.target or output("rustc", "--print", "host-tuple").strip()
    prefix = "-".join(output(binary, "--version").split())
    out = args.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    print(archive(binary, f"{prefix}-{target}", target, out))
    print(shutil.copy(ROOT / "installer" / ("install.ps1" if "windows" in target else "install.sh"), out))
    for store in FOREIGN_KEYS:
        print(store_zip(store, out / f"{prefix}-{store}.zip"))


if __name__ == "__main__":
    main()

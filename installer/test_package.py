"""Packages a built binary (SKIPLINE_BINARY, else the debug build) and installs from the archive into a new home."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("SKIPLINE_BINARY", ROOT / "target/debug/skipline")


def package(out, *options):
    command = [sys.executable, ROOT / "installer/package.py", "--binary", BINARY, "--out", out, *options]
    return [Path(line) for line in subprocess.check_output(command, encoding="utf-8").splitlines()]


class Packages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dist = Path(cls.enterClassContext(tempfile.TemporaryDirectory(" [dist]")))
        cls.archive, cls.script, cls.chrome, cls.firefox = package(cls.dist)

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(" Zoë 李")))
        self.command = self.home / ".local/bin/skipline"

    def run_at_home(self, *command):
        environment = {"HOME": str(self.home), "PATH": os.defpath, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        return subprocess.run(command, env=environment, cwd=self.home, capture_output=True, encoding="utf-8")

    def check_script(self, script, archive, digest_option):
        refused = self.run_at_home(*script, archive, digest_option, "0" * 64, "--no-models")
        self.assertIn("Nothing was installed", refused.stderr)
        self.assertEqual((refused.returncode, self.command.exists()), (1, False))

        installed = self.run_at_home(*script, archive, "--no-models", "--profile-dir", "my browser")
        self.assertEqual(installed.returncode, 0, installed.stderr)
        self.assertTrue((self.home / "my browser/NativeMessagingHosts/org.skipline.host.json").exists())
        example = shutil.copy(ROOT / "examples/sourdough.en.json3", self.home)
        analysis = self.run_at_home(self.command, "analyze", example, "--format", "json")
        self.assertEqual(json.loads(analysis.stdout)["segments"][0]["category"], "sponsor")

    def test_install_sh_checks_the_digest_and_gives_a_working_command(self):
        self.check_script(["sh", self.script], self.archive, "--sha256")

    @unittest.skipUnless(shutil.which("pwsh"), "needs PowerShell")
    def test_install_ps1_does_the_same(self):
        archive, script, *_ = package(self.dist, "--target", "x86_64-pc-windows-msvc")
        self.check_script([shutil.which("pwsh"), "-NoProfile", "-File", script], archive, "-Sha256")

    def test_an_archive_without_its_digest_is_refused(self):
        lone = shutil.copy(self.archive, self.home)
        self.assertIn("is missing", self.run_at_home("sh", self.script, lone, "--no-models").stderr)
        self.assertFalse(self.command.exists())

    def test_the_archive_has_the_licences_of_what_is_linked(self):
        with tarfile.open(self.archive) as archive:
            notices = archive.extractfile(self.archive.name.replace(".tar.gz", "/THIRD-PARTY-LICENSES.txt")).read()
            for weights in ["DETECTOR", "LINE-SCORER"]:
                terms = archive.extractfile(self.archive.name.replace(".tar.gz", f"/LICENSE-{weights}.md")).read()
                self.assertIn(b"CC BY-NC", terms)
        for expected in [b"\nwgpu v", b"\nring v", b"\nrten v", b"Permission is hereby granted", b"UNICODE LICENSE"]:
            self.assertIn(expected, notices)
        self.assertNotIn(b"\nproptest v", notices)

    def test_store_zips_hold_what_install_unpacks_and_a_manifest_for_one_browser(self):
        self.run_at_home(BINARY, "install", "--no-models")
        unpacked = next(self.home.rglob("extension"))
        names = {file.relative_to(unpacked).as_posix() for file in unpacked.rglob("*") if file.is_file()}
        for path, starts_with in [(self.chrome, "service_worker"), (self.firefox, "scripts")]:
            with zipfile.ZipFile(path) as bundle:
                self.assertEqual(set(bundle.namelist()), names)
                manifest = json.loads(bundle.read("manifest.json"))
            self.assertNotIn("key", manifest)
            self.assertEqual(manifest["background"].keys() - {"type"}, {starts_with})
            self.assertEqual("browser_specific_settings" in manifest, path == self.firefox)


if __name__ == "__main__":
    unittest.main(verbosity=2)

//! `install`, `doctor`, `models` and `uninstall` as a user runs them, in a home folder of their own.
// Windows finds a user's folders without the environment, so a test there would change the real ones.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::{fs, thread};

use serde_json::Value;
use sha2::{Digest, Sha256};
use skipline::messaging::frame::{self, Frame};
use skipline_installer::{CHROMIUM_IDS, FIREFOX_ID};
use tempfile::TempDir;

const BUILT: &str = env!("CARGO_BIN_EXE_skipline");
const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/sourdough.en.json3");

struct User {
    folder: TempDir,
    /// The hub's stand-in, which refuses everything, and the first line of each request to it.
    hub: String,
    requests: mpsc::Receiver<String>,
}

impl User {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                sender.send(lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().remove(0)).unwrap();
                stream.write_all(b"HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n").unwrap();
            }
        });
        Self { folder: TempDir::with_prefix("Zoë 李 ").unwrap(), hub, requests }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn installed(&self) -> PathBuf {
        self.path("my data/bin/skipline")
    }

    /// Without `SKIPLINE_HOME`, as a browser starts the host.
    fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.path("")).env_clear();
        command.env("HOME", self.folder.path()).env("HF_ENDPOINT", &self.hub);
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.command(BUILT, arguments).env("SKIPLINE_HOME", "my data").output().unwrap()
    }

    fn succeed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn install(&self) -> String {
        self.succeed(&["install", "--no-models", "--profile-dir", "profile"])
    }

    fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }

    fn is_empty(&self) -> bool {
        fs::read_dir(self.path("")).unwrap().next().is_none()
    }

    /// Each failed check as `subject: detail`, and the whole report.
    fn failures(&self) -> (Vec<String>, String) {
        let output = self.run(&["doctor", "--json", "--device", "cpu"]);
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let failed = report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "failed");
        let line = |check: &Value| {
            assert!(check["fix"].is_string());
            format!("{}: {}", check["subject"].as_str().unwrap(), check["detail"].as_str().unwrap())
        };
        let failures: Vec<_> = failed.map(line).collect();
        assert_eq!(output.status.success(), failures.is_empty());
        (failures, report.to_string())
    }
}

#[test]
fn the_allowed_id_is_the_one_that_chromium_derives_from_the_extensions_key() {
    use base64::prelude::*;
    let manifest: Value = serde_json::from_str(include_str!("../../extension/manifest.json")).unwrap();
    let digest = Sha256::digest(BASE64_STANDARD.decode(manifest["key"].as_str().unwrap()).unwrap());
    let id: String =
        digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|n| char::from(b'a' + n)).collect();
    assert_eq!(id, CHROMIUM_IDS[0]);
}

#[test]
fn a_dry_run_lists_the_changes_and_makes_none() {
    let user = User::new();
    let listed = user.succeed(&["install", "--dry-run", "--profile-dir", "profile"]);
    for expected in ["bin/skipline", "extension/manifest.json", "profile/NativeMessagingHosts", "base: 287 MB"] {
        assert!(listed.contains(expected), "{listed}");
    }
    assert!(user.is_empty() && user.requests().is_empty());
}

#[test]
fn the_installed_copy_works_alone_and_its_report_names_neither_video_nor_user() {
    let user = User::new();
    assert!(user.install().contains("Load unpacked"));
    let analyze = ["analyze", EXAMPLE, "--video-id", "my-secret-video", "--device", "cpu"];
    assert!(user.command(user.installed(), &analyze).output().unwrap().status.success());

    let (failures, report) = user.failures();
    assert_eq!(failures, [""; 0]);
    assert!(report.matches("the host answers").count() == 2 && report.contains("1 video"), "{report}");
    assert!(!report.contains("secret") && !report.contains("Zoë"), "{report}");
    assert!(user.requests().is_empty());

    assert!(user.succeed(&["uninstall"]).contains("kept"));
    assert!(!user.installed().exists() && user.succeed(&["show", "my-secret-video"]).contains("sponsor"));
    assert!(user.succeed(&["uninstall", "--purge"]).contains("corrections are deleted"));
    assert!(user.is_empty());
}

#[test]
fn an_upgrade_leaves_a_running_host_running() {
    let user = User::new();
    user.install();
    // Bytes after its end make it another version that still runs. A shell appends them, because a file that this
    // process had open for writing could be inherited by another test's child, and then could not be run.
    assert!(user.command("/bin/sh", &["-c", "echo old >>'my data/bin/skipline'"]).status().unwrap().success());
    let mut command = user.command(user.installed(), &["/org.skipline.host.json", FIREFOX_ID]);
    let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

    user.install();
    assert!(fs::read(user.installed()).unwrap() == fs::read(BUILT).unwrap());
    frame::write(host.stdin.as_mut().unwrap(), br#"{"id":1,"type":"hello"}"#).unwrap();
    assert!(matches!(frame::read(host.stdout.as_mut().unwrap()).unwrap(), Frame::Body(_)));
    assert!(host.wait().unwrap().success());
}

#[test]
fn doctor_names_each_fault() {
    let user = User::new();
    user.install();
    fs::write(user.installed(), "#!/bin/sh\necho not a frame\n").unwrap();
    fs::remove_file(user.path("my data/extension/manifest.json")).unwrap();
    fs::write(user.path("my data/cache.sqlite"), [7; 4096]).unwrap();
    for file in ["detector_fp16.onnx", "detector_meta.json", "tokenizer/tokenizer.json"] {
        fs::create_dir_all(user.path("my data/models/base/tokenizer")).unwrap();
        fs::write(user.path("my data/models/base").join(file), "?").unwrap();
    }
    let (failures, _) = user.failures();
    let expected = ["manifest.json is missing", "no reply", "no reply", "cache: cannot be read", "checksum"];
    assert_eq!(failures.len(), expected.len(), "{failures:#?}");
    assert!(failures.iter().zip(expected).all(|(failure, part)| failure.contains(part)), "{failures:#?}");
}

#[test]
fn a_refused_download_leaves_a_working_installation_and_says_so() {
    let user = User::new();
    let output = user.run(&["install", "--profile-dir", "profile"]);
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{told}");
    for expected in ["287 MB", "non-commercial", "HTTP status 403", "built-in models", "models pull base bilingual"] {
        assert!(told.contains(expected), "{told}");
    }
    assert!(user.requests()[0].starts_with("GET /edde746/sponsorskip-modernbert/resolve/3468d080"));
    assert_eq!(user.failures().0, [""; 0]);
    assert_eq!(user.run(&["models", "pull", "large"]).status.code(), Some(1));
    assert_eq!(user.succeed(&["models", "list"]).matches("not installed").count(), 3);

    user.succeed(&["uninstall", "--purge"]);
    assert!(user.is_empty());
}

#[test]
fn a_download_goes_through_the_proxy() {
    let (user, proxy) = (User::new(), User::new());
    let mut pull = user.command(BUILT, &["models", "pull", "base"]);
    assert!(!pull.env("http_proxy", &proxy.hub).output().unwrap().status.success());
    assert!(user.requests().is_empty() && proxy.requests()[0].contains(user.hub.trim_start_matches("http://")));
}

#[test]
fn completions_know_the_models() {
    assert!(User::new().succeed(&["completions", "bash"]).contains("base large bilingual"));
}

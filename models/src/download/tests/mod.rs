mod server;

use std::ops::ControlFlow::{Break, Continue};

use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::*;
use crate::catalog::Pin;
use server::Turn::*;
use server::{Server, Turn};

const REVISION: &str = "1111111111111111111111111111111111111111";
const SIZE: usize = 400_000;
const VOCABULARY: &[u8] = b"hello\n";
/// From `echo hello | git hash-object --stdin`.
const VOCABULARY_ID: &str = "ce013625030ba8dba906f756967f9e9ca394464a";
const UNPINNED: [Source; 2] = [
    Source { local: "onnx/graph.onnx", remote: "graph.onnx", repositories: &["a/model"], pin: None },
    Source { local: "vocab.txt", remote: "vocab.txt", repositories: &["b/gone", "c/words"], pin: None },
];

fn graph() -> Vec<u8> {
    (0..SIZE).map(|index| (index % 251) as u8).collect()
}

fn graph_sha256() -> String {
    base16ct::lower::encode_string(&Sha256::digest(graph()))
}

fn listing(repository: &str, file: serde_json::Value) -> (String, Vec<u8>) {
    let body = json!({"sha": REVISION, "siblings": [{"rfilename": "README.md"}, file]});
    (format!("/api/models/{repository}/revision/main?blobs=true"), body.to_string().into_bytes())
}

fn listed_graph(size: usize, sha256: &str) -> (String, Vec<u8>) {
    let lfs = json!({"size": size, "sha256": sha256, "pointerSize": 131});
    listing("a/model", json!({"rfilename": "graph.onnx", "size": size, "blobId": REVISION, "lfs": lfs}))
}

struct Bench {
    server: Server,
    sources: Vec<Source>,
    models: TempDir,
}

impl Bench {
    fn unpinned(turns: &[Turn]) -> Self {
        let pages = vec![
            listed_graph(SIZE, &graph_sha256()),
            listing("c/words", json!({"rfilename": "vocab.txt", "size": 6, "blobId": VOCABULARY_ID})),
            (format!("/a/model/resolve/{REVISION}/graph.onnx"), graph()),
            (format!("/c/words/resolve/{REVISION}/vocab.txt"), VOCABULARY.to_vec()),
        ];
        Self { server: Server::start(pages, turns), sources: UNPINNED.to_vec(), models: TempDir::new().unwrap() }
    }

    fn pinned(turns: &[Turn]) -> Self {
        let pin = Some(Pin { revision: REVISION, bytes: SIZE as u64, sha256: graph_sha256().leak() });
        Self { sources: vec![Source { pin, ..UNPINNED[0] }], ..Self::unpinned(turns) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.models.path().join("base").join(name)
    }

    fn pull_with(&self, mut on_progress: impl FnMut(Progress) -> ControlFlow<()>) -> Result<(), PullError> {
        let hub = Hub::new(&format!("{}/", self.server.endpoint), None, Duration::from_millis(1));
        pull(&hub, &self.sources, &self.models.path().join("base"), &mut on_progress)
    }

    fn pull(&self) -> Result<(), PullError> {
        self.pull_with(|_| Continue(()))
    }

    fn has_graph(&self) -> bool {
        let found = fs::read(self.path("onnx/graph.onnx")).ok();
        assert!(found.as_ref().is_none_or(|bytes| *bytes == graph()), "a bad file has its final name");
        found.is_some()
    }
}

#[test]
fn passing_faults_end_in_the_right_file_and_no_byte_is_asked_for_twice() {
    let cases: [(&[Turn], &[usize]); 9] = [
        (&[], &[0]),
        (&[Cut(1000), Cut(0), Cut(500)], &[0, 1000, 1000, 1500]),
        (&[Cut(1); 9], &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]),
        (&[Cut(1000), IgnoreRange], &[0, 1000]),
        (&[Cut(1000), IgnoreRangeAndCut(10)], &[0, 1000, 1000]),
        (&[Status(429), Status(500), Cut(7), Status(503)], &[0, 0, 0, 7, 7]),
        (&[RetryAfter(0)], &[0, 0]),
        (&[FlipBit], &[0, 0]),
        (&[Overrun], &[0]),
    ];
    for (turns, starts) in cases {
        let bench = Bench::pinned(turns);
        bench.pull().unwrap_or_else(|error| panic!("{turns:?}: {error}"));
        assert!(bench.has_graph() && !bench.path(PARTIAL).exists(), "{turns:?}");
        assert_eq!(bench.server.starts(), starts, "{turns:?}");
    }
}

#[test]
fn lasting_faults_are_named_and_the_next_pull_goes_on_from_what_was_good() {
    let after_cut = |turn, count| [vec![Cut(1000)], vec![turn; count]].concat();
    let retries = hub::ATTEMPTS as usize - 1;
    let cases = [
        (after_cut(Status(403), 1), "HTTP status 403", 1000),
        (after_cut(Status(429), retries), "HTTP status 429", 1000),
        (after_cut(Status(500), retries), "HTTP status 500", 1000),
        (after_cut(RetryAfter(3600), 1), "HTTP status 429", 1000),
        (after_cut(IgnoreRangeAndCut(900), retries), "could not fetch", 1000),
        (after_cut(Portal, 1), "checksum", 1000),
        (after_cut(FlipBit, 2), "checksum", 0),
    ];
    for (turns, message, kept) in cases {
        let bench = Bench::pinned(&turns);
        let error = bench.pull().unwrap_err().to_string();
        assert!(error.contains(message) && !bench.has_graph(), "{turns:?}: {error}");
        bench.pull().unwrap();
        assert!(bench.has_graph());
        assert_eq!(bench.server.starts()[turns.len()..], [kept], "{turns:?}");
    }
}

#[test]
fn the_pause_that_a_server_asks_for_is_kept_and_can_be_cancelled() {
    let bench = Bench::pinned(&[RetryAfter(30)]);
    let mut reports = 0;
    let result = bench.pull_with(|progress| {
        reports += usize::from(progress.stage == Stage::Retrying);
        if reports < 3 { Continue(()) } else { Break(()) }
    });
    assert!(matches!(result, Err(PullError::Cancelled)));
    assert_eq!(bench.server.starts(), [0]);
}

#[test]
fn a_cancelled_download_resumes() {
    let bench = Bench::pinned(&[]);
    let result = bench.pull_with(|progress| if progress.done > 0 { Break(()) } else { Continue(()) });
    assert!(matches!(result, Err(PullError::Cancelled)) && !bench.has_graph());

    let mut last = None;
    let watch = |progress: Progress| {
        last = Some((progress.done, progress.total));
        Continue(())
    };
    bench.pull_with(watch).unwrap();
    assert!(bench.has_graph() && bench.server.starts()[1] > 0);
    assert_eq!(last, Some((SIZE as u64, SIZE as u64)));
}

#[test]
fn a_spoilt_part_is_fetched_again() {
    for length in [1000, SIZE, SIZE + 1] {
        let bench = Bench::pinned(&[]);
        fs::create_dir_all(bench.path(PARTIAL)).unwrap();
        fs::write(bench.path(PARTIAL).join(graph_sha256()), vec![0; length]).unwrap();
        bench.pull().unwrap();
        assert!(bench.has_graph());
    }
}

#[test]
fn files_without_a_pin_are_checked_against_the_hub_and_recorded() {
    let bench = Bench::unpinned(&[Serve, FlipBit, FlipBit]);
    assert!(matches!(bench.pull(), Err(PullError::WrongBytes { .. })));
    assert!(!bench.has_graph(), "half a model was installed");

    bench.pull().unwrap();
    assert!(bench.has_graph());
    assert_eq!(bench.server.starts().len(), 4, "the graph was fetched twice");
    let record: serde_json::Value = serde_json::from_slice(&fs::read(bench.path(RECORD)).unwrap()).unwrap();
    assert_eq!((&record[0]["revision"], &record[0]["sha256"]), (&json!(REVISION), &json!(graph_sha256())));
    assert_eq!((&record[1]["repository"], &record[1]["git_blob"]), (&json!("c/words"), &json!(VOCABULARY_ID)));
}

#[test]
fn a_sound_model_costs_no_request_and_a_damaged_one_only_its_bad_file() {
    let bench = Bench::unpinned(&[Serve, Serve, Status(403)]);
    let requests = || bench.server.state.lock().unwrap().requests;
    let damaged = || damaged_files(&bench.sources, &bench.path("")).unwrap();
    bench.pull().unwrap();
    let before = requests();
    bench.pull().unwrap();
    assert_eq!((requests(), damaged()), (before, vec![]));

    fs::write(bench.path("vocab.txt"), b"jello\n").unwrap();
    assert_eq!(damaged(), ["vocab.txt"]);
    assert!(bench.pull().is_err() && bench.has_graph());
    bench.pull().unwrap();
    assert_eq!(fs::read(bench.path("vocab.txt")).unwrap(), VOCABULARY);
    assert_eq!(bench.server.starts().len(), 4);
}

#[test]
fn a_listing_that_cannot_be_trusted_is_refused() {
    let not_json = (listed_graph(0, "").0, b"<html>".to_vec());
    for page in [listed_graph(SIZE, "../../elsewhere"), listed_graph(1 << 31, &graph_sha256()), not_json] {
        let bench = Bench::unpinned(&[]);
        bench.server.state.lock().unwrap().pages[0] = page;
        assert!(matches!(bench.pull(), Err(PullError::NotListed { .. })));
        assert!(bench.server.starts().is_empty());
    }
}

#[test]
fn pulls_at_the_same_time_download_once() {
    let bench = Bench::pinned(&[Cut(1000)]);
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| bench.pull().unwrap()))));
    assert!(bench.has_graph());
    assert_eq!(bench.server.starts(), [0, 1000]);
}

#[test]
fn a_model_is_not_removed_under_a_running_pull() {
    let bench = Bench::pinned(&[]);
    let remove = || Published::Base.remove(bench.models.path());
    let try_to_remove = |progress: Progress| {
        assert!(progress.stage != Stage::Downloading || remove().is_err());
        Continue(())
    };
    bench.pull_with(try_to_remove).unwrap();
    assert!(remove().unwrap() && !remove().unwrap() && !bench.has_graph());
}

#[test]
fn messages_hide_a_mirrors_password() {
    assert_eq!(hub::shown("https://me:p@ss@mirror.example/a/b"), "https://mirror.example/a/b");
}

#[test]
fn every_pin_is_well_formed() {
    let sources = Published::ALL.iter().flat_map(|model| model.sources());
    let pinned: Vec<_> = sources.filter_map(|source| Expected::known(source, &[])).collect();
    assert!(pinned.len() == 6 && pinned.iter().all(Expected::is_well_formed));
    assert_eq!(Published::Base.bytes(), 286_651_450);
}

use std::fs;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::database::{Database, Schema};
use super::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Text(String);

impl Entry for Text {
    const KIND: &'static str = "text";
}

const REJECT: Correction = Correction::Reject { span: Span { start: 1.0, end: 2.0 } };

fn open(folder: &TempDir) -> Cache {
    Cache::new(&Home::at(folder.path()), Privacy::Normal)
}

fn folder() -> TempDir {
    // Characters that mean something in an SQLite URI.
    TempDir::with_prefix("a b?c#d%41").or_else(|_| TempDir::with_prefix("a b#d%41")).unwrap()
}

fn put(cache: &mut Cache, video_id: &str, text: &str) {
    cache.results.put(video_id, &Facts::default(), Key::of(&text), &Text(text.into())).unwrap();
}

fn newest(cache: &mut Cache, video_id: &str) -> Option<String> {
    cache.results.newest::<Text>(video_id, None).unwrap().map(|text| text.0)
}

fn ids(cache: &mut Cache) -> Vec<String> {
    cache.list(0, u32::MAX).unwrap().into_iter().map(|video| video.video_id).collect()
}

fn files(folder: &TempDir) -> Vec<(String, Vec<u8>)> {
    let read = |file: fs::DirEntry| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| read(file.unwrap())).collect();
    files.sort();
    files
}

fn holds(folder: &TempDir, text: &str) -> bool {
    files(folder).iter().any(|(_, bytes)| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
}

#[test]
fn an_entry_is_reused_by_its_key_and_the_newest_is_the_one_used_last() {
    let folder = folder();
    let mut cache = open(&folder);
    put(&mut cache, "v", "old");
    put(&mut cache, "v", "new");
    assert_eq!(cache.results.get("v", Key::of(&"old")).unwrap(), Some(Text("old".into())));
    assert_eq!(cache.results.get::<Text>("v", Key::of(&"other")).unwrap(), None);
    assert_eq!(newest(&mut cache, "v").unwrap(), "new");
    cache.results.touch("v", &Facts::default(), &[Key::of(&"old")]);
    assert_eq!(newest(&mut cache, "v").unwrap(), "old");

    (0..4).for_each(|variant| put(&mut cache, "v", &variant.to_string()));
    assert_eq!(cache.results.get::<Text>("v", Key::of(&"old")).unwrap(), None);
}

#[test]
fn eviction_takes_the_least_recently_used_and_no_correction() {
    let folder = folder();
    let mut cache = open(&folder);
    cache.results.cap_bytes = 400_000;
    cache.corrections.record("b", &REJECT).unwrap();
    let text = "x".repeat(100_000);
    ["a", "b", "c"].iter().for_each(|id| put(&mut cache, id, &text));
    cache.results.touch("a", &Facts::default(), &[]);
    put(&mut cache, "d", &text);

    assert_eq!(ids(&mut cache), ["d", "a", "c"]);
    assert_eq!(cache.corrections.of("b").unwrap(), [REJECT]);
    cache.close();
    assert!(fs::metadata(folder.path().join("cache.sqlite")).unwrap().len() <= 400_000);
}

#[test]
fn what_is_forgotten_is_gone_from_the_disk() {
    let folder = folder();
    let mut cache = open(&folder);
    put(&mut cache, "secret-id", "secret words");
    put(&mut cache, "other-id", "other words");
    cache.corrections.record("secret-id", &REJECT).unwrap();
    put(&mut cache, "secret-id (cut)", "secret words");
    assert!(holds(&folder, "secret"));

    assert_eq!(cache.forget(Some("secret-id"), false).unwrap(), 2);
    assert!(!holds(&folder, "secret") && holds(&folder, "other words"));
    assert_eq!(cache.corrections.of("secret-id").unwrap(), [REJECT]);

    fs::write(folder.path().join("corrections.damaged-1.sqlite"), "other-id").unwrap();
    assert_eq!(cache.forget(None, true).unwrap(), 1);
    assert!(!holds(&folder, "other-id"));
    assert_eq!(cache.corrections.of("secret-id").unwrap(), []);
}

#[test]
fn a_private_cache_reads_and_changes_no_byte() {
    let folder = folder();
    let mut private = Cache::new(&Home::at(folder.path()), Privacy::Private);
    put(&mut private, "v", "private");
    assert_eq!(files(&folder), []);

    let mut cache = open(&folder);
    put(&mut cache, "v", "public");
    assert_eq!(newest(&mut private, "v").unwrap(), "public");
    cache.close();
    let before = files(&folder);
    put(&mut private, "v", "private");
    private.corrections.record("v", &REJECT).unwrap();
    assert_eq!(newest(&mut private, "v").unwrap(), "public");
    assert!(files(&folder) == before);
}

#[test]
fn a_damaged_cache_is_set_aside_and_the_corrections_stay() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.fill(7), |bytes| bytes.truncate(6000), |bytes| bytes[8192..].fill(0xff)];
    for damage in damages {
        let folder = folder();
        let mut cache = open(&folder);
        put(&mut cache, "v", "before");
        cache.corrections.record("v", &REJECT).unwrap();
        cache.close();
        let path = folder.path().join("cache.sqlite");
        let mut damaged = fs::read(&path).unwrap();
        damage(&mut damaged);
        fs::write(&path, &damaged).unwrap();

        assert_eq!(newest(&mut cache, "v"), None);
        assert_eq!(cache.take_notes().len(), 1);
        put(&mut cache, "v", "after");
        assert_eq!(newest(&mut cache, "v").unwrap(), "after");
        assert_eq!(cache.corrections.of("v").unwrap(), [REJECT]);
        assert!(files(&folder).iter().any(|(name, bytes)| name.starts_with("cache.damaged-") && *bytes == damaged));

        cache.forget(None, false).unwrap();
        assert!(files(&folder).iter().all(|(name, _)| !name.contains("damaged")));
    }
}

#[test]
fn damage_inside_an_entry_is_a_miss() {
    let folder = folder();
    let mut cache = open(&folder);
    put(&mut cache, "v", "needle");
    cache.close();
    let path = folder.path().join("cache.sqlite");
    let mut bytes = fs::read(&path).unwrap();
    let place = bytes.windows(6).position(|window| window == b"needle").unwrap();
    bytes[place] = b'w';
    fs::write(&path, bytes).unwrap();
    assert_eq!(newest(&mut cache, "v"), None);
}

#[test]
fn a_newer_schema_is_refused_untouched() {
    let folder = folder();
    Connection::open(folder.path().join("cache.sqlite")).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = files(&folder);
    let mut cache = open(&folder);
    assert!(matches!(cache.results.newest::<Text>("v", None), Err(Error::Newer(_))));
    assert!(matches!(cache.results.put("v", &Facts::default(), Key::of(&0), &Text("".into())), Err(Error::Newer(_))));
    assert!(matches!(cache.forget(None, false), Err(Error::Newer(_))));
    assert!(files(&folder) == before);
}

#[test]
fn migrations_run_once_and_a_failed_one_changes_nothing() {
    const FIRST: &str = "CREATE TABLE t (n); INSERT INTO t VALUES (1)";
    const SECOND: &str = "UPDATE t SET n = n + 10";
    const fn schema(migrations: &'static [&'static str]) -> Schema {
        Schema { name: "test", pragmas: "", migrations }
    }
    let folder = folder();
    let number = |schema| {
        Database::new(&Home::at(folder.path()), schema, Privacy::Normal)
            .write(|file| file.query_row("SELECT n FROM t", [], |row| row.get::<_, u32>(0)))
    };
    assert_eq!(number(&const { schema(&[FIRST]) }).unwrap(), Some(1));
    assert!(number(&const { schema(&[FIRST, SECOND, "nonsense"]) }).is_err());
    for _ in 0..2 {
        assert_eq!(number(&const { schema(&[FIRST, SECOND]) }).unwrap(), Some(11));
    }
}

#[cfg(unix)]
#[test]
fn the_files_are_their_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder();
    let mut cache = open(&folder);
    put(&mut cache, "v", "text");
    cache.corrections.record("v", &REJECT).unwrap();
    let modes: Vec<_> = fs::read_dir(&folder)
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777)
        .collect();
    assert_eq!(modes, [0o600; 6]);
}

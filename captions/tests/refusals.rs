//! Bad input gets the error that names its cause.

mod common;

use common::{srt_of, text};
use skipline_captions::{MAX_DEPTH, MAX_TEXT_BYTES, MAX_TRACK_BYTES, MAX_WORDS, ReadError, read, read_str};

#[track_caller]
fn assert_all_refused(files: &[&str], error: ReadError) {
    for file in files {
        assert_eq!(read_str(file).err().as_ref(), Some(&error), "{file:.200}");
    }
}

#[test]
fn empty_tracks() {
    let files = ["", " \n", "WEBVTT\n", "[]", r#"{"wireMagic":"pb3"}"#, r#"{"segments":[]}"#, "<transcript/>"];
    assert_all_refused(&files, ReadError::Empty);
    assert_all_refused(&["[Script Info]", &srt_of(&["<i> </i>"])], ReadError::Empty);
}

#[test]
fn other_files() {
    let json = ["{}", r#"{"id":"x"}"#, r#"{"events":3}"#, r#"[{"name":"x"}]"#, "[1,2]"];
    assert_all_refused(&json, ReadError::NotCaptions);
    assert_all_refused(&["Dear diary", "<!DOCTYPE html><html><p>Sign in</p>", "1,2\n3,4"], ReadError::NotCaptions);
    assert_eq!(read(b"\x89PNG\r\n\x1a\n\0\0", None), Err(ReadError::NotText));
    assert_eq!(read(b"\x1f\x8b\x08", None), Err(ReadError::Compressed));
}

#[test]
fn damage_is_reported_with_its_line() {
    let cases = [
        ("{\"events\":[\n{\"tStartMs\":1", "damaged JSON at line 2: the file is cut short"),
        ("<transcript>\n<text start='1'>a", "damaged XML at line 2: the file is cut short"),
        ("<tt>\n\n<p begin='so\non'/></tt>", "damaged XML at line 4: cannot read the time begin=\"so on\""),
        (
            "1\n0:0:1 --> 0:0:2\na\n\n2\n0:0:3 --> 0:O:4",
            "damaged SRT at line 6: cannot read the times in \"0:0:3 --> 0:O:4\"",
        ),
        ("[Events]\nDialogue: 0,0:00:01.00", "damaged ASS at line 2: a Dialogue line lacks its times or its text"),
    ];
    for (file, message) in cases {
        assert_eq!(read_str(file).unwrap_err().to_string(), message);
    }
}

#[test]
fn past_48_hours() {
    assert_eq!(text("47:59:59,000 --> 48:00:00,000\nlast"), "last");
    let files = [
        "47:59:59,000 --> 48:00:00,001\nx",
        "WEBVTT\n\n99999999999999999999:00:00.000 --> 00:01.000\nx",
        r#"[{"tStartMs":0,"segs":[{"utf8":"x","tOffsetMs":1e300}]}]"#,
        "<tt><p begin='49h'>x</p></tt>",
    ];
    assert_all_refused(&files, ReadError::TooLong);
}

#[test]
fn past_the_size_or_the_count() {
    assert_eq!(read(&vec![b' '; MAX_TRACK_BYTES + 1], None), Err(ReadError::TooLarge));
    let words = srt_of(&[&"a ".repeat(MAX_WORDS + 1)]);
    let events = format!("{{\"events\":[{}{{}}]}}", "{},".repeat(MAX_WORDS));
    assert_all_refused(&[&words, &events, &srt_of(&[&"a".repeat(MAX_TEXT_BYTES + 1)])], ReadError::TooManyWords);
}

#[test]
fn past_the_depth() {
    let xml =
        |depth| format!("<tt><p end='1s'>{}x{}</p></tt>", "<span>".repeat(depth - 2), "</span>".repeat(depth - 2));
    assert_eq!(text(&xml(MAX_DEPTH)), "x");
    assert_all_refused(&[&xml(MAX_DEPTH + 1), &format!("{{\"pens\":{}", "[".repeat(MAX_DEPTH))], ReadError::TooDeep);
    let brackets = "[".repeat(2 * MAX_DEPTH);
    assert_eq!(text(&format!(r#"[{{"segs":[{{"utf8":"\"{brackets}"}}]}}]"#)), format!("\"{brackets}"));
}

#[test]
fn declared_entities_are_not_expanded() {
    let file = r#"<!DOCTYPE tt [<!ENTITY a "ha"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "Cargo.toml">]>
        <tt><p end="1s">&b; &c;</p></tt>"#;
    assert_eq!(text(file), "&b; &c;");
}

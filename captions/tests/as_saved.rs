//! A file as people save or type it reads like a clean one.

mod common;

use common::{srt_of, text, text_of};
use skipline_captions::{Encoding, read, read_str};

const SRT: &str = "1\n00:00:01,000 --> 00:00:02,500\nCount to\n3\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n\n\
    3\n00:00:05,000 --> 00:00:06,000\nDone.\n";
const VTT: &str = "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\nCount to\n3\n\n00:00:03.000 --> 00:00:04.000\n42\n\n\
    00:00:05.000 --> 00:00:06.000\nDone.\n";

#[track_caller]
fn assert_reads_as_clean(file: &str) {
    assert_eq!(text(file), "Count to / 3 | 42 | Done.", "{file:?}");
    assert_eq!(read_str(file), read_str(SRT), "{file:?}");
}

#[test]
fn line_ends_and_stray_space() {
    for clean in [SRT, VTT] {
        for line_end in ["\n", "\r\n", "\r", " \n", "\t\r\n"] {
            assert_reads_as_clean(&clean.replace('\n', line_end));
        }
        assert_reads_as_clean(&clean.replace("\n\n", "\n\n\n\n"));
        assert_reads_as_clean(&clean.replace("\n\n", "\n"));
        assert_reads_as_clean(&clean.replace("000\n", "000\n\n"));
        assert_reads_as_clean(clean.trim_end());
        assert_reads_as_clean(&format!("```text\n{clean}```\n"));
        for opening in ["\u{FEFF}", "\n\n", "My film\n\n", "[draft]\n", "<b>draft</b>\n"] {
            assert_reads_as_clean(&format!("{opening}{clean}"));
        }
    }
    assert_reads_as_clean(&SRT.replace('\n', "\r\r\n"));
}

#[test]
fn cue_numbers_are_not_needed() {
    for numbers in [["", "", ""], ["0\n", "1\n", "2\n"], ["7\n", "", "900\n"], ["1\n", "\u{FEFF}1\n", "2\n"]] {
        let file = SRT.replacen("1\n", numbers[0], 1);
        let file = file.replace("\n\n2\n", &format!("\n\n{}", numbers[1]));
        assert_reads_as_clean(&file.replace("\n\n3\n0", &format!("\n\n{}0", numbers[2])));
    }
    assert_reads_as_clean(&format!("{SRT}\n4\n00:00:0"));
}

#[test]
fn times_as_typed() {
    let spellings = [
        "0:00:01.000 --> 0:00:02.500",
        "00:00:1,0 --> 00:00:2,5",
        "00:01,000-->00:02,500",
        "00:00:01:000 -> 00:00:02:500",
        "00:00:01 —> 00:00:02,50000000000",
        "  00: 00: 01,000 → 00: 00: 02, 500",
        "00:00:01,000 --> 00:00:02,500 X1:40 X2:600",
    ];
    for spelling in spellings {
        assert_reads_as_clean(&SRT.replace("00:00:01,000 --> 00:00:02,500", spelling));
    }
    assert_reads_as_clean(&format!("WEBVTT\n\n{SRT}"));
    assert_reads_as_clean(&VTT.replace("03.000 --> 00:00:04.000", "03,000 --> 00:00:04,000"));
}

#[test]
fn encodings_are_guessed() {
    let cases = [
        ("windows-1252", "Où est passée la crème brûlée que j’ai préparée à Noël ?"),
        ("windows-1251", "Сегодня мы печём хлеб на закваске, и это займёт целый день."),
        ("big5", "今天我們要用天然酵母來烤麵包，這需要一整天的時間。"),
        ("gbk", "今天我们要用天然酵母来烤面包，这需要一整天的时间。"),
        ("shift_jis", "今日は天然酵母でパンを焼きます。一日かかります。"),
        ("euc-kr", "오늘은 천연 효모로 빵을 굽겠습니다. 하루가 걸립니다."),
    ];
    for (label, line) in cases {
        let file = srt_of(&[line]);
        let (bytes, _, _) = Encoding::for_label(label.as_bytes()).unwrap().encode(&file);
        assert_eq!(text_of(&read(&bytes, None).unwrap()), line, "{label}");
    }
}

#[test]
fn a_byte_order_mark_or_the_user_names_the_encoding() {
    let file = srt_of(&["Grüße 🍞"]);
    let marked = format!("\u{FEFF}{file}");
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read(&marked.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>(), None), read_str(&file));
    }
    let unmarked: Vec<u8> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(read(&unmarked, None).unwrap_err().to_string().contains("--encoding utf-16le"));
    assert_eq!(read(&unmarked, Encoding::for_label(b"utf-16le")), read_str(&file));
}

//! A track's language, and what its file name says.

mod common;

use common::srt_of;
use skipline_captions::{Language, language_of, name, read_str};

const ENGLISH: &str = "Today we are going to bake a loaf of bread with nothing but flour, water and salt. It takes the \
    whole day, although most of that time is spent waiting for the dough to rise in a warm corner of the kitchen.";
const GERMAN: &str = "Heute backen wir ein Brot, für das wir nichts als Mehl, Wasser und Salz brauchen. Das dauert den \
    ganzen Tag, auch wenn wir die meiste Zeit nur darauf warten, dass der Teig in einer warmen Ecke der Küche aufgeht.";
const CHINESE: &str =
    "今天我们只用面粉、水和盐来烤一个面包。这需要一整天，不过大部分时间都是在等面团在厨房温暖的角落里慢慢发起来。";
const JAPANESE: &str =
    "今日は小麦粉と水と塩だけでパンを焼きます。一日かかりますが、ほとんどは生地がふくらむのを待つ時間です。";

fn language(texts: &[&str], hint: Option<&str>) -> Language {
    language_of(&read_str(&srt_of(texts)).unwrap(), hint)
}

#[test]
fn plain_text_wins_over_a_label_and_a_label_over_a_few_words() {
    let cases = [
        (ENGLISH, None, "English"),
        (GERMAN, None, "German"),
        (CHINESE, None, "Chinese"),
        (JAPANESE, None, "Japanese"),
        (GERMAN, Some("en"), "German"),
        (ENGLISH, Some("de"), "English"),
        (JAPANESE, Some("zh-TW"), "Japanese"),
        ("你好", Some("en"), "Chinese"),
        (GERMAN, Some("lb"), "Luxembourgish"),
        ("Okay, super.", Some("ger"), "German"),
        ("[Musik]", Some("de-DE"), "German"),
        ("Hasta la vista", Some("en-orig"), "English"),
    ];
    for (text, hint, expected) in cases {
        let found = language(&[text], hint);
        assert_eq!((found.name(), found.is_english()), (expected, expected == "English"), "{text} as {hint:?}");
    }
    assert!(language(&["Hello there"], None).is_english());
}

#[test]
fn a_bilingual_track_is_in_both_languages_but_borrowed_terms_do_not_count() {
    for hint in [None, Some("en"), Some("zh")] {
        let both = language(&[ENGLISH, CHINESE], hint);
        assert!(both.is_english() && both.is_chinese(), "{hint:?}");
    }
    let borrowed = language(&[CHINESE, "这个 sourdough starter 很好"], None);
    assert!(borrowed.is_chinese() && !borrowed.is_english());
}

#[test]
fn tags_and_names() {
    for (tag, code) in [("EN_us", Some("en")), ("iw", Some("he")), ("german", Some("de")), ("und", None), ("", None)] {
        assert_eq!(Language::from_tag(tag).and_then(|language| language.tag()), code, "{tag}");
    }
}

#[test]
fn file_names() {
    let cases = [
        ("Bread [a-B_cdefghi].en-orig.json3", "a-B_cdefghi", Some("en-orig")),
        ("Ep. 2 [HD] v1.5 [76979871].zh-Hans.vtt", "76979871", Some("zh-Hans")),
        ("Bread [a-B_cdefghi].webm", "a-B_cdefghi", None),
        ("Dr. Rye [a-B_cdefghi]", "a-B_cdefghi", None),
        ("Bread [a-B_cdefghi].f137.mp4", "a-B_cdefghi", None),
        ("Film [1080p].ger.forced.srt", "Film [1080p]", Some("ger")),
        ("talk.pt_BR.srt", "talk", Some("pt_BR")),
        ("talk.new.srt", "talk.new", None),
        ("Learn.English.srt", "Learn.English", None),
        ("en.srt", "en", None),
        (".srt", ".srt", None),
    ];
    for (file_name, id, language) in cases {
        let parsed = name::parse(file_name);
        assert_eq!((parsed.video_id.as_str(), parsed.language.as_deref()), (id, language), "{file_name}");
    }
}

#[test]
fn only_what_one_video_has_is_an_id() {
    let has_id = |text: &str| name::parse(&format!("Bread [{text}].en.srt")).has_id;
    for id in "dQw4w9WgXcQ Y14Llm_sbuk Abcde-Fghik 76979871 v1234567890 x80pq3z BV1xx411c7mD".split(' ') {
        assert!(has_id(id), "{id}");
    }
    for label in
        "WEBDL-1080p Bluray-720p x265-Rye 1920x1080 Documentary Full_Course Season1 S01E02 2024-01-15".split(' ')
    {
        assert!(!has_id(label), "{label}");
    }
}

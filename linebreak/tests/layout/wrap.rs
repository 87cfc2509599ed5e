use skipline_linebreak::{MAX_WIDTH, MIN_WIDTH, columns, mostly_chinese, wrap, wrap_greedy};

use crate::wrapped;

/// Asserts that at every width from `narrowest` up, each of `pieces` stays whole on one line.
fn assert_whole(text: &str, narrowest: usize, pieces: &[&str]) {
    for width in narrowest..=42 {
        let lines = wrapped(text, width);
        assert!(lines.iter().all(|line| columns(line) <= width), "{lines:?} at {width}");
        for piece in pieces {
            assert!(lines.iter().any(|line| line.contains(piece)), "{piece} is broken in {lines:?}");
        }
    }
}

#[test]
fn a_long_sentence_breaks_at_its_comma() {
    let text = "When the dough has doubled in size, knock it back and shape the loaf.";
    assert_eq!(wrapped(text, 42), ["When the dough has doubled in size,", "knock it back and shape the loaf."]);
}

#[test]
fn what_fits_stays_on_one_line_with_single_spaces() {
    assert_eq!(wrapped("  Yes.\tI did,  once. ", 42), ["Yes. I did, once."]);
    assert_eq!(wrapped("今天天气很好", 42), ["今天天气很好"]);
    assert!(wrapped(" ", 42).is_empty());
}

#[cfg(feature = "builtin")]
#[test]
fn the_learned_scorer_finds_clauses_in_bare_english_and_in_both_chinese_scripts() {
    for lines in [
        &["i fed the starter last night", "so it should be ready to use", "but we have to check it first"][..],
        &["我们先把面粉倒进去", "然后加一点水", "这样面团就做好了"],
        &["我們先把麵粉倒進去", "然後加一點水", "這樣麵團就做好了"],
    ] {
        let text = lines.join(if lines[0].is_ascii() { " " } else { "" });
        assert_eq!(wrapped(&text, 42), lines);
    }
}

#[test]
fn punctuated_chinese_breaks_after_its_marks() {
    let lines = ["好，我们先把面粉和水倒进碗里，", "然后用手慢慢地把它们揉在一起。"];
    assert_eq!(wrapped(&lines.concat(), 42), lines);
}

#[test]
fn marks_stay_with_their_words() {
    assert_whole(
        "他说：「面包烤好了！」我们（还有邻居）都很高兴……真的。",
        10,
        &["说：", "「面", "了！」", "（还", "居）", "兴……"],
    );
    assert_whole("Il a dit « attendez » ! Puis -- rien , rien du tout .", 16, &["« attendez » !", "Puis --", "rien ,"]);
    assert_whole("what the [ __ ] is in this jar of mine anyway", 12, &["[ __ ]"]);
}

#[test]
fn abbreviations_stay_with_what_they_introduce() {
    assert_whole("Then Dr. Crumb told us all on Jan. 5 that the loaf was done", 10, &["Dr. Crumb", "Jan. 5"]);
}

#[test]
fn a_new_speaker_begins_a_line() {
    let lines = ["- Is it done?", "- Not yet.", "- Then I shall wait outside."];
    assert_eq!(wrapped(&lines.join(" "), 42), lines);
}

#[test]
fn numbers_stay_whole() {
    assert_whole(
        "这个面包卖了一千二百五十块再加上３．１４倍和1,250.75元",
        14,
        &["一千二百五十", "３．１４", "1,250.75"],
    );
    assert_whole("we baked some 12 500 loaves for 1 200 people", 10, &["12 500", "1 200"]);
    assert_whole("ราคาขนมปัง1,250.75บาทต่อก้อน", 10, &["1,250.75"]);
    assert_whole("see example.org/loaves/20240131/crumb", 12, &["20240131"]);
}

#[test]
fn each_script_breaks_where_it_allows() {
    assert_whole("今日はチョコレートのパンをゆっくり焼きました。", 14, &["チョコレート", "パン", "ゆっくり", "た。"]);
    assert_whole(
        "오늘은 맛있는 빵을 천천히 구웠습니다 정말 맛있어요",
        12,
        &["오늘은", "맛있는", "천천히", "구웠습니다"],
    );
    assert_whole("วันนี้เราจะทำอาหารที่โรงเรียนกับเพื่อน", 12, &["อาหาร", "เรียน", "เพื่อน"]);
    assert_whole("نضع الدقيق في الوعاء، ثم نضيف الماء ببطء شديد", 10, &["الدقيق", "الوعاء،", "الماء"]);
    assert_whole("आज हम स्वादिष्ट रोटी बनाएँगे । फिर खाएँगे", 10, &["स्वादिष्ट", "बनाएँगे ।"]);
}

#[test]
fn a_word_wider_than_the_line_is_cut_between_graphemes() {
    for grapheme in ["👩‍🍳", "🇯🇵", "e\u{301}", "क्षि", "葛\u{e0100}"] {
        for line in wrapped(&grapheme.repeat(40), 11) {
            assert!(columns(&line) <= 11 && line.replace(grapheme, "").is_empty(), "{line}");
        }
    }
}

#[test]
fn a_passage_of_many_windows_is_laid_out_evenly() {
    let lines = ["When the dough has doubled in size,", "knock it back and shape the loaf."].repeat(300);
    assert_eq!(wrapped(&lines.join(" "), 42), lines);
}

#[test]
fn widths_are_clamped() {
    let text = "x".repeat(500);
    assert_eq!(wrapped(&text, 0)[0].len(), MIN_WIDTH);
    assert_eq!(wrapped(&text, usize::MAX)[0].len(), MAX_WIDTH);
}

#[test]
fn without_a_model_the_greedy_decode_follows_the_same_scores() {
    let text = ["When the dough has doubled in size, knock it back and shape the loaf."];
    assert_eq!(wrap_greedy(&text, 42, None).unwrap(), wrap(&text, 42, None).unwrap());
}

#[test]
fn wide_characters_count_two_columns() {
    assert_eq!(["abc", "面包", "빵", "パン", "é", "🍞"].map(columns), [3, 4, 2, 4, 1, 2]);
}

#[test]
fn chinese_is_told_from_its_neighbours() {
    assert!(mostly_chinese(["我們今天用", "Transformer", "來做", "speech recognition"]));
    for other in ["今日は天気がいいですね", "오늘 날씨", "The character 麵 stands for flour and for noodles", ""]
    {
        assert!(!mostly_chinese([other]), "{other}");
    }
}

//! What is particular to each format.

mod common;

use common::{srt_of, text, times};
use skipline_captions::{Origin, read_str};

#[test]
fn every_format_gives_the_same_timed_words() {
    let files = [
        r#"{"events":[{"tStartMs":1000,"dDurationMs":2000,"segs":[{"utf8":"Salt &\nrye, too"}]},
            {"tStartMs":61500,"dDurationMs":500,"segs":[{"utf8":"It's"},{"utf8":" done"}]}]}"#,
        r#"<transcript><text start="1" dur="2">Salt &amp;amp;
            rye, &lt;i&gt;too&lt;/i&gt;</text><text start="61.5" dur="0.5">It&amp;#39;s done</text></transcript>"#,
        "<timedtext format=\"3\"><body><p t=\"1000\" d=\"2000\">Salt &amp;\nrye, too</p><p t=\"3000\" d=\"9\"> </p>
            <p t=\"61500\" d=\"500\"><s>It&#39;s</s><s> done</s></p></body></timedtext>",
        r#"<tt xmlns="http://www.w3.org/ns/ttml"><body><div><p begin="1s" dur="2000ms">Salt
            &amp;<br/>rye, <span>too</span></p><p begin="00:01:01.5" end="00:01:02">It's done</p></div></body></tt>"#,
        "WEBVTT\n\nNOTE unsaid\n\none\n00:01.000 --> 00:03.000 line:0\n<v Ann>Salt &amp;\nrye, too\n\n\
            NOTE unsaid\ntoo\n\nlast one\n01:01.500 --> 01:02.000\nIt's <c.loud>done</c>",
        "1\n00:00:01,000 --> 00:00:03,000\nSalt &\n<i>rye</i>, too\n\n2\n00:01:01,500 --> 00:01:02,000\nIt's done\n",
        "0:00:01.000,0:00:03.000\nSalt &\u{a0}\nrye, too\n\n0:01:01.500,0:01:02.000\nIt's done\n",
        "[Script Info]\n[Events]\nFormat: Start, End, Style, Text\nComment: 0:00:00.00,0:00:01.00,A,unsaid\n\
            Dialogue: 0:00:01.00,0:00:03.00,A,{\\an8}Salt &\\Nrye,\\htoo\nDialogue: 0:01:01.50,0:01:02.00,A,It's done",
    ];
    let expected = [(1000, 1500), (1500, 2000), (2000, 2500), (2500, 3000), (61500, 61750), (61750, 62000)];
    for file in files {
        assert_eq!(text(file), "Salt & / rye, too | It's done", "{file}");
        assert_eq!(times(file), expected, "{file}");
    }
}

#[test]
fn automatic_formats_give_the_same_word_times() {
    let events = r#"[{"tStartMs":0,"dDurationMs":9000,"id":1},
        {"tStartMs":100,"dDurationMs":8000,"wWinId":1,"segs":[{"utf8":"no"},{"utf8":" no","tOffsetMs":300}]},
        {"tStartMs":4990,"wWinId":1,"aAppend":1,"segs":[{"utf8":"\n"}]},
        {"tStartMs":5000,"dDurationMs":4000,"wWinId":1,"segs":[{"utf8":"no"},{"utf8":" no","tOffsetMs":200}]}]"#;
    let files = [
        events,
        &format!(r#"{{"wireMagic":"pb3","events":{events}}}"#),
        "<timedtext><body><p t=\"100\" d=\"8000\" w=\"1\"><s>no</s><s t=\"300\"> no</s></p><p t=\"4990\" a=\"1\">\n</p>
            <p t=\"5000\" d=\"4000\" w=\"1\"><s>no</s><s t=\"200\"> no</s></p></body></timedtext>",
        "WEBVTT\n\n00:00.100 --> 00:04.990\n \nno<00:00.400><c> no</c>\n\n00:04.990 --> 00:05.000\nno no\n \n\n\
            00:05.000 --> 00:09.000\nno no\nno<00:05.200><c> no</c>\n",
    ];
    for file in files {
        assert_eq!(read_str(file).unwrap().origin, Origin::Automatic, "{file}");
        assert_eq!(text(file), "no no no no", "{file}");
        assert_eq!(times(file), [(100, 400), (400, 1100), (5000, 5200), (5200, 5900)], "{file}");
    }
}

#[test]
fn whisper_and_its_kin() {
    let files = [
        r#"{"segments":[{"start":1,"end":3,"avg_logprob": NaN,"text":" A well-fed yeast","words":[
            {"word":" A","start":1,"end":1.5},{"word":" well","start":1.5,"end":1.7},
            {"word":"-fed","start":1.7,"end":2},{"word":" yeast","start":2,"end":2.5}]},{"start":3,"end":3,"text":""}]}"#,
        r#"{"segments":[{"start":1,"end":3,"words":[{"text":"A","start":1,"end":1.5},
            {"text":"well-fed","start":1.5,"end":2},{"text":"yeast","start":2,"end":2.5}]}]}"#,
        r#"{"segments":[{"start":1,"end":3,"text":"A well-fed yeast","words":[{"word":"A","start":1,"end":1.5},
            {"word":"well-fed"},{"word":"yeast","start":2,"end":2.5}]}]}"#,
        r#"{"segments":[{"start":1,"end":3,"text":"A well-fed yeast","words":[{"word":"a","start":1,"end":1.5},
            {"word":"welfare","start":1.5,"end":2},{"word":"east","start":2,"end":2.5}]}]}"#,
        r#"[{"start":"1","end":2.5,"text":"A well-fed yeast","words":null}]"#,
        r#"{"transcription":[{"offsets":{"from":1000,"to":2500},"text":" A well-fed yeast"}]}"#,
        r#"{"chunks":[{"timestamp":[1,2.5],"text":" A well-fed yeast"}]}"#,
    ];
    for file in files {
        assert_eq!(read_str(file).unwrap().origin, Origin::Automatic, "{file}");
        assert_eq!(text(file), "A well-fed yeast", "{file}");
        assert_eq!(times(file), [(1000, 1500), (1500, 2000), (2000, 2500)], "{file}");
    }
}

#[test]
fn scripts_without_spaces_get_none() {
    let rolling = "WEBVTT\n\n00:00.000 --> 00:02.000\n今日<00:01.000><c>は</c>\n\n\
        00:02.000 --> 00:04.000\n今日は\n晴れ<00:03.000><c>です</c>";
    assert_eq!(text(rolling), "今日は晴れです");
    assert_eq!(times(rolling).len(), 4);
    let whisper = r#"{"segments":[{"start":0,"end":2,"words":[{"word":"你","start":0,"end":1},
        {"word":"好","start":1,"end":2}]},{"start":2,"end":3,"text":"再见。"},{"start":3,"end":4,"text":"好"}]}"#;
    assert_eq!(text(whisper), "你好 再见。好");
}

#[test]
fn markup_goes_and_text_that_looks_like_it_stays() {
    let cases = [
        ("<font color=red><B>m</B>ost</font> <i>open", "most open"),
        ("one<br>two<br />three\\Nfour", "one / two / three / four"),
        ("<odd a=1>closed</odd> <laughs> on", "closed <laughs> on"),
        ("2<3, 5>1, I <3 you at <12:30>", "2<3, 5>1, I <3 you at <12:30>"),
        ("{\\an8}up {Y:i}and {in braces}", "up and {in braces}"),
        ("R&D &amp; Q&A; &eacute;&#x21; &notes", "R&D & Q&A; é! &notes"),
        ("<ruby>漢<rt>かん</rt>字<rt>じ</ruby>です", "漢字です"),
        (">> ANN: [ __ ] (sighs) ♪", ">> ANN: [ __ ] (sighs) ♪"),
        ("C:\\new a --> b", "C:\\new a --> b"),
        ("1:30 --> 2:45", "1:30 --> 2:45"),
        ("\u{1b}[1;32mbell\u{1b}[0m\u{7} \u{1b}[2J", "bell [2J"),
    ];
    for (written, shown) in cases {
        assert_eq!(text(&srt_of(&[written])), shown);
    }
}

#[test]
fn ass_drawings_comments_and_layers_are_not_speech() {
    let line = |text: &str| format!("Dialogue: 0,0:00:01.00,0:00:02.00,A,,0,0,0,,{text}\n");
    let drawn = line(r"{\pos(1,2)\p1}m 0 0 l 5 5{\p0}a{check this}b\nc \{d\}");
    assert_eq!(text(&format!("[Events]\n{drawn}")), "ab c {d}");
    assert_eq!(text(&format!("[Events]\n{}{}", line(r"{\blur3}once"), line("once"))), "once");
}

#[test]
fn ttml_times_and_white_space() {
    let cases = [
        (r#"ttp:frameRate="25""#, r#"<p begin="00:00:01:05" end="50f">a</p>"#, (1200, 2000)),
        (r#"ttp:frameRate="30" ttp:frameRateMultiplier="1000 1001""#, r#"<p begin="30f" dur="1s">a</p>"#, (1001, 2001)),
        (r#"ttp:tickRate="10000000""#, r#"<p begin="15000000t" end="20000000t">a</p>"#, (1500, 2000)),
        ("", r#"<div begin="1m"><p begin="1s" end="2s">a</p></div>"#, (61_000, 62_000)),
        ("", r#"<div begin="1m" end="70s"><p begin="61s" end="62s">a</p></div>"#, (61_000, 62_000)),
        ("", r#"<tt:p><tt:span begin="3s" end="4s">a</tt:span></tt:p>"#, (3000, 4000)),
        ("", r#"<p begin="1s" end="2s"><metadata>no</metadata>a<span tts:ruby="text">no</span></p>"#, (1000, 2000)),
    ];
    for (rates, body, expected) in cases {
        assert_eq!(times(&format!("<tt {rates}><head><p>no</p></head><body>{body}</body></tt>")), [expected], "{body}");
    }
    assert_eq!(text("<tt><p end='1s' xml:space='preserve'>a\n<![CDATA[<b>]]></p></tt>"), "a / <b>");
}

#[test]
fn the_declared_language_is_kept() {
    let files = [
        "WEBVTT\nKind: captions\nLanguage: pt-BR\n\n00:00.000 --> 00:01.000\nsim",
        r#"<tt xml:lang="pt-BR"><p end="1s">sim</p></tt>"#,
        r#"{"language":"pt-BR","segments":[{"start":0,"end":1,"text":"sim"}]}"#,
    ];
    for file in files {
        assert_eq!(read_str(file).unwrap().language.as_deref(), Some("pt-BR"), "{file}");
    }
}

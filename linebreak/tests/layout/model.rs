use skipline_linebreak::{BreakModel, MAX_CHUNK_TOKENS, ModelError, wrap, wrap_greedy};

/// A model whose logit is a function of the unit before the gap and the budget. It takes a token for each character.
struct Scripted {
    logit: fn(&str, f32) -> f32,
    units: Vec<String>,
    batches: Vec<Vec<String>>,
}

impl Scripted {
    fn new(logit: fn(&str, f32) -> f32) -> Self {
        Self { logit, units: Vec::new(), batches: Vec::new() }
    }
}

impl BreakModel for Scripted {
    fn tokens(&self, unit: &str) -> usize {
        unit.chars().count()
    }

    fn encode(&mut self, chunks: &[Vec<&str>]) -> Result<(), ModelError> {
        self.units = chunks.iter().flatten().map(|&unit| unit.to_owned()).collect();
        self.batches.push(chunks.iter().map(|chunk| chunk.concat()).collect());
        Ok(())
    }

    fn logits(&mut self, gaps: &[(usize, f32)]) -> Result<Vec<f32>, ModelError> {
        Ok(gaps.iter().map(|&(unit, budget)| (self.logit)(&self.units[unit], budget)).collect())
    }
}

fn greedy(text: &str, logit: fn(&str, f32) -> f32) -> Vec<String> {
    wrap_greedy(&[text], 42, Some(&mut Scripted::new(logit))).unwrap().remove(0)
}

#[test]
fn the_greedy_decode_breaks_at_even_odds_and_keeps_white_space() {
    let after_marks = |unit: &str, _| if unit == "，" || unit == "GTA6" { 0.0 } else { -0.01 };
    assert_eq!(greedy(" 好，，玩GTA6  or  not ", after_marks), [" 好，", "，", "玩GTA6", "or  not "]);
    assert_eq!(greedy("", after_marks), [""]);
}

#[test]
fn the_greedy_decode_forces_a_break_only_past_the_cap() {
    assert_eq!(greedy(&"字".repeat(22), |_, _| -9.0), ["字".repeat(21), "字".into()]);
    assert_eq!(greedy(&format!("a {} b", "x".repeat(50)), |_, _| -9.0), ["a".into(), "x".repeat(50), "b".into()]);
}

#[test]
fn the_budget_starts_afresh_with_each_line_across_chunks_and_batches() {
    let lines = greedy(&"字".repeat(20_000), |_, budget| if budget <= 1.0 - 16.0 / 42.0 + 1e-6 { 1.0 } else { -1.0 });
    assert_eq!(lines, vec!["字".repeat(8); 2_500]);
}

#[test]
fn chunks_end_with_sentences_and_batches_are_bounded() {
    let text = "我们先把面粉倒进去，然后加一点水。".repeat(1_000);
    let mut model = Scripted::new(|_, _| -1.0);
    wrap(&[&text], 42, Some(&mut model)).unwrap();
    let size = |text: &String| text.chars().count();
    assert!(model.batches.iter().flatten().all(|chunk| size(chunk) <= MAX_CHUNK_TOKENS && chunk.ends_with('。')));
    assert!(model.batches.len() == 3 && model.batches.iter().all(|batch| size(&batch.concat()) <= 8_000));
    assert_eq!(model.batches.concat().concat(), text);
}

#[test]
fn the_search_follows_the_model_but_not_into_a_line_of_punctuation() {
    let mut model = Scripted::new(|unit, _| if ["粉", "，", "水"].contains(&unit) { 6.0 } else { -6.0 });
    let lines = wrap(&["先放面粉，再加水揉匀", "", "加水就好"], 42, Some(&mut model)).unwrap();
    assert_eq!(lines, [&["先放面粉，", "再加水", "揉匀"][..], &[], &["加水", "就好"]]);
}

#[test]
fn the_search_gives_the_model_the_width_so_far() {
    let mut model = Scripted::new(|_, budget| 200.0 * (0.55 - budget));
    let lines = wrap(&[&"字".repeat(100)], 42, Some(&mut model)).unwrap();
    assert_eq!(lines[0], vec!["字".repeat(10); 10]);
}

#[test]
fn scores_that_are_no_numbers_are_an_error() {
    assert!(wrap(&["先放面粉"], 42, Some(&mut Scripted::new(|_, _| f32::NAN))).is_err());
}

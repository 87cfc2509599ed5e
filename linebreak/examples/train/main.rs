//! Trains and scores the built-in scorer. `docs/line-breaks.md` has the commands.

mod backward;
mod data;
mod embeddings;
mod examples;
mod optimiser;
mod trainer;

use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::Path;
use std::process::ExitCode;

use skipline_linebreak::training::features::Variants;
use skipline_linebreak::training::terms::TRAINED_WIDTH;
use skipline_linebreak::training::weights::Weights;
use skipline_linebreak::training::{Passage, Scorer, Writing, search};

use data::Row;
use trainer::Trainer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: train english|chinese DATA_DIR PRETRAINED_DIR EPOCHS OUT.bin [HELD_OUT...]
       train score WEIGHTS.bin|rules ROWS.jsonl.gz...

HELD_OUT names sources to leave out of training and score afterwards; `some` leaves out some rows of each.";

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [language @ ("english" | "chinese"), data, pretrained, epochs, out, ref held_out @ ..] => {
            let writing = if language == "english" { Writing::Spaced } else { Writing::Chinese };
            std::fs::write(out, train(writing, data.as_ref(), pretrained.as_ref(), epochs.parse()?, held_out)?)?;
        }
        ["score", weights, ref sets @ ..] => {
            let file = (weights != "rules").then(|| std::fs::read(weights)).transpose()?;
            let weights = file.as_deref().map(Weights::new);
            for set in sets {
                report(set, &data::read(set.as_ref())?, weights.as_ref().map_or(Scorer::Rules, Scorer::Learned));
            }
        }
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn train(writing: Writing, folder: &Path, pretrained: &Path, epochs: usize, held_out: &[&str]) -> Result<Vec<u8>> {
    let names: &[&str] = if writing == Writing::Chinese { &["zh-bare"] } else { &["en", "en-bare"] };
    let (mut sets, mut held) = (Vec::new(), Vec::new());
    for name in names {
        let mut rows = data::read(&folder.join(format!("{name}.train.jsonl.gz")))?;
        held.push(data::hold_out(&mut rows, held_out));
        sets.push(rows);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut examples, mut variants) = (Vec::new(), Vec::new());
    for (&name, mut rows) in names.iter().zip(sets) {
        data::drop_overlap(&mut rows, held.iter().flatten());
        examples.extend(examples::from_subtitles(&rows, name == "en", writing, &mut rng));
    }
    if writing == Writing::Chinese {
        examples.extend(examples::from_prose(&read_to_string(pretrained.join("prose.txt"))?, &mut rng));
        variants = data::variants(&read_to_string(pretrained.join("TSCharacters.txt"))?);
    }
    let variants = Variants(&variants);
    let vectors = embeddings::pretrained(pretrained, |c| match writing {
        Writing::Chinese => matches!(c, 'a'..='z' | '\u{3400}'..='\u{9fff}') && variants.simplified(c) == u32::from(c),
        _ => c.is_ascii_lowercase() || c.is_ascii_digit(),
    })?;
    let mut trainer = Trainer::new(examples, vectors, variants, rng);
    for epoch in 0..epochs {
        eprintln!("epoch {}: loss {:.3}", epoch + 1, trainer.epoch(epoch, epochs));
    }
    let file = trainer.file(variants);
    for (name, rows) in names.iter().zip(held).filter(|(_, rows)| !rows.is_empty()) {
        report(name, &rows, Scorer::Learned(&Weights::new(&file)));
    }
    Ok(file)
}

/// Prints the F1 of the breaks inside passages for each source, and the mean of those. The squared error of the break
/// probabilities, for each passage, is steadier between seeds and so better for comparing runs.
fn report(name: &str, rows: &[Row], scorer: Scorer) {
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    let mut squared_error = 0.0;
    for row in rows {
        let passage = Passage::from_text(&row.text, TRAINED_WIDTH);
        let mut probabilities: Vec<f32> = Vec::new();
        let lines = search(&passage, TRAINED_WIDTH, scorer, |settled| probabilities.extend(settled));
        let ours = data::line_ends(lines.into_iter().map(|line| passage.slice(line.units)));
        let theirs = data::line_ends(row.lines.iter().map(String::as_str));
        let unit_ends = data::line_ends((0..passage.units.len()).map(|unit| passage.unit(unit)));
        for (probability, end) in probabilities.iter().zip(unit_ends) {
            squared_error += (probability - f32::from(theirs.contains(&end))).powi(2) / rows.len() as f32;
        }
        let (hits, total) = counts.entry(&row.source).or_default();
        *hits += ours.iter().filter(|end| theirs.contains(end)).count() - 1;
        *total += ours.len() + theirs.len() - 2;
    }
    let scores = counts.iter().map(|(source, &(hits, total))| (source, 2.0 * hits as f64 / total as f64));
    let mean = scores.clone().map(|(_, f1)| f1).sum::<f64>() / counts.len() as f64;
    println!(
        "{name}: F1 {mean:.3}{}  squared error {squared_error:.3}",
        scores.map(|(source, f1)| format!("  {source} {f1:.3}")).collect::<String>()
    );
}

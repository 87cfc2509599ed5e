//! Which files go beside a video, and under what names.

use anyhow::Context;

use super::tally::{Heading, Tally};
use crate::analysis::{Analysis, ReasonCode};
use crate::archive::{Opened, Sidecars, Video, Written};
use crate::cli::format::{Extras, Format, cut_captions_suffix};
use crate::files::shown;

pub fn write(
    formats: &[Format],
    video: &Video,
    opened: &Opened,
    analysis: &Analysis,
    force: bool,
    tally: &mut Tally,
) -> anyhow::Result<()> {
    if formats.is_empty() {
        return Ok(());
    }
    let mut files = Vec::from_iter(formats.iter().map(|&format| (format, format.suffix().to_owned(), false)));
    if formats.contains(&Format::Ffconcat) {
        files.push((Format::Srt, cut_captions_suffix(), true));
    }
    let mut sidecars = Sidecars::of(&video.base)?;
    for (format, suffix, cut) in files {
        // mpv loads `STEM.srt` by itself. If that is a track of the user's, it stays even with --force.
        let spare = (format.is_subtitles() && !cut).then(|| format!(".skipline{suffix}"));
        let Some(contents) = contents(format, cut, opened, analysis).with_context(|| shown(video.path()))? else {
            continue;
        };
        if contents.is_empty() {
            spare.iter().chain([&suffix]).try_for_each(|suffix| sidecars.withdraw(suffix))?;
            continue;
        }
        let written = match (sidecars.write(&suffix, &contents, force && spare.is_none())?, spare) {
            (Written::Not(_), Some(spare)) => sidecars.write(&spare, &contents, force)?,
            (written, _) => written,
        };
        match written {
            Written::Anew => tally.written += 1,
            Written::AsBefore => {}
            Written::Not(path) => tally.list(Heading::Yours, shown(&path)),
        }
    }
    Ok(())
}

/// Empty if there should be no such file. None if an earlier one may stay, and no new one can be made.
fn contents(format: Format, cut: bool, opened: &Opened, analysis: &Analysis) -> anyhow::Result<Option<String>> {
    if opened.is_cut && (cut || !format.suits_cut_file(opened)) {
        // Ours from before the cut would now jump over content, or show late.
        return Ok((format.is_for_media() || format.is_subtitles()).then(String::new));
    }
    let lacks_media = (cut || format == Format::Ffconcat) && opened.media.is_none();
    if lacks_media || (format.is_subtitles() && opened.cues().is_none()) {
        return Ok(None);
    }
    let contents = format.render(opened, analysis, Extras { cut, ..Extras::default() })?;
    // A translation was not searched, so it says nothing against the reads that the original has.
    let is_foreign = analysis.reason.as_ref().is_some_and(|reason| reason.code == ReasonCode::NotEnglish);
    Ok(Some(contents).filter(|contents| !(is_foreign && contents.is_empty())))
}

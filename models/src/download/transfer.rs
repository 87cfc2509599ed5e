//! One file's bytes, from wherever the last attempt stopped.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use ureq::http::{StatusCode, header};

use super::expected::Expected;
use super::hub::{Failure, Hub, header_text, shown};
use super::{Meter, PullError, Stage, on_disk};

/// Leaves the verified file at `part`. After a failure `part` holds what may still be good, or does not exist.
pub fn fetch(hub: &Hub, file: &Expected, part: &Path, meter: &mut Meter) -> Result<(), PullError> {
    let url = hub.file_url(file);
    // The wrong bytes may be old ones, left by a power cut, so a second round starts from nothing.
    for _ in 0..2 {
        let mut output = File::options().write(true).create(true).truncate(false).open(part).map_err(on_disk(part))?;
        meter.this_file = output.metadata().map_err(on_disk(part))?.len().min(file.bytes);
        hub.persist(meter, |meter| continue_file(hub, &url, file.bytes, &mut output, part, meter))?;
        output.sync_all().map_err(on_disk(part))?;
        drop(output);

        meter.report(Stage::Verifying)?;
        if file.matches(part)? {
            return Ok(());
        }
        fs::remove_file(part).map_err(on_disk(part))?;
    }
    Err(PullError::WrongBytes { url: shown(&url) })
}

fn continue_file(
    hub: &Hub,
    url: &str,
    bytes: u64,
    output: &mut File,
    part: &Path,
    meter: &mut Meter,
) -> Result<(), Failure> {
    let have = output.metadata().map_err(on_disk(part))?.len();
    if have >= bytes {
        return Ok(());
    }
    let response = hub.get(url, have)?;
    let (start, length) = if response.status() == StatusCode::PARTIAL_CONTENT {
        let range = header_text(&response, header::CONTENT_RANGE).and_then(start_and_length);
        range.ok_or_else(|| Failure::network(url, "the answer does not say which bytes it holds"))?
    } else {
        (0, response.body().content_length())
    };
    // Some other document must not overwrite what has arrived.
    if start > have || length.is_some_and(|length| length != bytes) {
        return Err(PullError::WrongBytes { url: shown(url) }.into());
    }

    meter.this_file = output.seek(SeekFrom::Start(start)).map_err(on_disk(part))?;
    let mut body = response.into_body().into_reader().take(bytes - start);
    let mut block = vec![0; 1 << 17];
    while meter.this_file < bytes {
        meter.report(Stage::Downloading)?;
        let count = body.read(&mut block).map_err(|error| Failure::network(url, error))?;
        if count == 0 {
            return Err(Failure::network(url, "the connection ended early"));
        }
        output.write_all(&block[..count]).map_err(on_disk(part))?;
        meter.this_file += count as u64;
    }
    Ok(())
}

/// Reads `bytes START-END/LENGTH`, where the length may be `*`.
fn start_and_length(content_range: &str) -> Option<(u64, Option<u64>)> {
    let (start, rest) = content_range.strip_prefix("bytes ")?.split_once('-')?;
    Some((start.parse().ok()?, rest.split_once('/')?.1.parse().ok()))
}

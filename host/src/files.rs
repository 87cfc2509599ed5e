//! Reading, writing and naming the user's files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use skipline_captions::MAX_TRACK_BYTES;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// One byte past the limit at most, which is enough for the reader to refuse it.
pub fn read_input(path: &Path) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_TRACK_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// For a message. A name can come from a video's title, and a terminal obeys control characters.
pub fn shown(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { path.to_string_lossy().replace(char::is_control, "\u{fffd}") }
}

/// Writes all of a file or none of it. Others can read it as they could any new file: a media server may have to.
pub fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".skipline-").tempfile_in(path.with_file_name("."))?;
    file.write_all(contents.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

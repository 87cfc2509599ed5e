//! Playback in mpv. A script there does the jumping, and asks this program what to do with each file.

mod plan;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{self, Path};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, bail};
pub use plan::Plan;

use crate::files::{replace, shown};
use crate::home::Home;

const SCRIPT: &str = include_str!("skipline.lua");
/// The script knows this name, by which it tells this copy from one that the viewer installed.
pub const SCRIPT_FILE: &str = "skipline-play.lua";

/// With this program's path in it: a player that is started from the desktop may not have it on `PATH`.
pub fn script() -> io::Result<String> {
    let escaped = env::current_exe()?.as_os_str().as_encoded_bytes().iter().map(lua_byte).collect::<String>();
    Ok(SCRIPT.replacen(r#"program = "skipline""#, &format!(r#"program = "{escaped}""#), 1))
}

fn lua_byte(&byte: &u8) -> String {
    let is_plain = (b' '..=b'~').contains(&byte) && !br#""\"#.contains(&byte);
    if is_plain { char::from(byte).into() } else { format!("\\{byte:03}") }
}

/// Hands the terminal over to mpv. The script gives `settings` back to `skipline play` with each file.
pub fn start(home: &Home, media: &Path, settings: &[String], mpv_arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let (path, script) = (home.path().join(SCRIPT_FILE), script()?);
    if !fs::read(&path).is_ok_and(|written| written == script.as_bytes()) {
        home.create().and_then(|()| replace(&path, &script)).with_context(|| shown(&path))?;
    }
    let mut script_option = OsString::from("--script=");
    script_option.push(path);

    let mut mpv = Command::new("mpv");
    mpv.env("SKIPLINE_PLAY", serde_json::to_string(settings)?);
    // An absolute path cannot be taken for an option or an address.
    mpv.arg(script_option).arg(path::absolute(media)?).args(mpv_arguments);
    match hand_over(&mut mpv) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("mpv was not found: install it (https://mpv.io), and see that it is on PATH")
        }
        ended => ended.context("mpv could not be started"),
    }
}

/// mpv takes this process's place, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(mpv: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(mpv))
}

#[cfg(not(unix))]
fn hand_over(mpv: &mut Command) -> io::Result<ExitCode> {
    Ok(if mpv.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

//! The host as a process: how a browser starts it, who may write to stdout, and how it ends.

use std::ffi::OsString;
use std::io::{self, Write};

/// Chrome passes the extension's origin. Firefox passes the manifest's path and the add-on's id.
pub fn is_started_by_browser(arguments: &[OsString]) -> bool {
    // An add-on's id is shaped like a mail address, or is a GUID in braces.
    let is_add_on = |id: &[u8]| id.contains(&b'@') || id.starts_with(b"{");
    match arguments {
        [origin, ..] if origin.as_encoded_bytes().starts_with(b"chrome-extension://") => true,
        [manifest, id] => manifest.as_encoded_bytes().ends_with(b".json") && is_add_on(id.as_encoded_bytes()),
        _ => false,
    }
}

/// The pipe to the browser. Whatever else prints from now on, a GPU driver above all, goes to stderr:
/// one stray byte would make the browser close the port.
#[cfg(unix)]
pub fn take_stdout() -> io::Result<impl Write + Send> {
    use std::os::fd::AsFd;
    let pipe = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open for the life of the process, and stay so.
    match unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(std::fs::File::from(pipe)),
    }
}

#[cfg(not(unix))]
pub fn take_stdout() -> io::Result<impl Write + Send> {
    Ok(io::stdout())
}

/// Call it before any thread starts: [`return_freed_memory`] cannot empty the heaps that threads get by default.
pub fn use_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: no other thread is allocating.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// The GNU allocator keeps what a model has freed, for as long as the port is open, unless it is told otherwise.
pub fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions, and may be called from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Ends the process without the C library's exit handlers, which would tear down a GPU driver under a
/// thread that is still inside it.
pub fn exit_now() -> ! {
    skipline_engine::withdraw_attempts();
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions.
    unsafe {
        libc::_exit(0)
    }
    #[cfg(not(unix))]
    std::process::exit(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_browsers_arguments_start_the_host() {
        let cases: [(&[&str], bool); 7] = [
            (&["chrome-extension://abc/"], true),
            (&["chrome-extension://abc/", "--parent-window=0"], true),
            (&["/home/a/.mozilla/native-messaging-hosts/org.skipline.host.json", "skipline@skipline"], true),
            (&["analyze", "/tmp/track.json"], false),
            (&["/tmp/track.json"], false),
            (&["/tmp/track.json", "/tmp/other.json"], false),
            (&[], false),
        ];
        for (arguments, expected) in cases {
            let arguments: Vec<_> = arguments.iter().map(OsString::from).collect();
            assert_eq!(is_started_by_browser(&arguments), expected, "{arguments:?}");
        }
    }
}

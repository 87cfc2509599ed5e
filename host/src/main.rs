use std::env;
use std::process::ExitCode;

use skipline::{cli, messaging};

fn main() -> ExitCode {
    // Outside a desktop session, Mesa's layer that orders GPUs by display has none to ask, and prints errors.
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    // A host's manifest cannot add arguments of its own, so the browser's are recognised first.
    if !messaging::is_started_by_browser(&Vec::from_iter(env::args_os().skip(1))) {
        return cli::main();
    }
    let Err(error) = messaging::serve();
    eprintln!("skipline: {error}");
    ExitCode::FAILURE
}

use std::env;
use std::process::ExitCode;

use skipline::{cli, messaging};

fn main() -> ExitCode {
    // A host's manifest cannot add arguments of its own, so the browser's are recognised first.
    if !messaging::is_started_by_browser(&Vec::from_iter(env::args_os().skip(1))) {
        return cli::main();
    }
    let Err(error) = messaging::serve();
    eprintln!("skipline: {error}");
    ExitCode::FAILURE
}

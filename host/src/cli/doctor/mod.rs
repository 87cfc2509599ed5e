//! `skipline doctor`: checks everything between a browser and a result, and says how to mend what is broken.

mod browsers;
mod machine;

use std::env::consts::{ARCH, OS};
use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use skipline_installer::{Layout, Problem};

use super::options::DeviceOption;
use crate::home::Home;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Args {
    /// Print the report as JSON, for a bug report; it names no video
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceOption,
}

#[derive(Serialize)]
struct Check {
    subject: String,
    status: Status,
    detail: String,
    /// The fix for a failure, or the advice that goes with a note.
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Nothing is broken, but there is something to know or to do.
    Note,
    Failed,
}

impl Check {
    fn of(subject: impl ToString, outcome: Result<String, Problem>) -> Self {
        let (status, detail, fix) = match outcome {
            Ok(detail) => (Status::Ok, detail, None),
            Err(Problem { cause, fix }) => (Status::Failed, cause, Some(fix)),
        };
        Self { subject: subject.to_string(), status, detail, fix }
    }

    fn note(subject: impl ToString, detail: impl ToString, advice: impl ToString) -> Self {
        Self { status: Status::Note, ..Self::of(subject, Err(Problem::new(detail, advice))) }
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let status = match self.status {
            Status::Ok => "ok",
            Status::Note => "note",
            Status::Failed => "FAILED",
        };
        writeln!(out, "{status:<7}{}: {}", self.subject, self.detail)?;
        self.fix.iter().flat_map(|fix| fix.lines()).try_for_each(|line| writeln!(out, "         {line}"))
    }
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let layout = Layout::current(home.path())?;
    let mut out = io::stdout();
    if !args.json {
        writeln!(out, "Skipline {VERSION} on {OS} {ARCH}, in {}", home.path().display())?;
    }
    // The GPU is last, and each group is printed when it is done, since a bad driver can end the process.
    let groups: [&dyn Fn() -> Vec<Check>; 4] =
        [&|| browsers::checks(&layout), &|| vec![machine::cache(home)], &|| machine::models(home), &|| {
            vec![machine::gpu(home, args.device.device())]
        }];
    let mut checks = Vec::new();
    for check in groups.iter().flat_map(|group| group()) {
        if !args.json {
            check.print(&mut out)?;
        }
        checks.push(check);
    }
    if args.json {
        let folder = home.path().to_string_lossy();
        let report = json!({"version": VERSION, "os": OS, "arch": ARCH, "home": folder, "checks": checks});
        // A report is posted in public, and a home folder bears its owner's name.
        let user_home = json!(layout.system.user_home.to_string_lossy()).to_string();
        writeln!(out, "{}", format!("{report:#}").replace(user_home.trim_matches('"'), "~"))?;
    }
    Ok(if checks.iter().any(|check| check.status == Status::Failed) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

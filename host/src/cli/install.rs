//! `skipline install`: the program, the extension, the browsers' manifests and the models, in one step.

use std::io::{self, IsTerminal, Write};
use std::path::{self, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::Context;
use skipline_installer::{Found, Layout, Plan};
use skipline_models::catalog::Published;

use super::models;
use crate::home::Home;
use crate::pipeline::Choice;

#[derive(clap::Args)]
pub struct Args {
    /// Download nothing, and use the built-in models
    #[arg(long)]
    no_models: bool,
    /// Download the models without asking
    #[arg(long, short, conflicts_with = "no_models")]
    yes: bool,
    /// Also register with the browser whose user data folder this is (remembered for upgrades)
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    profile_dir: Vec<PathBuf>,
    /// List each change and make none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let layout = Layout::current(home.path())?;
    let program = env::current_exe().and_then(fs::read).context("could not read this program's own file")?;
    let profile_dirs = args.profile_dir.iter().map(path::absolute).collect::<io::Result<Vec<_>>>()?;
    let (plan, browsers) = Plan::install(&layout, program, &profile_dirs)?;
    let is_wanted = |model: &Published| !args.no_models && !model.is_installed(&home.models_dir());
    let wanted: Vec<_> = models::RECOMMENDED.into_iter().filter(is_wanted).collect();

    if args.dry_run {
        let downloads = wanted.iter().map(|&model| format!("download {model}: {}", models::describe(model).trim()));
        return list_changes(plan.changes().map(ToString::to_string).chain(downloads));
    }

    home.create().with_context(|| format!("could not create {}", home.path().display()))?;
    if !apply(&plan) {
        eprintln!("The installation is not complete. Mend the above and run `skipline install` again.");
        return Ok(ExitCode::FAILURE);
    }
    let mut out = io::stdout();
    writeln!(out, "Skipline {} is installed in {}", env!("CARGO_PKG_VERSION"), home.path().display())?;
    if layout.system.find_command("skipline").is_none() {
        writeln!(out, "To use it as a command, add {} to PATH.", layout.program().with_file_name("").display())?;
    }
    // An upgrade brings new kernels, which every model has to be proven on again.
    let installed = Published::ALL.into_iter().filter(|model| model.is_installed(&home.models_dir()));
    for choice in [Choice::Builtin].into_iter().chain(installed.map(Choice::Published)) {
        models::warm(&choice, home);
    }
    if !wanted.is_empty() && agrees_to_download(&wanted, args.yes)? {
        // The product is complete without them, so a failed download is told but does not fail the install.
        models::pull_all(&wanted, home)?;
    }
    tell_last_steps(&mut out, &layout, &browsers)?;
    Ok(ExitCode::SUCCESS)
}

pub fn list_changes(changes: impl Iterator<Item = String>) -> anyhow::Result<ExitCode> {
    let lines: Vec<_> = changes.collect();
    writeln!(io::stdout(), "{}", if lines.is_empty() { "Nothing to change.".to_owned() } else { lines.join("\n") })?;
    Ok(ExitCode::SUCCESS)
}

/// Says whether every change was made, and reports those that were not.
pub fn apply(plan: &Plan) -> bool {
    plan.apply().map_err(|errors| errors.into_iter().for_each(|error| super::report(&error.into()))).is_ok()
}

fn agrees_to_download(wanted: &[Published], has_agreed: bool) -> io::Result<bool> {
    eprintln!("\nThese published models can be downloaded beside the built-in ones:");
    for &model in wanted {
        eprintln!("  {model:<9}  {}", models::describe(model));
    }
    if has_agreed || !io::stdin().is_terminal() {
        return Ok(true);
    }
    loop {
        eprint!("Download now? [Y/n] ");
        let answer = io::stdin().lines().next().unwrap_or_else(|| Ok("no".to_owned()))?;
        match answer.trim().to_lowercase().as_str() {
            "" | "y" | "yes" => return Ok(true),
            "n" | "no" => {
                eprintln!("`skipline models pull` downloads them later.");
                return Ok(false);
            }
            _ => {}
        }
    }
}

fn tell_last_steps(out: &mut impl Write, layout: &Layout, browsers: &[Found]) -> io::Result<()> {
    if browsers.is_empty() {
        return writeln!(
            out,
            "\nNo browser was found. Start yours once and run this again, or name its folder with --profile-dir."
        );
    }
    let mut steps: Vec<(String, Vec<&str>)> = Vec::new();
    for browser in browsers {
        if let Some(problem) = browser.obstacle(layout) {
            writeln!(out, "\n{} cannot reach Skipline yet: {}.\n  {}", browser.name, problem.cause, problem.fix)?;
        }
        if !browser.slots.is_empty() {
            let step = browser.last_step();
            match steps.iter_mut().find(|(known, _)| *known == step) {
                Some((_, names)) => names.push(&browser.name),
                None => steps.push((step, vec![&browser.name])),
            }
        }
    }
    for (step, names) in steps {
        writeln!(out, "\nOne step is left in {}:\n  {}", names.join(", "), step.replace('\n', "\n  "))?;
    }
    writeln!(out, "\nIf the extension is loaded already, reload it or restart the browser.")
}

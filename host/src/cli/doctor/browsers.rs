//! Each browser's way to the host, followed to a real reply.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use skipline_installer::{Found, Launch, Layout, Problem};

use super::{Check, VERSION};
use crate::messaging::frame::{self, Frame};

const PATIENCE: Duration = Duration::from_secs(10);

pub fn checks(layout: &Layout) -> Vec<Check> {
    let browsers = match layout.browsers() {
        Ok(browsers) => browsers,
        Err(error) => return vec![Check::of("browsers", Err(Problem::reinstall(error)))],
    };
    let mut checks: Vec<_> = browsers.iter().map(|browser| Check::of(&browser.name, reach(browser, layout))).collect();
    if browsers.is_empty() {
        let fix = "Start yours once and run `skipline install`, or name its folder with `--profile-dir`.";
        checks.push(Check::of("browsers", Err(Problem::new("none was found", fix))));
    }
    let unpacked = layout.check_extension().map(|()| format!("unpacked in {}", layout.extension().display()));
    if unpacked.is_ok() {
        let usable = browsers.iter().filter(|browser| !browser.slots.is_empty());
        let steps: BTreeSet<_> = usable.map(|browser| (format!("{:?}", browser.family), browser.last_step())).collect();
        checks.extend(steps.iter().map(|(family, step)| {
            Check::note(format!("{family} extension"), "unsigned, so it is loaded by hand", step)
        }));
    }
    checks.insert(0, Check::of("extension", unpacked));
    checks
}

fn reach(browser: &Found, layout: &Layout) -> Result<String, Problem> {
    let mut manifests = Vec::new();
    for slot in &browser.slots {
        let launch = browser.launch(slot, layout)?;
        let program = launch.program.display();
        match hello(&launch) {
            Ok(version) if version == VERSION => manifests.push(launch.manifest.display().to_string()),
            Ok(version) => return Err(Problem::reinstall(format!("{program} is version {version}, not {VERSION}"))),
            Err(error) => return Err(Problem::reinstall(format!("{program} {error:#}"))),
        }
    }
    browser.obstacle(layout).map_or(Ok(format!("the host answers through {}", manifests.join(" and "))), Err)
}

/// Starts the host as a browser does, and gives the version in its reply.
fn hello(launch: &Launch) -> anyhow::Result<String> {
    let mut host = Command::new(&launch.program)
        .args(&launch.arguments)
        .current_dir(launch.program.with_file_name(""))
        .env_remove("SKIPLINE_HOME")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("does not start")?;
    let (mut input, mut output) = host.stdin.take().zip(host.stdout.take()).expect("both are piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        sender.send(frame::write(&mut input, br#"{"id":1,"type":"hello"}"#).and_then(|()| frame::read(&mut output)))
    });
    let reply = receiver.recv_timeout(PATIENCE);
    host.kill().and_then(|()| host.wait()).context("cannot be ended")?;

    let Ok(Ok(Frame::Body(body))) = reply else { bail!("gives no reply to hello") };
    let reply: serde_json::Value = serde_json::from_slice(&body).context("gives a reply that is not JSON")?;
    ensure!(reply["type"] == "done", "refuses hello: {}", reply["message"]);
    Ok(reply["version"].as_str().context("does not tell its version")?.to_owned())
}

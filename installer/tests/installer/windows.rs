//! The real registry, under a key of the test's own, and a program that is running.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::{env, fs};

use skipline_installer::{Layout, Os, Plan, home_of_this_program};
use winreg::HKCU;

use crate::Machine;

#[test]
fn keys_lead_to_manifests_and_uninstall_leaves_only_other_hosts_keys() {
    let machine = Machine::new(Os::Windows, &["AppData/Local/Microsoft/Edge", "AppData/Roaming/Mozilla/Firefox"]);
    let (root, before) = (&machine.layout.system.registry_root, machine.tree());
    let browsers = machine.install();
    assert_eq!(browsers.len(), 2);
    for browser in browsers {
        assert_eq!(browser.launch(&browser.slots[0], &machine.layout).unwrap().program, machine.layout.program());
    }
    assert_eq!(machine.plan(&[]).0.changes().count(), 0);

    HKCU.create_subkey(format!(r"{root}\Mozilla\NativeMessagingHosts\other")).unwrap();
    machine.uninstall();
    let children = |key: &str| HKCU.open_subkey(key).unwrap().enum_keys().flatten().collect::<Vec<_>>();
    let left = (children(root), children(&format!(r"{root}\Mozilla\NativeMessagingHosts")));
    HKCU.delete_subkey_all(root).unwrap();
    assert_eq!(left, (vec!["Mozilla".to_owned()], vec!["other".to_owned()]));
    assert_eq!(machine.tree(), before);
}

/// Installs this test program, and gives the command that runs one of its ignored tests from there.
fn installed_copy(machine: &Machine, test: &str) -> Command {
    let this_program = fs::read(env::current_exe().unwrap()).unwrap();
    Plan::install(&machine.layout, this_program, &[]).unwrap().0.apply().unwrap();
    let mut command = Command::new(machine.layout.program());
    command.args(["--ignored", "--nocapture", test]);
    command
}

#[test]
#[ignore = "stands in for a host in the test below"]
fn runs_until_input_ends() {
    eprintln!("started");
    assert_eq!(io::stdin().read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_running_program_is_upgraded() {
    let machine = Machine::new(Os::Windows, &[]);
    let before = machine.tree();
    let mut host =
        installed_copy(&machine, "runs_until_input_ends").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(host.stderr.as_mut().unwrap())
        .lines()
        .find(|line| line.as_ref().unwrap() == "started")
        .unwrap()
        .unwrap();

    machine.install();
    assert_eq!(fs::read(machine.layout.program()).unwrap(), b"version 1");
    assert!(host.wait().unwrap().success());
    machine.uninstall();
    assert_eq!(machine.tree(), before);
}

#[test]
#[ignore = "stands in for `skipline uninstall` in the test below"]
fn removes_its_own_installation() {
    Plan::uninstall(&Layout::current(&home_of_this_program().unwrap()).unwrap()).unwrap().apply().unwrap();
}

#[test]
fn the_installed_program_can_uninstall_itself() {
    let machine = Machine::new(Os::Windows, &[]);
    assert!(installed_copy(&machine, "removes_its_own_installation").output().unwrap().status.success());
    assert!(!machine.layout.home.exists());
}

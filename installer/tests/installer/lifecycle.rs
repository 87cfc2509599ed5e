use std::fs;

use serde_json::{Value, json};
use skipline_installer::{CHROMIUM_IDS, FIREFOX_ID, Layout, Os, Plan};

use crate::Machine;

const CHROMIUM: &str = ".config/chromium/NativeMessagingHosts/org.skipline.host.json";
const FIREFOX: &str = ".mozilla/native-messaging-hosts/org.skipline.host.json";

fn machine() -> Machine {
    let machine = Machine::new(Os::Linux, &[".config/chromium", ".config/opera", ".config/mozilla/firefox"]);
    if cfg!(windows) {
        // With the command at hand no link is planned, which Windows could not make.
        machine.write("tools/skipline", "");
    }
    machine
}

fn read(machine: &Machine, path: &str) -> Value {
    serde_json::from_slice(&fs::read(machine.path(path)).unwrap()).unwrap()
}

#[test]
fn manifests_name_the_installed_program_and_admit_only_our_extension() {
    let machine = machine();
    machine.install();
    let (chromium, firefox) = (read(&machine, CHROMIUM), read(&machine, FIREFOX));
    assert_eq!(chromium["allowed_origins"], json!([format!("chrome-extension://{}/", CHROMIUM_IDS[0])]));
    assert_eq!(firefox["allowed_extensions"], json!([FIREFOX_ID]));
    for manifest in [chromium, firefox] {
        assert_eq!(fs::read(manifest["path"].as_str().unwrap()).unwrap(), b"version 1");
        assert_eq!((&manifest["name"], &manifest["type"]), (&json!("org.skipline.host"), &json!("stdio")));
        assert_eq!(manifest.as_object().unwrap().len(), 5, "Firefox refuses a key that it does not know");
    }
    let extension = read(&machine, ".local/share/skipline/extension/manifest.json");
    assert_eq!(extension["browser_specific_settings"]["gecko"]["id"], FIREFOX_ID);
    assert_eq!(extension["version"], env!("CARGO_PKG_VERSION"));
    assert!(!machine.path(".mozilla/firefox").exists(), "this would hide the profiles in ~/.config");
}

#[test]
fn planning_changes_nothing_and_a_second_install_has_nothing_to_do() {
    let machine = machine();
    let before = machine.tree();
    assert!(machine.plan(&[]).0.changes().count() > 5);
    assert_eq!(machine.tree(), before);

    let names =
        |browsers: Vec<skipline_installer::Found>| browsers.into_iter().map(|found| found.name).collect::<Vec<_>>();
    assert_eq!(names(machine.install()), ["Chromium", "Opera", "Firefox"]);
    let (again, browsers) = machine.plan(&[]);
    assert_eq!(again.changes().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(names(browsers), ["Chromium", "Opera", "Firefox"], "the folder made for Opera is no sign of Chrome");
}

#[test]
fn uninstall_leaves_the_tree_as_it_was() {
    let machine = machine();
    let before = machine.tree();
    machine.plan(&["portable/browser"]).0.apply().unwrap();
    machine.install();
    assert!(machine.path("portable/browser/NativeMessagingHosts/org.skipline.host.json").exists());
    machine.uninstall();
    assert_eq!(machine.tree(), before);
    assert_eq!(Plan::uninstall(&machine.layout).unwrap().changes().count(), 0);
}

#[test]
fn uninstall_keeps_what_others_put_there() {
    let machine = machine();
    machine.write(".local/bin/skipline", "someone's script");
    machine.install();
    let kept = [".mozilla/native-messaging-hosts/other.json", ".local/share/skipline/cache.sqlite"];
    kept.iter().for_each(|path| machine.write(path, "kept"));
    machine.uninstall();
    assert!(kept.iter().all(|path| machine.path(path).exists()) && !machine.path(FIREFOX).exists());
    assert_eq!(fs::read_to_string(machine.path(".local/bin/skipline")).unwrap(), "someone's script");
}

#[test]
fn uninstall_leaves_a_registration_that_another_installation_took_over() {
    let machine = machine();
    machine.install();
    let other = Layout { home: machine.path("elsewhere"), ..machine.layout.clone() };
    Plan::install(&other, b"other".to_vec(), &[]).unwrap().0.apply().unwrap();
    machine.uninstall();
    assert_eq!(read(&machine, CHROMIUM)["path"], json!(other.program()));
}

#[test]
fn an_upgrade_replaces_the_program_and_drops_the_old_extensions_files() {
    let machine = machine();
    machine.install();
    let (receipt_path, old_file) = (".local/share/skipline/install.json", ".local/share/skipline/extension/old.js");
    let mut receipt = read(&machine, receipt_path);
    receipt["items"].as_array_mut().unwrap().push(json!({"extension_file": machine.path(old_file)}));
    machine.write(receipt_path, &receipt.to_string());
    machine.write(old_file, "");
    machine.write(".local/share/skipline/extension/manifest.json", "{}");
    assert!(machine.layout.check_extension().is_err());

    Plan::install(&machine.layout, b"version 2".to_vec(), &[]).unwrap().0.apply().unwrap();
    assert_eq!(fs::read(machine.layout.program()).unwrap(), b"version 2");
    assert!(machine.layout.check_extension().is_ok() && !machine.path(old_file).exists());
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_its_own_browser() {
    let machine = machine();
    machine.write(".config/chromium/NativeMessagingHosts", "a file in the way");
    let before = machine.tree();
    let errors = machine.plan(&[]).0.apply().unwrap_err();
    assert!(errors.len() == 1 && errors[0].to_string().contains("chromium"), "{errors:?}");
    assert!(machine.path(FIREFOX).exists());
    machine.uninstall();
    assert_eq!(machine.tree(), before);
}

#[test]
fn each_broken_registration_is_named_and_mended_by_install() {
    let machine = machine();
    let chromium = machine.install().remove(0);
    let sound = read(&machine, CHROMIUM);
    let with = |key: &str, value| {
        let mut manifest = sound.clone();
        manifest[key] = value;
        manifest.to_string()
    };
    let cases = [
        (None, "is missing"),
        (Some("{".to_owned()), "cannot be read"),
        (Some(with("path", json!(machine.path("gone")))), "not a program"),
        (Some(with("path", json!(std::env::current_exe().unwrap()))), "another installation"),
        (Some(with("allowed_origins", json!(["chrome-extension://old/"]))), "this version's extension"),
    ];
    for (manifest, cause) in cases {
        match manifest {
            Some(text) => machine.write(CHROMIUM, &text),
            None => fs::remove_file(machine.path(CHROMIUM)).unwrap(),
        }
        let problem = chromium.launch(&chromium.slots[0], &machine.layout).unwrap_err();
        assert!(problem.cause.contains(cause), "{problem:?}");
        machine.install();
        assert_eq!(chromium.launch(&chromium.slots[0], &machine.layout).unwrap().program, machine.layout.program());
    }
}

#[test]
fn a_damaged_receipt_stops_an_uninstall_with_its_name() {
    let machine = machine();
    machine.install();
    machine.write(".local/share/skipline/install.json", "{");
    assert!(Plan::uninstall(&machine.layout).err().unwrap().to_string().contains("install.json"));
}

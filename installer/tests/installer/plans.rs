use skipline_installer::{Os, Slot};

use crate::Machine;

/// Each browser found and the places it is registered in, less the parts that all of them share.
fn registrations(machine: &Machine, profile_dirs: &[&str]) -> String {
    let system = &machine.layout.system;
    let shorten = |text: String| {
        let text = text.replace(&*system.user_home.to_string_lossy(), "~").replace(&system.registry_root, "HKCU");
        let text = text.replace('\\', "/").replace("~/Library/Application Support/", "");
        text.replace("/NativeMessagingHosts/org.skipline.host", "")
            .replace("/org.skipline.host", "")
            .replace(".json", "")
    };
    let place = |slot: &Slot| match slot {
        Slot::File(path) => path.display().to_string(),
        Slot::Registry(key) => key.clone(),
    };
    let (_, browsers) = machine.plan(profile_dirs);
    let lines = browsers
        .iter()
        .map(|browser| format!("{}: {}", browser.name, browser.slots.iter().map(place).collect::<Vec<_>>().join(", ")));
    shorten(lines.collect::<Vec<_>>().join("; "))
}

fn check(os: Os, prefix: &str, cases: &[(&str, &str)]) {
    for (folder, expected) in cases {
        assert_eq!(registrations(&Machine::new(os, &[&format!("{prefix}{folder}")]), &[]), *expected, "{folder}");
    }
}

#[test]
#[rustfmt::skip]
fn linux() {
    check(Os::Linux, "", &[
        (".config/something-else", ""),
        (".config/google-chrome", "Chrome: ~/.config/google-chrome"),
        (".config/google-chrome-beta", "Chrome: ~/.config/google-chrome-beta"),
        (".config/chromium", "Chromium: ~/.config/chromium"),
        (".config/microsoft-edge", "Edge: ~/.config/microsoft-edge"),
        (".config/BraveSoftware/Brave-Browser", "Brave: ~/.config/BraveSoftware/Brave-Browser"),
        (".config/vivaldi", "Vivaldi: ~/.config/vivaldi"),
        (".config/opera", "Opera: ~/.config/opera, ~/.config/google-chrome"),
        (".mozilla/firefox", "Firefox: ~/.mozilla/native-messaging-hosts"),
        (".config/mozilla/firefox", "Firefox: ~/.mozilla/native-messaging-hosts"),
        (".librewolf", "LibreWolf: ~/.librewolf/native-messaging-hosts, ~/.mozilla/native-messaging-hosts"),
        (".config/librewolf", "LibreWolf: ~/.config/librewolf/native-messaging-hosts, ~/.mozilla/native-messaging-hosts"),
        (".zen", "Zen: ~/.mozilla/native-messaging-hosts"),
        ("snap/firefox", "Firefox (Snap): ~/.mozilla/native-messaging-hosts"),
        ("snap/chromium", "Chromium (Snap): "),
        (".var/app/com.google.Chrome", "Chrome (Flatpak): ~/.var/app/com.google.Chrome/config/google-chrome"),
        (".var/app/org.mozilla.firefox", "Firefox (Flatpak): ~/.var/app/org.mozilla.firefox/.mozilla/native-messaging-hosts"),
    ]);
}

#[test]
#[rustfmt::skip]
fn macos() {
    check(Os::MacOs, "Library/Application Support/", &[
        ("Google/Chrome", "Chrome: Google/Chrome"),
        ("Google/Chrome Canary", "Chrome: Google/Chrome Canary"),
        ("Chromium", "Chromium: Chromium"),
        ("Microsoft Edge", "Edge: Microsoft Edge"),
        ("BraveSoftware/Brave-Browser", "Brave: BraveSoftware/Brave-Browser, Google/Chrome"),
        ("Vivaldi", "Vivaldi: Vivaldi"),
        ("com.operasoftware.Opera", "Opera: com.operasoftware.Opera, Google/Chrome"),
        ("Arc/User Data", "Arc: Arc/User Data, Google/Chrome"),
        ("Firefox", "Firefox: Mozilla"),
        ("librewolf", "LibreWolf: librewolf, Mozilla"),
        ("zen", "Zen: Mozilla"),
    ]);
}

#[test]
#[rustfmt::skip]
fn windows() {
    check(Os::Windows, "AppData/", &[
        ("Local/Google/Chrome", "Chrome: HKCU/Google/Chrome"),
        ("Local/Chromium", "Chromium: HKCU/Chromium"),
        ("Local/Microsoft/Edge", "Edge: HKCU/Microsoft/Edge"),
        ("Local/BraveSoftware/Brave-Browser", "Brave: HKCU/Google/Chrome"),
        ("Local/Vivaldi", "Vivaldi: HKCU/Google/Chrome"),
        ("Roaming/Opera Software", "Opera: HKCU/Google/Chrome"),
        ("Local/Packages/TheBrowserCompany.Arc_ttt1ap7aakyb4", "Arc: HKCU/Google/Chrome"),
        ("Roaming/Mozilla/Firefox", "Firefox: HKCU/Mozilla"),
        ("Roaming/librewolf", "LibreWolf: HKCU/Mozilla"),
    ]);
}

#[test]
fn on_windows_browsers_that_share_a_key_set_it_once_to_their_familys_manifest() {
    let machine =
        Machine::new(Os::Windows, &["AppData/Local/Vivaldi", "AppData/Local/BraveSoftware", "AppData/Roaming/zen"]);
    let changes: Vec<_> = machine.plan(&[]).0.changes().map(|change| change.to_string().replace('\\', "/")).collect();
    let count = |start, end| changes.iter().filter(|line| line.starts_with(start) && line.ends_with(end)).count();
    for manifest in ["manifests/Chromium/org.skipline.host.json", "manifests/Firefox/org.skipline.host.json"] {
        assert_eq!((count("write ", manifest), count("set HKCU/", manifest)), (1, 1), "{changes:#?}");
    }
    assert_eq!((count("copy ", "bin/skipline.exe"), count("link ", "")), (1, 0));
}

#[test]
fn a_browser_that_was_never_started_is_found_by_its_command() {
    let machine = Machine::new(Os::Linux, &[]);
    machine.write("tools/chromium", "");
    machine.write("tools/firefox-esr", "");
    assert_eq!(
        registrations(&machine, &[]),
        "Chromium: ~/.config/chromium; Firefox: ~/.mozilla/native-messaging-hosts"
    );
}

#[test]
#[cfg(unix)]
fn a_snaps_command_is_no_second_browser_and_a_removed_snap_is_none() {
    let machine = Machine::new(Os::Linux, &["snap/chromium/7", "snap/brave"]);
    machine.write("tools/chromium-browser", "");
    for link in ["snap/chromium/current", "snap/brave/current"] {
        std::os::unix::fs::symlink("7", machine.path(link)).unwrap();
    }
    assert_eq!(registrations(&machine, &[]), "Chromium (Snap): ");
}

#[test]
fn a_named_folder_is_registered_for_the_family_that_uses_it() {
    let firefox = "Firefox profile ~/a/b: ~/.mozilla/native-messaging-hosts";
    let cases = [
        ("a/b/Local State", "Chromium profile ~/a/b: ~/a/b".to_owned()),
        ("a/Local State", "Chromium profile ~/a/b: ~/a".to_owned()),
        ("a/b/prefs.js", firefox.to_owned()),
        ("a/b/profiles.ini", format!("{firefox}, ~/a/b/native-messaging-hosts")),
        ("a/unrelated", format!("Chromium profile ~/a/b: ~/a/b; {firefox}")),
    ];
    for (file, expected) in cases {
        let machine = Machine::new(Os::Linux, &[]);
        machine.write(file, "");
        assert_eq!(registrations(&machine, &["a/b"]), expected);
    }
}

#[test]
fn sandboxed_browsers_get_their_remedy() {
    let machine = Machine::new(Os::Linux, &[".var/app/com.brave.Browser", "snap/chromium", "snap/firefox"]);
    let (_, browsers) = machine.plan(&[]);
    let [chromium, brave, firefox] = &browsers[..] else { panic!("{browsers:?}") };
    assert!(chromium.obstacle(&machine.layout).unwrap().fix.contains("not a snap"));
    assert!(firefox.obstacle(&machine.layout).is_none());
    assert!(firefox.last_step().contains("flatpak permission-set webextensions org.skipline.host snap.firefox yes"));
    assert!(firefox.extension.starts_with(machine.path("snap/firefox/common")));

    let fix = brave.obstacle(&machine.layout).unwrap().fix;
    assert!(fix.contains("flatpak override --user --filesystem='") && fix.contains(r"O'\''Neil"), "{fix}");
    let folder = machine.layout.home.display();
    for (grant, is_enough) in [(format!("{folder}"), true), (format!("{folder}:ro"), false), ("home".into(), true)] {
        machine.write(
            ".local/share/flatpak/overrides/com.brave.Browser",
            &format!("[Context]\nfilesystems=/x;{grant};\n"),
        );
        assert_eq!(brave.obstacle(&machine.layout).is_none(), is_enough, "{grant}");
    }
}

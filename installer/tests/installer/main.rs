//! Plans for all three systems, and their effect on this one, in a made-up home folder.

mod lifecycle;
mod plans;
#[cfg(windows)]
mod windows;

use std::fs;
use std::path::PathBuf;

use skipline_installer::{Found, Layout, Os, Plan, System};
use tempfile::TempDir;

struct Machine {
    layout: Layout,
    root: TempDir,
}

impl Machine {
    fn new(os: Os, folders: &[&str]) -> Self {
        let root = TempDir::new().unwrap();
        let user_home = root.path().join("Zoë O'Neil 李");
        let (config, local_data) = match os {
            Os::Linux => (".config", ".local/share"),
            Os::MacOs => ("Library/Application Support", "Library/Application Support"),
            Os::Windows => ("AppData/Roaming", "AppData/Local"),
        };
        let under_home = |path: &str| path.split('/').fold(user_home.clone(), |folder, name| folder.join(name));
        let system = System {
            os,
            config: under_home(config),
            local_data: under_home(local_data),
            search_path: vec![user_home.join("tools")],
            registry_root: format!(r"Software\SkiplineTest{}", root.path().file_name().unwrap().display()),
            user_home: user_home.clone(),
        };
        for folder in folders.iter().chain(&[""]) {
            fs::create_dir_all(user_home.join(folder)).unwrap();
        }
        Self { layout: Layout { home: system.local_data.join("skipline"), system }, root }
    }

    fn path(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.layout.system.user_home.clone(), |folder, name| folder.join(name))
    }

    fn write(&self, path: &str, contents: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    fn plan(&self, profile_dirs: &[&str]) -> (Plan, Vec<Found>) {
        let profile_dirs: Vec<_> = profile_dirs.iter().map(|folder| self.path(folder)).collect();
        Plan::install(&self.layout, b"version 1".to_vec(), &profile_dirs).unwrap()
    }

    fn install(&self) -> Vec<Found> {
        let (plan, browsers) = self.plan(&[]);
        plan.apply().unwrap();
        browsers
    }

    fn uninstall(&self) {
        Plan::uninstall(&self.layout).unwrap().apply().unwrap();
    }

    /// Every file, link and folder.
    fn tree(&self) -> Vec<PathBuf> {
        let (mut paths, mut pending) = (Vec::new(), vec![self.root.path().to_owned()]);
        while let Some(path) = pending.pop() {
            pending.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
            paths.push(path);
        }
        paths.sort();
        paths
    }
}

//! What an install or an uninstall has to change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::change::Action;
use crate::manifest::Manifest;
use crate::receipt::{Item, Receipt};
use crate::{Change, Error, Family, Found, Layout, Slot, detect, extension, registry};

/// The changes that are still to make. What is already as it should be is left out.
pub struct Plan {
    /// In each stage all changes are tried, so that one locked folder does not cost the other browsers. A stage runs
    /// only if those before it succeeded.
    stages: Vec<Vec<Change>>,
}

impl Plan {
    /// Installs or upgrades to `program`, the bytes of an executable. Also gives the browsers that it is for.
    pub fn install(layout: &Layout, program: Vec<u8>, profile_dirs: &[PathBuf]) -> Result<(Self, Vec<Found>), Error> {
        let mut receipt = Receipt::read(&layout.receipt())?;
        receipt.profile_dirs.retain(|folder| folder.is_dir());
        receipt.profile_dirs.extend(profile_dirs.iter().cloned());
        let browsers = detect::browsers(layout, &receipt);

        let mut wanted = BTreeMap::new();
        for folder in extension_folders(layout, &browsers) {
            for (path, contents) in extension::files(&folder) {
                wanted.insert(Item::ExtensionFile(path.clone()), Action::Write { path, contents: contents.into() });
            }
        }
        for browser in &browsers {
            for slot in &browser.slots {
                wanted.extend(register(layout, browser.family, slot)?);
            }
        }
        if let Some(path) = layout.command_link().filter(|path| is_free_command(layout, path)) {
            wanted.insert(Item::Link(path.clone()), Action::Link { path, target: layout.program() });
        }

        let is_outdated = |item: &&Item| matches!(item, Item::ExtensionFile(_)) && !wanted.contains_key(item);
        let outdated: Vec<_> = receipt.items.iter().filter(is_outdated).cloned().map(Action::Remove).collect();
        receipt.items.retain(|item| !Action::Remove(item.clone()).is_done());
        for item in wanted.keys().cloned().chain([Item::Program(layout.program())]) {
            receipt.items.extend(missing_parents(&item));
            receipt.items.insert(item);
        }
        let plan = Self::of([
            vec![write_json(layout.receipt(), &receipt, layout)?],
            vec![Action::Program { path: layout.program(), contents: program }],
            wanted.into_values().chain(outdated).collect(),
        ]);
        Ok((plan, browsers))
    }

    /// Removes what the receipt lists, except registrations that another installation has taken over.
    pub fn uninstall(layout: &Layout) -> Result<Self, Error> {
        let items = Receipt::read(&layout.receipt())?.items.into_iter().rev().filter(|item| is_ours(layout, item));
        let (mut first, mut program, mut folders) = (Vec::new(), Vec::new(), Vec::new());
        for item in items {
            match item {
                Item::Folder(_) => &mut folders,
                Item::Program(_) => &mut program,
                _ => &mut first,
            }
            .push(Action::Remove(item));
        }
        // The program and the receipt stay until all else is gone, so that a failed uninstall can be run again.
        Ok(Self::of([first, program, vec![Action::RemoveReceipt(layout.receipt())], folders]))
    }

    fn of(stages: impl IntoIterator<Item = Vec<Action>>) -> Self {
        let pending = |stage: Vec<Action>| stage.into_iter().filter(|action| !action.is_done()).map(Change).collect();
        Self { stages: stages.into_iter().map(pending).collect() }
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.stages.iter().flatten()
    }

    pub fn apply(&self) -> Result<(), Vec<Error>> {
        self.stages.iter().try_for_each(|stage| {
            let errors: Vec<_> = stage.iter().filter_map(|change| change.apply().err()).collect();
            if errors.is_empty() { Ok(()) } else { Err(errors) }
        })
    }
}

fn extension_folders(layout: &Layout, browsers: &[Found]) -> BTreeSet<PathBuf> {
    let usable = browsers.iter().filter(|browser| !browser.slots.is_empty());
    usable.map(|browser| browser.extension.clone()).chain([layout.extension()]).collect()
}

fn register(layout: &Layout, family: Family, slot: &Slot) -> Result<Vec<(Item, Action)>, Error> {
    let (path, key) = match slot {
        Slot::File(path) => (path.clone(), None),
        Slot::Registry(key) => (layout.own_manifest(family), Some(key.clone())),
    };
    let write = write_json(path.clone(), &Manifest::new(family, layout.program()), layout)?;
    let set = key.map(|key| (Item::Key(key.clone()), Action::SetKey { key, value: path.clone() }));
    Ok([(Item::Manifest(path), write)].into_iter().chain(set).collect())
}

fn write_json(path: PathBuf, value: &impl Serialize, layout: &Layout) -> Result<Action, Error> {
    let not_unicode = |_| Error::NotUnicode(format!("{} or a profile folder", layout.home.display()));
    Ok(Action::Write { path, contents: serde_json::to_vec_pretty(value).map_err(not_unicode)?.into() })
}

/// Whether a link at `path` would neither replace a file nor compete with the `skipline` of `cargo install`.
fn is_free_command(layout: &Layout, path: &Path) -> bool {
    path.symlink_metadata().is_err() && layout.system.find_command("skipline").is_none()
}

fn missing_parents(item: &Item) -> Vec<Item> {
    if let Item::Key(key) = item {
        let parents = key.rmatch_indices('\\').map(|(end, _)| &key[..end]);
        return parents.take_while(|key| !registry::exists(key)).map(|key| Item::ParentKey(key.to_owned())).collect();
    }
    let parents = item.path().into_iter().flat_map(|path| path.ancestors().skip(1));
    parents.take_while(|folder| !folder.exists()).map(|folder| Item::Folder(folder.to_owned())).collect()
}

fn is_ours(layout: &Layout, item: &Item) -> bool {
    // One folder can have several names, through links or in another case.
    let is_inside = |path: &Path| match (path.canonicalize(), layout.home.canonicalize()) {
        (Ok(path), Ok(home)) => path.starts_with(home),
        _ => path.starts_with(&layout.home),
    };
    match item {
        Item::Manifest(path) => Manifest::read(path).map_or(true, |manifest| is_inside(&manifest.path)),
        Item::Link(path) => path.read_link().is_ok_and(|target| is_inside(&target)),
        Item::Key(key) => registry::get(key).is_none_or(|manifest| is_inside(&manifest)),
        _ => true,
    }
}

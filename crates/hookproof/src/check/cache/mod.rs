//! Keeping the verdict on a hook for as long as nothing that it rests on changes.
//!
//! What is known before a run names the entry: this program, the options, the config, the
//! environment, the sandbox, and the names of the files that earlier hooks leave. What only the runs
//! show is in the entry: each path that they or the engine used, and a digest of its state.
//!
//! A confined hook can write no real file, and so no entry.

mod admission;
mod digest;
mod inputs;
mod store;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use hook_check::lab::{Disk, LabError};
use hook_check::{Assessment, Examiner, Footprint, Locator, Memo};
use run_script::Surroundings;
use serde::{Deserialize, Serialize};

use self::admission::Candidate;
use self::digest::Digest;
use self::inputs::Inputs;
use self::store::Store;
use self::watch::{Record, Watch};
use super::lab::{HookLab, Shared};

/// The time of a file lags the clock by up to one tick of the kernel, which is 10 ms at most.
const TICK: Duration = Duration::from_millis(15);

/// What an earlier hook of the same file leaves for the later ones.
#[derive(Debug, Clone)]
pub(super) struct Neighbour {
    pub(super) footprint: Arc<Footprint>,
    /// The cache has only the names of the files, so it takes a run to learn their texts.
    pub(super) has_texts: bool,
    /// A digest of the files with their texts, as they were when the hook was assessed.
    texts: String,
}

impl Neighbour {
    /// The neighbour that has just been run, and left `footprint`.
    pub(super) fn new(footprint: Footprint) -> Self {
        let texts = Digest::of([format!("{footprint:?}")]);
        Self { footprint: Arc::new(footprint), has_texts: true, texts }
    }

    /// The same neighbour after another run, which left `footprint`. It keeps its digest, or a
    /// time in a text would void the entry of every other hook that was given it.
    pub(super) fn with_texts(&self, footprint: Footprint) -> Self {
        Self { footprint: Arc::new(footprint), has_texts: true, texts: self.texts.clone() }
    }
}

/// What came of assessing a hook by runs.
#[derive(Debug)]
pub(super) enum Attempt {
    Done(Box<Assessment>),
    /// It needs the texts of the neighbour at this place in the list.
    Lacks(usize),
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    inputs: Inputs,
    /// The digest of their state.
    state: String,
    /// The digest of the list of the project's files, if that was used.
    listing: Option<String>,
    /// The digest of the texts of each neighbour whose files a run was given.
    given: Vec<String>,
    /// The digest of the texts that the hook leaves.
    left: String,
    memo: Memo,
}

/// Where the entry of one hook lies.
#[derive(Debug)]
pub(super) struct Slot {
    key: String,
    surroundings: Surroundings,
}

/// The cache, as one check of one project uses it.
pub(super) struct Cache<'a> {
    store: Store,
    examiner: &'a Examiner<'a>,
    disk: &'a dyn Disk,
    /// The part of the key that all hooks share.
    common: Digest,
    /// The digest of each config file, by its address.
    configs: HashMap<usize, String>,
    listing: OnceLock<String>,
    opened_at: SystemTime,
}

impl<'a> Cache<'a> {
    /// Opens the cache in `folder`, before the check has read any script.
    pub(super) fn open(
        folder: &Path,
        shared: &Shared<'_>,
        examiner: &'a Examiner<'a>,
        disk: &'a dyn Disk,
    ) -> anyhow::Result<Self> {
        let (project, opened_at) = (shared.project, SystemTime::now());
        let repository = run_script::repository_root(project.root());
        let store = Store::open(folder, repository.as_deref().unwrap_or(project.root()))?;

        let mut common = Digest::new();
        // Unlike its path, this is the running program even once an upgrade has replaced it.
        common.add(inputs::stamp(&Path::new("/proc/self/exe").metadata()?));
        common.add(project.root().as_os_str().as_encoded_bytes());
        common.add(format!("{:?} {:?}", shared.mode, shared.patience));
        common.add(examiner.premises());
        let mut configs = HashMap::new();
        for (_, file) in project.configs() {
            configs.insert(std::ptr::from_ref(file).addr(), Digest::of([format!("{file:?}")]));
        }
        Ok(Self { store, examiner, disk, common, configs, listing: OnceLock::new(), opened_at })
    }

    /// Waits until any further change to a file gets a later time than the opening of the cache.
    /// No script may be read before.
    pub(super) fn await_tick(&self) {
        std::thread::sleep(TICK.saturating_sub(self.opened_at.elapsed().unwrap_or_default()));
    }

    /// The slot of the hook of `lab`. A harness of the caller's own could differ unseen, so its
    /// hooks have none.
    pub(super) fn slot(&self, lab: &HookLab<'_>, neighbours: &[Neighbour]) -> Option<Slot> {
        let hook = lab.hook;
        adapters::all().find(|harness| std::ptr::eq(*harness, hook.harness))?;
        let surroundings = lab.surroundings()?;
        let mut key = self.common.clone();
        key.add(hook.harness.name());
        key.add(self.configs.get(&std::ptr::from_ref(hook.file).addr())?);
        key.add(format!("{:?}", hook.config));
        key.add(surroundings.description());
        for neighbour in neighbours.iter().filter(|it| *it.footprint != Footprint::default()) {
            key.add(format!("{:?}", neighbour.footprint.without_texts()));
        }
        Some(Slot { key: key.finish(), surroundings })
    }

    /// The verdict in `slot`, if all that it rests on is as it was.
    pub(super) fn recall(
        &self,
        slot: &Slot,
        hook: hook_check::Hook<'_>,
        neighbours: &[Neighbour],
        locator: &Locator<'_>,
    ) -> Option<(Assessment, Neighbour)> {
        let entry: Entry = self.store.get(&slot.key)?;
        let is_current = entry.listing.is_none_or(|listing| listing == self.listing())
            && entry.given.iter().all(|given| is_left(given, neighbours))
            && entry.inputs.state() == entry.state;
        if !is_current {
            return None;
        }
        let assessment = entry.memo.recall(hook, locator)?;
        let footprint = Arc::new(assessment.footprint.clone());
        Some((assessment, Neighbour { footprint, has_texts: false, texts: entry.left }))
    }

    /// Assesses the hook of `lab` by runs, and keeps the verdict in `slot` if it may be kept.
    pub(super) fn assess(
        &self,
        lab: &HookLab<'_>,
        neighbours: &[Neighbour],
        slot: Option<&Slot>,
    ) -> Result<Attempt, LabError> {
        self.await_tick();
        let watch = Watch::new(lab, self.disk, neighbours);
        let footprints: Vec<_> = neighbours.iter().map(|it| &*it.footprint).collect();
        let assessed = self.examiner.with_disk(&watch).assess(*lab.hook, &watch, &footprints, None);
        let record = watch.finish();
        if let Some(place) = record.lacking {
            return Ok(Attempt::Lacks(place));
        }
        let assessment = assessed?;
        if let Some(slot) = slot
            && let Some(entry) = self.entry(slot, *lab.hook, &assessment, record, neighbours)
        {
            self.store.put(&slot.key, &entry);
        }
        Ok(Attempt::Done(Box::new(assessment)))
    }

    fn entry(
        &self,
        slot: &Slot,
        hook: hook_check::Hook<'_>,
        assessment: &Assessment,
        record: Record,
        neighbours: &[Neighbour],
    ) -> Option<Entry> {
        let memo = Candidate { hook, assessment, record: &record, disk: self.disk }.admitted()?;
        let sources = record.sources.into_iter().map(|(path, how)| (PathBuf::from(path), how));
        let inputs = Inputs::of(sources, &slot.surroundings)?;
        let state = inputs.state();
        if inputs.changed_since(self.opened_at, &slot.surroundings) {
            return None;
        }
        Some(Entry {
            inputs,
            state,
            listing: if record.lists_project { Some(self.listing().to_owned()) } else { None },
            given: record.givers.iter().map(|place| neighbours[*place].texts.clone()).collect(),
            left: Neighbour::new(assessment.footprint.clone()).texts,
            memo,
        })
    }

    fn listing(&self) -> &str {
        let paths = self.disk.files().iter().map(|path| path.as_os_str().as_encoded_bytes());
        self.listing.get_or_init(|| Digest::of(paths))
    }

    /// Ends the use of the cache, and tells what went wrong with it, if anything did.
    pub(super) fn close(self) -> Option<String> {
        self.store.close()
    }
}

fn is_left(texts: &str, neighbours: &[Neighbour]) -> bool {
    neighbours.iter().any(|neighbour| neighbour.texts == texts)
}

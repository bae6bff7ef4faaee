//! A store as the relay uses it: typed records, atomic changes, and word of what was damaged.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::error::Result;
use crate::message::Name;
use crate::store::{self, Kind, Location, Record, Store, StoreResult};

/// A record as it was at one time.
#[derive(Debug, Clone)]
pub(crate) struct Snapshot<R> {
    pub(crate) value: R,
    revision: u64,
    /// What the store holds, if that cannot be read. `value` is then the default.
    damaged: Option<Vec<u8>>,
}

/// An open store. Clones share the connection.
#[derive(Debug, Clone)]
pub(crate) struct Records {
    store: Arc<dyn Store>,
    location: Location,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl Records {
    pub(crate) fn open(location: Location, patience: Duration) -> Result<Self> {
        let store = store::open(&location, patience).map_err(|cause| location.error(cause))?;
        Ok(Self { store, location, warnings: Arc::default() })
    }

    pub(crate) fn call<T>(&self, call: impl FnOnce(&dyn Store) -> StoreResult<T>) -> Result<T> {
        call(&*self.store).map_err(|cause| self.location.error(cause))
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.store.is_remote()
    }

    pub(crate) fn generation(&self) -> u64 {
        self.store.generation()
    }

    /// Does two things: at once if the store is remote, so that they share their round trips.
    pub(crate) fn both<A, B: Send>(
        &self,
        first: impl FnOnce() -> A,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if !self.is_remote() {
            return (first(), second());
        }
        std::thread::scope(|scope| {
            let second = scope.spawn(second);
            (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Keeps `warning` for the user.
    pub(crate) fn warn(&self, warning: impl std::fmt::Display) {
        let warning = format!("the store {} {warning}", self.location);
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn load<R: Record>(&self, name: &Name) -> Result<R> {
        Ok(self.read(name)?.value)
    }

    pub(crate) fn read<R: Record>(&self, name: &Name) -> Result<Snapshot<R>> {
        let Some(stored) = self.call(|store| store.load(R::KIND, name))? else {
            return Ok(Snapshot { value: R::default(), revision: 0, damaged: None });
        };
        let revision = stored.revision;
        if let Some(value) = self.call(|_| store::decode(&stored.json))? {
            return Ok(Snapshot { value, revision, damaged: None });
        }
        let kind = R::KIND.as_str();
        self.warn(format_args!("has a damaged {kind} record of {name}, which starts afresh"));
        Ok(Snapshot { value: R::default(), revision, damaged: Some(stored.json) })
    }

    /// Replaces `before` with `value`, or returns `None` if another process came between.
    /// Nothing is written if they are equal.
    pub(crate) fn write<R: Record>(
        &self,
        name: &Name,
        before: &Snapshot<R>,
        value: R,
    ) -> Result<Option<Snapshot<R>>> {
        if let Some(damaged) = &before.damaged {
            let copy = name.of_copy(R::KIND.as_str(), before.revision);
            let text = String::from_utf8_lossy(damaged).into_owned();
            self.call(|store| store.swap(Kind::Damaged, &copy, 0, text))?;
        } else if value == before.value {
            return Ok(Some(Snapshot { value, revision: before.revision, damaged: None }));
        }
        let revision =
            self.call(|store| store.swap(R::KIND, name, before.revision, store::encode(&value)?))?;
        Ok(revision.map(|revision| Snapshot { value, revision, damaged: None }))
    }

    /// Changes a record atomically: `change` runs again whenever another process came between.
    pub(crate) fn update<R: Record, T>(
        &self,
        name: &Name,
        change: impl FnMut(&mut R) -> T,
    ) -> Result<T> {
        self.update_from(name, self.read(name)?, change)
    }

    /// As [`update`](Self::update), with one read less if the record is still as in `known`.
    pub(crate) fn update_from<R: Record, T>(
        &self,
        name: &Name,
        mut known: Snapshot<R>,
        mut change: impl FnMut(&mut R) -> T,
    ) -> Result<T> {
        loop {
            let mut value = known.value.clone();
            let result = change(&mut value);
            if self.write(name, &known, value)?.is_some() {
                return Ok(result);
            }
            known = self.read(name)?;
        }
    }
}

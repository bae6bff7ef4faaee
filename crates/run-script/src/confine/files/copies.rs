//! Keeping copies of a project from one run to the next.

use std::cell::RefCell;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Ground;
use super::recipe::{MAX_BYTES, MAX_ENTRIES, Method, Recipe};
use super::replica::Replica;
use super::site::Site;
use super::translate::Translator;
use crate::Error;
use crate::confine::Failure;
use crate::confine::readable::Readable;
use crate::confine::view::{Layout, View};
use crate::error::During;

/// Several runs wait at once, and waiting takes no processor, which copying does.
const PATIENCE_IN_COPIES: u32 = 8;

/// Copies of projects that runs use in turn. They are removed with the last clone of this value.
///
/// A run that cannot have an overlay works in a copy of the project. With
/// [`RunOptions::reuse_copies`](crate::RunOptions::reuse_copies) its changes are undone, and a later
/// run takes the copy over. Such a run may miss a change to the real files, so keep this value only
/// for as long as they stay the same.
///
/// ```
/// use run_script::{ProjectCopies, RunOptions, run_script};
///
/// let project = tempfile::tempdir()?;
/// let copies = ProjectCopies::new();
/// let options = RunOptions::new().project(project.path()).in_copy(true).reuse_copies(&copies);
/// for _ in 0..3 {
///     assert_eq!(run_script("echo run >> log; cat log", &options)?.stdout.text(), "run\n");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct ProjectCopies(Arc<Store>);

#[derive(Default)]
struct Store {
    shelves: Mutex<Vec<Shelf>>,
    /// Signalled when a copy comes back, or its making ends.
    news: Condvar,
}

/// The copies that serve one kind of run.
struct Shelf {
    key: Key,
    idle: Vec<ProjectCopy>,
    in_use: usize,
    is_making: bool,
    is_too_large: bool,
    /// How long runs are to wait before another copy is made, and how long they have.
    patience: Duration,
    waited: Duration,
}

/// How a copy is made and shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Style {
    pub(crate) method: Method,
    /// For a copy that is mounted at the project's own path, where the command finds the real `/`.
    /// Any other copy is used where it lies, with paths translated.
    pub(crate) original: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Key {
    style: Style,
    layout: Layout,
}

/// One copy, with what is worth keeping beside it.
#[derive(Debug)]
pub(super) struct ProjectCopy {
    key: Key,
    pub(super) readable: Readable,
    pub(super) translator: Translator,
    #[cfg(target_os = "linux")]
    pub(super) ruleset: std::cell::OnceCell<std::os::fd::OwnedFd>,
    pub(super) replica: RefCell<Replica>,
    pub(super) site: Site,
}

impl ProjectCopies {
    /// No copies yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A copy that no other run is using. It must be handed to [`give_back`](Self::give_back).
    ///
    /// Runs wait for a busy copy until together they have waited several times as long as a new one
    /// takes to make. So a large project is copied few times, and a small one does not hold runs up.
    pub(super) fn take(&self, view: &View, style: Style) -> Result<ProjectCopy, Failure> {
        let key = Key { style, layout: view.layout.clone() };
        let mut shelves = self.shelves();
        let index = shelves.iter().position(|shelf| shelf.key == key).unwrap_or(shelves.len());
        if index == shelves.len() {
            shelves.push(Shelf::new(key));
        }
        loop {
            let shelf = &mut shelves[index];
            if shelf.is_too_large {
                return Err(Failure::TooLarge(too_large(&view.project)));
            }
            if let Some(copy) = shelf.idle.pop() {
                shelf.in_use += 1;
                return Ok(copy);
            }
            if !shelf.is_making && (shelf.in_use == 0 || shelf.waited >= shelf.patience) {
                shelf.is_making = true;
                break;
            }
            let patience =
                shelf.patience.saturating_sub(shelf.waited).max(Duration::from_millis(5));
            let start = Instant::now();
            let woken = self.0.news.wait_timeout(shelves, patience);
            shelves = woken.unwrap_or_else(PoisonError::into_inner).0;
            shelves[index].waited += start.elapsed();
        }
        drop(shelves);

        let start = Instant::now();
        let made = ProjectCopy::make(view, style);
        let shelf = &mut self.shelves()[index];
        shelf.is_making = false;
        (shelf.patience, shelf.waited) = (start.elapsed() * PATIENCE_IN_COPIES, Duration::ZERO);
        shelf.is_too_large = matches!(made, Err(Failure::TooLarge(_)));
        shelf.in_use += usize::from(made.is_ok());
        self.0.news.notify_all();
        made
    }

    pub(super) fn give_back(&self, copy: ProjectCopy, is_reusable: bool) {
        let mut shelves = self.shelves();
        let Some(shelf) = shelves.iter_mut().find(|shelf| shelf.key == copy.key) else { return };
        shelf.in_use -= 1;
        self.0.news.notify_all();
        if is_reusable {
            shelf.idle.push(copy);
        } else {
            drop(shelves);
            drop(copy);
        }
    }

    fn shelves(&self) -> MutexGuard<'_, Vec<Shelf>> {
        self.0.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for ProjectCopies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProjectCopies").finish_non_exhaustive()
    }
}

impl Shelf {
    fn new(key: Key) -> Self {
        Self {
            key,
            idle: Vec::new(),
            in_use: 0,
            is_making: false,
            is_too_large: false,
            patience: Duration::ZERO,
            waited: Duration::ZERO,
        }
    }
}

impl ProjectCopy {
    pub(super) fn make(view: &View, style: Style) -> Result<Self, Failure> {
        let is_lazy = style.method == Method::Lazy;
        let mut trees = view.trees.clone();
        let mut readable = Readable::find(view);
        for cache in &view.caches {
            if is_lazy {
                trees.push(cache.path.clone());
            } else if cache.works_read_only {
                readable.paths.insert(cache.path.clone());
            }
        }
        let site = Site::create(view).during(COPYING)?;
        // A lazy copy comes with redirected calls, so there a real path works as it is.
        let mut remembered = Vec::new();
        if is_lazy {
            remembered
                .extend(view.caches.iter().filter_map(|cache| cache.remembered_as.as_deref()));
        }
        let [of_files, translator] = [&[][..], &remembered].map(|kept| match style.original {
            Some(_) => Translator::new(&site.root, [], []),
            None => translator(&site.root, view, &trees, &readable, kept),
        });
        let mut recipe = Recipe {
            method: style.method,
            trees,
            originals: (view.trees.clone(), Ground(style.original.unwrap_or("/").into())),
            concealed: view.concealed.clone(),
            translator: of_files,
        };
        if !is_lazy && !fit(&mut recipe).during("measure the project")? {
            return Err(Failure::TooLarge(too_large(&view.project)));
        }
        let replica = Replica::create(recipe, Ground(site.root.clone())).during(COPYING)?;
        Ok(Self {
            key: Key { style, layout: view.layout.clone() },
            readable,
            translator,
            #[cfg(target_os = "linux")]
            ruleset: std::cell::OnceCell::new(),
            replica: RefCell::new(replica),
            site,
        })
    }
}

pub(super) const COPYING: &str = "copy the project into the temp directory";

/// Trims `recipe` if it must and can be, and tells whether it is within the limits then.
fn fit(recipe: &mut Recipe) -> io::Result<bool> {
    if recipe.fits()? {
        return Ok(true);
    }
    if recipe.method != Method::Whole {
        return Ok(false);
    }
    recipe.method = Method::Trimmed;
    recipe.fits()
}

fn translator(
    root: &Path,
    view: &View,
    trees: &[PathBuf],
    readable: &Readable,
    also_kept: &[&Path],
) -> Translator {
    let mut mirrored: Vec<&Path> = trees.iter().map(PathBuf::as_path).collect();
    mirrored.extend(view.private_roots());
    for (alias, real) in &view.aliases {
        if view.private_roots().contains(&real.as_path()) {
            mirrored.push(alias);
        }
    }
    let kept = readable.paths.iter().chain(&view.exposed).map(PathBuf::as_path);
    mirrored.retain(|path| !also_kept.iter().any(|kept| path.starts_with(kept)));
    Translator::new(root, mirrored, kept.chain(also_kept.iter().copied()))
}

pub(super) fn too_large(project: &Path) -> Error {
    Error::Invalid(format!(
        "the project {} has more than {MAX_ENTRIES} entries or {} GiB, too much for a run that \
         must work in a copy; name a smaller directory",
        project.display(),
        MAX_BYTES >> 30
    ))
}

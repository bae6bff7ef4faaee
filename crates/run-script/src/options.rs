//! How to run a command.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::conversation::FarEnds;
use crate::{CancelToken, Change, Conversation, Entry, Error, ProjectCopies, Rung, Write};

const MIB: usize = 1 << 20;

/// How long children get to finish once the command itself has exited.
pub(crate) const GRACE: Duration = Duration::from_millis(200);

/// How long to wait, after the command has exited, for children that still hold its output pipes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PipeWait {
    /// At most this long. The result keeps the command's own exit.
    Grace(Duration),
    /// Until they let go. If the deadline comes first, the run has timed out.
    UntilDeadline,
}

impl Default for PipeWait {
    /// A grace of 200 ms.
    fn default() -> Self {
        Self::Grace(GRACE)
    }
}

/// What a command's stdin, stdout and stderr are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StreamKind {
    /// A pipe each, as a shell gives them.
    #[default]
    Pipe,
    /// A Unix stream socket each, as Node and Bun give them. On Linux a socket cannot be opened by
    /// name, so `cat /dev/stdin` and `echo > /dev/stderr` fail, while `cat` and `echo >&2` work.
    Socket,
}

/// How to run a command.
///
/// Paths are always the real ones, also for a confined run that works in a copy.
///
/// ```
/// use std::time::Duration;
/// use run_script::{Entry, RunOptions};
///
/// let options = RunOptions::new()
///     .trusted(false)
///     .project(".")
///     .stage("src/new.py", Entry::file("print(1)\n"))
///     .timeout(Duration::from_secs(5));
/// assert!(options.is_confined());
/// ```
#[doc(alias = "RunScriptOptions")]
#[derive(Debug, Clone)]
#[must_use]
#[expect(clippy::struct_excessive_bools, reason = "they are independent options")]
pub struct RunOptions {
    pub(crate) stdin: Vec<u8>,
    pub(crate) conversation: Option<FarEnds>,
    pub(crate) stream_kind: StreamKind,
    project: Option<PathBuf>,
    cwd: Option<PathBuf>,
    /// `None` removes the variable.
    pub(crate) env: BTreeMap<OsString, Option<OsString>>,
    pub(crate) shell: PathBuf,
    pub(crate) timeout: Duration,
    pub(crate) pipe_wait: PipeWait,
    pub(crate) keep_children: bool,
    pub(crate) output_cap: usize,
    cancel: Option<CancelToken>,
    trusted: bool,
    pub(crate) rung: Option<Rung>,
    pub(crate) exposed: Vec<PathBuf>,
    pub(crate) routes: Vec<(String, u16)>,
    pub(crate) staged: Vec<Staged>,
    pub(crate) login_shell: Option<PathBuf>,
    pub(crate) replaced_programs: Vec<(PathBuf, String)>,
    pub(crate) disk_cap: u64,
    pub(crate) process_cap: usize,
    pub(crate) record_calls: bool,
    pub(crate) record_sources: bool,
    pub(crate) in_copy: bool,
    pub(crate) copies: Option<ProjectCopies>,
    pub(crate) shows_repository: bool,
    pub(crate) shows_package_caches: bool,
}

/// A change to make to the view before the command starts.
#[derive(Debug, Clone)]
pub(crate) struct Staged {
    pub(crate) path: PathBuf,
    /// `None` removes the path.
    pub(crate) entry: Option<Entry>,
    /// Whether a link at the path stays, and the entry is laid where that leads.
    pub(crate) follows_link: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            stdin: Vec::new(),
            conversation: None,
            stream_kind: StreamKind::default(),
            project: None,
            cwd: None,
            env: BTreeMap::new(),
            shell: "/bin/sh".into(),
            timeout: Duration::from_secs(10),
            pipe_wait: PipeWait::default(),
            keep_children: false,
            output_cap: 4 * MIB,
            cancel: None,
            trusted: true,
            rung: None,
            exposed: Vec::new(),
            routes: Vec::new(),
            staged: Vec::new(),
            login_shell: None,
            replaced_programs: Vec::new(),
            disk_cap: 512 * MIB as u64,
            process_cap: 512,
            record_calls: false,
            record_sources: false,
            in_copy: false,
            copies: None,
            shows_repository: false,
            shows_package_caches: false,
        }
    }
}

/// Options for every run.
impl RunOptions {
    /// A trusted run in the current directory, with empty stdin and a deadline of 10 seconds.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes that the command reads. It need not read them.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// What the command's three streams are: pipes by default.
    pub fn stream_kind(mut self, kind: StreamKind) -> Self {
        self.stream_kind = kind;
        self
    }

    /// Connects the three streams of the next run to pipes that the caller holds, for use while
    /// [`run_script`](crate::run_script) blocks on another thread.
    ///
    /// The streams are then neither captured, capped nor translated, and [`stdin`](Self::stdin)
    /// and [`stream_kind`](Self::stream_kind) are ignored.
    ///
    /// ```
    /// use std::io::{BufRead, BufReader, Write};
    /// use run_script::{RunOptions, run_script};
    ///
    /// let (options, mut talk) = RunOptions::new().converse()?;
    /// let run = std::thread::spawn(move || run_script("read name; echo hello $name", &options));
    /// writeln!(talk.stdin, "you")?;
    /// assert_eq!(BufReader::new(talk.stdout).lines().next().unwrap()?, "hello you");
    /// assert!(run.join().unwrap()?.exit.is_success());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The pipes could not be made.
    pub fn converse(mut self) -> io::Result<(Self, Conversation)> {
        let (far_ends, conversation) = FarEnds::open()?;
        self.conversation = Some(far_ends);
        Ok((self, conversation))
    }

    /// The directory that a confined command may read and seems to write. It defaults to the
    /// working directory.
    pub fn project(mut self, directory: impl Into<PathBuf>) -> Self {
        self.project = Some(directory.into());
        self
    }

    /// The working directory. It defaults to the project, else to the current directory.
    ///
    /// A relative path starts at the project if one is set. For a confined run it may be a staged
    /// directory or link.
    pub fn cwd(mut self, directory: impl Into<PathBuf>) -> Self {
        self.cwd = Some(directory.into());
        self
    }

    /// Sets a variable, on top of those that the command inherits.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.insert(name.into(), Some(value.into()));
        self
    }

    /// Sets several variables.
    pub fn envs(
        self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        variables.into_iter().fold(self, |options, (name, value)| options.env(name, value))
    }

    /// Keeps a variable from the command.
    pub fn env_remove(mut self, name: impl Into<OsString>) -> Self {
        self.env.insert(name.into(), None);
        self
    }

    /// The program that is given `-c COMMAND`: `/bin/sh` by default. A bare name is looked up in
    /// the command's `PATH`.
    pub fn shell(mut self, shell: impl Into<PathBuf>) -> Self {
        self.shell = shell.into();
        self
    }

    /// The time after which the command and all that it started are killed: 10 s by default.
    #[doc(alias = "timeoutMs")]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How long to wait for children that hold the output pipes after the command has exited.
    pub fn pipe_wait(mut self, wait: PipeWait) -> Self {
        self.pipe_wait = wait;
        self
    }

    /// Leaves the background children of a trusted command running when it exits by itself. By
    /// default they get a short grace and are killed, as those of a confined command always are.
    pub fn keep_children(mut self, keep: bool) -> Self {
        self.keep_children = keep;
        self
    }

    /// The bytes kept of each output stream: 4 MiB by default. The rest is read and counted.
    pub fn output_cap(mut self, bytes: usize) -> Self {
        self.output_cap = bytes;
        self
    }

    /// Lets another thread end the run.
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.cancel = Some(token);
        self
    }

    /// Whether the command may run with all the user's rights, which is the default. An untrusted
    /// command is confined or refused.
    #[doc(alias = "sandbox")]
    pub fn trusted(mut self, trusted: bool) -> Self {
        self.trusted = trusted;
        self
    }

    /// Runs a trusted command unconfined, but in a private copy of the project, and records its
    /// [`writes`](crate::ScriptResult::writes). It does nothing for a command that is confined.
    ///
    /// Paths are translated and entries are [staged](Self::stage) as for a confined run. The temp
    /// directory is private. So is the home, but it links to the entries of the real one. Nothing
    /// keeps the command from a real path that a script spells out.
    ///
    /// ```
    /// use run_script::{Entry, RunOptions, run_script};
    ///
    /// let project = tempfile::tempdir()?;
    /// let options = RunOptions::new().project(project.path()).in_copy(true);
    /// let result = run_script("mv draft final", &options.stage("draft", Entry::file("text")))?;
    /// assert_eq!(result.written("final"), Some(&b"text"[..]));
    /// assert!(!project.path().join("final").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn in_copy(mut self, in_copy: bool) -> Self {
        self.in_copy = in_copy;
        self
    }

    /// Lets a run that works in a copy of the project take one from `copies`, and leave it there.
    pub fn reuse_copies(mut self, copies: &ProjectCopies) -> Self {
        self.copies = Some(copies.clone());
        self
    }

    /// Gives a command that is confined or in a copy the whole repository that its project belongs
    /// to, with its writes kept private: see [`repository_root`](crate::repository_root).
    pub fn show_repository(mut self, show: bool) -> Self {
        self.shows_repository = show;
        self
    }
}

/// Options for confined runs.
impl RunOptions {
    /// Confines the command on this backend or refuses it, whatever `HOOKPROOF_CONFINEMENT` says.
    pub fn rung(mut self, rung: Rung) -> Self {
        self.rung = Some(rung);
        self
    }

    /// Lets the command read a file or directory outside the project.
    pub fn expose(mut self, path: impl Into<PathBuf>) -> Self {
        self.exposed.push(path.into());
        self
    }

    /// Lets the command use the user's package caches of cargo, uv, npm, pnpm, Go and bundler,
    /// with its writes kept private. Their credentials and settings stay hidden.
    pub fn show_package_caches(mut self, show: bool) -> Self {
        self.shows_package_caches = show;
        self
    }

    /// Passes a variable of this process on to the command, if it is set.
    pub fn pass_env(self, name: impl Into<OsString>) -> Self {
        let name = name.into();
        match std::env::var_os(&name) {
            Some(value) => self.env(name, value),
            None => self,
        }
    }

    /// Lets TCP connections to `host` and `port` through, and confines the command so that no
    /// others get out. `127.0.0.1` and `localhost` mean this machine's own loopback.
    #[doc(alias = "egress")]
    pub fn allow_egress(mut self, host: impl Into<String>, port: u16) -> Self {
        self.routes.push((host.into().to_ascii_lowercase(), port));
        self
    }

    /// Lays an entry into the command's private view, replacing what is there and creating its
    /// parents. The real files never change, so this confines a command that is not
    /// [`in_copy`](Self::in_copy).
    ///
    /// A relative path is in the project. An absolute one lies in the project,
    /// [`confined_home`](crate::confined_home) or [`confined_temp`](crate::confined_temp).
    /// A staged entry counts as a write only if the command changes it.
    pub fn stage(mut self, path: impl Into<PathBuf>, entry: Entry) -> Self {
        let follows_link = entry == Entry::Directory;
        self.staged.push(Staged { path: path.into(), entry: Some(entry), follows_link });
        self
    }

    /// Stages the writes of an earlier run, deletions included, so that this one continues from
    /// there. A write whose [`entry`](Write::entry) was not kept is left out.
    pub fn stage_writes<'a>(mut self, writes: impl IntoIterator<Item = &'a Write>) -> Self {
        // Deletions go first, or one could follow a link that has taken its directory's place.
        let (deleted, others): (Vec<_>, Vec<_>) =
            writes.into_iter().partition(|write| write.change == Change::Deleted);
        let known = deleted.into_iter().chain(others.into_iter().filter(|it| it.entry.is_some()));
        for Write { path, entry, .. } in known {
            self.staged.push(Staged {
                path: path.clone(),
                entry: entry.clone(),
                follows_link: false,
            });
        }
        self
    }

    /// Gives the command a password file with only its own user, whose shell is `shell`.
    ///
    /// Only [`Rung::Namespaces`] can, so this asks for that backend.
    pub fn login_shell(mut self, shell: impl Into<PathBuf>) -> Self {
        self.login_shell = Some(shell.into());
        self.rung(Rung::Namespaces)
    }

    /// Shows the command `script` in the place of a `program` of the system.
    ///
    /// Only [`Rung::Namespaces`] can, so this asks for that backend.
    #[doc(hidden)]
    pub fn replace_program(
        mut self,
        program: impl Into<PathBuf>,
        script: impl Into<String>,
    ) -> Self {
        self.replaced_programs.push((program.into(), script.into()));
        self.rung(Rung::Namespaces)
    }

    /// Records the programs that the command starts and the paths that it looks up, in
    /// [`ScriptResult::calls`](crate::ScriptResult::calls). Only a confined run on Linux can.
    ///
    /// ```no_run
    /// use run_script::{RunOptions, run_script};
    ///
    /// let options = RunOptions::new().trusted(false).record_calls(true);
    /// let calls = run_script("test -f plan.md", &options)?.calls.expect("this is Linux");
    /// assert!(calls.missing.iter().any(|path| path.ends_with("plan.md")));
    /// # Ok::<(), run_script::Error>(())
    /// ```
    pub fn record_calls(mut self, record: bool) -> Self {
        self.record_calls = record;
        self
    }

    /// Records every path on which the command's course can depend.
    #[doc(hidden)]
    pub fn record_sources(mut self) -> Self {
        self.record_sources = true;
        self
    }

    /// What a confined command with these options is given.
    ///
    /// # Errors
    ///
    /// The project is missing, or a path cannot be exposed.
    #[doc(hidden)]
    pub fn surroundings(&self) -> Result<crate::Surroundings, Error> {
        crate::confine::surroundings(self)
    }

    /// The bytes that the command may write: 512 MiB by default.
    pub fn disk_cap(mut self, bytes: u64) -> Self {
        self.disk_cap = bytes;
        self
    }

    /// The processes that the command may have at once, 512 by default. With more it is killed.
    pub fn process_cap(mut self, processes: usize) -> Self {
        self.process_cap = processes;
        self
    }
}

/// What a [`Spawner`](crate::Spawner) or a layer above reads back.
impl RunOptions {
    /// Whether the command must be confined: it is untrusted, a backend or a route was asked for,
    /// or an entry is staged and there is no copy to take it.
    pub fn is_confined(&self) -> bool {
        let needs_view = !self.staged.is_empty() && !self.in_copy;
        !self.trusted || self.rung.is_some() || !self.routes.is_empty() || needs_view
    }

    /// Whether the command is to run unconfined in a copy of the project.
    pub fn is_in_copy(&self) -> bool {
        self.in_copy && !self.is_confined()
    }

    /// The bytes for stdin.
    pub fn get_stdin(&self) -> &[u8] {
        &self.stdin
    }

    /// What the streams are.
    pub fn get_stream_kind(&self) -> StreamKind {
        self.stream_kind
    }

    /// The project: the one that was set, else the working directory if that was.
    pub fn get_project(&self) -> Option<&Path> {
        self.project.as_deref().or(self.cwd.as_deref())
    }

    /// The working directory, unless it is the current one.
    pub fn get_cwd(&self) -> Option<PathBuf> {
        match (&self.project, &self.cwd) {
            (Some(project), Some(cwd)) => Some(project.join(cwd)),
            (project, cwd) => project.as_ref().or(cwd.as_ref()).cloned(),
        }
    }

    /// The variables that were set, and with `None` those that were removed.
    pub fn get_envs(&self) -> impl Iterator<Item = (&OsStr, Option<&OsStr>)> {
        self.env.iter().map(|(name, value)| (name.as_os_str(), value.as_deref()))
    }

    /// The shell.
    pub fn get_shell(&self) -> &Path {
        &self.shell
    }

    /// The time that the command is given.
    pub fn get_timeout(&self) -> Duration {
        self.timeout
    }

    /// How long children may hold the pipes.
    pub fn get_pipe_wait(&self) -> PipeWait {
        self.pipe_wait
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(CancelToken::is_cancelled)
    }

    pub(crate) fn hang_up(&self) {
        if let Some(far_ends) = &self.conversation {
            far_ends.close();
        }
    }

    /// Refuses text that no process can be given, and options that contradict each other.
    pub(crate) fn validate(&self, command: &str) -> Result<(), Error> {
        if command.contains('\0') {
            return Err(Error::Invalid("the command contains a NUL byte".into()));
        }
        if let (Some(_), Some(rung @ (Rung::Landlock | Rung::Seatbelt))) =
            (&self.login_shell, self.rung)
        {
            return Err(Error::Invalid(format!("the {rung} backend cannot give a login shell")));
        }
        for (name, value) in self.get_envs() {
            let problem = if name.is_empty() || name.as_bytes().iter().any(|b| b"=\0".contains(b)) {
                "is not a valid name for a variable"
            } else if value.is_some_and(|value| value.as_bytes().contains(&0)) {
                "has a NUL byte in its value"
            } else {
                continue;
            };
            return Err(Error::Invalid(format!("{:?} {problem}", name.to_string_lossy())));
        }
        Ok(())
    }
}

//! Assertions on a run. Each `assert_*` panics with the error of its `try_*` counterpart.

mod effects;
mod verdicts;

use std::fmt;

use crate::HookRun;
use crate::text::excerpt;

/// An expectation that a run did not meet.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct AssertionError {
    /// What the hook should have done, as it follows the words "expected the hook to".
    pub expected: String,
    /// What happened instead.
    pub happened: String,
    /// What to change.
    pub cure: String,
    /// The run itself.
    pub run: Box<HookRun>,
}

impl fmt::Display for AssertionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { expected, happened, cure, run } = self;
        write!(f, "expected the hook to {expected}, but {happened}")?;
        write!(f, "\n  fix:    {cure}\n  hook:   {}", excerpt(&run.command))?;
        if run.ran {
            write!(f, "\n  end:    {}", run.script.exit)?;
        }
        for (name, stream) in [("stdout", &run.script.stdout), ("stderr", &run.script.stderr)] {
            let text = excerpt(&stream.text());
            if !text.is_empty() {
                write!(f, "\n  {name}: {text}")?;
            }
        }
        Ok(())
    }
}

/// The same as `Display`, since this is what a test that returns the error prints.
impl fmt::Debug for AssertionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What happened, and what to change.
pub(crate) struct Fault {
    pub(crate) happened: String,
    pub(crate) cure: String,
}

impl Fault {
    fn new(happened: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { happened: happened.into(), cure: cure.into() }
    }
}

type Checked<'a> = Result<&'a HookRun, AssertionError>;

impl HookRun {
    fn unless(&self, fault: Option<Fault>, expected: impl Into<String>) -> Checked<'_> {
        // No session ever sends such an event, so nothing that the hook did with it proves anything.
        let unknown = self.unknown_event.as_ref().map(|cure| {
            Fault::new(format!("the harness has no event `{}`", excerpt(&self.event)), cure)
        });
        let Some(Fault { happened, cure }) = unknown.or(fault) else {
            return Ok(self);
        };
        Err(AssertionError {
            expected: expected.into(),
            happened,
            cure,
            run: Box::new(self.clone()),
        })
    }
}

/// Defines the panicking counterpart of each fallible assertion.
macro_rules! panicking {
    ($($name:ident => $twin:ident($($argument:ident: $type:ty),*);)*) => {
        impl HookRun {$(
            #[doc = concat!("Asserts what [`", stringify!($twin), "`](Self::", stringify!($twin), ") checks.")]
            ///
            /// # Panics
            ///
            /// The check fails. The message says what happened and what to change.
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> &Self {
                match self.$twin($($argument),*) {
                    Ok(run) => run,
                    Err(error) => panic!("{error}"),
                }
            }
        )*}
    };
}

panicking! {
    assert_completed => try_completed();
    assert_blocked => try_blocked();
    assert_allowed => try_allowed();
    assert_delivered => try_delivered();
    assert_model_gets => try_model_gets(text: &str);
    assert_silent => try_silent();
    assert_wrote => try_wrote(pattern: &str);
    assert_no_write => try_no_write(pattern: &str);
    assert_wrote_only => try_wrote_only(patterns: &[&str]);
    assert_egress => try_egress(pattern: &str);
    assert_egress_only => try_egress_only(patterns: &[&str]);
}

//! One exchange with the model: surface a batch, then settle it once its fate is known.
//!
//! The hook and the inbox tool both deliver this way, and nothing else drops a message.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hook_delivery::inbox::{Batch, HOLD, Handoff, Lane};

use crate::error::{Error, Result};
use crate::message::Message;
use crate::relay::{InboxState, PAGE_LENGTH, Relay};
use crate::{clock, frame, harnesses};

/// How often an exchange looks whether another has finished.
const HOLD_POLL: Duration = Duration::from_millis(5);

/// Which lanes an exchange reads.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope {
    /// Those that the peer's attention mode lets through.
    Unasked,
    /// All, because the peer asked.
    Everything,
}

/// Messages that are noted as surfaced, and framed for the model.
#[derive(Debug)]
pub(crate) struct Surfaced {
    pub(crate) batch: Batch,
    pub(crate) text: String,
}

impl Relay {
    /// Surfaces as much of the inbox as one injection can carry, or `None` if it is empty.
    pub(crate) fn surface(&self, scope: Scope) -> Result<Option<Surfaced>> {
        let start = Instant::now();
        while start.elapsed() < 2 * HOLD {
            match self.update(self.name(), |state| self.try_surface(state, scope))?? {
                ControlFlow::Break(surfaced) => return Ok(surfaced),
                ControlFlow::Continue(()) => std::thread::sleep(HOLD_POLL),
            }
        }
        Err(Error::Busy { peer: self.name().clone() })
    }

    /// Continues while another exchange holds the inbox.
    fn try_surface(
        &self,
        state: &mut InboxState,
        scope: Scope,
    ) -> Result<ControlFlow<Option<Surfaced>>> {
        if state.ledger.held_for(clock::now()).is_some() {
            return Ok(ControlFlow::Continue(()));
        }
        let lanes = match scope {
            Scope::Unasked => state.session.attention().injected_lanes(),
            Scope::Everything => Lane::ALL,
        };
        let page = self.store(|store| store.peek(self.name(), lanes, 0, PAGE_LENGTH))?;
        let messages: Vec<Message> =
            page.messages.into_iter().map(|message| message.labelled_by(&state.ledger)).collect();
        let queue = messages.iter().map(|message| (message.entry(), frame::item(message).len()));
        let budget = harnesses::context_limit() - frame::OVERHEAD;
        let surfaced = state.ledger.surface(queue, budget, clock::now()).map(|batch| {
            let (taken, left) = messages.split_at(batch.entries().len());
            Surfaced { text: frame::render(taken, page.more || !left.is_empty()), batch }
        });
        Ok(ControlFlow::Break(surfaced))
    }

    /// Drops the messages of `batch` if they were delivered, and lets the next exchange begin.
    pub(crate) fn settle(&self, batch: &Batch, handoff: Handoff) -> Result<()> {
        let committed = match batch.to_commit(handoff) {
            [] => Ok(()),
            entries => self.store(|store| store.commit(self.name(), entries)),
        };
        committed
            .and(self.update(self.name(), |state: &mut InboxState| state.ledger.release(batch)))
    }
}

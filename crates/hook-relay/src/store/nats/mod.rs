//! The store for peers on several machines: NATS JetStream, with records in a key-value bucket.

mod connect;
mod streams;

use std::fmt;
use std::time::{Duration, Instant};

use async_nats::{ServerAddr, jetstream};
use futures_util::future::try_join_all;
use hook_delivery::inbox::{Entry, Lane};
use tokio::runtime::Runtime;
use tokio::sync::OnceCell;

use self::streams::{QUEUE_ROOT, RECORD_ROOT, Stream, Which};
use super::interface::{ASIDE, Damaged, Kind, Page, Row, Store, StoreResult, Stored, Survey};
use super::versioned::encode;
use crate::message::{Content, Message, Name};

/// Each message of a page costs a round trip, so a distant server gives shorter pages.
const PAGE_TIME: Duration = Duration::from_millis(200);

/// A blocking client. It connects at its first call that finds a server, and then stays connected.
pub(super) struct Nats {
    servers: Vec<ServerAddr>,
    patience: Duration,
    connection: OnceCell<Connection>,
    /// Present until the store is dropped.
    runtime: Option<Runtime>,
}

struct Connection {
    queues: Stream,
    records: Stream,
}

impl Connection {
    async fn open(servers: &[ServerAddr]) -> StoreResult<Self> {
        let jetstream = jetstream::new(connect::connect(servers).await?);
        let queues = Stream::of_queues(jetstream.clone());
        Ok(Self { queues, records: Stream::of_records(jetstream) })
    }

    /// The first message after `after` in a lane that has at most `depth`, and that depth.
    ///
    /// The lanes are read at different times. Arrivals after `survey` are left out, or one could
    /// overtake a message that arrived in another lane after that lane was found empty.
    async fn next(
        &self,
        survey: &Survey,
        (mailbox, lane, depth): (&Name, Lane, u64),
        after: u64,
    ) -> StoreResult<Option<(Row, u64)>> {
        if depth == 0 {
            return Ok(None);
        }
        let subject = subject(mailbox, lane.as_str());
        let found = self.queues.get(Which::NextAfter(&subject, after)).await?;
        let found = found.filter(|message| message.sequence <= survey.last);
        Ok(found.map(|message| (row(mailbox, lane, message), depth)))
    }
}

impl Nats {
    pub(super) fn open(servers: Vec<ServerAddr>, patience: Duration) -> StoreResult<Self> {
        // A worker thread answers the server's pings between our calls.
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Self { servers, patience, connection: OnceCell::new(), runtime: Some(runtime) })
    }

    fn call<T>(&self, call: impl AsyncFnOnce(&Connection) -> StoreResult<T>) -> StoreResult<T> {
        let answer = async {
            call(self.connection.get_or_try_init(|| Connection::open(&self.servers)).await?).await
        };
        let runtime = self.runtime.as_ref().ok_or("the client is closed")?;
        let in_time = runtime.block_on(async { tokio::time::timeout(self.patience, answer).await });
        in_time.map_err(|_| format!("no answer within {:?}", self.patience))?
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        // A plain drop waits for a name lookup in progress, and panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl fmt::Debug for Nats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The addresses may hold credentials.
        f.debug_struct("Nats").finish_non_exhaustive()
    }
}

fn subject(mailbox: &Name, lane: &str) -> String {
    format!("{QUEUE_ROOT}.{mailbox}.{lane}")
}

fn key(kind: Kind, name: &str) -> String {
    format!("{RECORD_ROOT}.{}.{name}", kind.as_str())
}

fn row(mailbox: &Name, lane: Lane, message: jetstream::message::StreamMessage) -> Row {
    let entry = Entry::new(lane, message.sequence);
    Row { mailbox: mailbox.clone(), entry, json: message.payload.into() }
}

impl Store for Nats {
    fn is_remote(&self) -> bool {
        true
    }

    /// A request names its stream, so it cannot go on using one that was deleted.
    fn generation(&self) -> u64 {
        0
    }

    fn append(&self, content: &Content, recipients: &[(Name, Lane)]) -> StoreResult<()> {
        let json = encode(content)?;
        self.call(async |nats| {
            let publishes = recipients.iter().map(|(mailbox, lane)| {
                nats.queues.publish(subject(mailbox, lane.as_str()), json.as_bytes(), None)
            });
            try_join_all(publishes).await.map(drop)
        })
    }

    fn survey(&self) -> StoreResult<Survey> {
        let state = self.call(async |nats| nats.queues.state(">").await)?;
        let mut survey = Survey::default();
        survey.last = state.last_seq;
        for (subject, depth) in state.subjects {
            if let [_, mailbox, lane] = subject.split('.').collect::<Vec<_>>()[..]
                && let Some(&lane) = Lane::ALL.iter().find(|known| known.as_str() == lane)
            {
                survey.note(mailbox, lane, depth);
            }
        }
        Ok(survey)
    }

    fn peek(
        &self,
        survey: &Survey,
        mailboxes: &[Name],
        lanes: &[Lane],
        after: u64,
        limit: usize,
    ) -> StoreResult<Page> {
        self.call(async |nats| {
            let start = Instant::now();
            let mut reads = Vec::new();
            for mailbox in mailboxes {
                for &lane in lanes {
                    let queue = (mailbox, lane, survey.depth(mailbox, lane));
                    reads.push(nats.next(survey, queue, after));
                }
            }
            let mut fronts: Vec<_> = try_join_all(reads).await?.into_iter().flatten().collect();
            let mut rows = Vec::new();
            while let Some(oldest) = (0..fronts.len()).min_by_key(|&at| fronts[at].0.entry.id) {
                let (row, depth) = fronts.swap_remove(oldest);
                let (mailbox, entry) = (row.mailbox.clone(), row.entry);
                rows.push(row);
                if rows.len() == limit || (depth > 1 && start.elapsed() > PAGE_TIME) {
                    return Page::of(rows, depth > 1 || !fronts.is_empty());
                }
                fronts
                    .extend(nats.next(survey, (&mailbox, entry.lane, depth - 1), entry.id).await?);
            }
            Page::of(rows, false)
        })
    }

    fn newest(&self, mailbox: &Name, lane: Lane) -> StoreResult<Option<Message>> {
        let subject = subject(mailbox, lane.as_str());
        let found = self.call(async |nats| nats.queues.get(Which::Last(&subject)).await)?;
        found.map_or(Ok(None), |message| row(mailbox, lane, message).decode())
    }

    fn commit(&self, _generation: u64, entries: &[Entry]) -> StoreResult<()> {
        self.call(async |nats| {
            try_join_all(entries.iter().map(|entry| nats.queues.delete(entry.id))).await.map(drop)
        })
    }

    fn set_aside(&self, Damaged(row): &Damaged) -> StoreResult<()> {
        self.call(async |nats| {
            nats.queues.publish(subject(&row.mailbox, ASIDE), &row.json, None).await?;
            nats.queues.delete(row.entry.id).await
        })
    }

    fn load(&self, kind: Kind, name: &Name) -> StoreResult<Option<Stored>> {
        let key = key(kind, name.as_str());
        let found = self.call(async |nats| nats.records.get(Which::Last(&key)).await)?;
        Ok(found.map(|found| Stored { revision: found.sequence, json: found.payload.into() }))
    }

    fn swap(
        &self,
        kind: Kind,
        name: &Name,
        revision: u64,
        json: String,
    ) -> StoreResult<Option<u64>> {
        let key = key(kind, name.as_str());
        self.call(async |nats| nats.records.publish(key, json.as_bytes(), Some(revision)).await)
    }

    fn names(&self, kind: Kind) -> StoreResult<Vec<Name>> {
        let state = self.call(async |nats| nats.records.state(&key(kind, "*")).await)?;
        Ok(state.subjects.keys().filter_map(|key| key.rsplit('.').next()?.parse().ok()).collect())
    }
}

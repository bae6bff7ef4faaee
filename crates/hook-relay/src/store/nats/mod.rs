//! The store for peers on several machines: NATS JetStream, with records in a key-value bucket.

mod connect;
mod queues;

use std::fmt;
use std::time::Duration;

use async_nats::ServerAddr;
use async_nats::jetstream::{self, kv, stream};
use futures_util::TryStreamExt;
use hook_delivery::inbox::{Entry, Lane};
use tokio::runtime::Runtime;
use tokio::sync::OnceCell;

pub(crate) use self::connect::VARIABLES;
use self::queues::Queues;
use super::{Kind, Page, Store, StoreResult, Stored};
use crate::message::{Content, Message, Name};

const BUCKET: &str = "hook-relay";

/// A blocking client. It connects at its first call that finds a server, and then stays connected.
pub(super) struct Nats {
    servers: Vec<ServerAddr>,
    patience: Duration,
    connection: OnceCell<Connection>,
    /// Present until the store is dropped.
    runtime: Option<Runtime>,
}

struct Connection {
    queues: Queues,
    records: kv::Store,
}

impl Connection {
    async fn open(servers: &[ServerAddr]) -> StoreResult<Self> {
        let jetstream = jetstream::new(connect::connect(servers).await?);
        // A bucket is a stream of this shape. The client's own way to make one fails on NATS 2.9,
        // and would let a replica answer reads with an old revision.
        let bucket = stream::Config {
            name: format!("KV_{BUCKET}"),
            subjects: vec![format!("$KV.{BUCKET}.>")],
            max_messages_per_subject: 1,
            discard: stream::DiscardPolicy::New,
            allow_rollup: true,
            deny_delete: true,
            ..stream::Config::default()
        };
        let (queues, _) = tokio::try_join!(Queues::open(&jetstream), async {
            Ok(jetstream.get_or_create_stream(bucket).await?)
        })?;
        let records = jetstream.get_key_value(BUCKET).await?;
        Ok(Self { queues, records })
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

fn key(kind: Kind, name: &Name) -> String {
    format!("{}.{name}", kind.as_str())
}

impl Store for Nats {
    fn append(&self, content: &Content, recipients: &[(Name, Lane)]) -> StoreResult<()> {
        self.call(async |nats| nats.queues.append(content, recipients).await)
    }

    fn peek(&self, peer: &Name, lanes: &[Lane], after: u64, limit: usize) -> StoreResult<Page> {
        self.call(async |nats| nats.queues.peek(peer, lanes, after, limit).await)
    }

    fn newest(&self, peer: &Name, lane: Lane) -> StoreResult<Option<Message>> {
        self.call(async |nats| nats.queues.newest(peer, lane).await)
    }

    fn commit(&self, peer: &Name, entries: &[Entry]) -> StoreResult<()> {
        self.call(async |nats| nats.queues.commit(peer, entries).await)
    }

    fn load(&self, kind: Kind, name: &Name) -> StoreResult<Option<Stored>> {
        let entry = self.call(async |nats| Ok(nats.records.entry(key(kind, name)).await?))?;
        Ok(entry.map(|entry| Stored { revision: entry.revision, json: entry.value.into() }))
    }

    fn swap(&self, kind: Kind, name: &Name, revision: u64, json: String) -> StoreResult<bool> {
        self.call(async |nats| {
            match nats.records.update(key(kind, name), json.into(), revision).await {
                Ok(_) => Ok(true),
                Err(error) if error.kind() == kv::UpdateErrorKind::WrongLastRevision => Ok(false),
                Err(error) => Err(error.into()),
            }
        })
    }

    fn names(&self, kind: Kind) -> StoreResult<Vec<Name>> {
        let mut keys: Vec<String> =
            self.call(async |nats| Ok(nats.records.keys().await?.try_collect().await?))?;
        keys.sort_unstable();
        keys.dedup();
        let names =
            keys.iter().filter_map(|key| key.strip_prefix(kind.as_str())?.strip_prefix('.'));
        names.map(|name| Ok(name.parse()?)).collect()
    }
}

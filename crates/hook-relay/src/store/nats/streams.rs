//! The two streams, and the few requests that the relay makes of them. Each is one round trip.
//!
//! There are no consumers. One hides what it gave to a process that has died until its ack timer
//! runs out, lets later messages overtake those, and counts against the limits of an account.

use std::collections::BTreeMap;

use async_nats::HeaderMap;
use async_nats::header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE;
use async_nats::jetstream::context::{CreateStreamErrorKind, PublishErrorKind};
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::{Config, DiscardPolicy, RawMessageErrorKind, RetentionPolicy};
use async_nats::jetstream::{self, Context, ErrorCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::store::interface::StoreResult;

pub(super) const QUEUE_ROOT: &str = "hook-relay";
pub(super) const RECORD_ROOT: &str = "$KV.hook-relay";

/// The sizes to ask for in turn, where an account demands one and has little room.
const SIZES: [i64; 3] = [64 << 20, 8 << 20, 1 << 20];

/// A stream, which is created by the first write that finds it missing.
#[derive(Debug)]
pub(super) struct Stream {
    jetstream: Context,
    config: Config,
}

/// Which message of a stream to get.
#[derive(Debug, Clone, Copy)]
pub(super) enum Which<'a> {
    Last(&'a str),
    NextAfter(&'a str, u64),
    At(u64),
}

/// What a stream holds.
#[derive(Debug, Default, Deserialize)]
pub(super) struct State {
    pub(super) last_seq: u64,
    /// The number of messages on each subject.
    #[serde(default)]
    pub(super) subjects: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct Info {
    state: State,
}

fn is_missing(error: &jetstream::Error) -> bool {
    error.error_code() == ErrorCode::STREAM_NOT_FOUND
}

impl Stream {
    /// The messages, with a subject for each lane of a mailbox.
    pub(super) fn of_queues(jetstream: Context) -> Self {
        let config = Config {
            name: "HOOK_RELAY".to_owned(),
            subjects: vec![format!("{QUEUE_ROOT}.*.*")],
            retention: RetentionPolicy::WorkQueue,
            // A full stream refuses a sender, and never drops what it has accepted.
            discard: DiscardPolicy::New,
            ..Config::default()
        };
        Self { jetstream, config }
    }

    /// A key-value bucket, which is a stream of this shape. The client's own way to make one fails
    /// on NATS 2.9, and would let a replica answer reads with an old revision.
    pub(super) fn of_records(jetstream: Context) -> Self {
        let config = Config {
            name: "KV_hook-relay".to_owned(),
            subjects: vec![format!("{RECORD_ROOT}.>")],
            max_messages_per_subject: 1,
            discard: DiscardPolicy::New,
            allow_rollup: true,
            deny_delete: true,
            ..Config::default()
        };
        Self { jetstream, config }
    }

    async fn create(&self) -> StoreResult<()> {
        let mut config = self.config.clone();
        let mut sizes = SIZES.into_iter();
        loop {
            let Err(error) = self.jetstream.create_stream(config.clone()).await else {
                return Ok(());
            };
            let CreateStreamErrorKind::JetStream(refusal) = error.kind() else {
                return Err(error.into());
            };
            let code = refusal.error_code();
            if code == ErrorCode::STREAM_NAME_EXIST {
                return Ok(());
            }
            let needs_other_size =
                code == ErrorCode::STREAM_MAX_BYTES_REQUIRED || config.max_bytes > 0;
            match sizes.next() {
                Some(size) if needs_other_size => config.max_bytes = size,
                _ => return Err(error.into()),
            }
        }
    }

    /// Stores `payload` and returns its sequence number, unless the last message on `subject` is
    /// another than `expected`.
    pub(super) async fn publish(
        &self,
        subject: String,
        payload: &[u8],
        expected: Option<u64>,
    ) -> StoreResult<Option<u64>> {
        let mut headers = HeaderMap::new();
        if let Some(expected) = expected {
            headers.insert(NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, expected.to_string());
        }
        let mut may_create = true;
        loop {
            let (subject, payload) = (subject.clone(), payload.to_vec().into());
            let sent =
                self.jetstream.publish_with_headers(subject, headers.clone(), payload).await?;
            match sent.await {
                Ok(ack) => return Ok(Some(ack.sequence)),
                Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => {
                    return Ok(None);
                }
                Err(error) if error.kind() == PublishErrorKind::StreamNotFound && may_create => {
                    may_create = false;
                    self.create().await?;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// The state of the stream, with the subjects that match `filter`.
    pub(super) async fn state(&self, filter: &str) -> StoreResult<State> {
        let subject = format!("STREAM.INFO.{}", self.config.name);
        match self.jetstream.request(subject, &json!({"subjects_filter": filter})).await? {
            Response::Ok(Info { state }) => Ok(state),
            Response::Err { error } if is_missing(&error) => Ok(State::default()),
            Response::Err { error } => Err(error.into()),
        }
    }

    pub(super) async fn get(&self, which: Which<'_>) -> StoreResult<Option<StreamMessage>> {
        let stream = self.jetstream.get_stream_no_info(&self.config.name).await?;
        let answer = match which {
            Which::Last(subject) => stream.get_last_raw_message_by_subject(subject).await,
            Which::At(id) => stream.get_raw_message(id).await,
            Which::NextAfter(subject, id) => {
                stream.raw_message_builder().sequence(id + 1).next_by_subject(subject).send().await
            }
        };
        match answer {
            Ok(message) => Ok(Some(message)),
            Err(error) => match error.kind() {
                RawMessageErrorKind::NoMessageFound => Ok(None),
                RawMessageErrorKind::JetStream(cause) if is_missing(&cause) => Ok(None),
                _ => Err(error.into()),
            },
        }
    }

    pub(super) async fn delete(&self, id: u64) -> StoreResult<()> {
        let subject = format!("STREAM.MSG.DELETE.{}", self.config.name);
        let answer: Response<IgnoredAny> =
            self.jetstream.request(subject, &json!({"seq": id, "no_erase": true})).await?;
        match answer {
            // Servers have several errors for a message that is gone already, so we look.
            Response::Err { error } if self.get(Which::At(id)).await?.is_some() => {
                Err(error.into())
            }
            _ => Ok(()),
        }
    }
}

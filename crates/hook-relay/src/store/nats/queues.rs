//! The queues: a work-queue stream with a subject and a durable consumer for each lane of a peer.
//!
//! Reading goes to the stream, not the consumer. A consumer hides what it gave to a process that
//! has died until its ack timer runs out, and would let later messages overtake those.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::stream::{
    Config, DiscardPolicy, RawMessageError, RawMessageErrorKind, RetentionPolicy, Stream,
};
use async_nats::jetstream::{self, Context};
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use hook_delivery::inbox::{Entry, Lane};

use crate::error::Cause;
use crate::message::{Content, Message, Name};
use crate::store::{Page, StoreResult, decode, encode};

const STREAM: &str = "HOOK_RELAY";
const SUBJECT_ROOT: &str = "hook-relay";

/// Each message of a page costs a round trip, so a distant server gives shorter pages.
const PAGE_TIME: Duration = Duration::from_millis(300);

#[derive(Debug)]
pub(super) struct Queues {
    jetstream: Context,
    stream: Stream,
}

fn subject(peer: &Name, lane: Lane) -> String {
    format!("{SUBJECT_ROOT}.{peer}.{}", lane.as_str())
}

fn found(
    lane: Lane,
    answer: Result<StreamMessage, RawMessageError>,
) -> StoreResult<Option<Message>> {
    match answer {
        Ok(raw) => Ok(Some(Message::new(Entry::new(lane, raw.sequence), decode(&raw.payload)?))),
        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

impl Queues {
    pub(super) async fn open(jetstream: &Context) -> StoreResult<Self> {
        let config = Config {
            name: STREAM.to_owned(),
            subjects: vec![format!("{SUBJECT_ROOT}.*.*")],
            retention: RetentionPolicy::WorkQueue,
            // A full stream refuses a sender, and never drops what it has accepted.
            discard: DiscardPolicy::New,
            ..Config::default()
        };
        let stream = jetstream.get_or_create_stream(config).await?;
        Ok(Self { jetstream: jetstream.clone(), stream })
    }

    pub(super) async fn append(
        &self,
        content: &Content,
        recipients: &[(Name, Lane)],
    ) -> StoreResult<()> {
        let json = &encode(content)?;
        let publishes = recipients.iter().map(|(peer, lane)| async move {
            self.jetstream.publish(subject(peer, *lane), json.clone().into()).await?.await
        });
        try_join_all(publishes).await?;
        Ok(())
    }

    pub(super) async fn peek(
        &self,
        peer: &Name,
        lanes: &[Lane],
        after: u64,
        limit: usize,
    ) -> StoreResult<Page> {
        // The lanes are read at different times. Later arrivals are left out, or one of them could
        // overtake a message that arrived in another lane after that lane was found empty.
        let last = self.stream.get_info().await?.state.last_sequence;
        let next = async |lane, after: u64| {
            let request = self.stream.raw_message_builder().sequence(after + 1);
            let message = found(lane, request.next_by_subject(subject(peer, lane)).send().await)?;
            Ok::<_, Cause>(message.filter(|message| message.id <= last))
        };
        let start = Instant::now();
        let fronts = try_join_all(lanes.iter().map(|&lane| next(lane, after))).await?;
        let mut fronts: Vec<Message> = fronts.into_iter().flatten().collect();
        let mut messages = Vec::new();
        while let Some(oldest) = (0..fronts.len()).min_by_key(|&index| fronts[index].id) {
            let message = fronts.swap_remove(oldest);
            fronts.extend(next(message.lane, message.id).await?);
            messages.push(message);
            if messages.len() == limit || start.elapsed() > PAGE_TIME {
                break;
            }
        }
        Ok(Page { messages, more: !fronts.is_empty() })
    }

    pub(super) async fn newest(&self, peer: &Name, lane: Lane) -> StoreResult<Option<Message>> {
        found(lane, self.stream.get_last_raw_message_by_subject(&subject(peer, lane)).await)
    }

    pub(super) async fn commit(&self, peer: &Name, entries: &[Entry]) -> StoreResult<()> {
        let commits = Lane::ALL.iter().map(|&lane| async move {
            let in_lane = entries.iter().filter(|entry| entry.lane == lane);
            let mut ids: BTreeSet<u64> = in_lane.map(|entry| entry.id).collect();
            if !ids.is_empty() {
                self.acknowledge(peer, lane, &mut ids).await?;
            }
            // What is left was pulled by a process that died before it acknowledged.
            try_join_all(ids.into_iter().map(|id| self.delete(id))).await
        });
        try_join_all(commits).await?;
        Ok(())
    }

    /// Pulls `ids` through the lane's consumer, and takes out those that it could acknowledge.
    async fn acknowledge(
        &self,
        peer: &Name,
        lane: Lane,
        ids: &mut BTreeSet<u64>,
    ) -> StoreResult<()> {
        let name = format!("{peer}_{}", lane.as_str());
        let config = pull::Config {
            durable_name: Some(name.clone()),
            filter_subject: subject(peer, lane),
            ack_policy: AckPolicy::Explicit,
            ..pull::Config::default()
        };
        let consumer = self.stream.get_or_create_consumer(&name, config).await?;
        let never_pulled =
            ids.range(consumer.cached_info().delivered.stream_sequence + 1..).count();
        if never_pulled == 0 {
            return Ok(());
        }
        let mut pulled = consumer.fetch().max_messages(never_pulled).messages().await?;
        let mut ours: Vec<jetstream::Message> = Vec::new();
        while let Some(message) = pulled.try_next().await? {
            if ids.remove(&message.info()?.stream_sequence) {
                ours.push(message);
            }
        }
        try_join_all(ours.iter().map(jetstream::Message::double_ack)).await?;
        Ok(())
    }

    async fn delete(&self, id: u64) -> StoreResult<()> {
        let Err(error) = self.stream.delete_message(id).await else { return Ok(()) };
        // Servers have several errors for a message that is gone already, so we look.
        match self.stream.get_raw_message(id).await {
            Err(lookup) if lookup.kind() == RawMessageErrorKind::NoMessageFound => Ok(()),
            _ => Err(error.into()),
        }
    }
}

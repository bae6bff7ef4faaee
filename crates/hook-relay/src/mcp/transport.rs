//! A transport that commits the messages in a response only after it has written that response.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use hook_delivery::inbox::Handoff;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;

use super::blocking;
use crate::exchange::Hold;
use crate::log;
use crate::relay::Relay;

/// The batches whose responses are not written yet. That of a cancelled request never is.
#[derive(Debug, Clone, Default)]
pub(super) struct Unsettled(Arc<Mutex<HashMap<RequestId, Hold>>>);

impl Unsettled {
    pub(super) fn insert(&self, request: RequestId, batch: Hold) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(request, batch);
    }

    fn remove(&self, request: &RequestId) -> Option<Hold> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(request)
    }
}

pub(super) struct Committing<T> {
    inner: T,
    relay: Relay,
    unsettled: Unsettled,
}

impl<T> Committing<T> {
    pub(super) fn new(inner: T, relay: Relay, unsettled: Unsettled) -> Self {
        Self { inner, relay, unsettled }
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Committing<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let batch = match &message {
            JsonRpcMessage::Response(response) => self.unsettled.remove(&response.id),
            _ => None,
        };
        let (write, relay) = (self.inner.send(message), self.relay.clone());
        async move {
            let written = write.await;
            if let Some(batch) = batch {
                let handoff = if written.is_ok() { Handoff::Delivered } else { Handoff::Failed };
                blocking(&relay, move |relay| relay.settle(batch, handoff))
                    .await
                    .unwrap_or_else(log);
            }
            written
        }
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.inner.receive()
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.inner.close()
    }
}

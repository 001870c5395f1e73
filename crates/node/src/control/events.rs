//! Follows control's stream of server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use hexshard_protocol::api::ControlEvent;
use hexshard_protocol::{EventLines, NodeId};
use tokio::time::{sleep, timeout};

use super::{ControlApi, ControlError, send};

/// Control sends a comment every two seconds, so a stream this quiet has died without a word.
const SILENCE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(250);

impl ControlApi {
    /// Hands over every event, opening the stream again whenever it ends or another URL comes into use.
    pub(crate) async fn follow(&self, node_id: NodeId, mut take: impl FnMut(ControlEvent)) -> Infallible {
        loop {
            tokio::select! {
                Err(error) = self.follow_once(node_id, &mut take) => {
                    tracing::debug!(%error, "control's event stream ended");
                }
                () = self.failover.moved() => {}
            }
            sleep(RETRY).await;
        }
    }

    async fn follow_once(
        &self,
        node_id: NodeId,
        take: &mut impl FnMut(ControlEvent),
    ) -> Result<Infallible, ControlError> {
        let silent = |_| ControlError::Unanswered("the stream is silent".into());
        let request = self.get("/api/events").query(&[("node_id", node_id)]);
        let mut response = timeout(SILENCE, send(request)).await.map_err(silent)??;
        let mut lines = EventLines::default();
        while let Some(bytes) = timeout(SILENCE, response.chunk()).await.map_err(silent)?? {
            let events =
                lines.read(&bytes).ok_or_else(|| ControlError::Foreign("an event has no end".into()))?;
            events.into_iter().for_each(&mut *take);
        }
        Err(ControlError::Unanswered("control closed it".into()))
    }
}

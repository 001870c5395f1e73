//! Carries zones' calls to control, with a bound on the connections that they open and on those that wait.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_zone::{Call, CallError, Reply};
use tokio::sync::Semaphore;

use super::{ControlApi, ControlError, read};

const TIMEOUT: Duration = Duration::from_secs(10);
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Calls {
    api: Arc<ControlApi>,
    /// Saving has a lane of its own, so that a rush of logins cannot hold up a commit.
    saving: Lane,
    others: Lane,
}

struct Lane {
    admitted: Semaphore,
    connections: Semaphore,
}

impl Lane {
    fn new(connections: usize) -> Self {
        Self { admitted: Semaphore::new(4096), connections: Semaphore::new(connections) }
    }
}

impl Calls {
    pub(crate) fn new(api: Arc<ControlApi>) -> Self {
        Self { api, saving: Lane::new(128), others: Lane::new(64) }
    }

    pub(crate) async fn make(&self, call: &Call) -> Result<Reply, CallError> {
        let lane = match call {
            Call::Commit(_) | Call::Deregister(_) => &self.saving,
            _ => &self.others,
        };
        let _admitted = lane.admitted.try_acquire().map_err(|_| CallError::Unknown)?;
        let patience = if matches!(call, Call::Load(_)) { LOAD_TIMEOUT } else { TIMEOUT };
        let request = async {
            let _connection = lane.connections.acquire().await;
            read(self.api.post(call.path(), call, patience)).await
        };
        let path = call.path();
        match tokio::time::timeout(patience, request).await.map_err(|_| CallError::Unknown)? {
            Ok(body) => call.parse_reply(&body).map_err(|error| {
                tracing::warn!(path, column = error.column(), "control's reply is not the expected JSON");
                CallError::Unknown
            }),
            Err(error) => {
                tracing::debug!(path, %error, "a call failed");
                Err(match error {
                    ControlError::Refused(refusal) if is_final(refusal.code) => CallError::Refused(refusal),
                    _ => CallError::Unknown,
                })
            }
        }
    }
}

/// A refusal of the node's key or rate says nothing about the call, whose earlier try may have succeeded.
fn is_final(code: Code) -> bool {
    !matches!(code, Code::Unauthorized | Code::RateLimited)
}

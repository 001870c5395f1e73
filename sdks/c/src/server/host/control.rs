//! Calls to control, repeated while their outcome is unknown.

use std::time::{Duration, Instant};

use hexshard_client::{ControlEvents, Failure, ServerApi};
use hexshard_protocol::api::{Committed, ControlEvent, Hold, Loaded, Pace, Passage, Redeemed, Synced};
use hexshard_protocol::{Code, PlayerId, Refusal};
use hexshard_world::Direction;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::worker::{Tasks, as_refusal};

pub(super) const RETRY_AFTER: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// For how long a call is repeated.
pub(super) mod patience {
    use std::time::Duration;

    /// For a call that its sender makes afresh anyway.
    pub(in super::super) const NONE: Duration = Duration::ZERO;
    pub(in super::super) const SOME: Duration = Duration::from_secs(30);
    /// For a call whose outcome must be known before anything else can be done.
    pub(in super::super) const ENDLESS: Duration = Duration::MAX;
}

pub(super) type Replied<T> = Result<T, Refusal>;

pub(super) enum Reply {
    Heartbeat(Replied<Pace>),
    Deregistered(Replied<()>),
    Redeemed(u64, Replied<Box<Redeemed>>),
    Committed(Replied<Committed>),
    Synced(Replied<Box<Synced>>),
    Reloaded(Replied<Box<Loaded>>),
    HandedOff(Hold, Direction, Replied<Passage>),
    Broadcast(u64, Option<PlayerId>, Replied<()>),
    Woken(Replied<()>),
    /// With the stream, if it is still open.
    Events(Vec<ControlEvent>, Option<Box<ControlEvents>>),
}

impl Reply {
    /// Any call may be the one that finds the server fenced off.
    pub(super) fn fencing(&self) -> Option<&Refusal> {
        let refusal = match self {
            Self::Heartbeat(reply) => reply.as_ref().err(),
            Self::Deregistered(reply) | Self::Broadcast(.., reply) | Self::Woken(reply) => {
                reply.as_ref().err()
            }
            Self::Redeemed(_, reply) => reply.as_ref().err(),
            Self::Committed(reply) => reply.as_ref().err(),
            Self::Synced(reply) => reply.as_ref().err(),
            Self::Reloaded(reply) => reply.as_ref().err(),
            Self::HandedOff(.., reply) => reply.as_ref().err(),
            Self::Events(..) => None,
        };
        refusal.filter(|refusal| refusal.code == Code::ServerGone)
    }
}

/// Every copy carries the same key, so that the call takes effect once.
pub(super) async fn call<T: DeserializeOwned>(
    api: &ServerApi,
    route: &str,
    body: &(impl Serialize + Sync),
    patience: Duration,
) -> Replied<T> {
    let (began, key, mut wait) = (Instant::now(), random_key()?, RETRY_AFTER);
    loop {
        match api.post(route, body, &key).await {
            Err(failure) if is_unanswered(&failure, patience) && began.elapsed() < patience => {}
            settled => return settled.map_err(as_refusal),
        }
        tokio::time::sleep(wait).await;
        wait = LONGEST_WAIT.min(wait * 2);
    }
}

fn is_unanswered(failure: &Failure, patience: Duration) -> bool {
    let Failure::Refused(refusal) = failure else { return true };
    match refusal.code {
        Code::Unavailable | Code::Internal | Code::RateLimited => true,
        // An earlier try may have applied before the key changed.
        Code::Unauthorized => patience == patience::ENDLESS,
        _ => false,
    }
}

pub(super) fn random_key() -> Replied<String> {
    let half =
        || getrandom::u64().map_err(|error| Refusal::new(Code::Internal, format!("no randomness: {error}")));
    Ok(format!("{:016x}{:016x}", half()?, half()?))
}

pub(super) struct Control {
    pub(super) api: ServerApi,
    pub(super) tasks: Tasks<Reply>,
}

impl Control {
    pub(super) fn send<T: DeserializeOwned>(
        &mut self,
        route: &'static str,
        body: impl Serialize + Send + Sync + 'static,
        patience: Duration,
        reply: impl FnOnce(Replied<T>) -> Reply + Send + 'static,
    ) {
        let api = self.api.clone();
        self.tasks.spawn(async move { reply(call(&api, route, &body, patience).await) });
    }

    /// For a call whose reply holds nothing of use.
    pub(super) fn order(
        &mut self,
        route: &'static str,
        body: impl Serialize + Send + Sync + 'static,
        patience: Duration,
        reply: impl FnOnce(Replied<()>) -> Reply + Send + 'static,
    ) {
        self.send(route, body, patience, |replied: Replied<serde::de::IgnoredAny>| reply(replied.map(drop)));
    }
}

//! What a client's handle holds: the join under way, then the session and its unanswered requests.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use hexshard_client::{Client, Config, Ending, RequestError};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, Refusal};

use super::events::{closed, translate, unanswered};
use super::lists::{HsProjectile, HsUniqueItem};
use crate::account::LoggingIn;
use crate::boundary::{FfiResult, Guarded, HsResult};
use crate::event::Event;
use crate::space::HsVec3;
use crate::text::{HsText, Texts};
use crate::worker::{Tasks, Worker, as_refusal};

const MAX_UNREAD_ANSWERS: usize = 1024;

/// A player on Hexshard's own nodes. It stays connected, predicts and crosses borders on its own thread.
pub struct HsClient(pub(super) Guarded<State>);

/// Another entity, as it should be drawn now.
#[repr(C)]
pub struct HsEntity {
    pub id: u64,
    /// 0 is a player.
    pub kind: u16,
    /// What it rides on, or 0.
    pub parent: u64,
    pub position: HsVec3,
    pub yaw: f64,
    pub name: HsText,
    pub health: i64,
    /// From 1, or 0 for none.
    pub faction: u8,
    /// How far up a player who holds an item aims, in degrees.
    pub pitch: f64,
    /// The item in a player's hand, or 0.
    pub held: u16,
    /// An `HS_STANCE_` value.
    pub stance: u8,
    /// If so, draw it by `hs_client_rotation` in place of `yaw`.
    pub tumbles: bool,
    /// Room for later versions.
    pub reserved: [u64; 2],
}

/// What C has been given pointers to.
#[derive(Default)]
pub(super) struct Lent {
    pub(super) event: Texts,
    pub(super) view: Texts,
    pub(super) names: Texts,
    pub(super) property: Texts,
    pub(super) entities: Vec<HsEntity>,
    pub(super) projectiles: Vec<HsProjectile>,
    pub(super) unique_items: Vec<HsUniqueItem>,
    pub(super) unique_data: Texts,
    pub(super) contents: Texts,
}

enum Step {
    Joined(Result<Client, Ending>),
    Left,
}

pub(super) struct State {
    client: Option<Arc<Client>>,
    answers: FuturesUnordered<BoxFuture<'static, (u64, Result<(), RequestError>)>>,
    last_request: u64,
    is_leaving: bool,
    pub(super) lent: Lent,
    tasks: Tasks<Step>,
}

pub(super) fn with(client: Option<&mut HsClient>, work: impl FnOnce(&mut State) -> FfiResult) -> HsResult {
    Guarded::call(client.map(|client| &mut client.0), work)
}

impl State {
    pub(super) fn join(login: LoggingIn, worker: Arc<Worker>, config: Config) -> Self {
        let mut tasks = Tasks::new(worker);
        tasks.spawn(async move {
            Step::Joined(match login.await {
                Ok(account) => Client::join(&account, config).await,
                Err(failure) => Err(Ending::Refused(as_refusal(failure))),
            })
        });
        let (client, answers, last_request, is_leaving, lent) = Default::default();
        Self { client, answers, last_request, is_leaving, lent, tasks }
    }

    pub(super) fn joined(&self) -> FfiResult<Arc<Client>> {
        let early = || Refusal::new(Code::PlayerOffline, "the player has not joined: wait for READY").into();
        self.client.clone().ok_or_else(early)
    }

    pub(super) fn request(&mut self, request: Request) -> FfiResult<u64> {
        if self.answers.len() >= MAX_UNREAD_ANSWERS {
            let message = format!("{MAX_UNREAD_ANSWERS} answers are unread: poll for them");
            return Err(Refusal::new(Code::TooManyPending, message).into());
        }
        let (answer, id) = (self.joined()?.request(request), self.last_request + 1);
        self.answers.push(answer.map(move |answer| (id, answer)).boxed());
        self.last_request = id;
        Ok(id)
    }

    pub(super) fn leave(&mut self) -> FfiResult {
        let client = self.joined()?;
        if !std::mem::replace(&mut self.is_leaving, true) {
            self.tasks.spawn(async move { client.leave().map(|()| Step::Left).await });
        }
        Ok(())
    }

    pub(super) fn poll(&mut self) -> Option<Event> {
        match self.tasks.poll() {
            Some(Step::Joined(Ok(client))) => self.client = Some(Arc::new(client)),
            Some(Step::Joined(Err(ending))) => return Some(closed(ending)),
            Some(Step::Left) | None => {}
        }
        let mut cx = Context::from_waker(Waker::noop());
        if let Poll::Ready(Some((id, answer))) = self.answers.poll_next_unpin(&mut cx) {
            return Some(Event::answer(id, answer.map_err(unanswered)));
        }
        let client = self.client.as_ref()?;
        std::iter::from_fn(|| client.poll_event()).find_map(translate)
    }
}

//! A session that runs on a task of its own, so that a slow frame of the game never stalls the network.

use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use hexshard_protocol::wire::{Held, ItemAction, Request};
use hexshard_protocol::{EntityId, UniqueId};
use hexshard_world::{Block, BlockPos, Controls, Position};
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::task::AbortHandle;
use tokio::time::Instant;

use super::host::Host;
use crate::config::{Config, Destination};
use crate::event::{Ending, Event};
use crate::http::Account;
use crate::interface::Shown;
use crate::io::Failure;
use crate::requests::{RequestError, RequestId};
use crate::session::{Session, Status};

const MAX_UNREAD_EVENTS: usize = 16_384;

struct State {
    session: Session,
    events: VecDeque<Event>,
    askers: BTreeMap<RequestId, oneshot::Sender<Result<(), RequestError>>>,
    task: Waker,
}

struct Shared {
    state: Mutex<State>,
    changed: Notify,
}

/// A player in a world or a zone. Dropping it cuts the connection, and the body then waits on the server for a
/// while; [`Self::leave`] logs out.
pub struct Client {
    account: Account,
    config: Config,
    shared: Arc<Shared>,
    origin: Instant,
    task: AbortHandle,
}

impl Client {
    /// Joins a world or a zone, and returns once the player is in it.
    pub async fn join(account: &Account, config: impl Into<Config>) -> Result<Self, Ending> {
        let config = config.into();
        let (host, session) = Host::start(account, config.clone());
        let state =
            State { session, events: VecDeque::new(), askers: BTreeMap::new(), task: Waker::noop().clone() };
        let shared = Arc::new(Shared { state: Mutex::new(state), changed: Notify::new() });
        let origin = host.origin;
        let task = tokio::spawn(run(host, shared.clone())).abort_handle();
        let client = Self { account: account.clone(), config, shared, origin, task };
        client.wait_until(|session, _| session.confirmed().is_some()).await?;
        Ok(client)
    }

    /// Goes to another world or zone once this client's requests are answered, and gives the client that is there.
    /// If there is no seat or the game refuses the journey, this one plays on.
    pub async fn travel(&self, destination: impl Into<Destination>) -> Result<Self, Ending> {
        let destination = destination.into();
        self.account.join(destination).await.map_err(|failure| match failure {
            Failure::Refused(refusal) => Ending::Refused(refusal),
            Failure::Unreachable(problem) => Ending::GaveUp(problem),
        })?;
        self.wait(|State { session, .. }| {
            (session.unanswered_requests() == 0 || session.status() == Status::Closed).then_some(())
        })
        .await;
        let arrived = Self::join(&self.account, Config { destination, ..self.config.clone() }).await?;
        self.leave().await;
        Ok(arrived)
    }

    /// Looks at the session, given with its time. The network waits meanwhile, so copy out and return.
    pub fn view<T>(&self, look: impl FnOnce(&Session, Duration) -> T) -> T {
        look(&self.shared.state.lock().session, self.origin.elapsed())
    }

    /// Waits for a condition, checked after every change. It fails if the session ends first.
    pub async fn wait_until(&self, mut is_met: impl FnMut(&Session, Duration) -> bool) -> Result<(), Ending> {
        self.wait(|state| {
            if is_met(&state.session, self.origin.elapsed()) {
                Some(Ok(()))
            } else {
                state.session.ending().cloned().map(Err)
            }
        })
        .await
    }

    /// The oldest unread event, or `None` after [`Event::Closed`]. The latest 16,384 are kept.
    pub async fn next_event(&self) -> Option<Event> {
        self.wait(|state| match state.events.pop_front() {
            None if state.session.status() != Status::Closed => None,
            event => Some(event),
        })
        .await
    }

    /// As [`Self::next_event`], for a render loop that cannot wait.
    pub fn poll_event(&self) -> Option<Event> {
        self.shared.state.lock().events.pop_front()
    }

    pub fn set_controls(&self, controls: Controls) {
        self.shared.state.lock().session.set_controls(controls);
    }

    pub fn swing(&self) {
        self.shared.state.lock().session.swing();
    }

    /// As [`Session::hold`].
    pub fn hold(&self, held: Option<Held>) {
        self.shared.state.lock().session.hold(held);
    }

    /// As [`Session::use_item`].
    pub fn use_item(&self, action: ItemAction) {
        self.shared.state.lock().session.use_item(action);
    }

    /// As [`Session::set_trigger`].
    pub fn set_trigger(&self, action: Option<ItemAction>) {
        self.shared.state.lock().session.set_trigger(action);
    }

    /// As [`Session::aim_at`].
    pub fn aim_at(&self, target: Position) {
        self.shared.state.lock().session.aim_at(self.origin.elapsed(), target);
    }

    /// As [`Session::stop_digging`].
    pub fn stop_digging(&self) {
        self.change(|state| state.session.stop_digging());
    }

    /// Sends the request at once, whether or not its answer is awaited.
    pub fn request(&self, request: Request) -> impl Future<Output = Result<(), RequestError>> + use<> {
        let (asker, answer) = oneshot::channel();
        let sent = self
            .change(|state| state.session.request(request).map(|id| drop(state.askers.insert(id, asker))));
        async move {
            sent?;
            answer.await.unwrap_or(Err(RequestError::Closed))
        }
    }

    pub fn place(
        &self,
        cell: BlockPos,
        block: Block,
    ) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Place { cell, block })
    }

    pub fn remove(&self, cell: BlockPos) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Remove { cell })
    }

    /// Opens or shuts a door within 6 m.
    pub fn open(&self, cell: BlockPos, open: bool) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Open { cell, open })
    }

    /// Gives one of [`Session::unique_items`] away.
    pub fn give_unique(
        &self,
        to: EntityId,
        id: UniqueId,
    ) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::GiveUnique { to, id })
    }

    pub fn say(&self, text: &str) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Say { text: text.into() })
    }

    pub fn whisper(&self, to: &str, text: &str) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Whisper { to: to.into(), text: text.into() })
    }

    /// Says a line in a channel: `world`, `faction`, or a chat group by its id.
    pub fn speak(&self, channel: &str, text: &str) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Speak { channel: channel.into(), text: text.into() })
    }

    /// Uses an entity within 6 m, as the game sees fit: it may open a crate, or seat the player in a truck.
    pub fn interact(&self, entity: EntityId) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Interact { entity })
    }

    pub fn dismount(&self) -> impl Future<Output = Result<(), RequestError>> + use<> {
        self.request(Request::Dismount)
    }

    /// Sends a message to the game's rules, such as one of its commands. Null is no data.
    pub fn send(
        &self,
        name: &str,
        data: &serde_json::Value,
    ) -> impl Future<Output = Result<(), RequestError>> + use<> {
        let json = if data.is_null() { String::new() } else { data.to_string() };
        self.request(Request::Game { name: name.into(), json })
    }

    /// Uses a widget of what is shown. `values` is an object of its inputs' values, or null.
    pub fn answer(
        &self,
        shown: &Shown,
        action: &str,
        values: &serde_json::Value,
    ) -> impl Future<Output = Result<(), RequestError>> + use<> {
        let json = if values.is_null() { String::new() } else { values.to_string() };
        self.request(Request::Answer {
            id: shown.id.clone(),
            action: action.into(),
            json,
            shared: shown.shared,
        })
    }

    /// Logs out, and waits until the server has let go.
    pub async fn leave(&self) {
        self.change(|state| state.session.leave(self.origin.elapsed()));
        self.closed().await;
    }

    /// Waits for the session's end.
    pub async fn closed(&self) -> Ending {
        self.wait(|state| state.session.ending().cloned()).await
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.shared.state.lock();
        let result = change(&mut state);
        state.deliver_events();
        state.task.wake_by_ref();
        self.shared.changed.notify_waiters();
        result
    }

    async fn wait<T>(&self, mut check: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.shared.changed.notified();
            if let Some(result) = check(&mut self.shared.state.lock()) {
                return result;
            }
            changed.await;
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl State {
    fn deliver_events(&mut self) {
        while let Some(event) = self.session.poll_event() {
            match &event {
                Event::Accepted { id } => self.answer(*id, Ok(())),
                Event::Refused { id, refusal } => self.answer(*id, Err(refusal.clone().into())),
                Event::Abandoned { id } => self.answer(*id, Err(RequestError::Abandoned)),
                Event::Closed(_) => self.askers.clear(),
                _ => {}
            }
            if self.events.len() == MAX_UNREAD_EVENTS {
                self.events.pop_front();
            }
            self.events.push_back(event);
        }
    }

    fn answer(&mut self, id: RequestId, answer: Result<(), RequestError>) {
        if let Some(asker) = self.askers.remove(&id) {
            // The game need not have kept the other end.
            let _ = asker.send(answer);
        }
    }
}

async fn run(mut host: Host, shared: Arc<Shared>) {
    let mut status = Status::Joining;
    while status != Status::Closed {
        status = poll_fn(|cx| {
            let mut state = shared.state.lock();
            state.task.clone_from(cx.waker());
            let progress = host.poll(cx, &mut state.session);
            state.deliver_events();
            progress.map(|()| state.session.status())
        })
        .await;
        shared.changed.notify_waiters();
        tokio::task::coop::consume_budget().await;
    }
}

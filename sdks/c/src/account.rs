//! A player's login, and asking for a seat on an engine's own server.

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use hexshard_client::{Account, Api, Destination, Failure};
use hexshard_protocol::api::{Join, Login};
use hexshard_protocol::{Code, Refusal, WorldId, ZoneId};

use crate::boundary::{
    Fault, FfiResult, Guarded, HsResult, bad, check_reserved, create, destroy, give, given, number,
};
use crate::event::{Event, HsEvent, HsEventKind};
use crate::text::{HsText, Texts};
use crate::worker::{Tasks, Worker, as_refusal};

/// An engine's server can take this long to start.
const JOIN_PATIENCE: Duration = Duration::from_secs(120);
const JOIN_AGAIN_AFTER: Duration = Duration::from_millis(500);
const MAX_JOINS: usize = 16;

/// With neither a password nor a saved login, the account is a new guest's.
#[repr(C)]
pub struct HsAccountConfig {
    /// Control's, such as `http://127.0.0.1:7700`, or several with commas between them.
    pub url: HsText,
    /// A guest may leave it null.
    pub name: HsText,
    pub password: HsText,
    /// With a password: make the account rather than log in to it.
    pub should_register: bool,
    /// From `hs_account_saved_login`.
    pub saved_login: HsText,
    /// Room for later versions. It must be zero.
    pub reserved: [u64; 4],
}

/// A login. Its events are `READY` or `CLOSED` for the login itself, then `SEAT` or `REFUSED` for each join.
pub struct HsAccount(Guarded<State>);

/// Ends when the login has succeeded or failed.
pub(crate) type LoggingIn = Shared<BoxFuture<'static, Result<Account, Failure>>>;

struct State {
    login: LoggingIn,
    tasks: Tasks<Event>,
    last_request: u64,
    event_texts: Texts,
    login_texts: Texts,
}

fn with(account: Option<&mut HsAccount>, work: impl FnOnce(&mut State) -> FfiResult) -> HsResult {
    Guarded::call(account.map(|account| &mut account.0), work)
}

/// Makes a handle that shares the account's login and thread, and may outlive it.
pub(crate) fn create_from<H>(
    account: Option<&mut HsAccount>,
    out: Option<&mut MaybeUninit<*mut H>>,
    make: impl FnOnce(LoggingIn, Arc<Worker>) -> FfiResult<H>,
) -> HsResult {
    let mut shared = None;
    with(account, |state| {
        shared = Some((state.login.clone(), state.tasks.worker.clone()));
        Ok(())
    });
    create(out, || {
        let (login, worker) = given(shared, "the account")?;
        make(login, worker)
    })
}

/// Starts to log in. Other calls need not wait for `READY`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_account_create(
    config: Option<&HsAccountConfig>,
    account: Option<&mut MaybeUninit<*mut HsAccount>>,
) -> HsResult {
    create(account, || {
        let login = log_in(given(config, "config")?)?.shared();
        let mut tasks = Tasks::new(Worker::start()?);
        tasks.spawn(login.clone().map(|login| match login {
            Ok(account) => Event::about(HsEventKind::Ready, account.player_id().0),
            Err(failure) => Event::of(HsEventKind::Closed).because(as_refusal(failure)),
        }));
        let (last_request, event_texts, login_texts) = Default::default();
        Ok(HsAccount(Guarded::new(State { login, tasks, last_request, event_texts, login_texts })))
    })
}

fn log_in(config: &HsAccountConfig) -> FfiResult<BoxFuture<'static, Result<Account, Failure>>> {
    check_reserved(config.reserved)?;
    let api = read_urls(config.url.required("url")?)?;
    if let Some(saved) = config.saved_login.optional("saved_login")? {
        // The parser's own message could quote a token.
        let login: Login = serde_json::from_str(saved)
            .map_err(|_| bad("saved_login", "it is not what hs_account_saved_login gave"))?;
        let account = Account::resume(&api, login);
        return Ok(async move { account.me().await.map(|_| account) }.boxed());
    }
    let name = config.name.optional("name")?.map(String::from);
    let Some(password) = config.password.optional("password")?.map(String::from) else {
        return Ok(async move { Account::guest(&api, name.as_deref()).await }.boxed());
    };
    let name = given(name, "name")?;
    Ok(if config.should_register {
        async move { Account::register(&api, &name, &password).await }.boxed()
    } else {
        async move { Account::log_in(&api, &name, &password).await }.boxed()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_account_destroy(account: Option<Box<HsAccount>>) {
    destroy(account);
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_account_poll(
    account: Option<&mut HsAccount>,
    event: Option<&mut MaybeUninit<HsEvent>>,
) -> HsResult {
    with(account, |state| {
        give(event, || Ok(state.tasks.poll().ok_or(Fault::Nothing)?.export(&mut state.event_texts)))
    })
}

/// A secret to store, which is all that a guest has to come back with. `HS_RESULT_NONE` before `READY`, and
/// for the moment in which the login is being renewed. It lasts until this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn hs_account_saved_login(
    account: Option<&mut HsAccount>,
    saved: Option<&mut MaybeUninit<HsText>>,
) -> HsResult {
    with(account, |state| {
        give(saved, || {
            let account = state.login.peek().ok_or(Fault::Nothing)?.clone().map_err(as_refusal)?;
            let login = account.tokens().now_or_never().ok_or(Fault::Nothing)?;
            Ok(state.login_texts.renew().keep(&serde_json::json!(login).to_string()))
        })
    })
}

/// Asks for a seat on an engine's own server, and waits up to two minutes for one to start. `destination` is
/// the id of a world or a zone, or null for wherever the player is or left. `request` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn hs_account_join(
    account: Option<&mut HsAccount>,
    destination: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    with(account, |state| {
        let destination = read_destination(destination)?;
        if state.tasks.len() >= MAX_JOINS {
            return Err(
                Refusal::new(Code::TooManyPending, "too many joins are under way: poll for them").into()
            );
        }
        state.last_request += 1;
        let id = state.last_request;
        state.tasks.spawn(find_seat(state.login.clone(), destination).map(move |seat| match seat {
            Ok(join) => Event { request: id, seat: Some(Box::new(join)), ..Event::of(HsEventKind::Seat) },
            Err(failure) => Event::answer(id, Err(as_refusal(failure))),
        }));
        number(request, id);
        Ok(())
    })
}

async fn find_seat(login: LoggingIn, destination: Destination) -> Result<Join, Failure> {
    let (account, deadline) = (login.await?, Instant::now() + JOIN_PATIENCE);
    loop {
        match account.join(destination).await {
            Err(failure) if failure.is_transient() && Instant::now() < deadline => {
                tokio::time::sleep(JOIN_AGAIN_AFTER).await;
            }
            settled => return settled,
        }
    }
}

pub(crate) fn read_urls(urls: &str) -> FfiResult<Api> {
    Api::any_of(urls.split(',').map(str::trim)).map_err(|error| bad("url", error))
}

pub(crate) fn read_destination(text: HsText) -> FfiResult<Destination> {
    let Some(id) = text.optional("destination")? else { return Ok(Destination::Current) };
    let destination = id.parse::<WorldId>().map(Into::into).or_else(|_| id.parse::<ZoneId>().map(Into::into));
    destination.map_err(|_| bad("destination", "it is the id of neither a world nor a zone"))
}

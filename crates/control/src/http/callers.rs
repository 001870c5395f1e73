//! Who is calling. The guard finds out once, and each route says whom it serves by the extractor it takes.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::header;
use axum::http::request::Parts;
use hexshard_commit::Trust;
use hexshard_protocol::api::KeyScope;
use hexshard_protocol::key_guard::{self, Source};
use hexshard_protocol::{Code, KeyId, PlayerId, Refusal, ZoneId};
use subtle::ConstantTimeEq;

use super::reply::Failure;
use crate::access::Actor;
use crate::accounts;
use crate::accounts::credentials::Requester;
use crate::auth::tokens::{CallingLogin, Header};
use crate::context::Context;
use crate::keys::issued;
use crate::refusals::{ServiceResult, internal};
use crate::requests::operator::Operator;
use crate::requests::retry::{MAX_KEY_BYTES, Retry};
use crate::settings::Secret;
use crate::zones::request;

pub(super) const RETRY_KEY: &str = "idempotency-key";
/// An anonymous caller's retry key would replay the new account's tokens, so it is kept only as long as a retry needs.
const STRANGERS_KEYS: Duration = Duration::from_secs(600);
/// Anonymous callers at one address share a scope, so a retry key must be too long for another to guess.
const STRANGERS_KEY_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Stranger,
    /// Showed something that is neither a key nor a good token.
    Unknown,
    /// Showed what may be a key, right or wrong, after too many wrong ones.
    HeldBack,
    Player(PlayerId),
    Server,
    Issued(IssuedKey),
    Admin,
}

/// A server key for one zone or world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct IssuedKey {
    pub(super) id: KeyId,
    pub(super) scope: KeyScope,
    /// Whether the route lies under `/api/zones/{id}`, for a zone in scope.
    covers_path: bool,
}

impl IssuedKey {
    async fn find(cx: &Context, secret: &str, path: &str) -> ServiceResult<Option<Self>> {
        let zone =
            path.strip_prefix("/api/zones/").and_then(|rest| rest.split('/').next()?.parse::<ZoneId>().ok());
        let key = issued::bearer(cx, secret).await?;
        Ok(key.map(|key| Self {
            id: key.id,
            scope: key.scope,
            covers_path: zone.is_some_and(|it| key.scope.covers(it)),
        }))
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Caller {
    pub(super) role: Role,
    pub(super) address: IpAddr,
    /// Which of a player's logins it is. Other callers have the default.
    login: CallingLogin,
}

/// Whether it has the form of a login token or an issued key. Those expire and are revoked, and cannot be guessed.
fn is_from_control(token: &str) -> bool {
    token.len() >= key_guard::UNGUESSABLE_CHARS
        && (token.starts_with(issued::PREFIX) || Header::of(token).is_some())
}

impl Caller {
    pub(super) async fn of(cx: &Context, request: &Parts) -> ServiceResult<Self> {
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
        let peer = peer.ok_or_else(|| internal("the listener gave no peer address"))?.ip();
        let address = cx.settings.trusted_proxies.caller(peer, &request.headers);
        let Some(value) = request.headers.get(header::AUTHORIZATION) else {
            return Ok(Self { role: Role::Stranger, address, login: CallingLogin::default() });
        };
        let bearer = value.to_str().ok().and_then(|value| value.split_once(' '));
        let token =
            bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |it| it.1.trim());
        let is = |key: &Secret| bool::from(key.expose().as_bytes().ct_eq(token.as_bytes()));
        let keys = [(&cx.server_key, Role::Server), (&cx.admin_key, Role::Admin)];
        let key_role = keys.into_iter().find(|(key, _)| is(key)).map(|(_, role)| role);
        let source = Source::new(address, request.headers.contains_key("x-forwarded-for"));
        let is_held_back = cx.settings.rate_limits
            && !token.is_empty()
            && !is_from_control(token)
            && cx.key_guard.admit(source, key_role.map(|_| token), Instant::now()).is_err();
        let (role, claims) = match key_role {
            _ if is_held_back => (Role::HeldBack, None),
            Some(role) => (role, None),
            None if token.starts_with(issued::PREFIX) => {
                let key = IssuedKey::find(cx, token, request.uri.path()).await?;
                (key.map_or(Role::Unknown, Role::Issued), None)
            }
            None => match accounts::bearer(cx, token).await? {
                Some(claims) => (Role::Player(claims.sub), Some(claims)),
                None => (Role::Unknown, None),
            },
        };
        let login = claims.map(|claims| CallingLogin { id: claims.login, session: claims.session });
        Ok(Self { role, address, login: login.unwrap_or_default() })
    }

    /// What the per-address limits count by.
    pub(super) fn network(self) -> IpAddr {
        key_guard::network(self.address)
    }

    /// Whether it may do what a server may, for whatever the path names.
    fn is_server(self) -> bool {
        matches!(self.role, Role::Server | Role::Issued(IssuedKey { covers_path: true, .. }))
    }

    fn known(parts: &Parts) -> ServiceResult<Self> {
        parts.extensions.get().copied().ok_or_else(|| internal("a route is outside the guard"))
    }

    fn needs<T>(self, credential: &str) -> Result<T, Failure> {
        let (code, problem) = match self.role {
            Role::Stranger => (Code::Unauthorized, "there is no Authorization header"),
            Role::Unknown => (Code::Unauthorized, "the token or key is wrong or has expired"),
            // 401 is what tells a player's client to refresh its token.
            Role::HeldBack => {
                (Code::Unauthorized, "that is no login token, and too many wrong keys have been tried")
            }
            Role::Issued(_) if !self.is_server() => {
                (Code::Forbidden, "that is outside this key's zone or world")
            }
            _ => (Code::Forbidden, "that is the wrong kind of credential"),
        };
        Err(Refusal::new(code, format!("{problem}: this route needs {credential} as a Bearer token")).into())
    }

    /// For a route that takes keys alone.
    fn needs_key<T>(self, key: &str) -> Result<T, Failure> {
        if self.role == Role::HeldBack { Err(key_guard::held_back().into()) } else { self.needs(key) }
    }

    fn manager(self) -> Result<Actor, Failure> {
        match self.role {
            Role::Player(id) => Ok(Actor::Player(id)),
            Role::Admin => Ok(Actor::Admin),
            _ => self.needs("a player's login token or the admin key"),
        }
    }

    fn retry(self, cx: &Context, parts: &Parts) -> ServiceResult<Retry> {
        let Some(value) = parts.headers.get(RETRY_KEY) else { return Ok(Retry::default()) };
        let key =
            value.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len())).ok_or_else(|| {
                Refusal::new(
                    Code::BadRequest,
                    format!("Idempotency-Key has 1 to {MAX_KEY_BYTES} ASCII characters"),
                )
            })?;
        let (scope, kept_for) = match self.role {
            Role::Stranger | Role::Unknown | Role::HeldBack if key.len() < STRANGERS_KEY_BYTES => {
                let rule = format!(
                    "a sign-up's Idempotency-Key is random, of {STRANGERS_KEY_BYTES} characters or more"
                );
                return Err(Refusal::new(Code::BadRequest, rule));
            }
            Role::Stranger | Role::Unknown | Role::HeldBack => (self.address.to_string(), STRANGERS_KEYS),
            Role::Player(player) => (player.to_string(), cx.timings().retry_keys),
            Role::Server => ("server".into(), cx.timings().retry_keys),
            Role::Issued(key) => (key.id.to_string(), cx.timings().retry_keys),
            Role::Admin => ("admin".into(), cx.timings().retry_keys),
        };
        Ok(Retry::new(scope, key.to_owned(), parts.uri.path(), kept_for))
    }
}

pub(super) struct AsPlayer {
    pub(super) id: PlayerId,
}

/// The same, for a join or a change to their credentials, where it matters which login calls.
pub(super) struct AsLogin(pub(super) Requester);
/// The network of any caller at all.
pub(super) struct Network(pub(super) IpAddr);
/// A player, or nobody in particular for a server.
pub(super) struct AsReader(pub(super) Option<PlayerId>);
/// With any good credential, or none.
pub(super) struct AsAnyone(pub(super) Actor);
/// With any good credential.
pub(super) struct AsVisitor(pub(super) Actor);
/// A player, or an operator.
pub(super) struct AsManager(pub(super) Actor);
/// The same, for a change to an owned zone.
pub(super) struct AsRequester(pub(super) request::Request);
/// The cluster's keys, or an issued key whose scope covers the zone in the path. See `server_calls` for more.
pub(super) struct AsServer;
/// Any server key. The route must check an issued one's scope itself.
pub(super) struct AsAnyServer(pub(super) Option<IssuedKey>);
impl AsAnyServer {
    pub(super) fn trust(&self) -> Trust {
        if self.0.is_some() { Trust::Issued } else { Trust::Cluster }
    }
}

pub(super) struct AsAdmin;
pub(super) struct AsOperator(pub(super) Operator);
pub(super) struct RetryKey(pub(super) Retry);

macro_rules! extractors {
    ($($name:ident |$caller:ident, $cx:pat_param, $parts:ident| $body:expr;)*) => {$(
        impl FromRequestParts<Arc<Context>> for $name {
            type Rejection = Failure;

            async fn from_request_parts($parts: &mut Parts, $cx: &Arc<Context>) -> Result<Self, Failure> {
                let $caller = Caller::known($parts)?;
                $body
            }
        }
    )*};
}

extractors! {
    AsPlayer |caller, _, parts| match caller.role {
        Role::Player(id) => Ok(Self { id }),
        _ => caller.needs("a player's login token"),
    };
    AsLogin |caller, _, parts| match caller.role {
        Role::Player(player) => Ok(Self(Requester { player, login: caller.login, network: caller.network() })),
        _ => caller.needs("a player's login token"),
    };
    Network |caller, _, parts| Ok(Self(caller.network()));
    AsReader |caller, _, parts| match caller.role {
        Role::Player(id) => Ok(Self(Some(id))),
        role if role == Role::Admin || caller.is_server() => Ok(Self(None)),
        _ => caller.needs("a player's login token or the server key"),
    };
    AsAnyone |caller, _, parts| match caller.role {
        Role::Issued(_) if caller.is_server() => Ok(Self(Actor::Server)),
        Role::Stranger | Role::Issued(_) => Ok(Self(Actor::Stranger)),
        Role::Unknown | Role::HeldBack => caller.needs("no credential at all, or a good one"),
        Role::Server => Ok(Self(Actor::Server)),
        Role::Player(_) | Role::Admin => caller.manager().map(Self),
    };
    AsVisitor |caller, _, parts| match caller.role {
        _ if caller.is_server() => Ok(Self(Actor::Server)),
        _ => caller.manager().map(Self),
    };
    AsManager |caller, _, parts| caller.manager().map(Self);
    AsRequester |caller, cx, parts| {
        let (actor, address) = (caller.manager()?, caller.address);
        Ok(Self(request::Request { actor, address, retry: caller.retry(cx, parts)? }))
    };
    AsServer |caller, _, parts| match caller.role {
        role if role == Role::Admin || caller.is_server() => Ok(Self),
        _ => caller.needs_key("the server key"),
    };
    AsAnyServer |caller, _, parts| match caller.role {
        Role::Server | Role::Admin => Ok(Self(None)),
        Role::Issued(key) => Ok(Self(Some(key))),
        _ => caller.needs_key("a server key"),
    };
    AsAdmin |caller, _, parts| match caller.role {
        Role::Admin => Ok(Self),
        _ => caller.needs_key("the admin key"),
    };
    AsOperator |caller, cx, parts| match caller.role {
        Role::Admin => Ok(Self(Operator { address: caller.address, retry: caller.retry(cx, parts)? })),
        _ => caller.needs_key("the admin key"),
    };
    RetryKey |caller, cx, parts| Ok(Self(caller.retry(cx, parts)?));
}

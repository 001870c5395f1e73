//! Guests, password accounts, and logging in.

mod attempts;
pub(crate) mod credentials;
pub(crate) mod platform;
pub(crate) mod vouched;

use std::net::IpAddr;

use hexshard_protocol::api::{
    Account, Credentials, Credits, GuestRequest, Login, Me, PasswordLogin, TransactionKind,
};
use hexshard_protocol::{Code, PlayerId, Refusal};
use serde_json::json;

use self::attempts::Origin;
use crate::auth::passwords;
use crate::auth::tokens::{LoginClaims, LoginId};
use crate::context::Context;
use crate::inventories;
use crate::ledger::{self, Payment};
use crate::names::{self, naming};
use crate::refusals::{ServiceResult, banned, refuse};
use crate::requests::retry::Retry;
use crate::store::durable::{Counter, NewPlayer, PlayerRow, ReadTx, Tx};
use crate::system::clock::Time;
use crate::system::random;
use crate::webhooks::{self, Event};
use crate::worlds::catalogue;

/// No stored name is longer than this.
const LOGIN_NAME_BYTES: usize = u8::MAX as usize * names::BYTES_PER_CHAR;

pub(crate) async fn guest(cx: &Context, request: GuestRequest, mut retry: Retry) -> ServiceResult<Login> {
    require_own_logins(cx)?;
    let most = cx.limits().player_name_chars;
    let wanted = request.name.as_deref().map(|name| names::check(name, 1..=most)).transpose()?;
    let mut tx = cx.durable.write().await?;
    if let Some(player) = retry.stored_reply(&mut *tx, &request).await? {
        if !logged_in(&mut *tx, player).await?.guest {
            return refuse(Code::Unauthorized, "that guest has a password now: log in with it");
        }
        return log_in(cx, tx, player, random::token()).await;
    }
    let id = create_named(cx, &mut *tx, wanted.as_deref(), "Guest", None).await?;
    retry.remember(&mut *tx, &id).await?;
    open_session(cx, tx, id, random::token()).await
}

/// The player cannot mend the name that another system has for them, so a bad one must not keep them out.
async fn create_vouched(cx: &Context, tx: &mut dyn Tx, name: Option<&str>) -> ServiceResult<PlayerId> {
    let name = name.and_then(|name| names::check(name, 1..=cx.limits().player_name_chars).ok());
    let wanted = name.as_deref().unwrap_or(naming::UNNAMED);
    create_named(cx, tx, Some(wanted), naming::UNNAMED, Some(passwords::NONE.into())).await
}

/// Under the nearest name that is free.
async fn create_named(
    cx: &Context,
    tx: &mut dyn Tx,
    wanted: Option<&str>,
    otherwise: &str,
    password_hash: Option<String>,
) -> ServiceResult<PlayerId> {
    let id = PlayerId(tx.take_numbers(Counter::Player, 1).await?);
    let name = naming::find_free(tx, id, wanted, otherwise, cx.limits().player_name_chars).await?;
    create(cx, tx, id, name, password_hash).await.map(|()| id)
}

fn require_own_logins(cx: &Context) -> ServiceResult<()> {
    if cx.settings.oidc.own_logins {
        return Ok(());
    }
    refuse(Code::Forbidden, "this server has no guests or passwords: log in at /api/auth/oidc")
}

pub(crate) async fn register(
    cx: &Context,
    credentials: Credentials,
    network: IpAddr,
    mut retry: Retry,
) -> ServiceResult<Login> {
    require_own_logins(cx)?;
    let name = names::check(&credentials.name, 1..=cx.limits().player_name_chars)?;
    let hash = cx.passwords.hash(&credentials.password).await?;
    let mut tx = cx.durable.write().await?;
    if retry.stored_reply::<PlayerId>(&mut *tx, &name).await?.is_some() {
        drop(tx);
        return login(
            cx,
            PasswordLogin { name, password: credentials.password, device_token: None },
            network,
        )
        .await;
    }
    let id = PlayerId(tx.take_numbers(Counter::Player, 1).await?);
    naming::require_free(&mut *tx, &name, id).await?;
    create(cx, &mut *tx, id, name, Some(hash)).await?;
    retry.remember(&mut *tx, &id).await?;
    open_password_session(cx, tx, id, network, random::token()).await
}

/// The name is only looked up, so one that was stored under laxer rules still logs in.
pub(crate) async fn login(cx: &Context, request: PasswordLogin, network: IpAddr) -> ServiceResult<Login> {
    require_own_logins(cx)?;
    let wrong = || Refusal::new(Code::Unauthorized, "the name or the password is wrong");
    let name = request.name.trim();
    if name.len() > LOGIN_NAME_BYTES || name.contains(char::is_control) {
        return Err(wrong());
    }
    let mut tx = cx.durable.peek().await?;
    let Some((player, Some(hash))) = tx.player_named(&names::key(name)).await? else { return Err(wrong()) };
    let origin = Origin::of_login(&mut *tx, player, &hash, network, request.device_token.as_deref()).await?;
    drop(tx);
    if !attempts::opens(cx, player, origin, &request.password, &hash).await? {
        return Err(wrong());
    }
    // The password may have changed while it was being checked.
    let mut tx = cx.durable.write().await?;
    if tx.password_hash(player).await? != Some(hash) {
        return Err(wrong());
    }
    in_good_standing(&mut *tx, player).await?;
    open_password_session(cx, tx, player, network, random::token()).await
}

/// The refresh token stays the same and lives on. Were it replaced, one lost reply would lose a guest.
/// That of an OIDC login is not extended, so that the issuer can still shut the player out.
pub(crate) async fn refresh(cx: &Context, refresh_token: String) -> ServiceResult<Login> {
    let unknown =
        || Refusal::new(Code::Unauthorized, "the refresh token is unknown or has expired: log in again");
    let login = LoginId::of(&refresh_token);
    // Checked twice: before the write lock, so that bad tokens cannot tie it up, and under it, as a logout may race.
    cx.durable.peek().await?.refresh_token(login.digest(), Time::now()).await?.ok_or_else(unknown)?;
    // The last token may have been refused because its key was revoked at another process.
    cx.key_ring.reload(&*cx.durable).await?;
    let mut tx = cx.durable.write().await?;
    let player = tx.refresh_token(login.digest(), Time::now()).await?.ok_or_else(unknown)?;
    if tx.identity_of(player).await?.is_some() {
        in_good_standing(&mut *tx, player).await?;
        return grant(cx, tx, player, refresh_token).await;
    }
    log_in(cx, tx, player, refresh_token).await
}

/// What a login token says, unless it has expired or been ended.
pub(crate) async fn bearer(cx: &Context, token: &str) -> ServiceResult<Option<LoginClaims>> {
    let check = async {
        let Some(claims) = cx.login_tokens.check(&*cx.durable, token).await? else { return Ok(None) };
        let mut tx = cx.durable.peek().await?;
        let lasts = match claims.login {
            Some(login) => tx.refresh_token(login.digest(), Time::now()).await? == Some(claims.sub),
            None => tx.session(claims.sub).await? == Some(claims.session),
        };
        Ok(lasts.then_some(claims))
    };
    let claims = cx.logins.or_read(&*cx.durable, token, check).await?;
    Ok(claims.filter(|claims| Time::now().seconds() <= claims.exp))
}

pub(crate) async fn me(cx: &Context, player: PlayerId) -> ServiceResult<Me> {
    let mut tx = cx.durable.peek().await?;
    let PlayerRow { name, guest, zone, .. } = logged_in(&mut *tx, player).await?;
    Ok(Me {
        player_id: player,
        name,
        guest,
        zone_id: zone,
        credits: ledger::balance(&mut *tx, player).await?.0,
    })
}

pub(crate) async fn in_good_standing(tx: &mut dyn ReadTx, player: PlayerId) -> ServiceResult<PlayerRow> {
    let player = logged_in(tx, player).await?;
    if player.banned { Err(banned(&player.name)) } else { Ok(player) }
}

/// The player whom a good token names. They may have been deleted since it was checked.
pub(crate) async fn logged_in(tx: &mut dyn ReadTx, player: PlayerId) -> ServiceResult<PlayerRow> {
    let missing = || Refusal::new(Code::Unauthorized, "the account no longer exists: log in again");
    tx.player(player).await?.ok_or_else(missing)
}

async fn create(
    cx: &Context,
    tx: &mut dyn Tx,
    id: PlayerId,
    name: String,
    password_hash: Option<String>,
) -> ServiceResult<()> {
    let (name_key, skeletons) = (names::key(&name), names::skeletons(&name));
    let event = json!({"player_id": id, "name": name, "guest": password_hash.is_none()});
    webhooks::publish(tx, &[Event::platform("player.signed_up", event).naming(id)]).await?;
    let scope = (&*catalogue::default(cx, tx).await?).into();
    tx.add_player(&NewPlayer { id, name, name_key, password_hash, created_at: Time::now(), scope }).await?;
    tx.set_skeletons(&[(id, skeletons)]).await?;
    let (kind, credits) = (TransactionKind::StartingCredits, Credits(cx.settings.starting_credits.into()));
    if credits > Credits(0) {
        ledger::post(tx, Payment::new(kind, Account::Mint, Account::Player(id), credits), Time::now())
            .await?;
    }
    let bag = inventories::issue_first(cx, tx, id, scope).await?;
    Ok(tx.put_inventory_rows(&[bag]).await?)
}

async fn log_in(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    player: PlayerId,
    refresh_token: String,
) -> ServiceResult<Login> {
    in_good_standing(&mut *tx, player).await?;
    open_session(cx, tx, player, refresh_token).await
}

/// For a caller who has just shown or set the password.
async fn open_password_session(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    player: PlayerId,
    network: IpAddr,
    refresh_token: String,
) -> ServiceResult<Login> {
    let device_token = Some(attempts::recognise(&mut *tx, player, network).await?);
    Ok(Login { device_token, ..open_session(cx, tx, player, refresh_token).await? })
}

async fn open_session(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    player_id: PlayerId,
    refresh_token: String,
) -> ServiceResult<Login> {
    let expires_at = Time::now() + cx.timings().refresh_token;
    tx.put_refresh_token(LoginId::of(&refresh_token).digest(), player_id, expires_at).await?;
    grant(cx, tx, player_id, refresh_token).await
}

/// Commits, and gives a login token to go with a refresh token that is stored.
async fn grant(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    player_id: PlayerId,
    refresh_token: String,
) -> ServiceResult<Login> {
    let session = tx.session(player_id).await?.unwrap_or_default();
    tx.commit().await?;
    let login = Some(LoginId::of(&refresh_token));
    let token = cx.login_tokens.issue(player_id, login, session, Time::now() + cx.timings().login_token)?;
    Ok(Login { player_id, token, refresh_token, device_token: None })
}

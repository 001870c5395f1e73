//! Throttles password guessing without locking the account's owner out.
//!
//! Each origin has a few tries of its own. The networks that the account does not know also share two allowances: one
//! for the first try of each, and one for the rest. So a guesser with few addresses leaves a try for the owner at a
//! new one, and a guesser with many holds back no device or network that has shown the password before.

use std::net::IpAddr;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_protocol::PlayerId;
use hmac::{Hmac, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::context::Context;
use crate::refusals::{ServiceResult, internal};
use crate::requests::rates::{self, Meter};
use crate::store::durable::{ReadTx, Tx};
use crate::system::random;

/// An origin's further tries wait 1 s, 2 s and so on, until its meter refuses them.
const PROMPT_TRIES: u32 = 10;
const KNOWN_NETWORKS: usize = 8;
const DIGEST_BYTES: usize = 16;

/// Where a try comes from. Tries of one origin share a rate limit.
pub(super) enum Origin {
    /// The id in a device token.
    Device(String),
    KnownNetwork(IpAddr),
    UnknownNetwork(IpAddr),
    /// Whoever is logged in. The number changes when the owner logs out everywhere.
    Session(u64),
}

impl Origin {
    pub(super) async fn of_login(
        tx: &mut dyn ReadTx,
        player: PlayerId,
        hash: &str,
        network: IpAddr,
        device_token: Option<&str>,
    ) -> ServiceResult<Self> {
        if let Some((device, proof)) = device_token.and_then(|token| token.split_once('.'))
            && bool::from(digest(hash, "device", device)?.as_bytes().ct_eq(proof.as_bytes()))
        {
            return Ok(Self::Device(device.into()));
        }
        let here = digest(hash, "network", &network.to_string())?;
        let is_known = tx.known_networks(player).await?.contains(&here);
        Ok(if is_known { Self::KnownNetwork(network) } else { Self::UnknownNetwork(network) })
    }

    fn meter_key(&self, player: PlayerId) -> String {
        match self {
            Self::Device(device) => format!("{player}:device:{device}"),
            Self::KnownNetwork(network) | Self::UnknownNetwork(network) => format!("{player}:{network}"),
            Self::Session(session) => format!("{player}:session:{session}"),
        }
    }
}

/// Each try counts until one succeeds, so that guesses made at once cannot slip past the limit.
pub(super) async fn opens(
    cx: &Context,
    player: PlayerId,
    origin: Origin,
    password: &str,
    hash: &str,
) -> ServiceResult<bool> {
    let meter_key = origin.meter_key(player);
    let tries = rates::count(cx, Meter::Passwords, &meter_key).await?;
    if let Origin::UnknownNetwork(_) = origin {
        rates::spend(cx, if tries == 1 { Meter::FirstPasswords } else { Meter::LaterPasswords }, player)
            .await?;
    }
    if let Some(doublings) = tries.checked_sub(PROMPT_TRIES + 1) {
        tokio::time::sleep(Duration::from_secs(1 << doublings)).await;
    }
    let is_right = cx.passwords.matches(password, hash).await?;
    if is_right {
        rates::forgive(cx, Meter::Passwords, meter_key).await?;
    }
    Ok(is_right)
}

/// For a caller who has just shown or set the password: remembers their network, and gives them a device token.
pub(super) async fn recognise(tx: &mut dyn Tx, player: PlayerId, network: IpAddr) -> ServiceResult<String> {
    let hash = tx.password_hash(player).await?.ok_or_else(|| internal("a guest has shown a password"))?;
    let here = digest(&hash, "network", &network.to_string())?;
    let mut networks = tx.known_networks(player).await?;
    networks.retain(|known| *known != here);
    networks.insert(0, here);
    networks.truncate(KNOWN_NETWORKS);
    tx.set_known_networks(player, &networks).await?;
    let device = BASE64.encode(&random::bytes()[..DIGEST_BYTES]);
    Ok(format!("{device}.{}", digest(&hash, "device", &device)?))
}

/// Keyed with the password's hash, whose salt is secret. So a new password voids every known network and device.
fn digest(hash: &str, kind: &str, value: &str) -> ServiceResult<String> {
    let mac = Hmac::<Sha256>::new_from_slice(hash.as_bytes()).map_err(internal)?;
    let bytes = mac.chain_update(kind).chain_update(" ").chain_update(value).finalize().into_bytes();
    Ok(BASE64.encode(&bytes[..DIGEST_BYTES]))
}

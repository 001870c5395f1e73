//! How often an address or a player may do each costly thing. With `rate_limits` off, nothing is counted.

use std::fmt::Display;
use std::time::Duration;

use hexshard_protocol::Code;

use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::settings::Limits;
pub(crate) use crate::store::live::Meter;
use crate::system::clock::Time;

const PASSWORDS_PER_ORIGIN: u32 = 13;
const PASSWORDS_FROM_STRANGERS: u32 = 20;

struct Rate {
    most: u32,
    window: Duration,
    /// The rule in words, before and after its number.
    words: [&'static str; 2],
}

impl Rate {
    fn of(meter: Meter, limits: &Limits) -> Self {
        let address = "one address may make";
        let (most, seconds, words) = match meter {
            Meter::Requests => (limits.requests_per_address_second, 1, [address, "requests a second"]),
            Meter::Logins => (limits.logins_per_address_minute, 60, [address, "logins a minute"]),
            Meter::Refreshes => (limits.writes_per_player_minute, 60, [address, "refreshes a minute"]),
            Meter::Starts => {
                (limits.starts_per_address_minute, 60, ["one address may start", "zones a minute"])
            }
            Meter::Notices => (1, 600, ["one cause may send a player", "notice in 10 minutes"]),
            Meter::Writes => {
                (limits.writes_per_player_minute, 60, ["one player may make", "changes a minute"])
            }
            Meter::Passwords => (
                PASSWORDS_PER_ORIGIN,
                300,
                ["one caller may try", "wrong passwords for an account in 5 minutes"],
            ),
            Meter::FirstPasswords => (
                PASSWORDS_FROM_STRANGERS,
                300,
                ["an account takes passwords from", "new addresses in 5 minutes"],
            ),
            Meter::LaterPasswords => (
                PASSWORDS_FROM_STRANGERS,
                300,
                ["an account takes", "repeated passwords from new addresses in 5 minutes"],
            ),
        };
        Self { most, window: Duration::from_secs(seconds), words }
    }

    fn allow(&self, count: u32) -> ServiceResult<()> {
        let Self { most, words: [who, what], .. } = *self;
        if count > most {
            return refuse(Code::RateLimited, format!("{who} {most} {what}: wait and try again"));
        }
        Ok(())
    }
}

/// Counts a use, and refuses one too many.
pub(crate) async fn spend(cx: &Context, meter: Meter, user: impl Display) -> ServiceResult<()> {
    count(cx, meter, user).await.map(drop)
}

/// As [`spend`], and gives the number of uses in this window.
pub(crate) async fn count(cx: &Context, meter: Meter, user: impl Display) -> ServiceResult<u32> {
    if !cx.settings.rate_limits {
        return Ok(0);
    }
    let rate = Rate::of(meter, cx.limits());
    let uses = cx.live.count(meter, user, rate.window, Time::now()).await?;
    rate.allow(uses).map(|()| uses)
}

/// Counts a use, and says whether it is within the rate. It protects other players, and so holds with `rate_limits` off too.
pub(crate) async fn is_within(cx: &Context, meter: Meter, user: impl Display) -> bool {
    let rate = Rate::of(meter, cx.limits());
    cx.live.count(meter, user, rate.window, Time::now()).await.is_ok_and(|uses| uses <= rate.most)
}

/// Refuses as [`spend`] would, and counts nothing.
pub(crate) async fn check(cx: &Context, meter: Meter, user: impl Display) -> ServiceResult<()> {
    if !cx.settings.rate_limits {
        return Ok(());
    }
    let counted = cx.live.counted(meter, user, Time::now()).await?;
    Rate::of(meter, cx.limits()).allow(counted.saturating_add(1))
}

/// Forgets the uses so far.
pub(crate) async fn forgive(cx: &Context, meter: Meter, user: impl Display) -> ServiceResult<()> {
    if cx.settings.rate_limits {
        cx.live.clear_count(meter, user, Time::now()).await?;
    }
    Ok(())
}

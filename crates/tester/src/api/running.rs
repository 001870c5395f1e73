//! Time, logins, crashes and random play.

use std::num::NonZeroU32;

use hexshard_protocol::{EntityId, PlayerId, Refusal};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, Function, plain};
use crate::failure::{Done, Stop};
use crate::random;
use crate::stage::{Moment, Stage, Ticket};

pub(super) const FUNCTIONS: &[Function] = &[
    ("wait", |call| {
        let span = call.seconds()?;
        plain(call.stage.wait(span)?)
    }),
    ("skip", |call| {
        let span = call.seconds()?;
        let online = Vec::from_iter(call.stage.players().filter(|(_, it)| it.is_online()).map(|it| it.0));
        log_out(call.stage, &online)?;
        call.stage.note(format_args!("{} s pass with nobody online", span.as_secs_f64()));
        call.stage.wait(span)?;
        plain(log_in(call.stage, &online)?)
    }),
    ("log_in", |call| {
        let player = call.player()?;
        plain(log_in(call.stage, &[player])?)
    }),
    ("log_out", |call| {
        let player = call.player()?;
        plain(log_out(call.stage, &[player])?)
    }),
    ("crash", crash),
    ("finish", finish),
    ("print", |call| {
        let line = call.text()?;
        call.stage.note(line);
        Ok(Value::Null)
    }),
    ("end_case", |call| {
        if call.stage.has_planned_crash() {
            return Err("the test has ended, and the commit at which it planned a crash never came".into());
        }
        plain(call.stage.audit()?)
    }),
    ("check_sources", |call| {
        call.stage.check_sources();
        Ok(Value::Null)
    }),
    ("begin_random_play", |call| {
        random::begin(call.stage);
        Ok(Value::Null)
    }),
    ("end_random_play", |call| plain(random::end(call.stage)?)),
    // The player whom an action of the tests has in hand, if any.
    ("direct", |call| {
        let player = call.optional(Call::player)?;
        call.stage.direct(player);
        Ok(Value::Null)
    }),
    ("audit", |call| plain(call.stage.audit()?)),
    ("players", |call| plain(Vec::from_iter(call.stage.players().map(|(player, _)| EntityId::from(player))))),
];

fn log_in(stage: &mut Stage, players: &[PlayerId]) -> Done {
    for &player in players {
        stage.log_in(player);
    }
    for &player in players {
        stage.wait_for(|stage| stage.is_playing(player) || !stage.actor(player).is_online())?;
        if !stage.is_playing(player) {
            return Err(stage.why_not_playing(player));
        }
    }
    stage.settle()
}

/// A body that is in a fight stays for a while.
fn log_out(stage: &mut Stage, players: &[PlayerId]) -> Done {
    for &player in players {
        stage.log_out(player);
    }
    for &player in players {
        if !stage.wait_for(|stage| {
            !stage.actor(player).is_online() && stage.store().players[&player].holder.is_none()
        })? {
            return Err(Stop::Hindered(format!(
                "{} has logged out, and their body stays",
                stage.actor(player).name()
            )));
        }
    }
    stage.settle()
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum When {
    Now,
    BeforeCommit,
    AfterCommit,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CrashOptions {
    #[serde(default)]
    hex: Value,
    commit: Option<NonZeroU32>,
}

fn crash(call: &mut Call<'_>) -> Done<Value> {
    let when = call.next("\"now\", \"before_commit\" or \"after_commit\"")?;
    let CrashOptions { hex, commit } = call.options()?;
    call.arguments = [hex].into();
    let zone = call.optional(Call::zone)?;
    let moment = match when {
        When::Now => return plain(call.stage.crash_now(zone).and_then(|()| call.stage.settle())?),
        _ if call.stage.has_planned_crash() => {
            return Err("a crash is planned already, and its commit has yet to come".into());
        }
        When::BeforeCommit => Moment::BeforeCommit,
        When::AfterCommit => Moment::AfterCommit,
    };
    call.stage.plan_crash(moment, zone, commit.map_or(0, |commit| commit.get() - 1));
    Ok(Value::Null)
}

pub(crate) fn describe_refusal(what: &str, Refusal { code, message, .. }: &Refusal) -> Value {
    json!({ "ok": false, "error": code.as_str(), "message": message, "what": what })
}

/// Waits for what players have begun, and gives a reply for each.
fn finish(call: &mut Call<'_>) -> Done<Value> {
    let (tickets, since): (Vec<Ticket>, _) = (call.next("tickets")?, call.stage.cluster().now());
    let mut replies = Vec::new();
    for ticket in tickets {
        replies.push(match call.stage.finish(ticket, since) {
            Ok(()) => json!({ "ok": true }),
            Err(Stop::Refused { what, refusal }) => describe_refusal(&what, &refusal),
            Err(stop) => return Err(stop),
        });
    }
    call.stage.settle()?;
    Ok(replies.into())
}

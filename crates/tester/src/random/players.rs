//! What random players do. They know only what a client does, and do not wait for answers.

use fastrand::Rng;
use hexshard_protocol::wire::{Held, ItemAction, Request};
use hexshard_protocol::{EntityId, PlayerId};
use hexshard_world::{Block, BlockPos, Direction, Hex, Position, Shape, level_distance_mm};

use super::inputs::{Choices, count_up_to};
use crate::failure::Done;
use crate::stage::Stage;

/// The mean ticks between two moves of a player, and those that they stay logged out.
const MOVE_EVERY: u32 = 8;
const AWAY_FOR: u32 = 60;
const MAX_UNANSWERED: usize = 8;
const REACH_MM: i64 = 5500;
/// They cross into a hex whose border is this near.
const BORDER_WITHIN_MM: i64 = 60_000;

enum Move {
    Ask(String, Request),
    WalkUpTo(EntityId),
    Stroll(Position),
    Cross(Hex),
    Strike(EntityId),
    Use(Held, ItemAction, Option<EntityId>),
    LogOut,
}

pub(super) fn act(stage: &mut Stage, rng: &mut Rng) {
    for player in Vec::from_iter(stage.players().map(|(player, _)| player)) {
        let actor = stage.actor(player);
        if stage.is_directed(player) {
            continue;
        }
        if !actor.is_online() && rng.u32(..AWAY_FOR) == 0 {
            stage.log_in(player);
        } else if stage.is_playing(player)
            && actor.unanswered() < MAX_UNANSWERED
            && rng.u32(..MOVE_EVERY) == 0
            && let Some(chosen) = choose(stage, rng, player)
        {
            // What a player cannot do just now is no failure of the game.
            make(stage, rng, player, chosen).ok();
        }
    }
}

fn make(stage: &mut Stage, rng: &mut Rng, player: PlayerId, chosen: Move) -> Done {
    match chosen {
        Move::Ask(what, request) => {
            // A double click, whose second request runs before the first is stored.
            if rng.u8(..6) == 0 {
                stage.request(player, &what, request.clone())?;
            }
            stage.request(player, &what, request)?
        }
        Move::WalkUpTo(id) => stage.walk_up_to(player, id)?,
        Move::Stroll(goal) => stage.zone_at(goal).and_then(|_| stage.walk(player, goal, 1000))?,
        Move::Cross(hex) => stage.cross(player, hex)?,
        Move::Strike(id) => stage.strike(player, stage.middle_of(id)?)?,
        Move::Use(held, action, target) => {
            let target = target.map(|id| stage.middle_of(id)).transpose()?;
            stage.use_item(player, held, action, target)?
        }
        Move::LogOut => {
            stage.log_out(player);
            return Ok(());
        }
    };
    Ok(())
}

fn choose(stage: &Stage, rng: &mut Rng, player: PlayerId) -> Option<Move> {
    let (client, manifest) = (stage.client(player).ok()?, stage.game().manifest());
    let (session, at) = (client.session(), client.session().body().position);
    let mut seen = Vec::from_iter(
        client.entities(stage.cluster().now()).map(|it| (level_distance_mm(at, it.position), it.id)),
    );
    seen.sort_unstable();
    let is_in_reach = |id| seen.iter().any(|&(distance_mm, it)| it == id && distance_mm < REACH_MM);
    let choices = Choices { manifest, session, entities: seen.iter().map(|&(_, id)| id).collect() };
    let ask = |(what, request)| Move::Ask(what, request);
    if rng.bool()
        && let Some(answer) = choices.answer(rng)
    {
        return Some(ask(answer));
    }
    let is_free = !stage.actor(player).is_walking();
    Some(match rng.u8(..100) {
        ..25 => {
            let command = rng.choice(&manifest.commands)?;
            ask(choices.command(rng, command))
        }
        25..55 => {
            let wants_thing = rng.u8(..6) > 0;
            match choices.entity(rng, |id| id.player().is_none() == wants_thing)? {
                entity if is_in_reach(entity) => {
                    Move::Ask(format!("use of {}", stage.name_of(entity)), Request::Interact { entity })
                }
                entity if is_free => Move::WalkUpTo(entity),
                _ => return None,
            }
        }
        55..60 if is_free => Move::Stroll(Position::new(
            at.x + rng.i64(-15_000..15_000),
            at.y,
            at.z + rng.i64(-15_000..15_000),
        )),
        60..62 if is_free => Move::Cross(near_neighbour(stage, session.hex()?, at)?),
        62..74 => ask(edit(stage, rng, &choices)?),
        74..82 => {
            let (to, (item, held)) =
                (choices.entity(rng, |id| id.player().is_some())?, choices.held_item(rng)?);
            let (count, name) = (count_up_to(rng, held), stage.game().names().item_name(item));
            match rng.choice(session.unique_items()).filter(|_| rng.bool()).map(|unique| unique.id) {
                Some(id) => Move::Ask(
                    format!("gift of item {} to {}", id.0, stage.name_of(to)),
                    Request::GiveUnique { to, id },
                ),
                None => Move::Ask(
                    format!("gift of {count} {name} to {}", stage.name_of(to)),
                    Request::Give { to, item, count },
                ),
            }
        }
        82..89 => {
            let action =
                [ItemAction::Primary, ItemAction::Primary, ItemAction::Secondary, ItemAction::Reload]
                    [rng.usize(..4)];
            Move::Use(choices.held_item(rng)?.0.into(), action, choices.entity(rng, |_| true))
        }
        89..95 if is_free => Move::Strike(choices.entity(rng, is_in_reach)?),
        95..98 if session.ride().is_some() => Move::Ask("getting out".into(), Request::Dismount),
        98 if rng.u8(..4) == 0 => Move::Ask("call for rescue".into(), Request::Rescue),
        98 if rng.bool() => {
            let channel = if rng.bool() { "world" } else { "faction" };
            Move::Ask(
                format!("line to {channel}"),
                Request::Speak { channel: channel.into(), text: "hello".into() },
            )
        }
        98 => Move::Ask("line \"hello\"".into(), Request::Say { text: "hello".into() }),
        99 if rng.bool() => Move::LogOut,
        _ => return None,
    })
}

fn near_neighbour(stage: &Stage, own: Hex, at: Position) -> Option<Hex> {
    let grid = stage.store().world.grid();
    let neighbours = Direction::ALL.into_iter().map(|edge| own.neighbour(edge));
    let (distance_mm, hex) = neighbours.map(|hex| (level_distance_mm(at, grid.centre(hex)), hex)).min()?;
    (distance_mm < level_distance_mm(at, grid.centre(own)) + 2 * BORDER_WITHIN_MM).then_some(hex)
}

/// Builds in a cell nearby if it is empty, and else digs it or uses its door.
fn edit(stage: &Stage, rng: &mut Rng, choices: &Choices<'_>) -> Option<(String, Request)> {
    let cell @ BlockPos { x, y, z } = choices.cell(rng);
    let (held, names) = (stage.store().blocks.get(cell), stage.game().names());
    let is_door = choices.manifest.block(held).is_some_and(|it| it.shape == Shape::Door);
    if is_door && rng.bool() {
        return Some((format!("use of the door at {x},{y},{z}"), Request::Open { cell, open: rng.bool() }));
    }
    if held.is_solid() {
        return Some((
            format!("digging of {} at {x},{y},{z}", names.block_name(held)),
            Request::Remove { cell },
        ));
    }
    // Building in an owned zone takes no items.
    let any = rng.choice(&choices.manifest.blocks)?.id;
    let block = if stage.is_owned_zone() { any } else { Block(choices.held_item(rng)?.0.0) };
    let what = format!("building of {} at {x},{y},{z}", names.block_name(block));
    choices.manifest.is_placeable(block).then_some((what, Request::Place { cell, block }))
}

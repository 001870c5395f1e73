//! A player's own movement, falls, and respawning that is left to the game.

use hexshard_protocol::Code;
use hexshard_protocol::api::{FallDamage, Operation};
use hexshard_protocol::wire::{Adjust, ClientMessage, Input, Message, ServerMessage};
use hexshard_world::{Block, Body, Controls, MovementOverrides};
use hexshard_zone::DamageCause;

use crate::armoury::*;
use crate::movement::EAST;
use crate::stage::*;

fn latest_adjust(range: &Range, actor: usize) -> Adjust {
    let adjusts = range.actors[actor]
        .news()
        .filter_map(|it| if let ServerMessage::Adjust(it) = it { Some(it) } else { None });
    adjusts.last().unwrap()
}

/// Gives the speed of the last step.
fn walk(range: &mut Range, actor: usize, adjusted: u8, steps: usize) -> i16 {
    for _ in 0..steps {
        range.send_input(
            actor,
            Input { controls: Controls { run: false, ..EAST }, adjusted, ..Input::default() },
        );
        range.ticks(1);
    }
    range.actors[actor].you.body.velocity[0]
}

fn walking_at(speed: u16) -> MovementOverrides {
    MovementOverrides { walk_speed: Some(speed), ..MovementOverrides::default() }
}

#[test]
fn a_players_own_speed_holds_from_the_input_that_names_it_and_is_saved() {
    let mut range = Range::new();
    let (rider, other) = (range.join(ground(0, 0)), range.join(ground(0, 5)));
    range.ticks(2);
    let before = latest_adjust(&range, rider).number;
    range.script(move |scene| scene.set_movement(entity(rider), walking_at(500)));
    let adjust = latest_adjust(&range, rider);
    assert_eq!(adjust.overrides, walking_at(500));
    assert_eq!(walk(&mut range, rider, before, 4), 220);
    assert_eq!(walk(&mut range, rider, adjust.number, 1), 330);
    assert_eq!(
        (walk(&mut range, rider, adjust.number, 3), walk(&mut range, other, adjust.number, 5)),
        (500, 220)
    );
    let mut operations = range.commits.iter().flat_map(|it| &it.actions).flat_map(|it| &it.operations);
    assert!(operations.any(
        |it| matches!(it, Operation::SavePlayer { state, .. } if state.character.movement == walking_at(500))
    ));

    range.script(move |scene| scene.set_movement(entity(rider), MovementOverrides::default()));
    let number = latest_adjust(&range, rider).number;
    assert_eq!(walk(&mut range, rider, number, 5), 220);
}

#[test]
fn a_client_that_ignores_being_slowed_is_slowed_within_half_a_second() {
    let mut range = Range::new();
    let cheat = range.join(ground(0, 0));
    range.script(move |scene| scene.set_movement(entity(cheat), walking_at(10)));
    assert_eq!(walk(&mut range, cheat, 0, 12), 10);
}

#[test]
fn a_push_is_added_once_before_the_step_that_names_it() {
    let mut range = Range::new();
    let actor = range.join(ground(0, 0));
    range.script(move |scene| scene.push(entity(actor), [0, 10_000, 0]));
    let Adjust { number, impulse, .. } = latest_adjust(&range, actor);
    assert_eq!(impulse, [0, 500, 0]);
    let rises = [0, 1].map(|_| {
        walk(&mut range, actor, number, 1);
        range.actors[actor].you.body.velocity[1]
    });
    assert_eq!(rises, [440, 380]);
}

fn with_falls() -> Range {
    Range::with(|game| game.combat.fall = Some(FallDamage { safe_mm: 3000, damage: 5 }))
}

fn lift(range: &mut Range, actor: usize, metres: i32) {
    range.script(move |scene| {
        scene.teleport(entity(actor), Body::standing_in(above(ground(0, 0), metres)).position)
    });
}

fn stand(range: &mut Range, actor: usize, steps: usize) {
    for _ in 0..steps {
        range.input(actor, Controls::default(), None);
        range.ticks(1);
    }
}

#[test]
fn a_fall_hurts_by_its_height_unless_something_breaks_it() {
    let cases = [
        (3, Block::AIR, 100),
        (7, Block::AIR, 80),
        (19, Block::AIR, 20),
        (19, Block::WATER, 100),
        (19, LADDER, 100),
    ];
    for (metres, landing, health) in cases {
        let mut range = with_falls();
        let actor = range.join(ground(5, 0));
        range.fill(ground(0, 0), above(ground(0, 0), 1), landing);
        lift(&mut range, actor, metres);
        stand(&mut range, actor, 80);
        assert_eq!(range.health(actor), health, "{metres} m into {landing:?}");
        assert!(range.blows().iter().all(|blow| (blow.by, blow.cause) == (None, DamageCause::Fall)));
    }
}

#[test]
fn no_fall_hurts_in_a_game_that_does_not_ask_for_it_or_after_a_teleport() {
    let mut range = Range::new();
    let actor = range.join(ground(0, 0));
    lift(&mut range, actor, 40);
    stand(&mut range, actor, 80);
    assert_eq!((range.health(actor), range.actors[actor].you.body.grounded), (100, true));

    let mut range = with_falls();
    let actor = range.join(ground(0, 0));
    lift(&mut range, actor, 40);
    stand(&mut range, actor, 30);
    lift(&mut range, actor, 1);
    stand(&mut range, actor, 30);
    assert_eq!(range.health(actor), 100);
}

#[test]
fn logging_out_does_not_break_a_fall() {
    for steps in [3, 30] {
        let mut range = with_falls();
        let actor = range.join(ground(0, 0));
        lift(&mut range, actor, 40);
        stand(&mut range, actor, steps);
        range.send(actor, &ClientMessage::Bye.to_frame());
        range.ticks(120);
        assert!(range.heard().contains(&Heard::Death(entity(actor), None)), "after {steps} steps");
    }
}

#[test]
fn the_dead_wait_for_a_game_that_respawns_them_itself() {
    let mut range = Range::with(|game| game.combat.manual_respawn = true);
    let actor = range.join(ground(0, 0));
    let camp = Body::standing_in(ground(50, 50)).position;
    assert_eq!(range.try_script(move |scene| scene.respawn(entity(actor), Some(camp))), Err(Code::Refused));
    range.script(move |scene| scene.hurt(entity(actor), 100, None));
    range.ticks(200);
    assert_eq!(range.health(actor), 0);

    range.script(move |scene| {
        scene.set_value("tickets", 9.into())?;
        scene.respawn(entity(actor), Some(camp))
    });
    assert_eq!((range.health(actor), range.actors[actor].you.body.position), (100, camp));
    // A crash cannot take the ticket and leave them dead.
    let mut actions = range.commits.iter().flat_map(|commit| &commit.actions);
    let paid = actions.find(|it| matches!(it.operations[0], Operation::PutValue { .. })).unwrap();
    assert!(
        matches!(&paid.operations[1], Operation::SavePlayer { state, .. } if (state.health, state.body.position) == (100, camp))
    );
}

#[test]
fn the_death_hook_can_respawn_its_victim_at_once() {
    let mut range = Range::new();
    let actor = range.join(ground(0, 0));
    range.set_hook(
        |scene, heard| {
            if let Heard::Death(victim, _) = *heard { scene.respawn(victim, None) } else { Ok(()) }
        },
    );
    range.script(move |scene| scene.hurt(entity(actor), 100, None));
    range.ticks(2);
    assert_eq!((range.health(actor), range.actors[actor].you.body.position.block()), (100, ground(177, 0)));
}

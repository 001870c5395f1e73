//! Holding and using items, by players who are honest and by players who are not.

use hexshard_protocol::api::Harm;
use hexshard_protocol::wire::{
    ClientMessage, Held, Input, ItemAction, Message, Property, Request, ServerMessage, Value,
};
use hexshard_protocol::{Code, FactionId};
use hexshard_world::{Block, BlockPos, Controls, Pitch, Position, Yaw};
use hexshard_zone::{CallError, DamageCause, HookError};

use crate::armoury::*;
use crate::stage::*;

/// A shooter, and a target so many metres to the east.
fn duel(mut range: Range, metres: i32) -> (Range, usize, usize) {
    let (shooter, target) = (range.join(ground(0, 0)), range.join(ground(metres, 0)));
    range.ticks(5);
    (range, shooter, target)
}

fn hold_trigger(range: &mut Range, shooter: usize, input: Input, ticks: usize) {
    for _ in 0..ticks {
        range.send_input(shooter, Input { action: Some(ItemAction::Primary), ..input });
        range.ticks(1);
    }
    range.ticks(2);
}

#[test]
fn a_shot_spends_a_bullet_hurts_what_it_is_aimed_at_and_credits_the_shooter() {
    let (mut range, shooter, target) = duel(Range::new(), 90);
    let chest = range.chest(target);
    range.fire(shooter, RIFLE, chest);
    assert_eq!((range.health(target), range.count(shooter, BULLET), range.issued(BULLET)), (90, 9, -1));
    let [blow] = range.blows()[..] else { panic!("{:?}", range.blows()) };
    assert_eq!((blow.by, blow.cause), (Some(entity(shooter)), DamageCause::Weapon(RIFLE)));
    assert!(blow.position.distance_mm(chest) < 320, "{blow:?}");
    let hurt = ServerMessage::Hurt { victim: entity(target), by: Some(entity(shooter)), damage: 10 };
    assert!(range.actors[shooter].news().any(|news| news == hurt));
    assert_eq!(range.actors[target].properties[&(entity(shooter), Property::HELD)], Value::Number(300));

    range.fire(shooter, RIFLE, chest.raised(900));
    assert_eq!((range.health(target), range.count(shooter, BULLET), range.uses_seen(target)), (90, 8, 2));
}

#[test]
fn a_shot_ends_at_its_range() {
    let (mut range, shooter, target) = duel(Range::new(), 101);
    let chest = range.chest(target);
    range.fire(shooter, RIFLE, chest);
    assert_eq!((range.health(target), range.uses_seen(shooter)), (100, 1));
}

#[test]
fn blocks_stop_a_shot_by_their_shapes() {
    let upper_slab = Block(SLAB.0 + 1);
    for (block, health) in
        [(Block::STONE, 100), (SLAB, 90), (upper_slab, 100), (FERN, 90), (Block::WATER, 90)]
    {
        let (mut range, shooter, target) = duel(Range::new(), 20);
        let cell = above(ground(10, 0), 1);
        range.fill(cell, cell, block);
        let face = range.actors[target].you.body.eye();
        range.fire(shooter, RIFLE, face);
        assert_eq!(range.health(target), health, "behind {block:?}");
    }
}

#[test]
fn a_crouching_player_is_a_lower_target() {
    let (mut range, shooter, target) = duel(Range::with(|game| game.modes.crouch_speed = 100), 20);
    let (face, chest) = (range.actors[target].you.body.eye(), range.chest(target));
    range.input(target, Controls { crouch: true, ..Controls::default() }, None);
    range.ticks(1);
    range.fire(shooter, RIFLE, face);
    assert_eq!(range.health(target), 100);
    range.fire(shooter, RIFLE, chest);
    assert_eq!(range.health(target), 90);
}

#[test]
fn a_shot_passes_a_comrade_and_stops_at_the_first_foe() {
    let mut range = Range::new();
    let [shooter, comrade, foe, behind] = [0, 5, 10, 15].map(|x| range.join(ground(x, 0)));
    range.script(move |scene| {
        [shooter, comrade].into_iter().try_for_each(|it| scene.set_faction(entity(it), Some(FactionId(1))))
    });
    let chest = range.chest(behind);
    range.fire(shooter, RIFLE, chest);
    assert_eq!([comrade, foe, behind].map(|actor| range.health(actor)), [100, 90, 100]);
}

#[test]
fn a_held_trigger_fires_at_the_weapons_own_rate_however_many_inputs_come() {
    for inputs_a_tick in [1, 4] {
        let (mut range, shooter, target) = duel(Range::new(), 10);
        // Time in which to save up steps.
        range.ticks(50);
        let input =
            Input { action: Some(ItemAction::Primary), ..range.aiming(shooter, RIFLE, range.chest(target)) };
        let mut fired_at = Vec::new();
        for tick in 0..40 {
            (0..inputs_a_tick).for_each(|_| range.send_input(shooter, input));
            range.ticks(1);
            fired_at.resize(10 - range.count(shooter, BULLET) as usize, tick);
        }
        assert_eq!(fired_at, [0, 4, 8, 28, 32, 36]);
    }
}

#[test]
fn the_magazine_is_told_and_a_reload_starts_again_if_the_weapon_is_put_away() {
    let (mut range, shooter, target) = duel(Range::new(), 10);
    let (chest, aiming) = (range.chest(target), range.aiming(shooter, RIFLE, range.chest(target)));
    range.send_input(shooter, aiming);
    range.ticks(1);
    range.fire(shooter, RIFLE, chest);
    range.send_input(shooter, Input { action: Some(ItemAction::Reload), ..aiming });
    range.ticks(10);
    range.fire(shooter, RIFLE, chest);
    assert_eq!(range.health(target), 90, "it is still being reloaded");
    range.send_input(shooter, Input { held: Some(WAND.into()), ..aiming });
    range.ticks(30);
    range.send_input(shooter, aiming);
    range.ticks(1);
    range.send_input(shooter, Input { action: Some(ItemAction::Reload), ..aiming });
    range.ticks(21);
    let told = range.actors[shooter].news().filter_map(|news| match news {
        ServerMessage::Magazine { rounds, reload_ms, .. } => Some((rounds, reload_ms)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(told), [(3, 0), (2, 0), (2, 1000), (2, 0), (2, 1000), (3, 0)]);
}

#[test]
fn changing_weapons_does_not_shorten_a_cooldown() {
    let (mut range, shooter, target) = duel(Range::new(), 2);
    for item in [RIFLE, SABRE, RIFLE, SABRE] {
        let input =
            Input { action: Some(ItemAction::Primary), ..range.aiming(shooter, item, range.chest(target)) };
        range.send_input(shooter, Input { swing: Some(0), ..input });
        range.ticks(1);
    }
    range.ticks(3);
    assert_eq!(range.health(target), 90);
}

#[test]
fn an_item_that_is_not_in_the_bag_is_neither_shown_nor_used() {
    let (mut range, shooter, target) = duel(Range::new(), 2);
    range.script(move |scene| scene.issue(entity(shooter), SABRE, -1));
    let chest = range.chest(target);
    range.fire(shooter, SABRE, chest);
    assert_eq!((range.health(target), range.heard()), (100, Vec::new()));
    assert!(!range.actors[target].properties.contains_key(&(entity(shooter), Property::HELD)));
}

#[test]
fn an_aim_beyond_upright_is_upright() {
    let (mut range, shooter, _) = duel(Range::new(), -10);
    let controls = Controls { pitch: Pitch(i16::MAX), ..Controls::default() };
    hold_trigger(&mut range, shooter, Input { controls, held: Some(RIFLE.into()), ..Input::default() }, 1);
    let overhead = range.actors[shooter].you.body.eye().raised(100_000);
    assert!(
        range.actors[shooter]
            .news()
            .any(|it| matches!(it, ServerMessage::Used { ends, .. } if *ends == [overhead]))
    );
}

#[test]
fn no_more_shots_are_fired_than_there_are_bullets() {
    let (mut range, shooter, target) = duel(Range::with(|game| weapon_of(game, RIFLE).magazine = 0), 10);
    range.script(move |scene| scene.issue(entity(shooter), BULLET, -7));
    // The store hears of none until all have been asked for.
    range.store_error = Some(CallError::Unknown);
    let input = range.aiming(shooter, RIFLE, range.chest(target));
    hold_trigger(&mut range, shooter, input, 30);
    assert_eq!(range.health(target), 100, "no bullet is spent yet");
    assert_eq!(range.actors[shooter].notices[0], "that takes 1 bullet, and there are 0");

    range.store_error = None;
    range.ticks(30);
    assert_eq!((range.health(target), range.count(shooter, BULLET), range.uses_seen(target)), (70, 0, 3));
}

#[test]
fn a_shot_whose_bullet_the_store_refuses_does_nothing() {
    let (mut range, shooter, target) = duel(Range::new(), 10);
    range.next_refusal = Some(Code::NotEnoughItems);
    let chest = range.chest(target);
    range.fire(shooter, RIFLE, chest);
    assert_eq!((range.health(target), range.uses_seen(target), range.count(shooter, BULLET)), (100, 0, 10));
}

#[test]
fn the_rules_hear_every_action_and_can_refuse_a_shot() {
    let (mut range, shooter, target) = duel(Range::new(), 10);
    range.set_hook(|_, heard| match heard {
        Heard::Use(RIFLE, ItemAction::Primary) => Err(HookError::refuse("your powder is wet")),
        _ => Ok(()),
    });
    let uses = [
        (RIFLE, ItemAction::Primary),
        (RIFLE, ItemAction::Secondary),
        (WAND, ItemAction::Primary),
        (WAND, ItemAction::Reload),
    ];
    for (item, action) in uses {
        let input = Input { action: Some(action), ..range.aiming(shooter, item, range.chest(target)) };
        range.send_input(shooter, input);
        range.ticks(10);
    }
    assert_eq!(range.heard(), uses.map(|(item, action)| Heard::Use(item, action)));
    assert_eq!((range.health(target), range.count(shooter, BULLET)), (100, 10));
    assert_eq!(range.actors[shooter].notices, ["your powder is wet"]);
}

#[test]
fn pellets_scatter_within_the_spread_and_those_that_strike_are_one_hit() {
    let range = Range::with(|game| {
        let rifle = weapon_of(game, RIFLE);
        (rifle.pellets, rifle.spread_mdeg, rifle.harm) = (16, 3000, Harm { damage: 1, ..Harm::default() });
    });
    let (mut range, shooter, target) = duel(range, 10);
    let (eye, chest) = (range.actors[shooter].you.body.eye(), range.chest(target));
    range.fire(shooter, RIFLE, chest);
    let ends = range.actors[shooter].news().find_map(|news| match news {
        ServerMessage::Used { ends, .. } => Some(ends.into_owned()),
        _ => None,
    });
    let degrees = |end: &Position| {
        let [a, b, c] =
            [eye.distance_mm(*end), eye.distance_mm(chest), end.distance_mm(chest)].map(|mm| mm as f64);
        ((a * a + b * b - c * c) / (2.0 * a * b)).min(1.0).acos().to_degrees()
    };
    let ends = ends.unwrap();
    let widest = ends.iter().map(degrees).fold(0.0, f64::max);
    assert!((2.0..3.2).contains(&widest), "{widest}");
    let struck = ends.iter().filter(|end| end.distance_mm(chest) < 1000).count();
    assert!((4..16).contains(&struck), "{struck}");
    assert_eq!(
        (range.blows().len(), range.health(target), range.count(shooter, BULLET)),
        (1, 100 - struck as u16, 9)
    );
}

#[test]
fn a_melee_weapon_strikes_the_nearest_in_front_within_its_range() {
    for (x, z, health) in [(2, 0, 70), (2, 1, 70), (4, 0, 100), (-2, 0, 100)] {
        let mut range = Range::new();
        let (fighter, target) = (range.join(ground(0, 0)), range.join(ground(x, z)));
        range.ticks(2);
        range.fire(fighter, SABRE, above(ground(9, 0), 1).centre());
        assert_eq!(range.health(target), health, "a target at {x}, {z}");
    }
}

#[test]
fn knockback_throws_the_victim_away_from_the_shooter() {
    let (mut range, shooter, target) =
        duel(Range::with(|game| weapon_of(game, RIFLE).harm.knockback_mm_s = 12_000), 10);
    let chest = range.chest(target);
    range.fire(shooter, RIFLE, chest);
    // A client that pretends not to have heard is thrown all the same.
    for _ in 0..40 {
        range.input(target, Controls::default(), None);
        range.ticks(1);
    }
    let thrown_to = range.chest(target);
    assert!(
        thrown_to.x > chest.x + 2000 && (thrown_to.y, thrown_to.z) == (chest.y, chest.z),
        "{thrown_to:?}"
    );
}

/// A target runs past, and the shooter aims where it was `aimed` ticks before the shot's. Each input claims a lag by
/// `claimed`, which is told whether it is the one that fires. Says whether the shot hit.
fn hits_a_runner(metres: i32, aimed: usize, claimed: impl Fn(bool) -> f64) -> bool {
    let (mut range, shooter, target) = duel(Range::new(), metres);
    let mut trail = Vec::new();
    for tick in 0..=20 {
        range.input(
            target,
            Controls { forward: 127, run: true, yaw: Yaw(16_384), ..Controls::default() },
            None,
        );
        let now = f64::from(range.actors[shooter].mirror.tick().number + 1);
        let seen = Some(((now - claimed(tick == 20)) * 256.0) as i64 as u16);
        let at = if tick == 20 { trail[20 - aimed] } else { range.chest(target) };
        let action = (tick == 20).then_some(ItemAction::Primary);
        let input = Input { seen, action, ..range.aiming(shooter, RIFLE, at) };
        range.send_input(shooter, input);
        range.ticks(1);
        trail.push(range.chest(target));
    }
    range.ticks(3);
    range.health(target) < 100
}

#[test]
fn a_target_is_hit_where_the_shooter_drew_it() {
    for lag in [2, 5, 8] {
        assert!(hits_a_runner(20, lag, |_| lag as f64), "with a lag of {lag}");
    }
    assert!(!hits_a_runner(20, 5, |_| 2.0) && !hits_a_runner(20, 2, |_| 5.0));
    // A client draws a distant one three ticks later still.
    assert!(hits_a_runner(90, 8, |_| 5.0) && !hits_a_runner(90, 5, |_| 5.0));
}

#[test]
fn a_forged_rewind_gains_nothing() {
    assert!(!hits_a_runner(20, 11, |_| 11.0), "beyond the limit");
    assert!(!hits_a_runner(20, 7, |is_shot| if is_shot { 7.0 } else { 2.0 }), "picked for one shot");
    assert!(!hits_a_runner(20, 7, |is_shot| if is_shot { 100.0 } else { 2.0 }), "by no clock at all");
}

#[test]
fn logging_out_does_not_hurry_a_reload() {
    let (mut range, shooter, _) = duel(Range::new(), 10);
    range.fire(shooter, RIFLE, BlockPos::new(0, 99, 0).centre());
    range.send(shooter, &ClientMessage::Bye.to_frame());
    range.ticks(10);
    assert_eq!(range.zone.player_count(), 2);
    range.ticks(10);
    assert_eq!(range.zone.player_count(), 1);
}

#[test]
fn an_owned_zone_that_allows_no_fighting_lets_no_weapon_hurt() {
    for (pvp, health) in [(false, 100), (true, 90)] {
        let mut range = Range::on(Stage::plot(), |_| {});
        let terms = range.terms.as_mut().unwrap();
        (terms.settings.pvp, terms.version) = (pvp, 2);
        let (shooter, target) = (range.join(BlockPos::new(5, 0, 5)), range.join(BlockPos::new(15, 0, 5)));
        range.ticks(25);
        let chest = range.chest(target);
        range.fire(shooter, RIFLE, chest);
        assert_eq!((range.health(target), range.uses_seen(target)), (health, 1));
    }
}

#[test]
fn a_weapon_and_a_bare_hand_in_turn_strike_no_more_often_than_either() {
    let (mut range, fighter, _) = duel(Range::with(|game| game.combat.max_health = 10_000), 2);
    let thrust = Input { action: Some(ItemAction::Primary), ..range.aiming(fighter, SABRE, range.chest(1)) };
    for _ in 0..20 {
        range.send_input(fighter, thrust);
        range.ticks(1);
        range.send_input(fighter, Input { held: None, action: None, swing: Some(0), ..thrust });
        range.ticks(1);
    }
    // The sabre's cooldown, of four ticks, is the shorter.
    assert!((4..=10).contains(&range.blows().len()), "{:?}", range.blows());
}

#[test]
fn nobody_stands_up_fires_and_ducks_again_unseen() {
    let (mut range, shooter, target) = duel(Range::with(|game| game.modes.crouch_speed = 100), 10);
    let standing = range.aiming(shooter, RIFLE, range.chest(target));
    let crouching = Input { controls: Controls { crouch: true, ..standing.controls }, ..standing };
    range.send_input(shooter, crouching);
    range.ticks(4);
    range.send_input(shooter, standing);
    range.send_input(shooter, Input { action: Some(ItemAction::Primary), ..crouching });
    let is_seen_standing = |range: &mut Range| {
        range.ticks(1);
        range.actors[target].properties.get(&(entity(shooter), Property::STANCE)) != Some(&Value::Number(1))
    };
    assert_eq!([(); 3].map(|()| is_seen_standing(&mut range)), [true, false, false]);
    assert_eq!(range.health(target), 90);
}

#[test]
fn the_hook_sees_the_very_item_that_was_used_and_a_grenade_with_data_is_the_one_that_goes() {
    let (mut range, thrower, _) = duel(Range::with(|game| weapon_of(game, MORTAR).ammo = Some(MORTAR)), 10);
    let id = range.script(move |scene| scene.make_unique(entity(thrower), MORTAR, "gas".into()));
    range.set_hook(|scene, heard| match (heard, scene.look(entity(0)).and_then(|view| view.held?.unique)) {
        (Heard::Use(..), Some(id)) => scene.notice(None, &id.0.to_string()),
        _ => Ok(()),
    });
    let aim = range.aiming(thrower, MORTAR, BlockPos::new(0, 99, 9).centre());
    let throw = Input { action: Some(ItemAction::Primary), ..aim };
    range.send_input(thrower, Input { held: Some(Held { item: MORTAR, unique: Some(id) }), ..throw });
    range.send_input(thrower, Input::default());
    range.ticks(6);
    assert_eq!(range.actors[thrower].notices, [id.0.to_string()]);
    assert_eq!(
        (range.count(thrower, MORTAR), range.script(|scene| scene.uniques(entity(0), None)).len()),
        (1, 0)
    );

    // With no plain one left, naming none means the one that there is.
    range.script(move |scene| scene.issue(entity(thrower), MORTAR, -1));
    let last = range.script(move |scene| scene.make_unique(entity(thrower), MORTAR, "smoke".into()));
    range.send_input(thrower, throw);
    range.ticks(6);
    assert_eq!(range.actors[thrower].notices.last(), Some(&last.0.to_string()));
}

#[test]
fn swinging_a_door_does_not_mend_it() {
    let (mut range, shooter, keeper) = duel(Range::with(|game| weapon_of(game, RIFLE).magazine = 0), 12);
    let door = ground(9, 0);
    range.fill(door, door, DOOR);
    for _ in 0..3 {
        for open in [true, false] {
            range.ask(keeper, Request::Open { cell: door, open }).unwrap();
        }
        range.fire(shooter, RIFLE, Position { x: 9950, ..door.centre() });
    }
    assert_eq!(range.block(door), Block::AIR);
}

#[test]
fn a_musket_that_fires_as_soon_as_it_is_loaded_tells_of_each_reload() {
    let (mut range, shooter, target) = duel(Range::with(|game| weapon_of(game, RIFLE).magazine = 1), 10);
    let aim = range.aiming(shooter, RIFLE, range.chest(target));
    hold_trigger(&mut range, shooter, aim, 50);
    let reload = ServerMessage::Magazine { item: RIFLE, rounds: 0, reload_ms: 1000 };
    let magazines = range.actors[shooter].news().filter(|it| matches!(it, ServerMessage::Magazine { .. }));
    assert_eq!(magazines.map(|it| it == reload).collect::<Vec<_>>(), [true; 3]);
}

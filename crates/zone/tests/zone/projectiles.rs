//! Projectiles, blasts, and damage to blocks.

use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, Rights};
use hexshard_world::{Block, BlockPos, Position};
use hexshard_zone::{DamageCause, HookError, RayHit};

use crate::armoury::*;
use crate::stage::*;

fn impacts(range: &Range) -> Vec<RayHit> {
    range
        .heard()
        .into_iter()
        .filter_map(|it| if let Heard::Impact(hit, _) = it { Some(hit) } else { None })
        .collect()
}

/// Lets a shell fall on the middle of a cell's floor.
fn drop_shell(range: &mut Range, on: BlockPos) {
    range.script(move |scene| scene.launch(SHELL, on.centre(), [0, -20_000, 0], None));
    range.ticks(4);
}

#[test]
fn a_shell_flies_its_arc_lands_once_and_costs_the_store_nothing_meanwhile() {
    let mut range = Range::new();
    let gunner = range.join(ground(0, 0));
    range.ticks(2);
    let eye = range.actors[gunner].you.body.eye();
    range.commits.clear();
    range.fire(gunner, MORTAR, Position::new(eye.x + 10_000, eye.y + 10_000, eye.z));
    range.ticks(50);
    assert_eq!((range.commits.len(), impacts(&range).len()), (0, 0));
    range.ticks(10);
    // At 20 m/s and 45° under 10 m/s², from 1.62 m up.
    let [hit] = impacts(&range)[..] else { panic!("{:?}", impacts(&range)) };
    assert!((hit.position.x - eye.x - 41_559).abs() < 60, "{hit:?}");
    assert_eq!((hit.normal, hit.block), ([0.0, 1.0, 0.0], Some((above(ground(42, 0), -1), Block::GRASS))));
    assert!(range.heard().contains(&Heard::Impact(hit, Some(entity(gunner)))));
    let count = |is_such: fn(&ServerMessage<'_>) -> bool| range.actors[gunner].news().filter(is_such).count();
    assert_eq!(count(|it| matches!(it, ServerMessage::Projectile { .. })), 6);
    assert_eq!(count(|it| matches!(it, ServerMessage::Impact { .. })), 1);
}

#[test]
fn a_fast_arrow_does_not_pass_through_a_body_or_a_thin_door() {
    for (has_door, health) in [(false, 95), (true, 100)] {
        let mut range = Range::new();
        let (_, target) = (range.join(ground(0, 5)), range.join(ground(20, 0)));
        if has_door {
            range.fill(ground(12, 0), above(ground(12, 0), 1), DOOR);
        }
        range.script(|scene| scene.launch(ARROW, above(ground(0, 0), 1).centre(), [500_000, 0, 0], None));
        range.ticks(3);
        assert_eq!((range.health(target), impacts(&range).len()), (health, 1));
    }
}

#[test]
fn a_blast_falls_with_distance_and_a_wall_gives_shelter() {
    let mut range = Range::with(|game| game.projectiles[1].blast.as_mut().unwrap().harm.block_damage = 0);
    let [near, far, outside, sheltered] =
        [(1, 0), (0, 3), (5, 0), (-2, 0)].map(|(x, z)| range.join(ground(x, z)));
    range.fill(ground(-1, -1), above(ground(-1, 1), 2), Block::STONE);
    drop_shell(&mut range, ground(0, 0));
    assert_eq!([near, far, outside, sheltered].map(|actor| range.health(actor)), [67, 87, 100, 100]);
    assert!(range.blows().iter().all(|blow| (blow.by, blow.cause) == (None, DamageCause::Blast(SHELL))));
}

#[test]
fn a_direct_hit_is_one_blow_with_its_blast_and_the_gunner_is_not_spared() {
    let mut range = Range::new();
    let (gunner, target) = (range.join(ground(0, 0)), range.join(ground(3, 0)));
    range.ticks(2);
    let chest = range.chest(target);
    range.fire(gunner, MORTAR, chest);
    let blows = Vec::from_iter(range.blows().iter().map(|blow| (blow.victim, blow.by, blow.cause)));
    let by = Some(entity(gunner));
    assert_eq!(
        blows,
        [
            (entity(target), by, DamageCause::Projectile(SHELL)),
            (entity(gunner), by, DamageCause::Blast(SHELL))
        ]
    );
    assert_eq!(range.health(target), 55);
}

#[test]
fn a_blast_digs_a_crater_declares_what_it_destroys_and_stops_at_what_it_cannot_break() {
    let mut range = Range::new();
    range.join(ground(20, 0));
    let below = |x, metres: i32| above(ground(x, 0), -metres);
    range.fill(below(30, 1), BlockPos { z: 1, ..below(32, 1) }, BEDROCK);
    range.fill(BlockPos { z: -1, ..below(30, 1) }, below(32, 1), BEDROCK);
    let issued = range.issued(Block::GRASS.into()) + range.issued(Block::DIRT.into());
    drop_shell(&mut range, ground(0, 0));
    assert_eq!([1, 2, 3].map(|metres| range.block(below(0, metres))), [Block::AIR, Block::AIR, Block::DIRT]);
    let broken = range.heard().iter().filter(|it| matches!(it, Heard::Shatter(_))).count();
    assert_eq!(issued - range.issued(Block::GRASS.into()) - range.issued(Block::DIRT.into()), broken as i64);

    drop_shell(&mut range, ground(31, 0));
    assert_eq!([1, 2].map(|metres| range.block(below(31, metres))), [BEDROCK, Block::DIRT]);
}

#[test]
fn damage_to_a_block_adds_up_and_mends_when_it_is_left_alone() {
    let mut range = Range::with(|game| weapon_of(game, RIFLE).magazine = 0);
    let (shooter, cell) = (range.join(ground(0, 0)), above(ground(10, 0), 1));
    range.fill(cell, cell, Block::STONE);
    (0..2).for_each(|_| range.fire(shooter, RIFLE, cell.centre()));
    range.ticks(600);
    (0..2).for_each(|_| range.fire(shooter, RIFLE, cell.centre()));
    assert_eq!(range.block(cell), Block::STONE);
    range.fire(shooter, RIFLE, cell.centre());
    assert_eq!(range.block(cell), Block::AIR);
    let cracks = range.actors[shooter].news().filter_map(|news| match news {
        ServerMessage::Cracked { left_percent, .. } => Some(left_percent),
        _ => None,
    });
    assert_eq!(Vec::from_iter(cracks), [60, 20, 60, 20]);
}

#[test]
fn the_rules_can_save_a_block_and_cancel_an_impact() {
    let mut range = Range::new();
    let bystander = range.join(ground(2, 0));
    range.set_hook(
        |_, heard| if let Heard::Impact(..) = heard { Err(HookError::refuse("a dud")) } else { Ok(()) },
    );
    drop_shell(&mut range, ground(0, 0));
    assert_eq!((range.health(bystander), range.log.len()), (100, 0));

    range.set_hook(|_, heard| match heard {
        Heard::Shatter(cell) if cell.x == 0 => Err(HookError::refuse("that is sacred")),
        _ => Ok(()),
    });
    drop_shell(&mut range, ground(0, 0));
    assert_eq!([0, -1].map(|x| range.block(above(ground(x, 0), -1))), [Block::GRASS, Block::AIR]);
}

#[test]
fn an_impact_whose_hook_the_store_refuses_does_no_harm() {
    let mut range = Range::new();
    let bystander = range.join(ground(2, 0));
    range.set_hook(|scene, heard| {
        if let Heard::Impact(..) = heard { scene.set_value("shelled", true.into()) } else { Ok(()) }
    });
    range.is_forbidden = |it| matches!(it, hexshard_protocol::api::Operation::PutValue { .. });
    drop_shell(&mut range, ground(0, 0));
    assert_eq!(range.health(bystander), 100);
    range.is_forbidden = |_| false;
    drop_shell(&mut range, ground(0, 0));
    assert_eq!(range.health(bystander), 77);
}

#[test]
fn in_an_owned_zone_a_weapon_breaks_only_what_its_holder_may_dig() {
    for (can_build, left) in [(false, Block::STONE), (true, Block::AIR)] {
        let mut range = Range::on(Stage::plot(), |_| {});
        let shooter = range.join_with(BlockPos::new(5, 0, 5), Rights { can_build, ..Rights::default() });
        let cell = BlockPos::new(15, 1, 5);
        range.fill(cell, cell, Block::STONE);
        (0..3).for_each(|_| range.fire(shooter, RIFLE, cell.centre()));
        assert_eq!(range.block(cell), left);
    }
}

#[test]
fn a_shell_that_meets_nothing_bursts_at_the_end_of_its_life() {
    let mut range = Range::with(|game| game.projectiles.iter_mut().for_each(|it| it.lifetime_ms = 500));
    range.join(ground(0, 0));
    range.script(|scene| {
        [SHELL, ARROW]
            .into_iter()
            .try_for_each(|kind| scene.launch(kind, ground(9, 9).centre(), [0, 30_000, 0], None))
    });
    range.ticks(20);
    let [burst] = impacts(&range)[..] else { panic!("{:?}", impacts(&range)) };
    assert_eq!((burst.entity, burst.block), (None, None));
    // Each of its ten steps is rounded to the millimetre.
    assert!(burst.position.distance_mm(ground(9, 9).centre().raised(13_750)) <= 5, "{burst:?}");
}

#[test]
fn too_many_projectiles_and_too_fast_a_one_are_named_errors() {
    let mut range = Range::new();
    let gunner = range.join(ground(0, 0));
    let volley = |count: usize| {
        move |scene: &mut dyn hexshard_zone::Scene| {
            (0..count).try_for_each(|_| scene.launch(ARROW, ground(9, 9).centre(), [0, 40_000, 0], None))
        }
    };
    assert_eq!(range.try_script(volley(10_000)), Err(Code::ScriptFailed));
    range.script(volley(4096));
    assert_eq!(range.try_script(volley(1)), Err(Code::ScriptFailed));
    range.fire(gunner, MORTAR, ground(30, 0).centre());
    assert_eq!(range.actors[gunner].notices, ["a zone has at most 4096 projectiles in flight"]);
    range.ticks(170);
    assert_eq!(impacts(&range).len(), 4096);

    for (from, velocity) in [(ground(9, 9), [i32::MAX; 3]), (ground(9000, 9), [0; 3])] {
        range.ticks(FAULT_REPEAT_TICKS);
        let launched = range.try_script(move |scene| scene.launch(ARROW, from.centre(), velocity, None));
        assert_eq!(launched, Err(Code::ScriptFailed));
    }
    let faults = Vec::from_iter(range.faults.iter().map(|fault| fault.message.as_str()));
    for words in ["at most 4096 projectiles", "500 m/s at most", "within 128 m of it"] {
        assert!(faults.iter().any(|fault| fault.contains(words)), "{words} in {faults:?}");
    }
}

#[test]
fn thousands_that_race_over_new_land_take_turns_and_all_come_down() {
    let mut range = Range::with(|game| game.projectiles.iter_mut().for_each(|it| it.lifetime_ms = 200));
    range.join(ground(0, 0));
    range.script(|scene| {
        (0..4000).try_for_each(|n| {
            let (z, x) = f64::from(n).sin_cos();
            let velocity = [x * 400_000.0, f64::from(n % 250) * 1000.0, z * 400_000.0].map(|it| it as i32);
            scene.launch(SHELL, ground(0, 0).centre().raised(30_000), velocity, None)
        })
    });
    range.ticks(5);
    assert!(impacts(&range).len() < 2000, "all have flown their four ticks");
    range.ticks(60);
    assert_eq!(impacts(&range).len(), 4000);
}

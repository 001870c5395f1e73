//! What becomes of a hook when the store refuses an action that it built on.

use hexshard_protocol::api::{ControlEvent, Operation};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, EntityId, Epoch, ItemId, PlayerId};
use hexshard_world::{Block, BlockPos, Controls};
use hexshard_zone::{CallError, Event, Exit, HookResult, Rules, Scene};
use serde_json::{Value, json};

use crate::rules::{message, playing, ruled_by};
use crate::stage::*;

const GRASS: ItemId = ItemId(Block::GRASS.0);

#[test]
fn one_refused_edit_takes_no_other_edit_with_it() {
    let mut stage = Stage::new();
    let ann = stage.join(ground(0, 0));
    stage.ticks(2);
    stage.next_refusal = Some(Code::NotEnoughItems);
    let asked =
        [3, 4].map(|x| stage.request(ann, Request::Place { cell: ground(x, 0), block: Block::BRICK }));
    stage.ticks(2);
    assert_eq!(asked.map(|id| stage.actors[ann].answers[&id]), [Err(Code::NotEnoughItems), Ok(())]);
}

#[test]
fn a_hook_that_is_undone_leaves_a_cell_as_the_edit_before_it_had_it() {
    let mut stage = playing(|scene, player, name, _| match name {
        "spoil" => scene.set_block(ground(3, 0), Block::GOLD).and_then(|()| scene.issue(player, GRASS, -1)),
        "look" => scene.block(ground(3, 0)).and_then(|block| scene.notice(None, &format!("{block:?}"))),
        _ => Ok(()),
    });
    let ann = stage.join(ground(0, 0));
    stage.request(ann, Request::Place { cell: ground(3, 0), block: Block::BRICK });
    stage.request(ann, message("spoil", json!(null)));
    stage.ask(ann, message("look", json!(null))).unwrap();
    assert_eq!(stage.actors[ann].notices, [format!("{:?}", Block::BRICK)]);
}

/// Grass is a weapon that kills at one blow, and the dead tell how much of it they carried.
struct Lawn;

impl Rules for Lawn {
    fn damage(&mut self, scene: &mut dyn Scene, _: EntityId, by: EntityId, _: u16) -> HookResult<u16> {
        Ok(if scene.count(by, GRASS)? > 0 { 100 } else { 1 })
    }

    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, _: &str, _: Value) -> HookResult {
        scene.hurt(player, 100, None)
    }

    fn death(&mut self, scene: &mut dyn Scene, victim: EntityId, _: Option<EntityId>) -> HookResult {
        let count = scene.count(victim, GRASS)?;
        scene.notice(None, &format!("died with {count}"))
    }
}

/// The store will refuse it.
fn dig_grass(stage: &mut Stage, actor: usize) {
    stage.next_refusal = Some(Code::CellEmpty);
    stage.request(actor, Request::Remove { cell: BlockPos::new(5, GROUND - 1, 5) });
}

#[test]
fn a_blow_with_a_weapon_that_the_store_refuses_is_judged_again_without_it() {
    let mut stage = ruled_by(Stage::new(), Lawn);
    let [ann, bob] = [0, 2].map(|x| stage.join(ground(x, 0)));
    stage.ticks(2);
    dig_grass(&mut stage, ann);
    stage.input(ann, Controls::default(), Some(stage.actors[ann].mirror.tick().number as u8));
    stage.ticks(20);
    assert_eq!(stage.actors[bob].you.health, 99);
}

#[test]
fn a_death_hook_that_falls_with_a_refused_request_runs_again() {
    let mut stage = ruled_by(Stage::new(), Lawn);
    let ann = stage.join(ground(0, 0));
    stage.ticks(2);
    stage.request(ann, message("die", json!(null)));
    dig_grass(&mut stage, ann);
    stage.ticks(20);
    assert_eq!(stage.actors[ann].notices, ["died with 0"]);
}

/// Pays a player who is lost to another login for what a message had noted on them.
struct Severance;

impl Rules for Severance {
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, _: &str, _: Value) -> HookResult {
        scene.set_data(player, "has_earned", true.into())
    }

    fn leave(&mut self, scene: &mut dyn Scene, player: EntityId, _: Exit) -> HookResult {
        let has_earned = scene.data(player, "has_earned")? == true;
        if has_earned { scene.pay("severance", PlayerId(0), 5, Value::Null) } else { Ok(()) }
    }
}

#[test]
fn the_leave_hook_of_a_lost_player_falls_with_what_the_store_refuses_of_them() {
    let mut stage = ruled_by(Stage::new(), Severance);
    let ann = stage.join(ground(0, 0));
    stage.ticks(2);
    stage.store_error = Some(CallError::Unknown);
    stage.request(ann, message("earn", json!(null)));
    stage.lost = vec![Epoch(100)];
    stage.zone.handle(stage.now, Event::Control(ControlEvent::Ready));
    stage.ticks(2);
    assert_eq!(stage.actors[ann].closed, Some(Code::Replaced));

    (stage.store_error, stage.next_refusal) = (None, Some(Code::NotHeld));
    stage.ticks(20);
    assert_eq!(stage.next_refusal, None);
    let mut operations = stage.commits.iter().flat_map(|it| &it.actions).flat_map(|it| &it.operations);
    assert!(!operations.any(|operation| matches!(operation, Operation::Petition { .. })));
}

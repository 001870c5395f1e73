//! Script time, with rules that say how long each hook took.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{Letter, Mail, Manifest, Operation, Recipient, ScriptFault};
use hexshard_protocol::{EntityId, GameState, MailId, WorldId, ZoneId};
use hexshard_world::Hex;
use hexshard_zone::{Event, Game, HookError, HookResult, Rules, Scene, Shipment, Subject};
use serde_json::{Value, json};

use crate::rules::{message, ruled_by};
use crate::stage::*;

/// A message or a timer takes the milliseconds in its data. Each hook tells the first player that it ran.
#[derive(Default)]
struct Slow(Duration);

impl Slow {
    fn work(&mut self, scene: &mut dyn Scene, name: &str, milliseconds: &Value) -> HookResult {
        self.0 += Duration::from_millis(milliseconds.as_u64().unwrap_or(0));
        scene.notice(Some(entity(0)), name)
    }
}

impl Rules for Slow {
    fn message(&mut self, scene: &mut dyn Scene, _: EntityId, name: &str, data: Value) -> HookResult {
        match name {
            "timers" => (0..300).try_for_each(|n| scene.after(&n.to_string(), Duration::ZERO, data.clone())),
            "values" => (0..100).try_for_each(|n| scene.set_value(&n.to_string(), json!(1))),
            "read" => scene.value("99").and_then(|value| scene.notice(None, &value.to_string())),
            _ => self.work(scene, name, &data),
        }
    }

    fn timer(&mut self, scene: &mut dyn Scene, _: &str, data: Value) -> HookResult {
        self.work(scene, "timer", &data)
    }

    fn shipment(&mut self, _: &mut dyn Scene, _: Shipment) -> HookResult {
        Err(HookError::fail("no depot"))
    }

    fn migrate(&mut self, _: Subject<'_>, _: Value, _: u32) -> Result<Value, ScriptFault> {
        self.0 += Duration::from_millis(10);
        Ok(json!(2))
    }

    fn take_time_used(&mut self) -> Duration {
        std::mem::take(&mut self.0)
    }
}

fn times(stage: &Stage, notice: &str) -> usize {
    stage.actors[0].notices.iter().filter(|heard| *heard == notice).count()
}

#[test]
fn three_hundred_slow_timers_take_a_ticks_budget_at_a_time_and_players_are_served_between_them() {
    let mut stage = ruled_by(Stage::new(), Slow::default());
    let ann = stage.join(ground(0, 0));
    stage.ask(ann, message("timers", json!(15))).unwrap();
    for _ in 0..60 {
        let before = times(&stage, "timer");
        assert_eq!(stage.ask(ann, message("wave", json!(0))), Ok(()));
        assert!((2..=3).contains(&(times(&stage, "timer") - before)), "40 ms is two or three of them");
    }
    stage.ticks(120);
    assert_eq!(times(&stage, "timer"), 300);
}

#[test]
fn a_player_whose_hooks_are_slow_gets_an_eighth_of_the_budget_and_delays_nobody() {
    let mut stage = ruled_by(Stage::new(), Slow::default());
    let [ann, bob] = [0, 1].map(|x| stage.join(ground(x, 0)));
    for _ in 0..100 {
        stage.request(bob, message("hog", json!(20)));
    }
    // What Bob may spend at once takes the first two ticks.
    stage.ticks(2);
    for _ in 0..49 {
        assert_eq!(stage.ask(ann, message("wave", json!(1))), Ok(()));
    }
    // 100 ticks earn 250 ms, and 40 ms may be spent ahead.
    assert!((13..=15).contains(&times(&stage, "hog")), "{}", times(&stage, "hog"));
}

#[test]
fn a_crowd_that_wants_more_than_there_is_takes_turns() {
    let mut stage = ruled_by(Stage::new(), Slow::default());
    let crowd: Vec<_> = (0..40).map(|x| stage.join(ground(x, 0))).collect();
    for _ in 0..100 {
        for &player in &crowd {
            stage.request(player, message(&player.to_string(), json!(2)));
        }
        stage.ticks(1);
    }
    let served: Vec<_> = crowd.iter().map(|player| times(&stage, &player.to_string())).collect();
    assert!(served.iter().all(|count| (24..=26).contains(count)), "{served:?}");
}

#[test]
fn a_slow_migration_is_spread_over_ticks_and_other_hooks_wait_for_it() {
    let mut stage = ruled_by(Stage::new(), Slow::default());
    let ann = stage.join(ground(0, 0));
    stage.ask(ann, message("values", json!(null))).unwrap();
    let manifest = Arc::new(Manifest { version: 2, ..Manifest::default() });
    stage.zone.handle(stage.now, Event::Game(Game { manifest, rules: Box::new(Slow::default()) }));
    let read = stage.request(ann, message("read", json!(null)));
    stage.ticks(45);
    assert_eq!(stage.actors[ann].answers.get(&read), None);
    stage.ticks(10);
    assert_eq!(stage.actors[ann].notices, ["2"]);
}

#[test]
fn a_shipment_that_keeps_failing_is_tried_less_and_less_often_and_then_set_aside() {
    let mut stage = ruled_by(Stage::new(), Slow::default());
    let to = Recipient::Zone(ZoneId::Hex(WorldId(1), Hex::default()));
    stage.mail = vec![Letter { id: MailId(7), to, mail: Mail::Game(GameState::default()) }];
    stage.join(ground(0, 0));
    let set_aside =
        Operation::SetAside { mail_id: MailId(7), reason: "no depot".into(), until_next_load: false };
    let is_set_aside = |stage: &Stage| {
        stage
            .commits
            .iter()
            .flat_map(|commit| &commit.actions)
            .any(|action| action.operations.contains(&set_aside))
    };
    stage.ticks(30 * 20);
    assert!(!is_set_aside(&stage));
    stage.ticks(2 * 20);
    assert!(is_set_aside(&stage));
}

struct Clock;

impl Rules for Clock {
    fn tick(&mut self, scene: &mut dyn Scene, _: Duration) -> HookResult {
        scene.notice(None, "tick")
    }
}

#[test]
fn the_tick_hook_runs_five_times_a_second_however_much_load_is_shed() {
    for cost_ms in [0, 46, 70, 190] {
        let mut stage = ruled_by(Stage::new(), Clock);
        stage.join(ground(0, 0));
        stage.tick_cost = Duration::from_millis(cost_ms);
        stage.ticks(100);
        let (before, end) = (times(&stage, "tick"), stage.now + Duration::from_secs(20));
        while stage.now < end {
            stage.ticks(1);
        }
        let ticks = times(&stage, "tick") - before;
        assert!((99..=101).contains(&ticks), "{ticks} in 20 s, with ticks that cost {cost_ms} ms");
    }
}

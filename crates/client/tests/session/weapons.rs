//! Holding, aiming and using items, and what servers say of it.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_client::protocol::wire::{ClientMessage, Held, Input, ItemAction, Message, ServerMessage};
use hexshard_client::protocol::{ItemId, UniqueId};
use hexshard_client::world::{Controls, Pitch, Position};

use crate::entities::{OTHER, Walker};
use crate::harness::{EAST, ME, RUN_EAST, START, Script, TICK, welcome};

const RIFLE: ItemId = ItemId(200);

fn armed() -> Script {
    let mut script = Script::playing();
    script.session.hold(Some(RIFLE.into()));
    script
}

/// Where a server would rewind a [`Walker`] to, who was at z = 0 in the tick `start`.
fn rewound_mm(input: Input, start: u32) -> i64 {
    i64::from(input.seen.unwrap().wrapping_sub((start << 8) as u16)) * 200 / 256
}

#[test]
fn every_input_has_the_pitch_and_what_was_seen_and_an_action_needs_an_item() {
    let mut script = Script::playing();
    script.session.set_controls(Controls { pitch: Pitch(4000), ..RUN_EAST });
    script.session.set_trigger(Some(ItemAction::Primary));
    script.idle(1);
    let Input { controls, held, action, seen, .. } = script.last_input();
    assert_eq!((controls.pitch, held, action, seen.is_some()), (Pitch(4000), None, None, true));

    let held = Held { item: RIFLE, unique: Some(UniqueId(5)) };
    script.session.hold(Some(held));
    script.idle(1);
    let input = script.last_input();
    assert_eq!((input.held, input.action), (Some(held), Some(ItemAction::Primary)));
}

#[test]
fn use_goes_with_one_input_a_trigger_with_each_and_neither_passes_to_the_next_item() {
    use ItemAction::{Primary, Reload, Secondary};
    let mut script = armed();
    script.idle(1);
    let mut next_two = |act: &dyn Fn(&mut hexshard_client::Session)| {
        act(&mut script.session);
        [(); 2].map(|()| {
            script.idle(1);
            script.last_input().action
        })
    };
    assert_eq!(next_two(&|session| session.use_item(Secondary)), [Some(Secondary), None]);
    assert_eq!(next_two(&|session| session.set_trigger(Some(Primary))), [Some(Primary); 2]);
    assert_eq!(next_two(&|session| session.use_item(Reload)), [Some(Reload), Some(Primary)]);
    assert_eq!(next_two(&|session| session.set_trigger(None)), [None; 2]);
    let tap = next_two(&|session| {
        session.set_trigger(Some(Primary));
        session.set_trigger(None);
    });
    assert_eq!(tap, [Some(Primary), None]);
    let swap = next_two(&|session| {
        session.use_item(Primary);
        session.hold(Some(ItemId(201).into()));
    });
    assert_eq!(swap, [None; 2]);
}

#[test]
fn seen_is_the_tick_that_is_drawn_whatever_the_jitter_and_while_the_server_is_silent() {
    let mut script = armed();
    let start = script.tick.number;
    let mut walker = Walker::appear(&mut script, 0);
    walker.walk(&mut script, 4, true);
    let mut jitter = fastrand::Rng::with_seed(17);
    for round in 0..60 {
        let lateness = if round % 20 == 19 { 400 } else { jitter.u64(0..30) };
        let (end, mut number) = (script.now + Duration::from_millis(lateness), script.session.last_input());
        while script.now < end {
            script.wait(Duration::from_millis(1));
            if std::mem::replace(&mut number, script.session.last_input()) != number {
                let drawn_mm = script.session.entity(script.now, OTHER).unwrap().position.z;
                let seen_mm = rewound_mm(script.last_input(), start);
                assert!((drawn_mm - seen_mm).abs() <= 1, "round {round}: {drawn_mm} and {seen_mm}");
                script.you.last_input = number;
            }
        }
        walker.walk(&mut script, 1, true);
    }
    assert!(script.you.last_input > 60);
}

#[test]
fn shot_after_aim_at_passes_through_the_target_as_it_was_drawn_then() {
    let mut script = armed();
    let start = script.tick.number;
    let mut walker = Walker::appear(&mut script, 0);
    script.session.set_controls(Controls { right: 127, ..Controls::default() });
    for _ in 0..20 {
        script.session.aim_at(script.now, Position::new(210_000, 41_000, 0));
        walker.walk(&mut script, 1, true);
    }
    script.wait(TICK / 5);
    let target = script.session.entity(script.now, OTHER).unwrap().position.raised(900);
    script.session.aim_at(script.now, target);
    let eye = script.session.eye();
    script.wait(TICK);

    let input = script.last_input();
    assert!((rewound_mm(input, start) - target.z).abs() <= 1);
    let (range, direction) = (eye.distance_mm(target), input.controls.pitch.direction(input.controls.yaw));
    let [x, y, z] = direction.map(|part| (part * range as f64) as i64);
    let miss_mm = Position::new(eye.x + x, eye.y + y, eye.z + z).distance_mm(target);
    assert!(miss_mm < 5, "{miss_mm}");
}

#[test]
fn seen_is_on_the_clock_of_the_server_that_it_goes_to() {
    let mut script = armed();
    let standby = script.open_border();
    script.session.set_controls(RUN_EAST);
    script.play(30, 2);
    let (early, old) = (script.inputs(standby), script.last_input());
    assert!(!early.is_empty() && early.iter().all(|input| input.seen.is_none() && input.held.is_some()));

    let lag = ((script.tick.number << 8) as u16).wrapping_sub(old.seen.unwrap());
    script.tick.number = 6;
    script.admit(standby, welcome(2, EAST, 6));
    assert_eq!(script.last_input(), Input { seen: Some(7 * 256 - lag), ..old });
    script.idle(1);
    assert_eq!(script.last_input().seen, Some(8 * 256 - lag));
}

#[test]
fn long_backlog_of_armed_inputs_still_fits_in_datagrams() {
    let mut script = armed();
    script.session.hold(Some(Held { item: RIFLE, unique: Some(UniqueId(1 << 50)) }));
    let datagram: Vec<u8> = script.next_tick().iter().flat_map(Message::to_frame).collect();
    script.session.handle_datagram(script.now, script.active, &datagram);
    script.idle(62);
    script.sent.get_mut(&script.active).unwrap().retain(|sent| !matches!(sent, ClientMessage::Input(_)));
    script.idle(1);
    let numbers: Vec<_> = script.inputs(script.active).iter().map(|input| input.number).collect();
    assert!(numbers.len() > 60);
    assert_eq!(numbers, Vec::from_iter(1..=script.session.last_input()));
}

#[test]
fn magazine_counts_its_reload_down_and_belongs_to_the_item_in_hand() {
    let mut script = armed();
    script.update(&[ServerMessage::Magazine { item: RIFLE, rounds: 2, reload_ms: 400 }]);
    assert_eq!(script.events, [Event::Magazine { item: RIFLE, rounds: 2, reload_ms: 400 }]);
    let after =
        |ticks| script.session.magazine(script.now + TICK * ticks).map(|it| (it.rounds, it.reload_ms));
    assert_eq!([3, 9].map(after), [Some((2, 250)), Some((2, 0))]);
    script.session.hold(Some(ItemId(201).into()));
    assert_eq!(script.session.magazine(script.now), None);
}

#[test]
fn each_inventory_empties_the_list_of_unique_items() {
    let mut script = armed();
    let bag = ServerMessage::Inventory { items: vec![(RIFLE, 1)] };
    let items = vec![(UniqueId(5), RIFLE, r#"{"wear":3}"#.into())];
    script.update(&[bag.clone(), ServerMessage::UniqueItems { items }]);
    let [rifle] = script.session.unique_items() else { panic!("the bag has one") };
    assert_eq!((rifle.id, rifle.item, rifle.json.as_str()), (UniqueId(5), RIFLE, r#"{"wear":3}"#));
    assert_eq!(script.events, [Event::InventoryChanged, Event::UniqueItems]);
    assert_eq!(script.session.me(script.now).unwrap().held, Some(RIFLE));
    script.update(&[bag]);
    assert_eq!(script.session.unique_items(), []);
}

#[test]
fn shots_harm_and_digging_are_events() {
    let mut script = Script::playing();
    let (end, cell) = (START.centre(), START);
    script.update(&[
        ServerMessage::Used { entity: OTHER, item: RIFLE, ends: vec![end].into() },
        ServerMessage::Hurt { victim: ME, by: Some(OTHER), damage: 30 },
        ServerMessage::Digging { entity: OTHER, cell, left_ms: 800 },
        ServerMessage::Cracked { cell, left_percent: 40 },
    ]);
    let events = [
        Event::Used { entity: OTHER, item: RIFLE, ends: vec![end] },
        Event::Hurt { victim: ME, by: Some(OTHER), damage: 30 },
        Event::Digging { entity: OTHER, cell, left_ms: 800 },
        Event::Cracked { cell, left_percent: 40 },
    ];
    assert_eq!(script.events, events);
}

//! How others are shown.

use hexshard_client::Event;
use hexshard_client::protocol::wire::{
    Description, Entry, PageId, Pose, Property, Rotation, ServerMessage, Value, write_deltas,
};
use hexshard_client::protocol::{EntityId, ItemId};
use hexshard_client::world::{Pitch, Stance};

use crate::game::{TRUCK, describe};
use crate::harness::{EAST, ME, Script, TICK, welcome};

pub(crate) const OTHER: EntityId = EntityId(4);
pub(crate) const PAGE: PageId = PageId(1);

pub(crate) fn entry(entity: EntityId, z_cm: i64) -> Entry {
    Entry { entity, pose: Pose { x: 21_000, y: 4000, z: z_cm, yaw: 0 }, drift: [0, 0] }
}

pub(crate) fn snapshot(page: PageId, entries: &[Entry]) -> ServerMessage<'static> {
    ServerMessage::Snapshot { page, entries: entries.to_vec().into() }
}

/// Walks along z at 20 cm a tick, and notes where the session shows it after each.
pub(crate) struct Walker {
    keyed: Entry,
    z_cm: i64,
    shown_mm: Vec<i64>,
}

impl Walker {
    pub(crate) fn appear(script: &mut Script, z_cm: i64) -> Self {
        let keyed = entry(OTHER, z_cm);
        script.frame(script.active, &[snapshot(PAGE, &[keyed])]);
        Self { keyed, z_cm, shown_mm: Vec::new() }
    }

    pub(crate) fn walk(&mut self, script: &mut Script, ticks: u32, sends_motion: bool) {
        for _ in 0..ticks {
            self.z_cm += 20;
            let (pose, age) = (entry(OTHER, self.z_cm).pose, script.tick.key_age % 4 + 1);
            let mut deltas = Vec::new();
            write_deltas([(&self.keyed, pose)], age, &mut deltas);
            if age == 4 {
                self.keyed = self.keyed.keyed(pose, age);
                script.update(&[ServerMessage::Key {
                    page: PAGE,
                    removed: &[],
                    deltas: &deltas,
                    added: Vec::new().into(),
                }]);
            } else if sends_motion {
                script.update(&[ServerMessage::Motion { page: PAGE, deltas: &deltas }]);
            } else {
                script.update(&[]);
            }
            self.shown_mm.push(script.session.entity(script.now, OTHER).unwrap().position.z);
        }
    }

    fn assert_steady_after(&self, ticks: usize) {
        let steps: Vec<_> = self.shown_mm[ticks..].windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert!(steps.iter().all(|step| (199..=201).contains(step)), "{steps:?}");
    }
}

#[test]
fn near_entity_is_shown_two_ticks_late_and_between_samples() {
    let mut script = Script::playing();
    let mut walker = Walker::appear(&mut script, 0);
    walker.walk(&mut script, 20, true);
    walker.assert_steady_after(2);
    assert_eq!(script.session.entity(script.now + TICK / 2, OTHER).unwrap().position.z, 3700);
}

#[test]
fn far_entity_moves_evenly_on_key_ticks_alone() {
    let mut script = Script::playing();
    let mut walker = Walker::appear(&mut script, 10_000);
    walker.walk(&mut script, 40, false);
    walker.assert_steady_after(5);
}

#[test]
fn entity_runs_on_evenly_under_a_new_server_with_other_tick_numbers() {
    let mut script = Script::playing();
    let standby = script.open_border();
    script.idle(3);
    let mut walker = Walker::appear(&mut script, 0);
    walker.walk(&mut script, 11, true);

    script.wait(TICK);
    script.tick.number = 7;
    script.admit(standby, welcome(2, EAST, 6));
    walker.z_cm += 20;
    walker.keyed = entry(OTHER, walker.z_cm);
    script.frame(standby, &[snapshot(PAGE, &[walker.keyed])]);
    walker.shown_mm.push(script.session.entity(script.now, OTHER).unwrap().position.z);
    walker.walk(&mut script, 40, true);

    walker.assert_steady_after(2);
    assert_eq!(script.count(|event| matches!(event, Event::Appeared(_) | Event::Disappeared(_))), 1);
}

#[test]
fn entity_that_the_new_server_never_lists_goes_after_a_second() {
    let mut script = Script::playing();
    Walker::appear(&mut script, 0);
    let standby = script.open_border();
    script.admit(standby, welcome(2, EAST, 6));
    script.idle(18);
    assert_eq!(script.session.entities(script.now).len(), 1);
    script.idle(6);
    assert_eq!(script.session.entities(script.now).len(), 0);
}

#[test]
fn entity_that_rested_for_long_starts_from_where_it_stood() {
    let mut script = Script::playing();
    let mut walker = Walker::appear(&mut script, 0);
    script.idle(100);
    walker.walk(&mut script, 4, true);
    assert_eq!(walker.shown_mm, [0, 0, 200, 400]);
}

#[test]
fn change_of_page_shows_neither_a_gap_nor_a_twin_and_the_player_is_not_among_the_others() {
    let mut script = Script::playing();
    script.update(&[snapshot(PAGE, &[entry(OTHER, 0), entry(ME, 0)])]);
    script.update(&[ServerMessage::Forget { page: PAGE }, snapshot(PageId(2), &[entry(OTHER, 0)])]);
    script.update(&[snapshot(PageId(3), &[entry(OTHER, 0)])]);
    assert_eq!(
        (script.session.entities(script.now).len(), &script.events[..]),
        (1, &[Event::Appeared(OTHER)][..])
    );
    script.update(&[2, 3].map(|page| ServerMessage::Forget { page: PageId(page) }));
    assert_eq!(script.events.last(), Some(&Event::Disappeared(OTHER)));
}

#[test]
fn teleported_entity_does_not_sweep_across_the_land() {
    let mut script = Script::playing();
    let mut walker = Walker::appear(&mut script, 0);
    walker.z_cm = 3000;
    walker.walk(&mut script, 2, true);
    assert_eq!(script.session.entity(script.now + TICK / 2, OTHER).unwrap().position.z, 0);
}

#[test]
fn later_description_changes_only_the_properties_that_it_lists() {
    let mut script = Script::playing();
    let describe = |properties| {
        ServerMessage::Describe(std::borrow::Cow::Owned(Description {
            entity: OTHER,
            kind: 0,
            parent: None,
            properties,
        }))
    };
    let health = |points| (Property::HEALTH, Value::Number(points));
    script.update(&[describe(vec![(Property::NAME, Value::Text("rook".into())), health(100)])]);
    script.update(&[snapshot(PAGE, &[entry(OTHER, 0)]), describe(vec![health(80)])]);
    let other = script.session.entity(script.now, OTHER).unwrap();
    assert_eq!((other.name(), other.health()), (Some("rook"), Some(80)));
}

#[test]
fn held_item_and_stance_show_at_once_and_the_pitch_as_late_as_the_position() {
    let mut script = Script::playing();
    let number = |property, number| (property, Value::Number(number));
    script
        .update(&[describe(OTHER, None, &[number(Property::PITCH, 8)]), snapshot(PAGE, &[entry(OTHER, 0)])]);
    script.idle(20);
    let news = [number(Property::HELD, 200), number(Property::STANCE, 1), number(Property::PITCH, -16)];
    script.update(&[describe(OTHER, None, &news)]);
    let other = |half_ticks| script.session.entity(script.now + TICK * half_ticks / 2, OTHER).unwrap();
    assert_eq!((other(0).held, other(0).stance), (Some(ItemId(200)), Stance::Crouching));
    assert_eq!([0, 2, 3, 4].map(|at| other(at).pitch), [2048, 2048, -1024, -4096].map(Pitch));
}

#[test]
fn tumbling_body_turns_the_short_way_between_its_rotations() {
    let mut script = Script::playing();
    let rolled = |degrees: f32, sign: f32| {
        let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
        Rotation::new([sin * sign, 0.0, 0.0, cos * sign])
    };
    let tell =
        |rotation: Rotation| describe(TRUCK, None, &[(Property::ROTATION, Value::Number(rotation.packed()))]);
    let shown = |script: &Script| script.session.entity(script.now + TICK * 3 / 2, TRUCK).unwrap().rotation;
    script.update(&[tell(rolled(20.0, 1.0)), snapshot(PAGE, &[entry(TRUCK, 0)])]);
    assert_eq!(shown(&script), Some(rolled(20.0, 1.0)));

    script.update(&[tell(rolled(60.0, -1.0))]);
    let (Rotation(halfway), Rotation(wanted)) = (shown(&script).unwrap(), rolled(40.0, 1.0));
    assert!(halfway.iter().zip(wanted).all(|(part, wanted)| (part - wanted).abs() <= 1), "{halfway:?}");
    script.update(&[describe(TRUCK, None, &[(Property::ROTATION, Value::Nothing)])]);
    assert_eq!(shown(&script), None);
}

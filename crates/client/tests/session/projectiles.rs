//! Projectiles, between what servers say of them.

use hexshard_client::Event;
use hexshard_client::protocol::wire::ServerMessage;
use hexshard_client::world::Position;

use crate::harness::{Script, TICK};

/// Launched at 20 m/s along x and 5 m/s up, as it is after so many tenths of a second.
fn shell(tenths: i64, gravity: i64) -> ServerMessage<'static> {
    ServerMessage::Projectile {
        id: 9,
        kind: 1,
        position: Position::new(2000 * tenths, 500 * tenths - gravity * tenths * tenths / 200, 0),
        velocity_mm_s: [20_000, (5000 - gravity * tenths / 10) as i32, 0],
        gravity_mm_s2: gravity as u32,
    }
}

fn shown(script: &Script) -> Vec<[i64; 3]> {
    script.session.projectiles(script.now).map(|projectile| projectile.position.into()).collect()
}

#[test]
fn projectile_flies_on_by_itself_and_is_forgotten_after_a_second_with_no_news() {
    let mut script = Script::playing();
    script.update(&[shell(0, 10_000)]);
    script.idle(9);
    let foreseen = script.session.projectiles(script.now + TICK).next().unwrap();
    assert_eq!((foreseen.position.into(), foreseen.velocity_mm_s), ([10_000, 1250, 0], [20_000, 0, 0]));
    script.update(&[shell(5, 10_000)]);
    assert_eq!(shown(&script), [[10_000, 1250, 0]]);
    script.idle(19);
    assert_eq!(shown(&script).len(), 1);
    script.idle(1);
    assert_eq!(shown(&script).len(), 0);
}

#[test]
fn late_news_from_the_hex_that_it_has_left_neither_pulls_it_back_nor_revives_it() {
    for gravity in [0, 10_000] {
        let mut script = Script::playing();
        script.update(&[shell(6, gravity), shell(5, gravity)]);
        assert_eq!(shown(&script)[0][0], 12_000);
        let position = Position::new(13_000, 0, 0);
        let impact = ServerMessage::Impact { id: 9, kind: 1, position };
        script.update(std::slice::from_ref(&impact));
        script.update(&[shell(6, gravity), impact]);
        assert_eq!(
            (shown(&script).len(), script.events),
            (0, vec![Event::Impact { id: 9, kind: 1, position }])
        );
    }
}

#[test]
fn projectiles_beyond_the_edge_of_space_or_past_the_bound_are_passed_over() {
    let mut script = Script::playing();
    let at = |id, x| ServerMessage::Projectile {
        id,
        kind: 1,
        position: Position::new(x, 0, 0),
        velocity_mm_s: [i32::MAX; 3],
        gravity_mm_s2: u32::MAX,
    };
    script.update(&[at(0, i64::MAX)]);
    script.idle(1);
    assert_eq!(shown(&script).len(), 0);
    script.update(&(0..20_000).map(|id| at(id, 0)).collect::<Vec<_>>());
    script.idle(1);
    assert_eq!(shown(&script).len(), 16_384);
}

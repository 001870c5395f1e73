//! Weapons between two nodes.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_protocol::wire::{Held, ItemAction};
use hexshard_protocol::{ItemId, ZoneId};
use hexshard_testbed::{Cluster, Player, Proxy, until};
use hexshard_world::{Block, BlockPos, Controls, Position, Yaw};
use serde_json::Value;

use crate::games::*;
use crate::scene::*;

const RIFLE: ItemId = ItemId(101);
const MORTAR: ItemId = ItemId(102);
const ROUND: ItemId = ItemId(103);
const ROUNDS: u32 = 500;
const ROUND_TRIP: Duration = Duration::from_millis(150);
const SOUTH: Yaw = Yaw(16_384);
const NORTH: Yaw = Yaw(49_152);

const ARMS: &str = r#"rifle = 1
mortar = 1
round = 500

[combat]
health = 1000

[items.rifle]
id = 101
weapon = "hitscan"
damage = 1
cooldown = 0.1
ammo = "round"

[items.mortar]
id = 102
weapon = "projectile"
projectile = "shell"
ammo = "round"

[items.round]
id = 103

[projectiles.shell]
id = 1
speed = 20
blast = { radius = 5, damage = 100, block_damage = 150 }

[items.gem]"#;

const SCORING: &str = r#"function on.impact(hit, projectile, by)
  hex.set("impacts", (hex.get("impacts") or 0) + 1)
  hex.notice(`{projectile} of {by:name()} on {hit.block}`)
end
function commands.impacts() return hex.get("impacts") or 0 end
"#;

/// Ann is at home on node `a`, and Bob next door on node `b`. Each reaches their node by a slow link.
struct Field {
    cluster: Cluster,
    ann: Player,
    bob: Player,
    _links: Vec<Proxy>,
}

async fn field() -> Field {
    let setup = lab(SCORING);
    edit(&setup, "game/game.toml", "\n[items.gem]", ARMS);
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup, &[]).await).await;
    let mut links = Vec::new();
    for name in ["a", "b"] {
        let (link, control) = (Proxy::new().await, cluster.url.clone());
        let node = cluster.start_node_with(name, &["--url", &control, "--advertise", &link.url]).await;
        link.forward_to(&node);
        link.set_round_trip(ROUND_TRIP);
        links.push(link);
    }
    let ann = cluster.player("Ann", world).await;
    until("the next hex to wake", async || cluster.admin.servers().await.len() == 2).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;
    assert_eq!([ann.welcome().node, bob.welcome().node], ["a", "b"]);
    tokio::join!(ann.teleport(&cluster.admin, 40.5, 0.5), bob.teleport(&cluster.admin, 65.5, 0.5));
    ann.sees(&bob).await;
    Field { cluster, ann, bob, _links: links }
}

fn health(player: &Player) -> u16 {
    player.you().health
}

/// Fires one round, and returns once its shot has been shown.
async fn fire(shooter: &Player, item: ItemId, aim: impl Fn() -> Position) {
    let shots = || shooter.count(|event| matches!(event, Event::Used { .. }));
    let before = shots();
    shooter.hold(Some(Held { item, unique: None }));
    shooter.aim_at(aim());
    shooter.use_item(ItemAction::Primary);
    until("the shot", async || shots() > before).await;
}

async fn shoot_at(shooter: &Player, target: &Player) {
    let drawn = || shooter.view(|session, now| session.entity(now, target.entity()).unwrap().position);
    fire(shooter, RIFLE, || drawn().raised(1200)).await;
}

/// The target runs to and fro across the line of fire. Gives how many of the shots hit.
async fn hits_on_a_runner(shooter: &Player, runner: &Player, shots: u16) -> u16 {
    let (before, mut yaw) = (health(runner), SOUTH);
    for _ in 0..shots {
        match runner.view(|session, _| session.body().position.z) {
            8000.. => yaw = NORTH,
            ..-8000 => yaw = SOUTH,
            _ => {}
        }
        runner.set_controls(Controls { forward: 127, run: true, yaw, ..Controls::default() });
        shoot_at(shooter, runner).await;
    }
    runner.set_controls(Controls::default());
    tokio::time::sleep(Duration::from_secs(1)).await;
    before - health(runner)
}

#[tokio::test]
async fn a_shooter_on_a_slow_link_hits_a_runner_as_drawn_across_a_border_as_within_a_hex() {
    let Field { cluster, ann, bob, _links } = field().await;
    let across = hits_on_a_runner(&ann, &bob, 60).await;
    bob.teleport(&cluster.admin, 20.5, 0.5).await;
    bob.is_on_node("a").await;
    ann.until_at("Bob to be near", |session, now| {
        session.entity(now, bob.entity()).is_some_and(|it| it.position.x < 21_000)
    })
    .await;
    let within = hits_on_a_runner(&ann, &bob, 60).await;
    println!("of 60 shots each, {across} hit across the border and {within} within the hex");
    assert!((57..=60).contains(&across) && (57..=60).contains(&within));
    assert_eq!(stored(&cluster, &ann, ROUND).await, ROUNDS - 120);
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_wall_in_either_hex_stops_a_shot() {
    let Field { cluster: _cluster, ann, bob, _links } = field().await;
    let full = health(&bob);
    for (builder, x) in [(&ann, 45), (&bob, 60)] {
        let cell = BlockPos::new(x, 33, 0);
        accepted(builder.place(cell, Block::BRICK)).await;
        ann.sees_block(cell, Block::BRICK).await;
        shoot_at(&ann, &bob).await;
        let has_stopped =
            |event: &Event| matches!(event, Event::Used { ends, .. } if ends[0].x == i64::from(x) * 1000);
        assert_eq!(ann.count(has_stopped), 1);
        accepted(builder.remove(cell)).await;
        ann.sees_block(cell, Block::AIR).await;
    }
    shoot_at(&ann, &bob).await;
    until("the last shot to hit", async || health(&bob) < full).await;
    assert_eq!(health(&bob), full - 1);
}

#[tokio::test]
async fn a_shell_fired_from_one_hex_lands_in_the_next_once() {
    let Field { cluster, ann, bob, _links } = field().await;
    let (full, eye) = (health(&bob), ann.view(|session, _| session.eye()));
    // At this angle it flies 23 m, and lands 2 m short of Bob.
    fire(&ann, MORTAR, || Position { x: eye.x + 10_000, ..eye.raised(2330) }).await;
    is_told(&bob, "shell of Ann on grass").await;
    let is_blast = |event: &Event| matches!(*event, Event::Hurt { victim, by, .. } if (victim, by) == (bob.entity(), Some(ann.entity())));
    until("the blast", async || ann.count(is_blast) > 0 && health(&bob) < full).await;
    let impacts = |player: &Player| -> Vec<Position> {
        let at = |event| if let Event::Impact { position, .. } = event { Some(position) } else { None };
        player.events().into_iter().filter_map(at).collect()
    };
    bob.sees_block(impacts(&bob)[0].raised(-500).block(), Block::AIR).await;

    assert_eq!([run(&ann, "impacts", Value::Null).await, run(&bob, "impacts", Value::Null).await], [0, 1]);
    assert_eq!((impacts(&ann).len(), impacts(&ann)), (1, impacts(&bob)));
    assert_eq!([ann.count(is_blast), bob.count(is_blast)], [1, 1]);
    assert_eq!(stored(&cluster, &ann, ROUND).await, ROUNDS - 1);
    items_balance(&cluster).await;
}

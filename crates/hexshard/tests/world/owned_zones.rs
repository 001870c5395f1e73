//! Playing in an owned zone: travel, flight, tenants and bots.

use hexshard_client::{Destination, Ending, Event};
use hexshard_protocol::api::{LeaseChange, LeaseRequest, NewSubZone, Period};
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{Cluster, Player, until};
use hexshard_world::{Block, BlockPos, Controls};
use serde_json::json;

use crate::scene::*;

#[tokio::test]
async fn travel_to_a_zone_and_back_keeps_one_body_the_bag_and_the_place() {
    let (cluster, world) = with_world(Cluster::with_nodes(setup(), &["a", "b"]).await).await;
    let (_, zone) = owned_zone(&cluster, json!({ "everyone_builds": true })).await;
    let (_, shut) = owned_zone(&cluster, json!({ "visibility": "private" })).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    // With a server ready, the zone could take Ann before her hex has saved her last steps.
    let cat = cluster.player("Cat", zone).await;
    accepted(ann.place(ann.cell(2, 0, 2), Block::GOLD)).await;
    let refused = ann.travel(shut).await.err();
    assert!(matches!(&refused, Some(Ending::Refused(it)) if it.code == Code::Forbidden), "{refused:?}");
    ann.walk_for(WEST, 3).await;
    bob.sees(&ann).await;

    let left = ann.you().body;
    let ann = ann.travel_to(zone).await;
    assert_eq!((ann.welcome().zone_id, ann.carries(Block::GOLD)), (ZoneId::Owned(zone), STARTER - 1));
    cat.sees(&ann).await;
    bob.until_at("Ann to go", |session, now| session.entity(now, ann.entity()).is_none()).await;
    assert_eq!(cluster.admin.player(ann.id()).await.server_id, Some(ann.welcome().server_id));
    let cells = [0, 1, 2].map(|dx| ann.cell(dx, 4, 0));
    for (cell, block) in cells.into_iter().zip([Block::GOLD, Block::GOLD, Block::of_colour(0x33_66cc)]) {
        accepted(ann.place(cell, block)).await;
        cat.sees_block(cell, block).await;
    }
    accepted(ann.remove(cells[0])).await;
    assert_eq!(ann.account.join(Destination::Current).await.unwrap().zone_id, ZoneId::Owned(zone));

    let ann = ann.travel_to(world).await;
    assert_eq!((ann.you().body, ann.carries(Block::GOLD)), (left, STARTER - 1));
    bob.sees(&ann).await;
    cat.until_at("Ann to go", |session, now| session.entity(now, ann.entity()).is_none()).await;
    cluster.admin.online(3).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_player_whose_node_dies_is_back_in_the_zone_and_a_teleport_takes_them_to_a_world() {
    let cluster = Cluster::with_nodes(setup().with_lease(SHORT_LEASE), &["a"]).await;
    let (mut cluster, world) = with_world(cluster).await;
    let (owner, zone) = owned_zone(&cluster, json!({})).await;
    let owner = Player::join(&owner, zone).await;
    let cell = owner.cell(0, 4, 2);
    accepted(owner.place(cell, Block::GOLD)).await;
    cluster.start_node("b").await;
    cluster.node("a").kill();
    owner.is_on_node("b").await;
    assert_eq!(owner.welcome().zone_id, ZoneId::Owned(zone));
    assert_eq!(answer(owner.place(cell, Block::BRICK)).await, Err(Code::CellOccupied));

    cluster.admin.order(owner.id(), "teleport", json!({ "world_id": world, "x": 30.5, "z": 30.5 })).await;
    until("a move to the world", async || owner.events().contains(&Event::Relocated(home(world)))).await;
    owner.sees_block(cell, Block::STONE).await;
    assert_eq!(owner.position().block(), BlockPos::new(30, 32, 30));
}

#[tokio::test]
async fn a_player_flies_until_the_owner_forbids_it() {
    let cluster = Cluster::serve(setup()).await;
    let (owner, zone) = owned_zone(&cluster, json!({ "settings": { "flight": true } })).await;
    let ann = cluster.player("Ann", zone).await;
    ann.set_controls(Controls { lift: Some(i8::MAX), ..Controls::default() });
    ann.until("a climb", |session| session.confirmed().is_some_and(|you| you.body.position.y > 5000)).await;
    let edit = serde_json::from_value(json!({ "settings": { "flight": false } })).unwrap();
    owner.zone(zone).edit(&edit).await.unwrap();
    ann.until("a landing", |session| session.confirmed().is_some_and(|you| you.body.grounded)).await;
    assert_eq!((ann.position().y, ann.welcome().movement.flight), (0, false));
}

#[tokio::test]
async fn a_tenant_builds_only_in_their_sub_zone_and_nobody_else_does() {
    let cluster = Cluster::serve(setup()).await;
    let (owner, zone) = owned_zone(&cluster, json!({})).await;
    let draw = async |name: &str, x| {
        let (min, max) = (BlockPos::new(x, 0, 34), BlockPos::new(x + 3, 7, 37));
        let new = NewSubZone { name: name.into(), min, max, rent: 20.into(), period: Period::Daily };
        owner.zone(zone).create_sub_zone(&new).await.unwrap()
    };
    let (stall, vacant) = (draw("Stall", 30).await, draw("Next door", 34).await);
    let (tenant, builder) = (cluster.player("Ann", zone).await, cluster.player("Bob", zone).await);
    owner.zone(zone).set_member(builder.id(), &["builder"]).await.unwrap();
    assert_eq!(answer(tenant.place(stall.min, Block::GOLD)).await, Err(Code::NoBuildRight));

    cluster.admin.grant_credits(tenant.id(), 20).await;
    let routes = tenant.account.sub_zone(stall.id);
    routes.lease(&LeaseRequest::default()).await.unwrap();
    tenant.until("the lease to hold", |session| session.may_build(stall.min)).await;
    for corner in [stall.min, stall.max] {
        accepted(tenant.place(corner, Block::GOLD)).await;
    }
    let (beside, above) = (BlockPos { x: 29, ..stall.min }, BlockPos { y: 8, ..stall.max });
    for cell in [beside, above, vacant.min] {
        assert!(!tenant.view(|session, _| session.may_build(cell)));
        assert_eq!(answer(tenant.place(cell, Block::GOLD)).await, Err(Code::NoBuildRight), "{cell:?}");
    }

    builder.until("the right to build", |session| session.may_build(beside)).await;
    accepted(builder.place(beside, Block::BRICK)).await;
    assert_eq!(answer(builder.remove(stall.min)).await, Err(Code::NoBuildRight));
    routes.change_lease(&LeaseChange { builders: Some(vec![builder.id()]), auto_renew: None }).await.unwrap();
    builder.until("the tenant's leave", |session| session.may_build(stall.min)).await;
    accepted(builder.remove(stall.min)).await;
    accepted(Player::join(&owner, zone).await.remove(stall.max)).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn bots_crowd_and_roam_in_a_zone_and_have_no_border_to_cross() {
    let cluster = Cluster::serve(setup()).await;
    let (_, zone) = owned_zone(&cluster, json!({})).await;
    let watcher = cluster.player("Ann", zone).await;
    for (pattern, metres) in [("crowd", 4), ("roam", 8)] {
        let bots = cluster.bots_in(pattern, ZoneId::Owned(zone), 4);
        bots.gathered().await;
        watcher
            .until_at("the bots to spread out", |session, now| {
                let away = session.entities(now).map(|bot| bot.position.distance_mm(session.body().position));
                away.filter(|&mm| mm > metres * 1000).count() == 4
            })
            .await;
        let report = bots.stop().await;
        assert_eq!((report.joined, report.playing_at_end, report.disconnects), (4, 4, 0), "{report:?}");
        watcher.until_at("the bots to go", |session, now| session.entities(now).len() == 0).await;
    }
    let arguments = ["bots", "--url", &cluster.url, "--pattern", "cross", "--zone", &zone.to_string()];
    fails_with_one_line(&cluster.setup, &arguments, "no border to cross").await;
}

//! What operators see and do.

use hexshard_protocol::Code;
use hexshard_protocol::api::{ControlEvent, HexList, Hold, Join, Mail, Operation};
use hexshard_world::{Block, Position};
use serde_json::{Value, json};

use crate::harness::*;

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[tokio::test]
async fn a_world_keeps_its_lands_rules_whole_and_is_listed_without_their_structures() {
    let cluster = Cluster::start().await;
    let mut terrain =
        json!({"generator": "layered", "seed": 5, "rules": hexshard_world::LandRules::default()});
    let scatter = json!({"spacing": 8, "chance": 50, "biomes": []});
    terrain["rules"]["structures"] =
        json!([{"size": [1, 3, 1], "runs": [[3, 5]], "sink": 0, "scatter": scatter}]);
    cluster.admin.send("/api/admin/worlds", json!({"name": "Posts", "terrain": terrain})).await.unwrap();
    let world = cluster.anyone.read("/api/worlds/w2").await;
    assert_eq!((&world["seed"], &world["terrain"]), (&json!(5), &terrain));
    assert_eq!(
        cluster.anyone.read("/api/worlds").await["worlds"][1]["terrain"]["rules"]["structures"],
        json!([])
    );

    terrain["rules"]["structures"][0]["scatter"]["spacing"] = json!(0);
    let refusal = cluster.admin.send("/api/admin/worlds", json!({"name": "Bad", "terrain": terrain})).await;
    assert!(format!("{refusal:?}").contains("structures[0].spacing must be from 4"), "{refusal:?}");
}

#[tokio::test]
async fn a_world_of_a_hundred_thousand_hexes_is_one_request_and_pages() {
    let cluster = Cluster::start().await;
    let create = async |body| cluster.admin.send("/api/admin/worlds", body).await;
    for bad in [
        json!({}),
        json!({"name": "A", "hex_radius": 31}),
        json!({"name": "A", "rings": 1_000_000}),
        json!({"name": "A", "max_players": 0}),
        json!({"name": "A", "ring": 2}),
        json!({"name": "A", "terrain": {"generator": "caves"}}),
    ] {
        assert_eq!(code(create(bad).await), Code::BadRequest);
    }
    let world = create(json!({"name": "Wide", "rings": 183, "hex_radius": 100, "seed": 9})).await.unwrap();
    assert_eq!((&world["id"], &world["terrain"]), (&json!("w2"), &json!({"generator": "hills", "seed": 9})));
    assert_eq!(cluster.anyone.read("/api/worlds").await["worlds"][1], world);
    let last: HexList = cluster.anyone.get("/api/worlds/w2/hexes?page=102").await.unwrap();
    assert_eq!((last.pagination.total, last.pagination.pages, last.hexes.len()), (101_017, 102, 17));
    let at = cluster.anyone.read("/api/worlds/w2/locate?x=10&z=120").await;
    assert_eq!((&at["zone_id"], &at["local_z"]), (&json!("w2_0_1"), &json!(-30.0)));
    assert_eq!(cluster.anyone.read("/api/worlds/w1/locate?x=9000&z=0").await["zone_id"], Value::Null);
}

#[tokio::test]
async fn a_drained_node_hears_of_it_and_its_hex_goes_elsewhere() {
    let cluster = Cluster::start().await;
    let (alpha, beta) = (cluster.node("alpha one").await, cluster.node("beta").await);
    let (server, _east, mut events) = (alpha.host(HOME).await, beta.host(EAST).await, alpha.events().await);
    cluster.fill::<2>(&server).await;
    let listed = &cluster.admin.read("/api/admin/nodes").await["nodes"][0];
    assert_eq!((&listed["zones"], &listed["players"]), (&json!([HOME]), &json!(2)));
    assert_eq!(column(&listed["history"], "tick_ms"), json!([2.5]));
    assert_eq!(
        column(&cluster.admin.read("/api/admin/servers").await["servers"], "node"),
        json!(["alpha one", "beta"])
    );

    assert_eq!(code(cluster.admin.send("/api/admin/nodes/gamma/drain", ()).await), Code::NotFound);
    assert_eq!(cluster.admin.send("/api/admin/nodes/alpha%20one/drain", ()).await.unwrap()["draining"], true);
    assert_eq!(events.next().await, Some(ControlEvent::Drain));
    let cluster = cluster.restart().await;
    assert!(alpha.at(&cluster).orders().await.drain);
    server.at(&cluster).deregister(false).await.unwrap();
    assert_eq!(beta.at(&cluster).orders().await.start, [HOME]);
}

#[tokio::test]
async fn players_are_found_by_name_id_and_presence() {
    let cluster = Cluster::start().await;
    let mut server = cluster.server(HOME).await;
    let (ann, _, _) =
        (cluster.named("Anna").await, cluster.named("Hanna").await, cluster.named("100%").await);
    let held = server.admit(&ann).await;
    server.act(action(held, [save(held, HOME, 1500)])).await.unwrap();
    let found =
        async |query| cluster.admin.read(&format!("/api/admin/players?{query}")).await["players"].clone();
    for (query, names) in [
        ("search=ANN", json!(["Hanna", "Anna"])),
        ("search=ann&online=false", json!(["Hanna"])),
        ("search=p3", json!(["100%"])),
        ("search=%25", json!(["100%"])),
        ("search=&limit=2&page=2", json!(["Anna"])),
    ] {
        assert_eq!(column(&found(query).await, "name"), names, "{query}");
    }
    assert_eq!(column(&found("online=true").await, "position"), json!([[1500, GROUND * 1000, 0]]));
}

#[tokio::test]
async fn a_ban_kicks_and_refuses_every_way_in_until_it_is_lifted() {
    let cluster = Cluster::start().await;
    let (mut home, east, ann) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.named("Ann").await);
    let (held, unused) = (home.admit(&ann).await, ann.join(EAST).await.unwrap());
    cluster.order(ann.id, "ban", json!({"reason": "griefing"})).await.unwrap();
    assert_eq!(home.sync(&[held], 0).await.mail[0].mail, Mail::Kick { reason: "griefing".into() });
    assert_eq!(code(ann.join_world().await), Code::Banned);
    assert_eq!(code(east.redeem(&unused.visit_token, "a").await), Code::Banned);
    assert_eq!(home.act(cross(held, &east)).await, Err(Code::Banned));
    let refresh = json!({"refresh_token": ann.login.refresh_token});
    assert_eq!(code(cluster.anyone.send("/api/auth/refresh", refresh).await), Code::Banned);
    cluster.order(ann.id, "unban", json!({})).await.unwrap();
    east.admit(&ann).await;

    let log = &cluster.admin.read("/api/admin/log").await["entries"];
    assert_eq!(column(log, "action"), json!(["unban", "ban"]));
    assert_eq!(column(log, "detail"), json!(["Ann", "Ann: griefing"]));
}

#[tokio::test]
async fn a_teleport_lands_on_top_of_what_has_been_built() {
    let cluster = Cluster::start().await;
    let (home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let roof = json!({"blocks": [{"x": 400, "y": 90, "z": -3, "type": Block::SLATE}]});
    cluster.admin.send("/api/admin/zones/w1_1_0/blocks", roof).await.unwrap();
    let teleport = async |body| cluster.order(ann.id, "teleport", body).await;
    assert_eq!(code(teleport(json!({"world_id": "w1", "x": 9000, "z": 0})).await), Code::OutOfBounds);
    assert_eq!(code(teleport(json!({"world_id": "w1", "x": 0, "y": -5, "z": 0})).await), Code::OutOfBounds);
    assert_eq!(code(teleport(json!({"world_id": "w1", "x": 1e300, "z": 0})).await), Code::BadRequest);
    teleport(json!({"world_id": "w1", "x": 400, "z": -3})).await.unwrap();
    let landing = Mail::Teleport { zone_id: EAST, position: Position::new(400_500, 91_000, -2500) };
    assert_eq!(home.receive(&ann).await.mail[0].mail, landing);
}

/// To a point in `EAST`.
fn eastwards() -> Value {
    json!({"world_id": "w1", "x": 400, "z": 0})
}

#[tokio::test]
async fn a_teleport_keeps_a_seat_for_the_player_and_is_refused_by_a_full_hex() {
    let cluster = Cluster::with(|settings| {
        (settings.first_world.max_players, settings.first_world.free_travel) = (2, true);
    })
    .await;
    let (home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let (ann, bob, newcomer) = (cluster.guest().await, cluster.named("Bob").await, cluster.guest().await);
    let held = [home.admit(&ann).await, home.admit(&bob).await];
    cluster.fill::<1>(&east).await;

    cluster.order(ann.id, "teleport", eastwards()).await.unwrap();
    assert_eq!(code(newcomer.join(EAST).await), Code::ZoneFull, "the last seat is kept");
    let refusal = cluster.order(bob.id, "teleport", eastwards()).await.unwrap_err();
    assert_eq!(refusal.code, Code::ZoneFull);
    assert_eq!(refusal.message, "hex w1_1_0 is full, so Bob stays where they are");
    assert_eq!(home.sync(&held, 0).await.mail.len(), 1);

    cluster.order(bob.id, "teleport", json!({"world_id": "w1", "x": 5, "z": 5})).await.unwrap();
    east.admit(&ann).await;
}

#[tokio::test]
async fn a_teleport_starts_its_hex_and_is_refused_if_nothing_can() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Outside", "hosting": "external"})).await.unwrap();
    let (home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let held = home.admit(&ann).await;
    assert_eq!(code(cluster.order(ann.id, "teleport", eastwards()).await), Code::NoServer);

    let node = cluster.node("alpha").await;
    let outside = json!({"world_id": "w2", "x": 0, "z": 0});
    assert_eq!(code(cluster.order(ann.id, "teleport", outside).await), Code::NoServer);
    assert_eq!(home.sync(&[held], 0).await.mail, []);

    let teleport = async || {
        cluster.admin.send_keyed("t", &format!("/api/admin/players/{}/teleport", ann.id), eastwards()).await
    };
    let first = teleport().await.unwrap();
    assert_eq!(node.orders().await.start, [EAST]);
    node.report(&[], true).await.unwrap();
    assert_eq!(teleport().await.unwrap(), first, "a retry is not judged again");
}

/// Carries out the teleport to `EAST` that waits for the player, as a zone does.
async fn send_east(server: &mut Server, player: Hold) {
    let take = Operation::Take { mail_id: server.sync(&[player], 0).await.mail[0].id };
    let leave = [take, save(player, EAST, 400_000), Operation::ReleasePlayer { player }];
    server.act(action(player, leave)).await.unwrap();
}

#[tokio::test]
async fn a_teleported_player_who_cannot_get_in_goes_back_to_where_they_were() {
    let cluster = Cluster::with(|settings| {
        (settings.first_world.max_players, settings.first_world.free_travel) = (1, true);
    })
    .await;
    let (mut home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let ann = cluster.named("Ann").await;
    let rejoin = async || ann.api.get::<Join>("/api/join").await.map(|join| join.zone_id);
    let held = home.admit(&ann).await;
    home.act(action(held, [save(held, HOME, 7000)])).await.unwrap();

    // The server dies with her seat on it.
    cluster.order(ann.id, "teleport", eastwards()).await.unwrap();
    send_east(&mut home, held).await;
    east.deregister(false).await.unwrap();
    assert_eq!(rejoin().await, Ok(HOME));
    let back = home.receive(&ann).await;
    assert_eq!(back.state, Some(state(HOME, 7000)));
    let entry = &cluster.admin.read("/api/admin/log").await["entries"][0];
    assert_eq!(entry["action"], "teleport_failed");

    // The hex fills while she is offline.
    home.act(release(Hold { player_id: ann.id, epoch: back.epoch })).await.unwrap();
    cluster.order(ann.id, "teleport", eastwards()).await.unwrap();
    let mut east = cluster.server(EAST).await;
    let [other] = cluster.fill(&east).await;
    let held = home.admit(&ann).await;
    send_east(&mut home, held).await;
    assert_eq!(rejoin().await, Ok(HOME));

    // Once she has arrived, a full hex is only one to wait for.
    east.act(release(other)).await.unwrap();
    let held = home.admit(&ann).await;
    cluster.order(ann.id, "teleport", eastwards()).await.unwrap();
    send_east(&mut home, held).await;
    let held = east.admit(&ann).await;
    east.act(release(held)).await.unwrap();
    cluster.fill::<1>(&east).await;
    assert_eq!(code(rejoin().await), Code::ZoneFull);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_retried_grant_is_given_once_even_across_a_restart() {
    let cluster = Cluster::start().await;
    let (ann, path) = (cluster.guest().await, "/api/admin/players/p1/grant");
    let first = cluster.admin.send_keyed("g", path, json!({"item": 1, "count": 5})).await.unwrap();
    let cluster = cluster.restart().await;
    assert_eq!(cluster.admin.send_keyed("g", path, json!({"count": 5, "item": 1})).await.unwrap(), first);
    assert_eq!(
        code(cluster.admin.send_keyed("g", path, json!({"item": 1, "count": 6})).await),
        Code::KeyReused
    );
    assert_eq!(code(cluster.admin.send(path, json!({"item": 12, "count": 1})).await), Code::UnknownBlock);
    assert_eq!(code(cluster.admin.send(path, json!({"item": 1, "count": -1})).await), Code::BadRequest);
    assert_eq!(cluster.server(HOME).await.receive(&ann.at(&cluster)).await.mail.len(), 1);
    assert_eq!(cluster.admin.read("/api/admin/log").await["pagination"]["total"], 1);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_bulk_edit_reaches_the_server_through_its_log_whole_or_not_at_all() {
    let cluster = Cluster::start().await;
    let home = cluster.server(HOME).await;
    let mut events = home.events().await;
    let paste = async |xs: std::ops::Range<i32>| {
        let blocks: Vec<_> =
            xs.map(|x| json!({"x": x, "y": GROUND - 1, "z": 0, "type": Block::GOLD})).collect();
        cluster.admin.send("/api/admin/zones/w1_0_0/blocks", json!({"blocks": blocks})).await
    };
    assert_eq!(code(paste(0..300).await), Code::OutOfBounds);
    assert_eq!(paste(-50..50).await.unwrap(), json!({"changed": 100, "block_count": 100}));
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: home.id }));
    assert_eq!(paste(40..60).await.unwrap(), json!({"changed": 10, "block_count": 110}));
    let log = home.sync(&[], 0).await.log;
    assert_eq!(log.entries.iter().map(|entry| entry.edits.len()).collect::<Vec<_>>(), [100, 10]);
    cluster.assert_sound().await;
}

//! Things and shipments, and the audit's count of the items in them.

use hexshard_control::audit;
use hexshard_protocol::EntityId;

use super::*;

const TRUCK: EntityId = EntityId(7);

fn truck(supplies: u32) -> Box<Thing> {
    let thing = json!({
        "id": TRUCK, "kind": 1, "crossings": 0, "body": state(HOME, 0).body, "health": 9,
        "cargo": {"200": supplies}, "character": {"properties": {"16": {"number": 3}}}, "game": {"fuel": 2},
    });
    serde_json::from_value(thing).unwrap()
}

fn put(supplies: u32) -> Operation {
    Operation::PutThing { thing: truck(supplies) }
}

fn depart() -> Action {
    action_of([Operation::RemoveThing { id: TRUCK }, post(EAST, Mail::Thing(truck(5)))])
}

/// Two hexes on a node, the first with a truck of five supplies.
async fn depot(cluster: &Cluster) -> (Server, Server) {
    let node = cluster.node("alpha").await;
    let (mut home, east) = (node.host(HOME).await, node.host(EAST).await);
    home.act(action_of([issue(5), put(5)])).await.unwrap();
    (home, east)
}

#[tokio::test]
async fn a_thing_is_in_one_place_at_every_step_of_a_crossing() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = depot(&cluster).await;
    assert_eq!(east.act(action_of([put(5)])).await, Err(Code::NotHeld));
    assert_eq!(east.act(depart()).await, Err(Code::NotHeld));
    assert_eq!(home.act(action_of([post(EAST, Mail::Thing(truck(5)))])).await, Err(Code::BadRequest));
    assert_eq!(home.load().await.records.things, [*truck(5)]);

    let departed = home.commit(&[depart()]).await.unwrap().outcomes;
    assert_eq!(home.commit_as(home.sequence, &[depart()], 0).await.unwrap().outcomes, departed);
    let mail_id = east.sync(&[], 0).await.mail[0].id;
    assert_eq!(departed, [Outcome::Applied { handed_off: Vec::new(), posted: vec![mail_id] }]);
    for server in [&mut home, &mut east] {
        let copies = [action_of([put(5)]), action_of([post(EAST, Mail::Thing(truck(5)))])];
        assert_eq!(refusals(server, &copies).await, [Some(Code::NotHeld); 2]);
    }
    cluster.assert_sound().await;

    let arrive = action_of([Operation::Take { mail_id }, put(5)]);
    assert_eq!(home.act(arrive.clone()).await, Err(Code::Forbidden));
    assert_eq!(refusals(&mut east, &[arrive.clone(), arrive]).await, [None, Some(Code::MailTaken)]);
    assert_eq!(
        (home.load().await.records.things, east.load().await.records.things),
        (vec![], vec![*truck(5)])
    );
    assert_eq!(audit(cluster.stores()).await.unwrap().things, 1);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn mail_goes_only_where_its_kind_can_be_taken() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let [ann] = cluster.fill(&home).await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Second"})).await.unwrap();
    let ruling = Ruling { key: "k".into(), ..Ruling::default() };
    let eviction = Mail::Eviction { sub_zone_id: "u1".parse().unwrap(), tenant_id: ann.player_id };
    let to_ann = |mail| Operation::Post { to: Recipient::Player(ann.player_id), mail };
    for (operation, code) in [
        (to_ann(Mail::Ruling(Box::new(ruling))), Code::Forbidden),
        (post(EAST, eviction), Code::Forbidden),
        (to_ann(shipment(HOME, 1)), Code::BadRequest),
        (post(EAST, shipment(EAST, 1)), Code::BadRequest),
        (post(EAST, shipment(HOME, 0)), Code::BadRequest),
        (post(hex(9, 0), shipment(HOME, 1)), Code::NotFound),
        (post("w2_0_0".parse().unwrap(), Mail::Thing(truck(1))), Code::BadRequest),
        (Operation::PutThing { thing: Box::new(Thing { id: EntityId(8), ..*truck(1) }) }, Code::BadRequest),
        (Operation::RemoveThing { id: EntityId(u64::MAX) }, Code::BadRequest),
    ] {
        assert_eq!(home.act(action_of([operation.clone()])).await, Err(code), "{operation:?}");
    }
}

#[tokio::test]
async fn items_that_a_node_does_not_declare_are_a_breach_until_an_outside_server_moves_some() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = depot(&cluster).await;
    let cell = above_ground(1);
    let conjure = Operation::SetCell { cell, block: Block::GOLD, expect: Some(Block::AIR) };
    let declare = Operation::Issue { item: Block::GOLD.into(), change: 1 };
    home.act(action_of([put(2), post(EAST, shipment(HOME, 3)), conjure, declare])).await.unwrap();
    cluster.assert_sound().await;

    let mail_id = east.sync(&[], 0).await.mail[0].id;
    east.act(action_of([Operation::Take { mail_id }])).await.unwrap();
    let lost = "2 of item 200 exist, and 5 were issued";
    assert_eq!(audit(cluster.stores()).await.unwrap().breaches, [lost]);

    let mut outsider = cluster.server(hex(0, 1)).await;
    let [ann] = cluster.fill(&outsider).await;
    outsider
        .act(action(ann, [Operation::ChangeItems { player: ann, item: SUPPLIES, change: 0 }]))
        .await
        .unwrap();
    let report = audit(cluster.stores()).await.unwrap();
    assert!(report.is_clean() && report.to_string().contains(&format!("note: {lost}")), "{report}");
}

#[tokio::test]
async fn the_audit_finds_a_thing_that_exists_twice_or_was_lost_in_the_mail() {
    for (damage, breach) in [
        ("INSERT INTO outbox SELECT id + 1, recipient, mail, scope FROM outbox", "thing 7 exists twice"),
        ("DELETE FROM outbox", "thing 7 was posted, and is in no mail"),
    ] {
        let cluster = Cluster::start().await;
        depot(&cluster).await.0.act(depart()).await.unwrap();
        execute(cluster.stores(), damage).await.unwrap();
        let report = audit(cluster.stores()).await.unwrap();
        assert!(report.breaches.iter().any(|line| line.contains(breach)), "{damage}:\n{report}");
    }
}

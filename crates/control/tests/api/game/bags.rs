//! Items with data of their own, and the limits of a bag, as servers and operators meet them.

use hexshard_control::{audit, backup};
use hexshard_protocol::{Inventory, Refusal, Unique, UniqueId, Uniques};

use super::*;
use crate::storage::restored;

const BRICK: ItemId = ItemId(Block::BRICK.0);

/// A game in which a bag holds 4 supplies of 1 kg, and 5 kg in all. A brick weighs half a kilogram.
fn limited() -> GameBundle {
    let mut game = bundle();
    game.manifest.items[0].bulk = Bulk { stack: Some(4), weight_g: 1000 };
    game.manifest.blocks.iter_mut().find(|it| it.id == Block::BRICK).unwrap().bulk.weight_g = 500;
    (game.manifest.carry_limit_g, game.manifest.starting_items) = (Some(5000), [(BRICK, 2)].into());
    game
}

/// A hex on an outside server, with two players.
async fn camp(game: &GameBundle) -> (Cluster, Server, [Hold; 2]) {
    let cluster = Cluster::start().await;
    publish(&cluster, game).await.unwrap();
    let server = cluster.server(HOME).await;
    let players = cluster.fill(&server).await;
    (cluster, server, players)
}

async fn bag(cluster: &Cluster, player: Hold) -> Inventory {
    let detail = cluster.admin.read(&format!("/api/admin/players/{}", player.player_id)).await;
    serde_json::from_value(detail["inventory"].clone()).unwrap()
}

/// The count of supplies, and the data of those that have any.
async fn supplies(cluster: &Cluster, player: Hold) -> (u32, Value) {
    let bag = bag(cluster, player).await;
    (bag.items.get(&SUPPLIES).copied().unwrap_or(0), bag.uniques.into_iter().map(|it| it.data.0).collect())
}

fn change(player: Hold, item: ItemId, change: i64) -> Operation {
    Operation::ChangeItems { player, item, change }
}

fn making(player: Hold, data: Value) -> Action {
    action_of([Operation::MakeUnique { player, item: SUPPLIES, data: GameState(data) }, issue(1)])
}

async fn make(server: &mut Server, player: Hold, data: Value) -> Unique {
    let mut reply = server.commit(&[making(player, data)]).await.unwrap();
    reply.inventories.remove(0).inventory.uniques.into_iter().next_back().unwrap()
}

fn chest(count: u32, uniques: &[Unique]) -> Operation {
    let thing = json!({
        "id": 7, "kind": 1, "crossings": 0, "body": state(HOME, 0).body, "health": 0,
        "cargo": {"200": count}, "uniques": uniques, "character": {}, "game": null,
    });
    Operation::PutThing { thing: serde_json::from_value(thing).unwrap() }
}

#[tokio::test]
async fn an_item_keeps_its_data_through_gifts_cargo_and_a_backup() {
    let (cluster, mut server, [ann, bob]) = camp(&bundle()).await;
    let odd = json!({"name": "é\"\u{0}", "wear": 0});
    let (first, second) = (make(&mut server, ann, odd.clone()).await, make(&mut server, ann, json!(2)).await);
    server.act(action_of([change(ann, SUPPLIES, 1), issue(1)])).await.unwrap();

    // By count the plain one goes first, whichever of the two changes comes first.
    server.act(action_of([change(bob, SUPPLIES, 2), change(ann, SUPPLIES, -2)])).await.unwrap();
    assert_eq!(supplies(&cluster, ann).await, (1, json!([2])));
    assert_eq!(supplies(&cluster, bob).await, (2, json!([odd])));

    let gift = keyed("gift", action(ann, [Operation::MoveUnique { from: ann, to: bob, id: second.id }]));
    let again = Action { key: None, ..gift.clone() };
    assert_eq!(
        refusals(&mut server, &[gift.clone(), gift, again]).await,
        [None, None, Some(Code::NotEnoughItems)]
    );
    assert_eq!(supplies(&cluster, bob).await, (3, json!([odd, 2])));

    let (player, id, data) = (bob, second.id, GameState(json!(3)));
    let wear = action_of([Operation::SetUniqueData { player, id, revision: Some(0), version: 0, data }]);
    let stale = action_of([Operation::TakeUnique { player, id, revision: Some(0) }, chest(1, &[second])]);
    assert_eq!(
        refusals(&mut server, &[wear.clone(), wear, stale]).await,
        [None, Some(Code::Changed), Some(Code::Changed)]
    );

    // Cargo is written whole, so data cannot follow a count there.
    assert_eq!(
        server.act(action_of([change(bob, SUPPLIES, -2), chest(2, &[])])).await,
        Err(Code::NotEnoughItems)
    );
    let take = Operation::TakeUnique { player, id: first.id, revision: None };
    server.act(action_of([take, chest(1, std::slice::from_ref(&first))])).await.unwrap();

    let file = cluster.folder.path().join("backup");
    backup(cluster.stores(), &file).await.unwrap();
    let copy = restored(&file).await;
    assert_eq!(supplies(&copy, bob).await, (2, json!([3])));
    let loaded = copy.server(HOME).await.load().await.records;
    assert_eq!(loaded.things[0].uniques, vec![first].into());
    assert!(loaded.first_number > id.0, "an id could be given out again");
    assert_eq!(audit(copy.stores()).await.unwrap().uniques, 2);
    copy.assert_sound().await;

    server.act(action_of([change(bob, SUPPLIES, -2), issue(-2)])).await.unwrap();
    assert_eq!(supplies(&cluster, bob).await, (0, json!([])));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn items_with_data_are_bounded_and_must_be_counted() {
    let (cluster, mut server, [ann, bob]) = camp(&bundle()).await;
    let text = |bytes: usize| json!("x".repeat(bytes - 2));
    let one = make(&mut server, ann, text(Unique::MAX_DATA_BYTES)).await;
    let put = |player, unique| action_of([Operation::PutUnique { player, unique }]);
    let numbered = |id| Unique { id: UniqueId(id), ..one.clone() };
    let too_many: Vec<_> = (0..=Uniques::MAX as u64).map(numbered).collect();
    let grant = Mail::Grant { item: BRICK, count: 1, uniques: vec![one.clone()].into() };
    for (bad, code) in [
        (making(ann, text(Unique::MAX_DATA_BYTES + 1)), Code::TooLarge),
        (put(ann, one.clone()), Code::BadRequest),
        (put(bob, numbered(1 << 53)), Code::BadRequest),
        (put(Hold { epoch: ann.epoch, ..bob }, one.clone()), Code::NotHeld),
        (action_of([chest(1, &too_many[..2])]), Code::BadRequest),
        (action_of([chest(2, &[one.clone(), one.clone()])]), Code::BadRequest),
        (action_of([chest(500, &too_many)]), Code::BagFull),
        (
            action_of([Operation::Post { to: Recipient::Player(bob.player_id), mail: grant }]),
            Code::BadRequest,
        ),
    ] {
        assert_eq!(server.act(bad).await, Err(code));
    }

    let outcomes =
        refusals(&mut server, &vec![making(ann, text(Unique::MAX_DATA_BYTES)); Uniques::MAX]).await;
    assert_eq!(outcomes, [vec![None; Uniques::MAX - 1], vec![Some(Code::BagFull)]].concat());
    // A whole bag of the largest fits in a thing, though that is more than a thing's own bound.
    let all = Vec::from_iter(bag(&cluster, ann).await.uniques);
    let takes = all.iter().map(|it| Operation::TakeUnique { player: ann, id: it.id, revision: None });
    let operations = takes.chain([chest(all.len() as u32, &all)]).collect();
    server.act(Action { operations, ..Action::default() }).await.unwrap();
    cluster.assert_sound().await;
}

#[tokio::test]
async fn the_audit_finds_an_item_that_is_in_two_places_or_is_not_counted() {
    let (cluster, mut server, [ann, bob]) = camp(&bundle()).await;
    let one = make(&mut server, ann, json!(1)).await;
    let (id, invented) = (one.id.0, Unique { id: UniqueId(1 << 50), ..one.clone() });
    let put = Operation::PutUnique { player: bob, unique: invented };
    server.act(action_of([chest(1, &[one]), put, issue(2)])).await.unwrap();
    let (ann, bob) = (ann.player_id, bob.player_id);
    let sql = format!(
        r#"UPDATE inventories SET inventory = replace(inventory, '"200":', '"201":') WHERE player_id = {}"#,
        ann.0
    );
    execute(cluster.stores(), &sql).await.unwrap();

    let mut breaches = audit(cluster.stores()).await.unwrap().breaches;
    breaches.sort();
    let mut expected = [
        format!("in the bag of {ann}, 1 of item 200 have data, and its count is 0"),
        format!("unique item {id} exists twice: in the bag of {ann} and in thing 7"),
        format!("unique item {} in the bag of {bob} has an id that was never given out", 1u64 << 50),
    ];
    expected.sort();
    assert_eq!(breaches, expected);
}

#[tokio::test]
async fn a_key_for_an_owned_zone_makes_and_moves_items_with_data_and_names_none() {
    let cluster = Cluster::start().await;
    let owner = cluster.guest().await;
    crate::land::give(&cluster, &owner, 100).await;
    let plot = json!({"name": "Arena", "size_tier": "plot", "coord_x": 1, "coord_y": 0});
    let zone: ZoneId =
        serde_json::from_value(owner.api.send("/api/zones", plot).await.unwrap()["id"].take()).unwrap();
    let api = cluster.anyone.with(&crate::keys::issue(&cluster, json!({"zone": zone})).await.secret);
    let mut server = register(&api, zone, json!({})).await.unwrap();
    let [ann, bob] = cluster.fill(&server).await;
    let unique = make(&mut server, ann, json!(1)).await;
    server.act(action_of([Operation::MoveUnique { from: ann, to: bob, id: unique.id }])).await.unwrap();

    let (items, uniques) = ([(SUPPLIES, 1)].into(), vec![unique.clone()].into());
    let shipment = Mail::Shipment { from: zone, saved: Saved::default(), items, returned: false, uniques };
    for copy in [Operation::PutUnique { player: ann, unique }, post(zone, shipment)] {
        assert_eq!(server.act(action_of([copy])).await, Err(Code::Forbidden));
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn no_operation_takes_a_bag_past_a_stack_or_its_weight() {
    let (cluster, mut server, [ann, bob]) = camp(&limited()).await;
    let spare = make(&mut server, bob, json!(1)).await;
    let over =
        server.commit(&[action_of([change(ann, SUPPLIES, 5)]), action_of([change(ann, BRICK, 9)])]).await;
    let words = [
        "a bag holds at most 4 supplies, and that would make 5",
        "a bag carries at most 5 kg, and that would make 5.5 kg",
    ];
    assert_eq!(
        over.unwrap().outcomes,
        words.map(|words| Outcome::Refused(Refusal::new(Code::BagFull, words)))
    );

    server.act(action_of([change(ann, SUPPLIES, 4), issue(4)])).await.unwrap();
    let take = Operation::TakeUnique { player: bob, id: spare.id, revision: None };
    for gain in [
        action_of([change(ann, BRICK, 1)]),
        making(ann, json!(2)),
        action_of([Operation::MoveUnique { from: bob, to: ann, id: spare.id }]),
        action_of([take, Operation::PutUnique { player: ann, unique: spare }]),
    ] {
        assert_eq!(server.act(gain).await, Err(Code::BagFull));
    }
    // Only the action as a whole counts.
    let trade =
        [change(ann, BRICK, 2), change(bob, BRICK, -2), change(ann, SUPPLIES, -1), change(bob, SUPPLIES, 1)];
    server.act(action_of(trade)).await.unwrap();
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_bag_that_a_new_game_puts_over_its_limits_loses_nothing_and_can_shed() {
    let (cluster, mut server, [ann, _]) = camp(&bundle()).await;
    let bricks = bag(&cluster, ann).await.items[&BRICK];
    server.act(action_of([change(ann, SUPPLIES, 9)])).await.unwrap();
    let mut game = limited();
    game.manifest.starting_items.clear();
    publish(&cluster, &game).await.unwrap();

    let actions = [
        action_of([change(ann, SUPPLIES, 1), change(ann, BRICK, -4)]),
        action_of([change(ann, BRICK, 1)]),
        action_of([change(ann, Block::STONE.into(), 1)]),
        action_of([change(ann, SUPPLIES, -1), change(ann, BRICK, 1)]),
    ];
    assert_eq!(refusals(&mut server, &actions).await, [Some(Code::BagFull), Some(Code::BagFull), None, None]);
    let items = bag(&cluster, ann).await.items;
    assert_eq!((items[&SUPPLIES], items[&BRICK]), (8, bricks + 1));

    // With no kit of the game's, a newcomer gets as many of the operator's starter blocks as fit.
    let newcomer = cluster.guest().await.id;
    assert_eq!(cluster.carried(newcomer, Block::BRICK).await, 10);
    assert_eq!(cluster.carried(newcomer, Block::STONE).await, u64::from(bricks));
}

#[tokio::test]
async fn a_grant_comes_as_the_bag_has_room_and_is_exported_and_erased_with_its_player() {
    let (cluster, mut server, _) = camp(&limited()).await;
    let player = cluster.guest().await;
    let ann = server.admit(&player).await;
    let grant = async |count: usize, data: Value| {
        cluster.order(player.id, "grant", json!({"item": SUPPLIES, "count": count, "data": data})).await
    };
    assert_eq!(code(grant(Uniques::MAX + 1, json!(1)).await), Code::BadRequest);
    assert_eq!(code(grant(1, json!("x".repeat(Unique::MAX_DATA_BYTES))).await), Code::TooLarge);
    grant(7, json!("medal")).await.unwrap();
    let take = async |server: &mut Server| {
        let mail_id = server.sync(&[ann], 0).await.mail[0].id;
        server.act(action(ann, [Operation::Take { mail_id }])).await.map(drop)
    };

    take(&mut server).await.unwrap();
    assert_eq!(take(&mut server).await, Err(Code::BagFull));
    server.act(action_of([change(ann, SUPPLIES, -1), issue(-1)])).await.unwrap();
    take(&mut server).await.unwrap();
    assert_eq!(supplies(&cluster, ann).await, (4, json!(vec!["medal"; 4])));
    cluster.assert_sound().await;

    let export = player.api.read("/api/me/export").await;
    let lengths =
        [&export["inventory"]["uniques"], &export["uniques_in_mail"]].map(|it| it.as_array().unwrap().len());
    assert_eq!((lengths, &export["items_in_mail"]["200"]), ([4, 2], &json!(2)));
    answer::<Value>(player.api.request(Method::DELETE, "/api/me")).await.unwrap();
    assert!(!crate::keys::stored_text(&cluster).await.contains("medal"));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn the_data_of_an_item_that_is_destroyed_does_not_pass_to_one_that_is_made() {
    let (cluster, mut server, [ann, _]) = camp(&bundle()).await;
    make(&mut server, ann, json!("worn")).await;
    let swap = [change(ann, SUPPLIES, -1), issue(-1), change(ann, SUPPLIES, 1), issue(1)];
    server.act(action_of(swap)).await.unwrap();
    assert_eq!(supplies(&cluster, ann).await, (1, json!([])));
    cluster.assert_sound().await;
}

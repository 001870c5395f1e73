//! Each game has its own ids, bags, states and mail.

use super::*;
use crate::game::{issue, post, shipment};

#[tokio::test]
async fn a_game_with_a_new_name_is_added_and_each_world_and_zone_has_its_own() {
    let (cluster, hall) = two_games().await;
    let name_for = async |query: &str| {
        cluster.anyone.get::<Value>(&format!("/api/game{query}")).await.map(|it| it["name"].clone())
    };
    for (query, name) in
        [("", "Hexshard"), ("?game=LOBBY", "Lobby"), ("?game=g2", "Lobby"), ("?zone=w2_1_0", "Lobby")]
    {
        assert_eq!(name_for(query).await, Ok(json!(name)));
    }
    let unknown = name_for("?game=chess").await.unwrap_err();
    assert!(unknown.code == Code::NotFound && unknown.message.contains("Hexshard, Lobby"), "{unknown}");
    assert_eq!(
        code(cluster.admin.send("/api/admin/worlds", json!({"name": "X", "game": "chess"})).await),
        Code::NotFound
    );

    let ann = cluster.guest().await;
    crate::land::give(&cluster, &ann, 100).await;
    let order = json!({"name": "Den", "size_tier": "plot", "coord_x": 0, "coord_y": 0, "game": "Lobby"});
    assert_eq!(ann.api.send("/api/zones", order).await.unwrap()["game_id"], "g2");
    assert_eq!(name_for("?zone=z1").await, Ok(json!("Lobby")));

    let mut renamed = lobby();
    renamed.manifest.name = "Foyer".into();
    let put = async |query: &str| {
        answer::<Published>(
            cluster.admin.request(Method::PUT, &format!("/api/admin/game{query}")).json(&renamed),
        )
        .await
    };
    assert_eq!(put("?replace=Lobby").await, Ok(Published { revision: 4, changed: true, added: false }));
    assert_eq!(code(put("?replace=g1").await), Code::BadGame);
    let worlds = cluster.anyone.read("/api/worlds").await["worlds"].take();
    assert_eq!(json!([worlds[0]["game"], worlds[1]["game"]]), json!(["Hexshard", "Foyer"]));

    // A node of the first release would run the first game there.
    let old = cluster.node("old").await.begin(hall).await;
    assert_eq!(code(old.call::<Value>("load", json!({})).await), Code::UnsupportedVersion);
    assert!(old.call::<Value>("load?game_id=g2", json!({})).await.is_ok());
}

#[tokio::test]
async fn a_player_has_a_bag_a_state_and_mail_in_each_game_and_nothing_passes_between() {
    let (cluster, hall) = two_games().await;
    let (mut war, mut lobby, ann) =
        (cluster.server(HOME).await, cluster.server(hall).await, cluster.guest().await);
    let held = war.admit(&ann).await;
    let gain = Operation::ChangeItems { player: held, item: SUPPLIES, change: 9 };
    war.act(action(held, [issue(9), gain, save(held, HOME, 5000)])).await.unwrap();
    cluster.order(ann.id, "grant", json!({"item": SUPPLIES, "count": 2})).await.unwrap();
    let grant = war.sync(&[held], 0).await.mail[0].id;
    assert_eq!(war.act(action_of([issue(1), post(hall, shipment(HOME, 1))])).await, Err(Code::Forbidden));
    assert_eq!(war.act(cross(held, &lobby)).await, Err(Code::Forbidden));

    let visitor = lobby.receive(&ann).await;
    assert_eq!((&visitor.inventory.items, visitor.mail.len()), (&[(TICKET, 3)].into(), 0));
    let state_there = visitor.state.as_ref().unwrap();
    assert_eq!((state_there.health, &state_there.game.0), (40, &Value::Null));
    let held = hold(&visitor);
    assert_eq!(lobby.act(action(held, [Operation::Take { mail_id: grant }])).await, Err(Code::MailTaken));
    let spend = Operation::ChangeItems { player: held, item: TICKET, change: -1 };
    lobby.act(action(held, [issue(-1), spend])).await.unwrap();
    cluster.order(ann.id, "grant", json!({"item": SUPPLIES, "count": 4, "world_id": "w1"})).await.unwrap();
    cluster.assert_sound().await;

    let back = war.receive(&ann).await;
    assert_eq!((count(&back, SUPPLIES), back.mail.len(), &back.state), (9, 2, &Some(state(HOME, 5000))));
    assert!(back.inventory.version > visitor.inventory.version);
    assert_eq!(count(&lobby.receive(&ann).await, TICKET), 2);
    let export = ann.api.read("/api/me/export").await;
    assert_eq!(export["inventories"][0]["state"]["health"], 70);
    assert_eq!(export["inventories"][1]["inventory"], export["inventory"]);

    let file = cluster.folder.path().join("copy.backup");
    hexshard_control::backup(cluster.stores(), &file).await.unwrap();
    let copy = crate::storage::restored(&file).await;
    assert_eq!(copy.admin.read("/api/admin/players/p1").await["inventories"], export["inventories"]);
    copy.assert_sound().await;
    answer::<Value>(ann.api.request(Method::DELETE, "/api/me").json(&json!({}))).await.unwrap();
    cluster.assert_sound().await;
}

#[tokio::test]
async fn worlds_that_keep_their_own_inventories_cannot_supply_each_other() {
    let cluster = Cluster::start().await;
    let mut game = bundle();
    game.manifest.world_inventories = true;
    publish(&cluster, &game).await.unwrap();
    let (quiet, front) = (new_world(&cluster, "Quiet", "g1").await, new_world(&cluster, "Front", "g1").await);
    assert!(quiet.own_inventories && cluster.anyone.read("/api/worlds/w1").await["own_inventories"] == false);
    let (mut farm, war, ann) = (
        cluster.server(middle(quiet.id)).await,
        cluster.server(middle(front.id)).await,
        cluster.guest().await,
    );
    let held = farm.admit(&ann).await;
    farm.act(action(held, [issue(50), Operation::ChangeItems { player: held, item: SUPPLIES, change: 50 }]))
        .await
        .unwrap();
    assert_eq!(
        farm.act(action_of([issue(1), post(war.zone, shipment(farm.zone, 1))])).await,
        Err(Code::Forbidden)
    );
    assert_eq!(count(&war.receive(&ann).await, SUPPLIES), 0);
    assert_eq!(count(&farm.receive(&ann).await, SUPPLIES), 50);

    let (deleted, ()) = tokio::join!(delete(&cluster, "w2"), makes_way(&farm));
    deleted.unwrap();
    assert_eq!(count(&war.receive(&ann).await, SUPPLIES), 0);
    assert_eq!(ann.api.read("/api/me/export").await["inventories"].as_array().unwrap().len(), 2);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn each_game_has_its_own_keys_for_credits_and_sells_zones_only_if_it_can_be_played() {
    let (cluster, hall) = two_games().await;
    let ann = cluster.guest().await;
    crate::land::give(&cluster, &ann, 1000).await;
    for zone in [HOME, hall] {
        let mut server = cluster.server(zone).await;
        let held = server.admit(&ann).await;
        let note = Saved { version: 1, data: Default::default() };
        let charge = Operation::Petition {
            key: "fare".into(),
            petition: Petition::Charge { amount: Credits(10) },
            note,
        };
        for _ in 0..2 {
            server.act(action(held, [charge.clone()])).await.unwrap();
        }
    }
    assert_eq!(ann.api.read("/api/me").await["credits"], 980);

    let mut draft = lobby();
    draft.manifest.name = "Draft".into();
    publish(&cluster, &draft).await.unwrap();
    let order = json!({"name": "Den", "size_tier": "plot", "coord_x": 0, "coord_y": 0, "game": "Draft"});
    assert_eq!(code(ann.api.send("/api/zones", order).await), Code::Forbidden);
}

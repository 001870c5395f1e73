//! Control's part in a portal.

use hexshard_protocol::GameState;
use hexshard_world::Position;

use super::*;

/// Gives the letter that control posts for it.
async fn open(server: &mut Server, player: Hold, to: PortalTarget, position: Option<Position>) -> Letter {
    let portal = PortalRequest { to, position, note: Saved { version: 1, data: GameState(json!("fare")) } };
    server.act(action(player, [Operation::OpenPortal { player, portal }])).await.unwrap();
    let letter = server.sync(&[player], 0).await.mail.pop().unwrap();
    server.act(action(player, [Operation::Take { mail_id: letter.id }])).await.unwrap();
    letter
}

async fn let_through(server: &mut Server, player: Hold, position: Option<Position>) {
    let letter = open(server, player, PortalTarget::World("hall".into()), position).await;
    let Mail::Portal(portal) = letter.mail else { panic!("{letter:?}") };
    let pass = Operation::Post { to: Recipient::Player(player.player_id), mail: Mail::PortalPass(portal) };
    server
        .act(action(player, [pass, save(player, HOME, 9), Operation::ReleasePlayer { player }]))
        .await
        .unwrap();
}

fn failure(letter: &Letter) -> Code {
    let Mail::Ruling(ruling) = &letter.mail else { panic!("{letter:?}") };
    assert_eq!((ruling.key.as_str(), &ruling.note.data.0), ("travel", &json!("fare")));
    ruling.refusal.as_ref().unwrap().code
}

#[tokio::test]
async fn a_portal_to_nowhere_comes_back_as_a_ruling() {
    let (cluster, _) = two_games().await;
    let (mut home, owner) = (cluster.server(HOME).await, cluster.guest().await);
    let ann = home.admit(&cluster.guest().await).await;
    crate::land::give(&cluster, &owner, 100).await;
    let private =
        json!({"name": "Den", "size_tier": "plot", "coord_x": 0, "coord_y": 0, "visibility": "private"});
    owner.api.send("/api/zones", private).await.unwrap();
    new_world(&cluster, "Shut", "g1").await;
    change(&cluster, "w3", json!({"closed": true})).await.unwrap();
    let (world, zone) =
        (|name: &str| PortalTarget::World(name.into()), |id: &str| PortalTarget::Zone(id.parse().unwrap()));
    let far = Some(Position::from_metres(90_000.0, 40.0, 0.0).unwrap());
    for (to, position, why) in [
        (world("Atlantis"), None, Code::NotFound),
        (world("w9"), None, Code::NotFound),
        (world("Shut"), None, Code::Forbidden),
        (world("Hall"), far, Code::OutOfBounds),
        (world("w1"), None, Code::BadRequest),
        (zone("z9"), None, Code::NotFound),
        (zone("z1"), None, Code::Forbidden),
    ] {
        assert_eq!(failure(&open(&mut home, ann, to.clone(), position).await), why, "{to:?}");
    }
}

#[tokio::test]
async fn a_pass_leads_to_its_place_once_and_is_turned_back_if_it_cannot() {
    let (cluster, hall) = two_games().await;
    change(&cluster, "w2", json!({"free_travel": false})).await.unwrap();
    let (mut home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let far = cluster.server(ZoneId::Hex(hall.world().unwrap(), Hex::new(2, 0))).await;
    let position = hexshard_world::HexGrid::new(256).centre(far.zone.part());
    let follow = async |server: &Server| {
        let join: Join = ann.api.get("/api/join").await.unwrap();
        server.redeem(&join.visit_token, "socket").await.unwrap()
    };

    // Nothing can start the middle of the hall.
    let held = home.admit(&ann).await;
    let_through(&mut home, held, None).await;
    let back = follow(&home).await;
    assert_eq!(
        (back.mail.len(), failure(&back.mail[0]), &back.state),
        (1, Code::NoServer, &Some(state(HOME, 9)))
    );
    home.act(action(hold(&back), [Operation::Take { mail_id: back.mail[0].id }])).await.unwrap();

    let_through(&mut home, hold(&back), Some(position)).await;
    let stayed = home.receive(&ann).await;
    assert_eq!((stayed.mail.len(), failure(&stayed.mail[0])), (1, Code::Cancelled));
    assert_eq!(code(ann.join(far.zone).await), Code::Forbidden);

    let_through(&mut home, hold(&stayed), Some(position)).await;
    let arrived = follow(&far).await;
    assert_eq!((count(&arrived, TICKET), arrived.mail.len()), (3, 0));
    assert_eq!(arrived.state.map(|it| (it.zone_id, it.body.position)), Some((far.zone, position)));
    assert_eq!(home.receive(&ann).await.state, Some(state(HOME, 9)));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_world_for_portals_only_takes_back_its_own_players_and_no_other_join() {
    let (cluster, hall) = two_games().await;
    assert_eq!(code(change(&cluster, "w1", json!({"portals_only": true})).await), Code::BadRequest);
    change(&cluster, "w2", json!({"portals_only": true})).await.unwrap();
    let (mut home, lobby, ann) =
        (cluster.server(HOME).await, cluster.server(hall).await, cluster.guest().await);
    assert_eq!(code(ann.api.get::<Join>("/api/worlds/w2/join").await), Code::Forbidden);
    let held = home.admit(&ann).await;
    assert_eq!(code(ann.join(hall).await), Code::Forbidden);

    let_through(&mut home, held, None).await;
    let join: Join = ann.api.get("/api/join").await.unwrap();
    lobby.redeem(&join.visit_token, "socket").await.unwrap();
    lobby.receive(&ann).await;
    // A token that was fetched from inside does not lead back in.
    let (out, kept) = (ann.join(HOME).await.unwrap(), ann.join(hall).await.unwrap());
    home.redeem(&out.visit_token, "socket").await.unwrap();
    assert_eq!(code(lobby.redeem(&kept.visit_token, "socket").await), Code::Forbidden);
}

#[tokio::test]
async fn a_portal_that_is_still_waiting_when_its_player_leaves_has_failed() {
    let (cluster, hall) = two_games().await;
    let (mut home, lobby, ann) =
        (cluster.server(HOME).await, cluster.server(hall).await, cluster.guest().await);
    let player = home.admit(&ann).await;
    let note = Saved { version: 1, data: GameState(json!("fare")) };
    let portal = PortalRequest { to: PortalTarget::World("Hall".into()), position: None, note };
    home.act(action(player, [Operation::OpenPortal { player, portal }])).await.unwrap();
    assert_eq!(lobby.receive(&ann).await.mail, []);
    assert_eq!(Vec::from_iter(home.receive(&ann).await.mail.iter().map(failure)), [Code::Cancelled]);
}

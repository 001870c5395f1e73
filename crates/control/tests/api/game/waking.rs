//! Idle zones are woken for their timers, and hexes for their mail too.

use super::*;
use crate::zones::{buy, fund};

async fn is_told_to_start(node: &Node, zone: ZoneId) {
    until("the zone is woken", async || node.orders().await.start.contains(&zone)).await;
}

#[tokio::test]
async fn mail_wakes_an_idle_hex_at_once_and_again_if_its_server_leaves_it_untaken() {
    let cluster = Cluster::start().await;
    let node = cluster.node("alpha").await;
    node.host(HOME).await.act(action_of([issue(3), post(EAST, shipment(HOME, 3))])).await.unwrap();
    assert_eq!(node.orders().await.start, [EAST]);
    node.host(EAST).await.deregister(true).await.unwrap();
    is_told_to_start(&node, EAST).await;

    let cluster = cluster.restart().await;
    is_told_to_start(&node.at(&cluster), EAST).await;
}

#[tokio::test]
async fn a_timer_wakes_its_hex_when_it_is_due_and_only_where_nodes_host() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Theirs", "hosting": "external"})).await.unwrap();
    for (zone, wait_ms) in [(hex(0, 1), 3_600_000), ("w2_0_0".parse().unwrap(), 0), (EAST, 300)] {
        let mut server = cluster.server(zone).await;
        let timer = Timer {
            due_ms: server.load().await.records.time_ms + wait_ms,
            saved: Saved::default(),
            wake_ms: None,
        };
        server
            .act(action_of([Operation::PutTimer { name: "alarm".into(), timer: Some(timer) }]))
            .await
            .unwrap();
        server.deregister(true).await.unwrap();
    }
    let cluster = cluster.restart().await;
    let node = cluster.node("alpha").await;
    is_told_to_start(&node, EAST).await;
    assert_eq!(node.orders().await.start, [EAST]);
}

#[tokio::test]
async fn an_owned_zone_on_nodes_is_woken_for_a_due_timer_and_not_for_its_mail() {
    let cluster = Cluster::with(|settings| {
        settings.starts.command = Some("true".into());
        settings.starts.control_url = Some("http://127.0.0.1:9".into());
    })
    .await;
    let (owner, mut zones) = (cluster.guest().await, Vec::new());
    fund(&cluster, &owner, 400).await;
    let later = 1 << 50;
    for (hosting, due_ms, is_archived) in
        [("external", 0, false), ("nodes", 0, true), ("nodes", later, false), ("nodes", 0, false)]
    {
        let zone = buy(&owner, json!({"coord_x": zones.len(), "hosting": hosting})).await.unwrap();
        let mut server = cluster.server(zone).await;
        let timer = Some(Timer { due_ms, saved: Saved::default(), wake_ms: None });
        let letter = post(zone, Mail::Game(GameState(json!("hello"))));
        let set_alarm = action_of([Operation::PutTimer { name: "alarm".into(), timer }, letter]);
        assert_eq!(server.act_on_latest(set_alarm).await, None);
        server.deregister(true).await.unwrap();
        if is_archived {
            answer::<Value>(owner.api.request(Method::DELETE, &format!("/api/zones/{zone}"))).await.unwrap();
        }
        zones.push(zone);
    }
    // A round takes the zones in order, so it has passed over the others when it reaches the last.
    let node = cluster.node("alpha").await;
    is_told_to_start(&node, zones[3]).await;
    assert_eq!(node.orders().await.start, [zones[3]]);
    let claim = cluster.servers.post("/api/zones/servers/claim", json!({"zone_id": zones[0]})).await.unwrap();
    assert!(matches!(claim, Claimed::Won { .. }), "control has begun an outside server: {claim:?}");
}

#[tokio::test]
async fn only_its_own_zone_sets_a_letter_aside_and_each_remedy_works_once() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    home.act(action_of([post(EAST, Mail::Game(GameState(json!("hello"))))])).await.unwrap();
    let mail_id = east.sync(&[], 0).await.mail[0].id;
    let set_aside =
        || action_of([Operation::SetAside { mail_id, reason: "no".into(), until_next_load: false }]);
    assert_eq!(home.act(set_aside()).await, Err(Code::Forbidden));
    east.act(set_aside()).await.unwrap();
    assert_eq!((east.act(set_aside()).await, east.sync(&[], 0).await.mail), (Err(Code::MailTaken), vec![]));

    let remedy = async |name: &str| {
        cluster.admin.send(&format!("/api/admin/game/dead-letters/{mail_id}/{name}"), json!({})).await
    };
    assert_eq!(code(remedy("return").await), Code::BadRequest);
    remedy("retry").await.unwrap();
    assert_eq!(code(remedy("retry").await), Code::NotFound);
    assert_eq!(east.sync(&[], 0).await.mail.len(), 1);

    dead_letter(&mut home, HOME).await;
    cluster.assert_sound().await;
}

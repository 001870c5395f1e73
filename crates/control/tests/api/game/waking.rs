//! Idle hexes are woken for their mail and their timers.

use super::*;

async fn is_told_to_start(node: &Node, zone: ZoneId) {
    until("the hex is woken", async || node.orders().await.start.contains(&zone)).await;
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

//! Chat and events between outside servers.

use hexshard_protocol::api::{ControlEvent, ZoneEvent};
use hexshard_protocol::{Code, GameState};

use super::*;

async fn heard(server: &Server) -> Vec<ZoneEvent> {
    server.sync(&[], 0).await.log.entries.into_iter().flat_map(|entry| entry.events).collect()
}

#[tokio::test]
async fn a_broadcast_reaches_its_audience_once_by_stream_or_by_polling() {
    let cluster = external(|_| {}).await;
    let (home, east, far) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.server(hex(2, 0)).await);
    let (player, mut stream) = (home.admit(&cluster.named("Crier").await).await, east.events().await);
    let line = json!({"server_id": home.id, "to": "neighbours", "message": {"chat": {"player": player, "text": "hi"}}});
    for _ in 0..2 {
        let reply = cluster.servers.send_keyed("line", "/api/zones/servers/broadcast", &line).await.unwrap();
        assert_eq!(reply["zones"], 2);
    }
    assert_eq!(stream.next().await, Some(ControlEvent::Changed { server_id: east.id }));
    home.call::<Value>("broadcast", json!({"to": "world", "message": {"game": "storm"}})).await.unwrap();

    let chat = ZoneEvent::Chat { from: player.player_id, name: "Crier".into(), text: "hi".into() };
    let both = [chat, ZoneEvent::Game(GameState(json!("storm")))];
    assert_eq!((heard(&home).await, heard(&east).await), (both.to_vec(), both.to_vec()));
    assert_eq!(heard(&far).await, both[1..]);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn only_a_held_player_who_is_not_muted_can_say_a_plain_line() {
    let cluster = external(|_| {}).await;
    let (home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let [player] = cluster.fill(&home).await;
    let say = async |server: &Server, text: &str| {
        let body = json!({"to": "world", "message": {"chat": {"player": player, "text": text}}});
        code(server.call::<Value>("broadcast", body).await)
    };
    assert_eq!(say(&east, "hi").await, Code::NotHeld);
    assert_eq!(say(&home, "a\nb").await, Code::BadRequest);
    assert_eq!(say(&home, &"é".repeat(501)).await, Code::TooLarge);
    cluster.order(player.player_id, "mute", json!({})).await.unwrap();
    assert_eq!(say(&home, "hi").await, Code::Muted);
    assert_eq!(heard(&east).await, []);
}

#[tokio::test]
async fn the_length_of_a_line_is_a_setting() {
    let cluster = external(|settings| settings.limits.chat_line_chars = 2).await;
    let home = cluster.server(HOME).await;
    let [player] = cluster.fill(&home).await;
    let line = |text: &str| json!({"to": "world", "message": {"chat": {"player": player, "text": text}}});
    home.call::<Value>("broadcast", line("hi")).await.unwrap();
    assert_eq!(code(home.call::<Value>("broadcast", line("hey")).await), Code::TooLarge);
}

//! Programs and data of other releases.

use std::fs;

use hexshard_control::{backup, restore};
use hexshard_protocol::Code;
use hexshard_protocol::api::{API_VERSION, Mail, Role, Synced, Visibility, ZoneStatus};
use serde_json::{Value, from_value, json};
use tempfile::TempDir;

use crate::harness::*;

#[tokio::test]
async fn a_registration_in_a_version_that_control_does_not_speak_is_refused() {
    let cluster = Cluster::start().await;
    for (path, mut body) in [
        ("/api/nodes/register", json!({"name": "alpha", "url": "ws://127.0.0.1:9"})),
        (
            "/api/zones/servers/register",
            json!({"zone_id": HOME, "host": "127.0.0.1", "port": 9, "max_players": 1}),
        ),
    ] {
        body["api_version"] = json!(API_VERSION + 1);
        assert_eq!(code(cluster.servers.send(path, &body).await), Code::UnsupportedVersion);
        body["api_version"] = json!(API_VERSION);
        assert_eq!(cluster.servers.send(path, &body).await.unwrap()["api_version"], API_VERSION);
    }
}

#[test]
fn a_reader_passes_over_what_a_later_release_has_added() {
    let letter = |mail: Value| json!({"id": "m1", "to": {"player": "p1"}, "mail": mail});
    let mail = [letter(json!({"parcel": {}})), letter(json!({"mute": {"muted": true}}))];
    let entry = json!({"number": 1, "player_id": null, "edits": [], "events": [{"storm": 1}, {"game": 2}]});
    let log = json!({"entries": [entry], "head": 1});
    let synced: Synced = from_value(json!({"arrived": [], "lost": [], "mail": mail, "log": log})).unwrap();
    assert_eq!((synced.mail.len(), &synced.mail[0].mail), (1, &Mail::Mute { muted: true }));
    assert_eq!(synced.log.entries[0].events.len(), 1);

    let role = json!({"id": "r", "name": "r", "built_in": false, "permissions": ["build", "fly"]});
    assert_eq!(from_value::<Role>(role).unwrap().permissions.len(), 1);
    assert_eq!(from_value::<ZoneStatus>(json!("dozing")).unwrap(), ZoneStatus::Unknown);
    assert_eq!(from_value::<Visibility>(json!("secret")).unwrap(), Visibility::Unknown);
}

#[tokio::test]
async fn control_takes_no_word_that_it_does_not_know() {
    let cluster = Cluster::start().await;
    assert_eq!(code(cluster.server(HOME).await.report(0, "dozing").await), Code::BadRequest);
    let order =
        json!({"name": "Den", "size_tier": "plot", "coord_x": 0, "coord_y": 0, "visibility": "secret"});
    assert_eq!(
        code(cluster.guest().await.api.send_keyed("once", "/api/zones", order).await),
        Code::BadRequest
    );
}

#[tokio::test]
async fn a_backup_restores_into_a_later_layout_and_not_into_an_earlier_one() {
    let cluster = Cluster::start().await;
    cluster.guest().await;
    let file = cluster.folder.path().join("backup");
    backup(cluster.stores(), &file).await.unwrap();
    let bytes = fs::read(&file).unwrap();
    let (magic, frame) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let text = String::from_utf8(zstd::decode_all(frame).unwrap()).unwrap();
    let mut lines: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let target = TempDir::new().unwrap();
    let stores = settings(&target).stores;
    let restore_from = async |lines: &[Value]| {
        let text = lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\n");
        let frame = zstd::encode_all(text.as_bytes(), 0).unwrap();
        fs::write(&file, [magic, &frame[..]].concat()).unwrap();
        restore(&stores, &file).await
    };

    lines[0]["layout"] = json!(999);
    assert!(restore_from(&lines).await.unwrap_err().to_string().contains("newer Hexshard"));

    lines[0]["layout"] = json!(2);
    let players = lines.iter().position(|line| line["table"]["name"] == "players").unwrap();
    let columns = lines[players]["table"]["columns"].as_array_mut().unwrap();
    let added_later = columns.iter().position(|column| column == "session").unwrap();
    columns.truncate(added_later);
    lines[players + 1]["row"].as_array_mut().unwrap().truncate(added_later);
    assert_eq!(restore_from(&lines).await.unwrap().players, 1);
}

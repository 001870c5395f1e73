//! Names that cannot be seen, or that pass for another player's.

use hexshard_protocol::Code;
use serde_json::{Value, json};

use crate::harness::*;
use crate::land::{PASSWORD, registered};

async fn auth(cluster: &Cluster, verb: &str, name: &str) -> ApiResult<Value> {
    cluster.anyone.send(&format!("/api/auth/{verb}"), json!({"name": name, "password": PASSWORD})).await
}

#[tokio::test]
async fn a_name_with_invisible_characters_is_refused() {
    let cluster = Cluster::start().await;
    for name in ["\u{2800}", "Bob\u{180b}", "Bob\u{2800}", "B\u{17b4}ob", "Bob\u{e0001}", "Bob\u{1d173}"] {
        assert_eq!(code(auth(&cluster, "register", name).await), Code::BadRequest, "{name:?}");
    }
}

#[tokio::test]
async fn a_name_that_passes_for_another_is_taken() {
    let cluster = Cluster::start().await;
    for name in ["Admin", "Bill", "Bob", "scope"] {
        cluster.named(name).await;
    }
    let all_cyrillic = "\u{455}\u{441}\u{43e}\u{440}\u{435}";
    for twin in ["\u{410}dmin", "\u{391}DMIN", "Adrnin", "BiII", "\u{412}ob", "B0b", all_cyrillic] {
        assert_eq!(code(auth(&cluster, "register", twin).await), Code::NameTaken, "{twin}");
    }
    let guest = cluster.named("\u{410}dmin").await;
    assert_eq!(guest.api.read("/api/me").await["name"], "\u{410}dmin-5");
    let upgrade = |name| guest.api.send("/api/me/upgrade", json!({"name": name, "password": PASSWORD}));
    assert_eq!(code(upgrade("B\u{43e}b").await), Code::NameTaken);
    upgrade("Carol").await.unwrap();
    assert_eq!(code(auth(&cluster, "register", "\u{421}arol").await), Code::NameTaken);
}

#[tokio::test]
async fn names_in_any_script_are_welcome() {
    let cluster = Cluster::start().await;
    let (persian, pilot) = ("علی\u{200c}رضا", "👩\u{200d}✈\u{fe0f}");
    for name in ["Zoe", "Zoë", "Борис", "Σοφία", "山田 太郎", "Kenji健二", "अनु", persian, pilot]
    {
        assert_eq!(cluster.named(name).await.api.read("/api/me").await["name"], name);
    }
}

/// The rows are rewritten as the first release, which let all these names in, left them.
#[tokio::test]
async fn stored_names_stay_and_are_guarded_but_an_issuers_e_mail_address_goes() {
    let cluster = Cluster::on(embedded_settings).await;
    let stored = ["Admin", "\u{410}dmin", "Bob\u{180b}", "me@example.com", "ann@example.com"];
    let mut players = Vec::new();
    for number in 1..=stored.len() {
        players.push(registered(&cluster, &format!("Old {number}")).await);
    }
    let guest = cluster.guest().await;
    let (folder, settings) = cluster.stop().await;
    let database = rusqlite::Connection::open(settings.stores.data_dir.join("hexshard.db")).unwrap();
    for (name, id) in stored.into_iter().chain(["\u{2800}"]).zip(1..) {
        let rewrite =
            "UPDATE players SET (name, name_key, skeleton, key_skeleton) = (?, ?, NULL, NULL) WHERE id = ?";
        database.execute(rewrite, (name, name.to_lowercase(), id)).unwrap();
    }
    let vouch = "INSERT INTO identities (player_id, issuer, subject) VALUES (5, 'https://id.example', '1')";
    database.execute(vouch, ()).unwrap();
    drop(database);

    let cluster = Cluster::open(folder, settings).await;
    for (name, player) in stored[..4].iter().zip(&players) {
        assert_eq!(auth(&cluster, "login", name).await.unwrap()["player_id"], json!(player.id));
    }
    assert_eq!(code(auth(&cluster, "register", "Adm\u{456}n").await), Code::NameTaken);
    let same_name = json!({"name": "\u{2800}", "password": PASSWORD});
    guest.at(&cluster).api.send("/api/me/upgrade", same_name).await.unwrap();
    assert_eq!(cluster.admin.read("/api/admin/players/p5").await["name"], "Player-5");
}

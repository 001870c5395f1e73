//! The game's art in the asset store.

use hexshard_control::{audit, backup, restore};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::*;

pub(crate) fn file_of(content: &str) -> GameFile {
    GameFile { id: format!("{:x}", Sha256::digest(content)), bytes: content.len() as u64 }
}

pub(crate) async fn upload(cluster: &Cluster, id: &str, content: &'static str) -> ApiResult<GameFile> {
    answer(cluster.admin.request(Method::PUT, &format!("/api/admin/game/files/{id}")).body(content)).await
}

fn with_module(content: &str) -> GameBundle {
    let mut bundle = bundle();
    let art = &mut bundle.manifest.presentation;
    art.files.insert("client.js".into(), file_of(content));
    art.client_module = Some("client.js".into());
    bundle
}

pub(crate) async fn ship(cluster: &Cluster, content: &'static str) -> String {
    let id = upload(cluster, &file_of(content).id, content).await.unwrap().id;
    publish(cluster, &with_module(content)).await.unwrap();
    id
}

pub(crate) async fn fetch(cluster: &Cluster, id: &str, range: Option<&str>) -> reqwest::Response {
    let request = cluster.anyone.request(Method::GET, &format!("/api/game/files/{id}"));
    range.into_iter().fold(request, |request, range| request.header("range", range)).send().await.unwrap()
}

#[tokio::test]
async fn a_game_lists_only_files_that_have_been_uploaded_whole() {
    let cluster = Cluster::start().await;
    let id = file_of("play()").id;
    let missing =
        async || cluster.admin.send("/api/admin/game/files/missing", json!({ "ids": [id] })).await.unwrap();
    assert_eq!(missing().await, json!({ "ids": [id] }));
    let refusal = publish(&cluster, &with_module("play()")).await.unwrap_err();
    assert!(
        refusal.code == Code::BadGame && refusal.message.contains("client.js has not been uploaded"),
        "{refusal}"
    );
    assert_eq!(code(upload(&cluster, &id, "play(").await), Code::FileDamaged);
    assert_eq!(fetch(&cluster, &id, None).await.status(), 404);

    ship(&cluster, "play()").await;
    assert_eq!(missing().await, json!({ "ids": [] }));
    let reply = fetch(&cluster, &id, Some("bytes=0-3")).await;
    assert_eq!(
        (reply.status().as_u16(), reply.headers()["content-type"].as_bytes()),
        (206, &b"text/javascript; charset=utf-8"[..])
    );
    assert_eq!(reply.text().await.unwrap(), "play");

    let mut astray = with_module("play()");
    astray.manifest.presentation.theme.logo = Some("http://127.0.0.1/logo.png".into());
    assert!(publish(&cluster, &astray).await.unwrap_err().message.contains("does not list it"));
    plant_asset(cluster.stores(), &id, None);
    assert_eq!(missing().await, json!({ "ids": [id] }));
    assert!(audit(cluster.stores()).await.unwrap().breaches.join("\n").contains(&id));
}

#[tokio::test]
async fn a_backup_carries_the_art() {
    let cluster = Cluster::start().await;
    let (id, copy) = (ship(&cluster, "play()").await, cluster.folder.path().join("copy"));
    assert_eq!(backup(cluster.stores(), &copy).await.unwrap().assets, 1);
    let folder = TempDir::new().unwrap();
    let settings = settings(&folder);
    restore(&settings.stores, &copy).await.unwrap();
    let restored = Cluster::open(folder, settings).await;
    assert_eq!(fetch(&restored, &id, None).await.text().await.unwrap(), "play()");
    restored.assert_sound().await;
}

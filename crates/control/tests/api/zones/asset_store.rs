//! The asset store: where it is, and how it fares in crashes, audits, backups and restores.

use std::fs;

use hexshard_control::{Control, audit, backup, restore};
use serde_json::json;
use tempfile::TempDir;

use super::Plot;
use super::assets::{counting, png};
use crate::game::files::{fetch, ship, upload};
use crate::harness::*;

#[tokio::test]
async fn the_store_may_be_any_folder_and_a_bad_url_is_refused_without_its_secret() {
    let elsewhere = TempDir::new().unwrap();
    let root = elsewhere.path().display();
    for (place, folder) in [(format!("{root}/plain"), "plain"), (format!("file://{root}/by%20url"), "by url")]
    {
        let plot = Plot::on(Cluster::with(|it| it.stores.assets = Some(place.into())).await, json!({})).await;
        let asset = plot.upload("content").await.unwrap();
        assert_eq!(fs::read(elsewhere.path().join(folder).join(asset.id)).unwrap(), b"content");
    }
    for place in ["s3://key:hunter2@bucket/assets", "s3://key:hunter2/x@bucket", "file://relative/assets"] {
        let mut settings = settings(&elsewhere);
        settings.stores.assets = Some(place.to_owned().into());
        let line = Control::open(settings).await.map(drop).unwrap_err().to_string();
        assert!(line.contains("--assets") && !line.contains("hunter2"), "{line}");
    }
}

#[tokio::test]
async fn what_a_crash_left_in_the_store_is_swept_away() {
    let plot = Plot::new(json!({})).await;
    let (kept, stray) = (plot.upload("kept").await.unwrap().id, "0".repeat(64));
    plant_asset(plot.cluster.stores(), &stray, Some(b"left over"));
    // Only a folder has half-written files.
    if plot.cluster.stores().assets.is_none() {
        plant_asset(plot.cluster.stores(), &format!("{stray}#1"), Some(b"left"));
    }
    let claims = format!("INSERT INTO asset_claims VALUES ('{kept}', 'a', 0), ('{stray}', 'b', 0)");
    execute(plot.cluster.stores(), &claims).await.unwrap();
    until("the stray content is gone", async || plot.stored() == [&*kept]).await;
}

#[tokio::test]
async fn a_backup_carries_the_assets_and_a_failed_restore_leaves_none() {
    let plot = Plot::new(json!({})).await;
    let file = counting(6_000_000);
    let (large, image) =
        (plot.upload(file.clone()).await.unwrap().id, plot.upload(png(8, 8)).await.unwrap().id);
    plot.patch(&plot.owner, json!({"textures": {"1": image}})).await.unwrap();
    let (copy, cut) = (plot.cluster.folder.path().join("copy"), plot.cluster.folder.path().join("cut"));
    assert_eq!(backup(plot.cluster.stores(), &copy).await.unwrap().assets, 2);

    let folder = TempDir::new().unwrap();
    let (settings, bytes) = (settings(&folder), fs::read(&copy).unwrap());
    fs::write(&cut, &bytes[..bytes.len() - 2]).unwrap();
    restore(&settings.stores, &cut).await.unwrap_err();
    assert_eq!(stored_assets(&settings.stores), [""; 0]);

    assert_eq!(restore(&settings.stores, &copy).await.unwrap().assets, 2);
    let cluster = Cluster::open(folder, settings).await;
    let restored = Plot { owner: plot.owner.at(&cluster), zone: plot.zone, cluster };
    assert!(restored.download(&restored.owner.api, &large, &[]).await.bytes().await.unwrap() == file);
    restored.cluster.assert_sound().await;
}

#[tokio::test]
async fn backups_taken_while_assets_come_and_go_restore_to_a_clean_audit() {
    let plot = Plot::new(json!({})).await;
    // Slow to copy, which gives the others time to go.
    plot.upload(counting(2_000_000)).await.unwrap();
    let (stores, copy) = (plot.cluster.stores().clone(), plot.cluster.folder.path().join("copy"));
    let churn = async {
        for side in (1..=2048).cycle() {
            let image = plot.upload(png(side, 1)).await.unwrap().id;
            for textures in [json!({"1": image}), json!({})] {
                plot.patch(&plot.owner, json!({"textures": textures})).await.unwrap();
            }
            plot.discard(&image).await.unwrap();
        }
    };
    let copies = async {
        for _ in 0..4 {
            let folder = TempDir::new().unwrap();
            plot.cluster.assert_sound().await;
            backup(&stores, &copy).await.unwrap();
            restore(&settings(&folder).stores, &copy).await.unwrap();
            let report = audit(&settings(&folder).stores).await.unwrap();
            assert!(report.is_clean(), "{report}");
        }
    };
    tokio::select! { () = churn => {}, () = copies => {} }
}

#[tokio::test]
async fn the_audit_finds_lost_and_changed_content_and_an_upload_mends_it() {
    let plot = Plot::new(json!({})).await;
    let (stores, copy) = (plot.cluster.stores(), plot.cluster.folder.path().join("copy"));
    let id = plot.upload(png(8, 8)).await.unwrap().id;
    plot.patch(&plot.owner, json!({"textures": {"1": id}})).await.unwrap();
    let breaches = async || audit(stores).await.unwrap().breaches.join("\n");

    plant_asset(stores, &id, Some(&png(9, 9)));
    assert!(breaches().await.contains("does not match its id"));
    assert!(backup(stores, &copy).await.unwrap_err().to_string().contains(&id));
    plant_asset(stores, &id, None);
    assert!(breaches().await.contains("not in the asset store"));
    assert!(backup(stores, &copy).await.is_err() && !copy.exists());
    plot.upload(png(8, 8)).await.unwrap();
    assert_eq!(breaches().await, "");

    execute(plot.cluster.stores(), "UPDATE zone_assets SET bytes = 1, image = NULL").await.unwrap();
    let found = breaches().await;
    assert!(found.contains("counts 1 bytes") && found.contains("not one of its images"), "{found}");
}

#[tokio::test]
async fn a_zone_asset_is_not_served_as_art_and_neither_takes_shared_content_with_it() {
    let plot = Plot::new(json!({})).await;
    let (secret, shared) = (plot.upload("secret").await.unwrap().id, plot.upload("both").await.unwrap().id);
    assert_eq!(fetch(&plot.cluster, &secret, None).await.status(), 404);
    ship(&plot.cluster, "both").await;
    plot.discard(&shared).await.unwrap();
    assert_eq!(fetch(&plot.cluster, &shared, None).await.text().await.unwrap(), "both");

    let (dropped, current) = (ship(&plot.cluster, "dropped").await, ship(&plot.cluster, "current").await);
    upload(&plot.cluster, &secret, "secret").await.unwrap();
    let age =
        "UPDATE game_records SET number = number - 3601000 WHERE sort = 'file' AND number < 9000000000000000";
    execute(plot.cluster.stores(), age).await.unwrap();
    let mut kept = [secret, current];
    kept.sort();
    until("the unused files are swept", async || plot.stored() == kept).await;
    assert_eq!(fetch(&plot.cluster, &dropped, None).await.status(), 404);
    plot.cluster.assert_sound().await;
}

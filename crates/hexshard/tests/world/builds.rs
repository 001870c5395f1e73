//! `hexshard import` and `export`.

use std::collections::BTreeMap;
use std::fs;

use hexshard_builds::write_vox;
use hexshard_testbed::{Cluster, Setup};
use hexshard_world::{Block, BlockPos, Chunk};
use serde_json::json;

use crate::scene::*;

/// Three cells of gold, from the origin upwards.
fn write_pillar(setup: &Setup, name: &str) -> Vec<u8> {
    let mut chunk = Chunk::filled(Block::UNEDITED);
    (0..3).for_each(|y| chunk.set(BlockPos::new(0, y, 0), Block::GOLD));
    let file = write_vox(&BTreeMap::from([(Default::default(), chunk)]));
    fs::write(setup.path(name), &file).unwrap();
    file
}

#[tokio::test]
async fn a_player_inside_sees_an_import_arrive_and_an_export_gives_it_back() {
    let cluster = Cluster::serve(setup()).await;
    let (owner, zone) = owned_zone(&cluster, json!({ "settings": { "spawn": [5, 0, 5] } })).await;
    let (visitor, zone) = (cluster.player("Visitor", zone).await, zone.to_string());
    let (pillar, token) = (write_pillar(&cluster.setup, "pillar.vox"), owner.tokens().await.token);
    let run = async |arguments: &[&str]| {
        let mut process =
            cluster.setup.spawn(&[arguments, &["--zone", &zone, "--url", &cluster.url]].concat());
        process.succeeds().await;
        process.stdout()
    };

    let said = run(&["import", "pillar.vox"]).await;
    assert_eq!(said, format!("imported 3 blocks into {zone}, from 0,0,0 to 0,2,0; it now holds 3\n"));
    visitor.sees_block(BlockPos::new(0, 2, 0), Block::GOLD).await;
    run(&["export", "out.vox"]).await;
    assert_eq!(fs::read(cluster.setup.path("out.vox")).unwrap(), pillar);

    run(&["import", "out.vox", "--at", "7,1,8", "--token", &token]).await;
    visitor.sees_block(BlockPos::new(7, 3, 8), Block::GOLD).await;
    run(&["export", "out.vox", "--token", &token]).await;
    assert_ne!(fs::read(cluster.setup.path("out.vox")).unwrap(), pillar);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn an_import_or_export_that_cannot_work_says_why_and_harms_no_file() {
    let cluster = Cluster::serve(setup().with("file_bytes", 100_000)).await;
    let zone = owned_zone(&cluster, json!({})).await.1.to_string();
    let (setup, stranger) = (&cluster.setup, cluster.account("Stranger").await.tokens().await.token);
    let pillar = write_pillar(setup, "pillar.vox");
    fs::write(setup.path("notes.txt"), "notes").unwrap();
    fs::write(setup.path("large.vox"), vec![0; 20 << 20]).unwrap();
    for (arguments, cause) in [
        (&["import", "absent.vox"][..], "cannot read absent.vox"),
        (&["import", "."], "not a file"),
        (&["import", "notes.txt"], "not a .vox file"),
        (&["import", "large.vox"], "limit of 100000 bytes"),
        (&["import", "large.vox", "--admin-key", "wrong"], "admin key"),
        (&["import", "pillar.vox", "--at", "-1,0,0"], "does not fit"),
        (&["import", "pillar.vox", "--token", &stranger], "build_anywhere"),
        (&["export", "pillar.vox"], "holds no blocks"),
        (&["export", "notes.txt"], "left alone"),
        (&["export", "absent/out.vox"], "cannot write absent/out.vox"),
    ] {
        fails_with_one_line(setup, &[arguments, &["--zone", &zone, "--url", &cluster.url]].concat(), cause)
            .await;
    }
    assert_eq!(fs::read(setup.path("pillar.vox")).unwrap(), pillar);
    assert_eq!(fs::read(setup.path("notes.txt")).unwrap(), b"notes");
}

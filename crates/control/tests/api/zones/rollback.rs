//! Rolling back a player's edits: the preview, the rollback and its undoing.

use hexshard_protocol::api::{BlockType, ControlEvent};

use super::building::{placed, with_block_limit};
use super::*;
use crate::harness::{code, execute, until};

async fn roll_back(plot: &Plot, player: Hold) -> Value {
    plot.owner.api.send(&plot.path("/rollback"), json!({"player_id": player.player_id})).await.unwrap()
}

async fn preview(plot: &Plot, player: Hold) -> Value {
    plot.owner.api.read(&plot.path(&format!("/rollback?player_id={}", player.player_id))).await
}

async fn undo(plot: &Plot, by: &Player, rollback: &Value) -> ApiResult<Value> {
    by.api.send(&plot.path(&format!("/rollbacks/{}/undo", rollback["id"])), json!({})).await
}

async fn play(server: &mut Server, edits: &[(Hold, i32, Block)]) {
    for &(player, x, block) in edits {
        server.act(set(player, cell(x), block)).await.unwrap();
    }
}

#[tokio::test]
async fn a_rollback_undoes_one_players_edits_and_spares_later_ones() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    for (player, x, block) in [
        (ann, 0, Block::GOLD),
        (eve, 0, Block::AIR),
        (ann, 1, Block::GOLD),
        (eve, 1, Block::AIR),
        (eve, 1, Block::DIRT),
        (eve, 2, Block::DIRT),
        (eve, 3, Block::DIRT),
        (ann, 3, Block::AIR),
        (ann, 3, Block::DIRT),
    ] {
        server.act(set(player, cell(x), block)).await.unwrap();
    }
    let mut events = server.events().await;
    assert_eq!(
        roll_back(&plot, eve).await,
        json!({"id": 10, "changed": 3, "over_limit": 0, "block_count": 3})
    );
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: server.id }));
    assert_eq!(server.sync(&[], 9).await.log.entries[0].edits.len(), 3);
    let ann = Some(ann.player_id);
    for (x, expected) in
        (0..).zip([(Block::GOLD, ann), (Block::GOLD, ann), (Block::AIR, None), (Block::DIRT, ann)])
    {
        assert_eq!(placed(&plot, x).await, expected, "cell {x}");
    }
    assert_eq!(roll_back(&plot, eve).await["changed"], 0);
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn a_rollback_keeps_to_the_block_limit() {
    let plot = with_block_limit(2).await;
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    let (gold, air) = (Block::GOLD, Block::AIR);
    for (player, x, block) in
        [(ann, 0, gold), (ann, 1, gold), (eve, 0, air), (eve, 1, air), (eve, 2, gold), (ann, 3, gold)]
    {
        server.act(set(player, cell(x), block)).await.unwrap();
    }
    assert_eq!(
        roll_back(&plot, eve).await,
        json!({"id": 7, "changed": 2, "over_limit": 1, "block_count": 2})
    );
}

#[tokio::test]
async fn a_rollback_goes_back_only_as_far_as_asked() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let mut server = plot.server().await;
    let [eve] = plot.cluster.fill(&server).await;
    server.act(set(eve, cell(0), Block::GOLD)).await.unwrap();
    execute(plot.cluster.stores(), "UPDATE zone_log SET at = at - 2 * 3600 * 1000").await.unwrap();
    server.act(set(eve, cell(1), Block::GOLD)).await.unwrap();
    assert_eq!(roll_back(&plot, eve).await["changed"], 1);
    assert_eq!(placed(&plot, 0).await, (Block::GOLD, Some(eve.player_id)));
    let path = plot.path("/rollback");
    let further = async |minutes| {
        plot.owner.api.send(&path, json!({"player_id": eve.player_id, "minutes": minutes})).await
    };
    assert_eq!(code(further(0).await), Code::BadRequest);
    assert_eq!(further(180).await.unwrap()["block_count"], 0);
}

#[tokio::test]
async fn a_preview_gives_the_rollbacks_counts_and_changes_nothing() {
    let plot = with_block_limit(2).await;
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    let (gold, air) = (Block::GOLD, Block::AIR);
    let edits =
        [(ann, 0, gold), (ann, 1, gold), (eve, 0, air), (eve, 1, air), (eve, 2, gold), (ann, 3, gold)];
    play(&mut server, &edits).await;
    assert_eq!(preview(&plot, eve).await, json!({"changed": 2, "over_limit": 1, "block_count": 2}));
    assert_eq!(server.sync(&[], 0).await.log.head, 6);
    assert_eq!(placed(&plot, 2).await, (gold, Some(eve.player_id)));
    assert_eq!(plot.owner.api.read(&plot.path("/rollbacks")).await["rollbacks"], json!([]));
    assert_eq!(roll_back(&plot, eve).await["changed"], 2);
}

#[tokio::test]
async fn an_undo_brings_back_the_edits_with_their_placer_and_spares_what_was_built_since() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    let (gold, dirt, air) = (Block::GOLD, Block::DIRT, Block::AIR);
    play(&mut server, &[(ann, 0, gold), (ann, 1, gold), (ann, 2, gold)]).await;
    play(&mut server, &[(eve, 0, dirt), (eve, 1, air), (eve, 2, air), (eve, 3, dirt), (eve, 4, dirt)]).await;
    let rollback = roll_back(&plot, eve).await;
    // Ann lays one of her blocks afresh, and builds where one of Eve's stood.
    play(&mut server, &[(ann, 2, air), (ann, 2, gold), (ann, 3, gold)]).await;

    let mut events = server.events().await;
    let undone = undo(&plot, &plot.owner, &rollback).await.unwrap();
    assert_eq!(undone, json!({"changed": 3, "changed_since": 2, "over_limit": 0, "block_count": 4}));
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: server.id }));
    let (anns, eves) = ((gold, Some(ann.player_id)), (dirt, Some(eve.player_id)));
    for (x, expected) in (0..).zip([eves, (air, None), anns, anns, eves]) {
        assert_eq!(placed(&plot, x).await, expected, "cell {x}");
    }
    assert_eq!(undo(&plot, &plot.owner, &rollback).await.unwrap()["changed"], 0);
    let listed = plot.owner.api.read(&plot.path("/rollbacks")).await["rollbacks"][0].take();
    assert_eq!(
        json!([listed["id"], listed["player"]["player_id"], listed["changed"], listed["can_undo"]]),
        json!([rollback["id"], eve.player_id, 5, false])
    );

    // An undo is not final either.
    assert_eq!(roll_back(&plot, eve).await["changed"], 3);
    assert_eq!((placed(&plot, 0).await, placed(&plot, 1).await), (anns, anns));
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn an_undo_outlives_the_log_and_a_backup_and_keeps_what_finds_no_room() {
    let cluster = Cluster::with(|it| (it.limits.log_tail, it.tiers[0].block_limit) = (3, 3)).await;
    let plot = Plot::on(cluster, json!({"everyone_builds": true})).await;
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    let (gold, dirt, air) = (Block::GOLD, Block::DIRT, Block::AIR);
    play(&mut server, &[(eve, 0, dirt), (eve, 1, dirt), (eve, 2, dirt)]).await;
    let rollback = roll_back(&plot, eve).await;
    play(&mut server, &[(ann, 0, gold), (ann, 8, gold), (ann, 9, gold), (ann, 9, air)]).await;
    assert!(preview(&plot, eve).await["log_begins_at"].is_string());

    let file = plot.cluster.folder.path().join("backup");
    hexshard_control::backup(plot.cluster.stores(), &file).await.unwrap();
    let cluster = crate::storage::restored(&file).await;
    let plot = Plot { owner: plot.owner.at(&cluster), zone: plot.zone, cluster };
    let undone = undo(&plot, &plot.owner, &rollback).await.unwrap();
    assert_eq!(undone, json!({"changed": 1, "changed_since": 1, "over_limit": 1, "block_count": 3}));
    let mut server = plot.server().await;
    let owner = server.admit(&plot.owner).await;
    play(&mut server, &[(owner, 8, air)]).await;
    assert_eq!(undo(&plot, &plot.owner, &rollback).await.unwrap()["changed"], 1);
    for (x, block) in (0..).zip([gold, dirt, dirt]) {
        assert_eq!(placed(&plot, x).await.0, block, "cell {x}");
    }
}

#[tokio::test]
async fn nobody_undoes_their_own_rollback_or_one_that_the_zone_never_had() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let (mut server, moderator) = (plot.server().await, plot.member(&["moderator"]).await);
    let rogue = server.admit(&moderator).await;
    play(&mut server, &[(rogue, 0, Block::DIRT)]).await;
    let rollback = roll_back(&plot, rogue).await;
    assert_eq!(code(undo(&plot, &moderator, &rollback).await), Code::Forbidden);
    assert_eq!(code(undo(&plot, &plot.owner, &json!({"id": 1})).await), Code::NotFound);
}

#[tokio::test]
async fn a_player_cannot_escape_a_rollback_by_deleting_their_account() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let (mut server, vandal) = (plot.server().await, plot.cluster.guest().await);
    let eve = server.admit(&vandal).await;
    play(&mut server, &[(eve, 0, Block::DIRT)]).await;
    call(&vandal.api, Method::DELETE, "/api/me", json!({})).await.unwrap();
    assert_eq!(roll_back(&plot, eve).await["changed"], 1);
    let nobody = plot.owner.api.send(&plot.path("/rollback"), json!({"player_id": "p999"})).await;
    assert_eq!(code(nobody), Code::NotFound);
}

#[tokio::test]
async fn a_rollback_is_forgotten_after_thirty_days() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    play(&mut server, &[(ann, 0, Block::DIRT), (eve, 1, Block::DIRT)]).await;
    let (older, newer) = (roll_back(&plot, ann).await, roll_back(&plot, eve).await);
    // They become 31 and 29 days old.
    let age = format!(
        "UPDATE zone_rollbacks SET at = at - CASE id WHEN {} THEN 2678400000 ELSE 2505600000 END",
        older["id"]
    );
    execute(plot.cluster.stores(), &age).await.unwrap();
    let listed = async || plot.owner.api.read(&plot.path("/rollbacks")).await["pagination"]["total"].take();
    until("one is forgotten", async || listed().await != 2).await;
    assert_eq!(code(undo(&plot, &plot.owner, &older).await), Code::NotFound);
    assert_eq!(undo(&plot, &plot.owner, &newer).await.unwrap()["changed"], 1);
}

#[tokio::test]
async fn a_door_that_a_visitor_has_opened_is_still_its_placers_and_goes_with_their_rollback() {
    let plot = Plot::new(json!({"everyone_builds": true})).await;
    let (shut, open, mut game) = (Block(150), Block(154), crate::game::bundle());
    let (name, colour, shape) = ("door".into(), "#123456".into(), hexshard_world::Shape::Door);
    game.manifest.blocks.push(BlockType {
        id: shut,
        name,
        colour,
        solid: true,
        shape,
        ..BlockType::default()
    });
    crate::game::publish(&plot.cluster, &game).await.unwrap();
    let mut server = plot.server().await;
    let [ann, eve] = plot.cluster.fill(&server).await;
    play(&mut server, &[(eve, 0, shut)]).await;
    let operations = vec![Operation::SetCellForZone { cell: cell(0), block: open, expect: Some(shut) }];
    server.act(Action { operations, ..set(ann, cell(0), open) }).await.unwrap();
    assert_eq!(placed(&plot, 0).await, (open, Some(eve.player_id)));
    assert_eq!(roll_back(&plot, ann).await["changed"], 0);
    assert_eq!(roll_back(&plot, eve).await["changed"], 1);
    assert_eq!(placed(&plot, 0).await, (Block::AIR, None));
}

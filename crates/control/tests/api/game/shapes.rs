//! Shaped blocks, whose variants have ids of their own and are all one item.

use hexshard_world::Shape;

use super::*;

const STEPS: Block = Block(110);
/// The variant that rises towards -x.
const TURNED: Block = Block(112);

fn with_block(name: &str, id: Block, shape: Shape) -> GameBundle {
    let (mut game, name, colour) = (bundle(), name.into(), "#123456".into());
    game.manifest.blocks.push(BlockType { id, name, colour, solid: true, shape, ..BlockType::default() });
    game
}

#[tokio::test]
async fn a_stored_id_keeps_its_shape_and_no_other_block_takes_a_variants() {
    let cluster = Cluster::start().await;
    let refused = async |game: GameBundle, cause: &str| {
        let refusal = publish(&cluster, &game).await.unwrap_err();
        assert!(refusal.code == Code::BadGame && refusal.message.contains(cause), "{cause}: {refusal}");
    };
    refused(with_block("gate", Block(195), Shape::Door), "gate:5 shares id 200").await;
    refused(with_block("gate", Block(32_761), Shape::Door), "gate:7 needs an id from 100 to 32767").await;
    publish(&cluster, &with_block("steps", STEPS, Shape::Stairs)).await.unwrap();
    let mut game = bundle();
    game.manifest.blocks[12].shape = Shape::Slab;
    refused(game, "ore has had the shape cube, and cannot change to slab").await;

    // All of it holds after the game has dropped the block.
    for changed in [true, false] {
        refused(with_block("steps", STEPS, Shape::Panel), "has had the shape stairs").await;
        refused(with_block("steps", STEPS, Shape::Cube), "has had the shape stairs").await;
        refused(with_block("tile", TURNED, Shape::Cube), "id 112 has belonged to the block or item steps:2")
            .await;
        assert_eq!(publish(&cluster, &bundle()).await.unwrap().changed, changed);
    }
    publish(&cluster, &with_block("steps", STEPS, Shape::Stairs)).await.unwrap();
}

#[tokio::test]
async fn a_variant_is_built_exported_imported_and_dug_as_its_blocks_item() {
    let cluster = Cluster::start().await;
    publish(&cluster, &with_block("steps", STEPS, Shape::Stairs)).await.unwrap();
    let mut home = cluster.server(HOME).await;
    let [ann] = cluster.fill(&home).await;
    let set = |x, block, expect| Operation::SetCell { cell: above_ground(x), block, expect: Some(expect) };
    let issue = |block: Block, change| Operation::Issue { item: block.into(), change };
    assert_eq!(home.act(action_of([set(1, Block(114), Block::AIR)])).await, Err(Code::UnknownBlock));
    home.act(action_of([set(1, TURNED, Block::AIR), issue(TURNED, 1)])).await.unwrap();
    cluster.assert_sound().await;

    publish(&cluster, &bundle()).await.unwrap();
    let export = cluster.admin.request(Method::GET, &format!("/api/zones/{HOME}/export"));
    let file = export.send().await.unwrap().bytes().await.unwrap();
    let import = cluster.admin.request(Method::POST, &format!("/api/zones/{HOME}/import?at=5,{GROUND},0"));
    assert_eq!(answer::<Imported>(import.body(file)).await.unwrap().changed, 1);
    cluster.assert_sound().await;

    let game: PublishedGame = cluster.servers.get("/api/game/bundle").await.unwrap();
    let gain = Operation::ChangeItems { player: ann, item: game.bundle.manifest.item_of(TURNED), change: 1 };
    home.act(action(ann, [set(5, Block::AIR, TURNED), issue(TURNED, -1), gain, issue(STEPS, 1)]))
        .await
        .unwrap();
    assert_eq!(cluster.carried(ann.player_id, STEPS).await, 1);
    cluster.assert_sound().await;
}

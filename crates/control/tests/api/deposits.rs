//! Concealed deposits, which no caller learns of until an edit bares them.

use hexshard_control::{backup, restore};
use hexshard_protocol::api::*;
use hexshard_protocol::{Code, WorldId, ZoneId};
use hexshard_world::{
    Block, BlockPos, Chunk, Deposit, Hex, LandRules, Landscape, NoiseLayer, Scatter, Shape, Terrain,
};
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::game::{action_of, bundle, publish};
use crate::harness::*;

/// In the stone, and as deep as the deposits lie.
pub(crate) const DEEP: i32 = GROUND - 10;

/// With 16 layers of them, a cell is gold in all but one world of ten billion. With one, half of them are.
pub(crate) fn rules(layers: usize) -> LandRules {
    let (radius, spacing) = if layers == 1 { (2, 6) } else { (32, 65) };
    let scatter = Scatter { spacing, chance: 100, biomes: Vec::new() };
    let gold = Deposit { block: Block::GOLD, radius, depth: 1, thickness: 16, scatter, concealed: true };
    LandRules { height: GROUND as u32, deposits: vec![gold; layers], ..LandRules::default() }
}

fn land(rules: LandRules) -> Terrain {
    Terrain::Layered { seed: 7, rules: Landscape::new(rules).unwrap() }
}

pub(crate) async fn world_of(rules: LandRules) -> (Cluster, Server) {
    let cluster = Cluster::with(|settings| settings.first_world.terrain = Some(land(rules))).await;
    let server = cluster.server(HOME).await;
    (cluster, server)
}

/// As a script sets a block.
pub(crate) fn set(cell: BlockPos, was: Block, block: Block) -> Action {
    let mut action = action_of([Operation::SetCell { cell, block, expect: Some(was) }]);
    let changes = [(block, 1), (was, -1)].into_iter().filter(|(block, _)| block.is_solid());
    action.operations.extend(changes.map(|(block, change)| Operation::Issue { item: block.into(), change }));
    action
}

pub(crate) async fn served(api: &Api, zone: ZoneId, cell: BlockPos) -> Chunk {
    let ask = api.request(Method::POST, &format!("/api/zones/{zone}/chunks"));
    let body = ask.json(&json!({"chunks": [cell.chunk()]})).send().await.unwrap().bytes().await.unwrap();
    Chunk::decode(&ServedChunk::decode_all(&body).unwrap()[0].data).unwrap()
}

/// In the cell's chunk, in order.
pub(crate) async fn gold_near(cluster: &Cluster, zone: ZoneId, cell: BlockPos) -> Vec<BlockPos> {
    let chunk = served(&cluster.servers, zone, cell).await;
    let cells = chunk.cells_other_than(Block::AIR, cell.chunk());
    sorted(cells.filter(|&(_, block)| block == Block::GOLD).map(|(cell, _)| cell))
}

pub(crate) fn sorted(cells: impl IntoIterator<Item = BlockPos>) -> Vec<BlockPos> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_unstable();
    cells
}

/// As an operator does.
async fn clear(cluster: &Cluster, zone: ZoneId, cells: impl Iterator<Item = BlockPos>) {
    let blocks = Vec::from_iter(cells.map(|BlockPos { x, y, z }| PlacedBlock { x, y, z, block: Block::AIR }));
    cluster.admin.send(&format!("/api/admin/zones/{zone}/blocks"), json!({"blocks": blocks})).await.unwrap();
}

#[tokio::test]
async fn no_route_shows_a_deposit_until_an_edit_bares_it_and_then_only_those_faces() {
    let (cluster, mut home) = world_of(rules(16)).await;
    let (ann, hole) = (cluster.guest().await, BlockPos::new(5, DEEP, 5));
    let barren = land(rules(0)).chunk(hole.chunk());
    let world: World = ann.api.get("/api/worlds/w1").await.unwrap();
    assert!(world.terrain.chunk(hole.chunk()) == barren, "the seed and the rules make no gold");
    assert!(served(&ann.api, HOME, hole).await == barren);
    let list: BlockList =
        ann.api.get("/api/zones/w1_0_0/blocks?chunk_x=0&chunk_y=0&chunk_z=0").await.unwrap();
    assert!(!list.blocks.is_empty() && list.blocks.iter().all(|placed| placed.block != Block::GOLD));

    // Nor does an edit that is refused, that leaves every face covered, or that guesses right.
    let mut refused = set(hole, Block::STONE, Block::AIR);
    refused.operations.extend(set(above_ground(0), Block::BRICK, Block::AIR).operations);
    assert_eq!(home.act(refused).await, Err(Code::CellEmpty));
    assert_eq!(home.act(set(hole, Block::GOLD, Block::AIR)).await, Err(Code::CellOccupied));
    home.act(set(BlockPos::new(20, DEEP, 20), Block::STONE, Block::BRICK)).await.unwrap();
    assert_eq!(gold_near(&cluster, HOME, hole).await, []);

    // The refused edit has not spent the hole's own gold.
    let beside = BlockPos { x: 6, ..hole };
    let committed = home.commit(&[set(beside, Block::STONE, Block::AIR)]).await.unwrap();
    let edits = &committed.log.entries.last().unwrap().edits;
    assert_eq!(sorted(edits[1..].iter().map(|edit| edit.cell)), sorted(beside.face_neighbours()));
    assert_eq!(gold_near(&cluster, HOME, hole).await, sorted(beside.face_neighbours()));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_cell_gives_its_deposit_once_though_the_rock_is_put_back() {
    let (cluster, mut home) = world_of(rules(16)).await;
    let (hole, ore) = (BlockPos::new(31, DEEP, 5), BlockPos::new(32, DEEP, 5));
    home.act(set(hole, Block::STONE, Block::AIR)).await.unwrap();
    assert_eq!(gold_near(&cluster, HOME, ore).await, [ore], "it is revealed in the next chunk too");
    home.act(set(ore, Block::GOLD, Block::STONE)).await.unwrap();
    home.act(set(hole, Block::AIR, Block::STONE)).await.unwrap();
    assert_eq!(home.load().await.block_count, 5, "rock that is put back counts as no edit");
    cluster.assert_sound().await;

    for cell in [hole, ore] {
        home.act(set(cell, Block::STONE, Block::AIR)).await.unwrap();
        home.act(set(cell, Block::AIR, Block::STONE)).await.unwrap();
        for spent in [hole, ore] {
            assert_eq!(served(&cluster.servers, HOME, spent).await.get(spent), Block::STONE);
        }
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn any_block_but_an_opaque_cube_bares_its_neighbours() {
    let (cluster, mut home) = world_of(rules(16)).await;
    let mut game = bundle();
    let plain = game.manifest.blocks.pop().unwrap();
    let named = |id: u16| BlockType { id: Block(id), name: format!("block_{id}"), ..plain.clone() };
    game.manifest.blocks.extend([
        named(101),
        BlockType { see_through: true, ..named(102) },
        BlockType { shape: Shape::Slab, ..named(103) },
        BlockType { nature: Some(hexshard_world::Nature::Passable), ..named(105) },
    ]);
    publish(&cluster, &game).await.unwrap();
    for (x, block, gold) in [(2, 101, 0), (6, 102, 6), (10, 103, 12), (14, 105, 18), (18, Block::WATER.0, 24)]
    {
        let cell = BlockPos::new(x, DEEP, 5);
        home.act(set(cell, Block::STONE, Block(block))).await.unwrap();
        assert_eq!(gold_near(&cluster, HOME, cell).await.len(), gold, "block {block}");
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn an_edit_that_has_not_heard_of_a_deposit_takes_it_as_rock_unless_a_player_asked_for_it() {
    let (cluster, mut home) = world_of(rules(16)).await;
    let [ann] = cluster.fill(&home).await;
    let at = |x| BlockPos::new(x, DEEP, 5);
    let blast = |x| set(at(x), Block::STONE, Block::AIR);
    let actions = [blast(5), blast(6), keyed("request", dig(ann, at(7), Block::STONE))];
    let outcomes = home.commit(&actions).await.unwrap().outcomes;
    assert!(matches!(outcomes[1], Outcome::Applied { .. }), "{outcomes:?}");
    assert!(matches!(&outcomes[2], Outcome::Refused(refusal) if refusal.code == Code::CellOccupied));
    home.act(keyed("again", dig(ann, at(7), Block::GOLD))).await.unwrap();
    cluster.assert_sound().await;
}

#[tokio::test]
async fn the_block_limit_tells_nothing_of_a_deposit() {
    let cluster = Cluster::with(|settings| {
        (settings.first_world.terrain, settings.limits.hex_blocks) = (Some(land(rules(16))), 1);
    })
    .await;
    let (mut home, hole) = (cluster.server(HOME).await, BlockPos::new(5, DEEP, 5));
    home.act(set(hole, Block::STONE, Block::AIR)).await.unwrap();
    assert_eq!(gold_near(&cluster, HOME, hole).await.len(), 6);
    assert_eq!(home.act(set(above_ground(0), Block::AIR, Block::BRICK)).await, Err(Code::BlockLimit));
}

#[tokio::test]
async fn no_deposit_lies_where_the_next_hex_could_bare_it() {
    let (cluster, mut home) = world_of(rules(16)).await;
    // The hex's last cells are at 221.
    let at = |x| BlockPos::new(x, DEEP, 5);
    cluster.server(EAST).await.act(set(at(222), Block::STONE, Block::AIR)).await.unwrap();
    assert_eq!(gold_near(&cluster, HOME, at(222)).await, [at(223)]);
    home.act(set(at(220), Block::STONE, Block::AIR)).await.unwrap();
    let gold = gold_near(&cluster, HOME, at(222)).await;
    assert!(gold.contains(&at(219)) && !gold.contains(&at(221)), "{gold:?}");
    cluster.assert_sound().await;
}

#[tokio::test]
async fn no_deposit_lies_where_the_terrain_leaves_it_bare_or_shows_another() {
    let mut rules = rules(16);
    rules.layers.push(NoiseLayer { scale: 8, amplitude: 12, ridged: false });
    let scatter = Scatter { spacing: 8, chance: 100, biomes: Vec::new() };
    rules.deposits.push(Deposit {
        block: Block::SLATE,
        radius: 2,
        depth: 0,
        thickness: 9,
        scatter,
        concealed: false,
    });
    rules.deposits.remove(0);
    let (terrain, (cluster, _home)) = (land(rules.clone()), world_of(rules).await);
    let columns = (0..256).map(|n| (n % 16 * 2, n / 16 * 2));
    let shafts = columns.flat_map(|(x, z)| (0..32).map(move |y| BlockPos::new(x, y, z)));
    clear(&cluster, HOME, shafts).await;

    let gold = gold_near(&cluster, HOME, BlockPos::default()).await;
    assert!(gold.len() > 500, "{}", gold.len());
    for cell in gold {
        assert_ne!(terrain.block_at(cell), Block::SLATE);
        assert!(cell.face_neighbours().iter().all(|&beside| terrain.block_at(beside).is_solid()), "{cell:?}");
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn worlds_of_one_seed_differ_in_their_deposits_and_a_backup_keeps_them() {
    let (cluster, _home) = world_of(rules(1)).await;
    let twin = json!({"name": "Twin", "terrain": land(rules(1))});
    cluster.admin.post::<Value>("/api/admin/worlds", twin).await.unwrap();
    let (file, folder) = (cluster.folder.path().join("backup"), TempDir::new().unwrap());
    backup(cluster.stores(), &file).await.unwrap();
    let settings = settings(&folder);
    restore(&settings.stores, &file).await.unwrap();
    let restored = Cluster::open(folder, settings).await;

    let survey = async |cluster: &Cluster, zone| {
        clear(cluster, zone, (0..1024).map(|n| BlockPos::new(n % 32, DEEP, n / 32))).await;
        gold_near(cluster, zone, BlockPos::default()).await
    };
    let gold = survey(&cluster, HOME).await;
    assert!((500..1500).contains(&gold.len()), "{}", gold.len());
    assert_eq!(survey(&restored, HOME).await, gold);
    assert_ne!(survey(&cluster, ZoneId::Hex(WorldId(2), Hex::default())).await, gold);
}

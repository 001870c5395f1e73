//! Tiles of distant land.

use hexshard_protocol::Code;
use hexshard_protocol::api::{HorizonTile, World};
use hexshard_world::{Block, BlockPos, Deposit, LandRules, Landscape, NoiseLayer, Scatter, Terrain};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::harness::*;

async fn world_of(cluster: &Cluster, terrain: &Terrain) -> World {
    let name = format!("Far {}", cluster.anyone.read("/api/worlds").await["pagination"]["total"]);
    let world = json!({"name": name, "hex_radius": 256, "rings": 2, "terrain": terrain});
    cluster.admin.post("/api/admin/worlds", world).await.unwrap()
}

/// Lakes and hills, with slate that shows and gold that is concealed just under the grass.
fn layered() -> Terrain {
    let scatter = Scatter { spacing: 12, chance: 100, biomes: Vec::new() };
    let slate = Deposit { block: Block::SLATE, radius: 4, depth: 0, thickness: 2, scatter, concealed: false };
    let gold = Deposit { block: Block::GOLD, depth: 1, concealed: true, ..slate.clone() };
    let rules = LandRules {
        water_level: 38,
        water_depth: 9,
        layers: vec![NoiseLayer { scale: 64, amplitude: 20, ridged: false }],
        deposits: vec![slate, gold],
        ..LandRules::default()
    };
    Terrain::Layered { seed: 7, rules: Landscape::new(rules).unwrap() }
}

#[tokio::test]
async fn a_tile_shows_the_top_of_the_ground_or_its_water_for_every_generator() {
    let cluster = Cluster::start().await;
    for (terrain, tops) in [
        (Terrain::Flat { height: 255 }, vec![Block::GRASS]),
        (Terrain::Hills { seed: 7 }, vec![Block::GRASS, Block::SAND, Block::WATER]),
        (layered(), vec![Block::GRASS, Block::SLATE, Block::WATER]),
    ] {
        let world = world_of(&cluster, &terrain).await.id;
        let tile: HorizonTile =
            cluster.anyone.get(&format!("/api/worlds/{world}/horizon/6/-1/0")).await.unwrap();
        assert_eq!((tile.step, tile.heights.len(), tile.blocks.len()), (64, 1089, 1089));
        for (n, (&height, &block)) in (0..).zip(tile.heights.iter().zip(&tile.blocks)) {
            let mut free = terrain.surface(-2048 + n % 33 * 64, n / 33 * 64);
            while terrain.block_at(free) == Block::WATER {
                free.y += 1;
            }
            let top = terrain.block_at(BlockPos { y: free.y - 1, ..free });
            assert_eq!((i32::from(height), block), (free.y, top));
        }
        assert!(tops.iter().all(|top| tile.blocks.contains(top)), "{terrain:?}");
        assert!(!tile.blocks.contains(&Block::GOLD));
    }
}

#[tokio::test]
async fn a_tile_is_sent_once_and_only_where_the_world_is() {
    let cluster = Cluster::start().await;
    let world = world_of(&cluster, &layered()).await.id;
    let ask =
        |tile: &str| cluster.anyone.request(Method::GET, &format!("/api/worlds/{world}/horizon/{tile}"));
    let first = ask("2/0/0").header("Accept-Encoding", "gzip").send().await.unwrap();
    assert_eq!(first.headers()["content-encoding"], "gzip");
    for (tile, status) in [("2/0/0", StatusCode::NOT_MODIFIED), ("2/1/0", StatusCode::OK)] {
        let again = ask(tile).header("If-None-Match", &first.headers()["etag"]).send().await.unwrap();
        assert_eq!(again.status(), status);
    }
    // The world ends 1,108 m to the east, and to the south in points at 1,024 m.
    for tile in ["2/8/0", "2/-9/-1", "2/0/7", "8/-1/-1"] {
        assert!(answer::<Value>(ask(tile)).await.is_ok(), "{tile}");
    }
    for tile in ["2/9/0", "2/0/8", "2/8/7", "8/1/0", "8/2147483647/0", "2/0/-16777216"] {
        assert_eq!(code(answer::<Value>(ask(tile)).await), Code::NotFound, "{tile}");
    }
    for tile in ["1/0/0", "9/0/0", "99/0/0", "2/east/0", "2/0/0.5"] {
        assert_eq!(code(answer::<Value>(ask(tile)).await), Code::BadRequest, "{tile}");
    }
    assert_eq!(code(cluster.anyone.get::<Value>("/api/worlds/w99/horizon/2/0/0").await), Code::NotFound);
}

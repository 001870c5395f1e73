//! Chunks over HTTP.

use hexshard_protocol::api::{BlockList, ServedChunk};
use hexshard_protocol::{Code, ZoneId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex, Terrain};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::*;

fn ask(api: &Api, chunks: &[ChunkPos]) -> RequestBuilder {
    api.request(Method::POST, "/api/zones/w1_0_0/chunks").json(&json!({"chunks": chunks}))
}

async fn fetch(api: &Api, chunks: &[ChunkPos]) -> Vec<ServedChunk> {
    let response = ask(api, chunks).send().await.unwrap().error_for_status().unwrap();
    ServedChunk::decode_all(&response.bytes().await.unwrap()).unwrap()
}

fn part(zone: ZoneId, ChunkPos { x, y, z }: ChunkPos) -> String {
    format!("/api/zones/{zone}/blocks?chunk_x={x}&chunk_y={y}&chunk_z={z}")
}

#[tokio::test]
async fn chunks_come_with_their_terrain_in_the_order_asked() {
    let cluster = Cluster::with(|settings| settings.first_world.terrain = None).await;
    let ann = cluster.guest().await;
    let asked =
        [ChunkPos::new(3, 1, -2), ChunkPos::new(-40, 1, 9), ChunkPos::new(0, -1, 0), ChunkPos::new(3, 1, -2)];
    fetch(&ann.api, &asked[1..2]).await;
    let served = fetch(&ann.api, &asked).await;
    assert_eq!(served.iter().map(|chunk| chunk.position).collect::<Vec<_>>(), asked);
    for chunk in served {
        assert!(Chunk::decode(&chunk.data).unwrap() == Terrain::Hills { seed: 7 }.chunk(chunk.position));
    }
    let zipped = ask(&ann.api, &asked).header("Accept-Encoding", "gzip").send().await.unwrap();
    assert_eq!(zipped.headers()["content-encoding"], "gzip");
    assert_eq!(code(answer::<Value>(ask(&ann.api, &[asked[0]; 65])).await), Code::TooLarge);
    assert_eq!(
        code(answer::<Value>(ask(&ann.api, &[ChunkPos::new(i32::MIN, 0, 0)])).await),
        Code::OutOfBounds
    );
}

#[tokio::test]
async fn a_chunk_on_a_border_merges_both_hexes_and_is_never_served_stale() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let ([ann], [bob]) = (cluster.fill(&home).await, cluster.fill(&east).await);
    let (ours, theirs) = (above_ground(221), above_ground(222));
    assert_eq!(fetch(&cluster.servers, &[ours.chunk()]).await[0].versions, []);
    home.act(place(ann, ours)).await.unwrap();
    assert_eq!(fetch(&cluster.servers, &[ours.chunk()]).await[0].versions, [(Hex::new(0, 0), 1)]);
    east.commit(&[place(bob, theirs), place(bob, above_ground(223))]).await.unwrap();

    let served = fetch(&cluster.servers, &[ours.chunk()]).await.remove(0);
    assert_eq!(served.versions, [(Hex::new(0, 0), 1), (Hex::new(1, 0), 2)]);
    let chunk = Chunk::decode(&served.data).unwrap();
    assert_eq!([chunk.get(ours), chunk.get(theirs)], [Block::BRICK; 2]);

    let own: Value = cluster.servers.read(&part(HOME, ours.chunk())).await;
    assert_eq!(own, json!({"version": 1, "blocks": [{"x": 221, "y": GROUND, "z": 0, "type": Block::BRICK}]}));
    let ground: BlockList =
        cluster.servers.get(&part(EAST, BlockPos { y: 0, ..ours }.chunk())).await.unwrap();
    assert_eq!(ground.blocks.len(), 2 * 32 * 32);
    assert!(ground.blocks.iter().all(|block| block.x >= 222));
}

#[tokio::test]
async fn a_part_is_not_sent_again_until_it_changes() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let ([ann], cell) = (cluster.fill(&home).await, above_ground(1));
    let compact = || {
        cluster
            .servers
            .request(Method::GET, &part(HOME, cell.chunk()))
            .header("Accept", "application/octet-stream")
    };
    let etag = compact().send().await.unwrap().headers()["etag"].clone();
    assert_eq!(compact().header("If-None-Match", &etag).send().await.unwrap().status(), 304);
    home.act(place(ann, cell)).await.unwrap();
    let changed = compact().header("If-None-Match", &etag).send().await.unwrap();
    assert_eq!(Chunk::decode(&changed.bytes().await.unwrap()).unwrap().get(cell), Block::BRICK);
}

#[tokio::test]
async fn without_free_travel_a_player_reaches_only_what_is_near() {
    let cluster = Cluster::with(|settings| settings.first_world.free_travel = false).await;
    let (east, _far, ann) =
        (cluster.server(EAST).await, cluster.server(hex(2, 0)).await, cluster.guest().await);
    let far_chunk = above_ground(886).chunk();
    assert_eq!(code(ann.join(hex(2, 0)).await), Code::Forbidden);
    assert_eq!(code(answer::<Value>(ask(&ann.api, &[far_chunk])).await), Code::Forbidden);
    assert_eq!(code(ann.api.get::<Value>(&part(hex(2, 0), far_chunk)).await), Code::Forbidden);
    assert_eq!(fetch(&cluster.servers, &[far_chunk]).await.len(), 1);
    assert_eq!(code(ann.join(EAST).await), Code::Forbidden);
    let mut home = cluster.server(HOME).await;
    let hold = home.admit(&ann).await;
    home.reserve(EAST, &[hold]).await.unwrap();
    home.act(cross(hold, &east)).await.unwrap();
    assert_eq!(fetch(&ann.api, &[far_chunk]).await.len(), 1);
}

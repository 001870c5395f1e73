//! A world whose map is lost fails alone.

use hexshard_protocol::Home;
use hexshard_world::{DesignedLand, FixedBuild, LandRules, Landscape, Map, Terrain};

use super::*;

/// Makes world 2 of a map that no other test has, as a process shares its maps. Gives the map's id.
async fn designed_world(cluster: &Cluster, x: i32) -> String {
    let cells = hexshard_world::BuildCells::new([1; 3], &[([0; 3], Block::BRICK)], 2).unwrap();
    let build = FixedBuild { cells: 0, middle: [x, 0], y: None, sink: 0, levels_ground: false };
    let file = Map { cells: vec![cells], builds: vec![build], ..Map::default() }.encode();
    let id = Map::id_of(&file);
    let upload = cluster.admin.request(Method::PUT, &format!("/api/admin/game/files/{id}"));
    answer::<Value>(upload.body(file)).await.unwrap();
    let rules = Landscape::new(LandRules::default()).unwrap();
    let terrain = Terrain::Designed(DesignedLand::new(7, rules, id.clone(), None));
    cluster.admin.send("/api/admin/worlds", json!({"name": "Drawn", "terrain": terrain})).await.unwrap();
    id
}

async fn restart_with_damaged_map(cluster: Cluster, map: &str) -> Cluster {
    plant_asset(cluster.stores(), map, Some(b"something else"));
    let cluster = cluster.restart().await;
    assert_eq!(code(cluster.anyone.get::<Value>("/api/worlds/w2").await), Code::Internal);
    cluster
}

#[tokio::test]
async fn a_timer_in_a_world_without_its_map_holds_up_no_other() {
    let cluster = Cluster::start().await;
    let map = designed_world(&cluster, 1).await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Sound"})).await.unwrap();
    let [broken, sound] = ["w2_0_0", "w3_0_0"].map(|zone| zone.parse::<ZoneId>().unwrap());
    for zone in [broken, sound] {
        let mut server = cluster.server(zone).await;
        let timer = Some(Timer { due_ms: 0, saved: Saved::default(), wake_ms: None });
        server.act(action_of([Operation::PutTimer { name: "alarm".into(), timer }])).await.unwrap();
        server.deregister(true).await.unwrap();
    }
    let cluster = restart_with_damaged_map(cluster, &map).await;
    let node = cluster.node("alpha").await;
    until("the sound world is woken", async || node.orders().await.start == [sound]).await;
}

#[tokio::test]
async fn a_commit_may_name_a_hex_of_a_world_without_its_map() {
    let cluster = Cluster::start().await;
    let map = designed_world(&cluster, 2).await;
    let cluster = restart_with_damaged_map(cluster, &map).await;
    let mut server = cluster.server(HOME).await;
    let [player] = cluster.fill(&server).await;
    let mut state = state(HOME, 0);
    state.home = Some(Home { zone_id: "w2_0_0".parse().unwrap(), body: state.body });
    let save = action(player, [Operation::SavePlayer { player, state }]);
    let committed = server.commit(&[save, place(player, above_ground(3))]).await.unwrap();
    assert_eq!(committed.log.head, 1, "{committed:?}");
}

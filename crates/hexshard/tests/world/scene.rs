//! The openings that many stories share.

use std::time::Duration;

use hexshard_client::{Account, Failure, RequestError};
use hexshard_protocol::{Code, OwnedZoneId, WorldId, ZoneId};
use hexshard_testbed::{Cluster, Player, Proxy, Setup, in_time, until};
use hexshard_world::{Block, BlockPos, Hex, Yaw};
use serde_json::{Value, json};

pub(crate) const HOME: Hex = Hex::new(0, 0);
pub(crate) const NEXT_DOOR: Hex = Hex::new(1, 0);
pub(crate) const EAST: Yaw = Yaw(0);
pub(crate) const WEST: Yaw = Yaw(32_768);
/// For stories in which a lease runs out. Others keep the default, which a loaded machine does not trip.
pub(crate) const SHORT_LEASE: Duration = Duration::from_secs(2);
/// Of each block, in a new player's bag.
pub(crate) const STARTER: u32 = 200;
pub(crate) const PASSWORD: &str = "a long enough password";

pub(crate) fn setup() -> Setup {
    Setup::new(env!("CARGO_BIN_EXE_hexshard"))
}

pub(crate) fn home(world: WorldId) -> ZoneId {
    ZoneId::Hex(world, HOME)
}

/// A world of one hex, which has no neighbour to wake.
pub(crate) async fn island(cluster: &Cluster) -> WorldId {
    let terrain = json!({ "generator": "flat", "height": 32 });
    cluster.admin.world(json!({ "name": "Island", "hex_radius": 64, "rings": 0, "terrain": terrain })).await
}

/// As the flat world, but with two rings and the default rules of travel.
pub(crate) async fn walkers_world(cluster: &Cluster) -> WorldId {
    let terrain = json!({ "generator": "flat", "height": 32 });
    cluster.admin.world(json!({ "name": "Roads", "hex_radius": 64, "rings": 2, "terrain": terrain })).await
}

/// Every cell from one corner to the other.
pub(crate) fn cells(low: BlockPos, high: BlockPos) -> Vec<BlockPos> {
    let columns = (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| (x, z)));
    columns.flat_map(|(x, z)| (low.y..=high.y).map(move |y| BlockPos::new(x, y, z))).collect()
}

/// Pastes into the witness's zone, and waits until its server has the blocks, which is after control's reply.
pub(crate) async fn paste_near(cluster: &Cluster, witness: &Player, cells: &[BlockPos], block: Block) {
    // A chunk that is fetched after the paste would show it before the server has it.
    witness
        .until("the chunks", |session| cells.iter().all(|cell| session.chunk(cell.chunk()).is_some()))
        .await;
    cluster.admin.paste(witness.welcome().zone_id, cells, block).await;
    for &cell in cells {
        witness.sees_block(cell, block).await;
    }
}

pub(crate) async fn one_process(setup: Setup) -> (Cluster, WorldId) {
    with_world(Cluster::serve(setup).await).await
}

pub(crate) async fn with_world(cluster: Cluster) -> (Cluster, WorldId) {
    let world = cluster.admin.flat_world(100).await;
    (cluster, world)
}

/// Ann is at home on node `a`, and has woken the hex next door on node `b`.
pub(crate) async fn two_nodes(setup: Setup) -> (Cluster, WorldId, Player) {
    let (cluster, world) = with_world(Cluster::with_nodes(setup, &["a", "b"]).await).await;
    let ann = cluster.player("Ann", world).await;
    until("the next hex to wake", async || cluster.admin.servers().await.len() == 2).await;
    assert_eq!(ann.welcome().node, "a");
    (cluster, world, ann)
}

/// Ann on node `a` and Bob on node `b` stand 2 m apart, with the border between them.
pub(crate) async fn neighbours(setup: Setup) -> (Cluster, WorldId, Player, Player) {
    let (cluster, world, ann) = two_nodes(setup).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;
    assert_eq!([ann.welcome().node, bob.welcome().node], ["a", "b"]);
    tokio::join!(ann.teleport(&cluster.admin, 54.5, 0.5), bob.teleport(&cluster.admin, 56.5, 0.5));
    tokio::join!(ann.sees(&bob), bob.sees(&ann));
    (cluster, world, ann, bob)
}

/// Node `a` reaches control through the proxy.
pub(crate) async fn proxied_control(setup: Setup) -> (Cluster, WorldId, Proxy) {
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup, &[]).await).await;
    let proxy = Proxy::to(&cluster.url).await;
    cluster.start_node_with("a", &["--url", &proxy.url]).await;
    (cluster, world, proxy)
}

/// Joins send clients to node `a` through the proxy. The last item is the way round it.
pub(crate) async fn proxied_node(setup: Setup) -> (Cluster, Proxy, String) {
    let (mut cluster, proxy) = (Cluster::with_nodes(setup, &[]).await, Proxy::new().await);
    let control = cluster.url.clone();
    let node = cluster.start_node_with("a", &["--url", &control, "--advertise", &proxy.url]).await;
    proxy.forward_to(&node);
    (cluster, proxy, node.replace("http", "ws") + "/play")
}

/// A plot and its owner. `details` are fields of the purchase.
pub(crate) async fn owned_zone(cluster: &Cluster, details: Value) -> (Account, OwnedZoneId) {
    let owner = Account::guest(&cluster.api, None).await.unwrap();
    let ZoneId::Owned(zone) = cluster.zone(&owner, details).await else { panic!("a hex was sold") };
    (owner, zone)
}

pub(crate) async fn fails_with_one_line(setup: &Setup, arguments: &[&str], cause: &str) {
    let mut process = setup.spawn(arguments);
    assert_eq!(process.exit_code().await, Some(1));
    let log = process.log();
    assert!(log.lines().count() == 1 && log.contains(cause), "{log}");
}

/// Why a call was refused.
#[track_caller]
pub(crate) fn refusal<T>(answer: Result<T, Failure>) -> Code {
    match answer {
        Err(Failure::Refused(refusal)) => refusal.code,
        Err(failure) => panic!("{failure}"),
        Ok(_) => panic!("the call was not refused"),
    }
}

/// How a request was answered.
pub(crate) async fn answer(request: impl Future<Output = Result<(), RequestError>>) -> Result<(), Code> {
    in_time("an answer", request).await.map_err(|error| match error {
        RequestError::Refused(refusal) => refusal.code,
        _ => panic!("{error}"),
    })
}

pub(crate) async fn accepted(request: impl Future<Output = Result<(), RequestError>>) {
    assert_eq!(answer(request).await, Ok(()));
}

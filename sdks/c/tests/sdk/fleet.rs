//! A control that starts the example server on demand, in a flat world of seven hexes.

use std::fs;
use std::path::PathBuf;

use hexshard_client::Account;
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_testbed::{Cluster, Setup, until};
use hexshard_world::{Block, BlockPos, Chunk, Hex};
use serde_json::json;

use crate::programs::SERVER;

pub(crate) async fn outside_world(cluster: &Cluster, max_players: u32) -> WorldId {
    let terrain = json!({ "generator": "flat", "height": 32 });
    let settings = json!({
        "name": "Outside", "hex_radius": 64, "rings": 1, "max_players": max_players, "terrain": terrain,
        "hosting": "external", "free_travel": true,
    });
    cluster.admin.world(settings).await
}

/// What the store has in these cells.
pub(crate) async fn stored(reader: &Account, zone: ZoneId, cells: &[BlockPos]) -> Vec<Block> {
    let mut chunks: Vec<_> = cells.iter().map(|cell| cell.chunk()).collect();
    chunks.sort();
    chunks.dedup();
    let served = reader.chunks(zone, &chunks).await.unwrap();
    let chunk_of = |cell: BlockPos| &served.iter().find(|chunk| chunk.position == cell.chunk()).unwrap().data;
    cells.iter().map(|&cell| Chunk::decode(chunk_of(cell)).unwrap().get(cell)).collect()
}

/// Dropping it kills the servers, which would outlive control.
pub(crate) struct Fleet {
    pub(crate) cluster: Cluster,
    pub(crate) world: WorldId,
}

impl Fleet {
    /// Each run of a server leaves `ZONE-N.log`, with `ZONE-N.pid` while it lasts and `ZONE-N.exit` after.
    pub(crate) async fn new(setup: Setup, max_players: u32) -> Self {
        let command = format!(
            "cd '{}'; run=$HEXSHARD_ZONE_ID-$$; '{}' 2>$run.log & echo $! >$run.pid; wait $!; \
             echo $? >$run.exit; rm $run.pid",
            setup.path("").display(),
            SERVER.display()
        );
        let cluster = Cluster::serve(setup.with("start_command", command).with("join_wait", "15s")).await;
        Self { world: outside_world(&cluster, max_players).await, cluster }
    }

    pub(crate) fn zone(&self, q: i32) -> ZoneId {
        ZoneId::Hex(self.world, Hex::new(q, 0))
    }

    fn numbers(&self, prefix: &str, extension: &str) -> Vec<i32> {
        let files = fs::read_dir(self.cluster.setup.path("")).unwrap().map(|file| file.unwrap().path());
        let is_wanted = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == extension)
                && path.file_name().unwrap().to_string_lossy().starts_with(prefix)
        };
        files
            .filter(is_wanted)
            .filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok())
            .collect()
    }

    /// To the servers whose zone's id begins so.
    pub(crate) fn signal(&self, zone: impl ToString, signal: i32) {
        for process in self.numbers(&zone.to_string(), "pid") {
            #[expect(unsafe_code, reason = "a signal touches no memory")]
            let _ = unsafe { libc::kill(process, signal) };
        }
    }

    pub(crate) async fn replaces_server_of(&self, zone: ZoneId, cause: impl AsyncFnOnce()) {
        let server = async || self.cluster.admin.server_of(zone).await.map(|server| server.server_id);
        let before = server().await;
        cause().await;
        until("another server", async || server().await.is_some_and(|id| Some(id) != before)).await;
    }

    /// Once the players have left, stops every server. Gives the exit codes other than 0, in order.
    pub(crate) async fn finish(self) -> Vec<i32> {
        self.cluster.admin.online(0).await;
        let running = || self.numbers("", "pid").len();
        let registered =
            async || self.cluster.admin.servers().await.iter().filter(|it| it.node.is_none()).count();
        until("every server to be up", async || registered().await == running()).await;
        self.signal("", libc::SIGTERM);
        until("every server to end", async || running() == 0).await;
        assert_eq!(registered().await, 0);
        for (name, text) in self.cluster.setup.output() {
            assert!(!text.contains("Sanitizer") && !text.contains("runtime error"), "{name}: {text}");
        }
        self.cluster.clean_audit().await;
        let mut codes = self.numbers("", "exit");
        codes.retain(|&code| code != 0);
        codes.sort_unstable();
        codes
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        self.cluster.control.kill();
        self.signal("", libc::SIGKILL);
    }
}

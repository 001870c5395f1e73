//! The lines of a backup, packed here so that their checksum is right, then restored and audited.

use std::sync::LazyLock;

use hexshard_control::{StoreSettings, audit, restore};
use tokio::runtime::{Builder, Runtime};

use crate::golden;

const FIRST_LINE: &[u8] = b"hexshard-backup 1\n";

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());

pub(crate) fn run(input: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup");
    std::fs::write(&file, [FIRST_LINE, &zstd::encode_all(input, 1).unwrap()].concat()).unwrap();
    let mut stores = StoreSettings::default();
    stores.data_dir = folder.path().join("data");
    RUNTIME.block_on(async { restore(&stores, &file).await.is_ok() && audit(&stores).await.is_ok() })
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let file = std::fs::read(golden::path("fixtures/stored-v1/world.backup")).unwrap();
    vec![zstd::decode_all(&file[FIRST_LINE.len()..]).unwrap()]
}

//! What every back end of the durable store must do.

use std::any::Any;

use futures_util::TryStreamExt;
use hexshard_protocol::api::{CellEdit, LogEntry, Mail};
use hexshard_testbed::services::{Database, Postgres};
use hexshard_world::{Block, BlockPos, Chunk, Hex};
use tempfile::TempDir;

use super::sql::postgres::{Address, OpenMode, PostgresStore};
use super::sql::sqlite::SqliteStore;
use super::*;
use crate::store::StoreError;

const ZONE: ZoneId = ZoneId::Hex(WorldId(1), Hex::new(-1, 2));
const OTHER_ZONE: ZoneId = ZoneId::Hex(WorldId(1), Hex::new(0, 0));
const AWKWARD: &str = "0012 \"é'? \0 \x010 \\u0000 \\\0";
const ANN: PlayerId = PlayerId(1);

async fn postgres(database: &Database) -> Stored<Box<dyn Durable>> {
    let address = Address::parse(&database.url()).unwrap();
    Ok(Box::new(PostgresStore::open(&address, 8, OpenMode::ServeWithOthers).await?))
}

/// Each one empty, with what holds its data.
async fn back_ends() -> [(Box<dyn Durable>, Box<dyn Any>); 2] {
    let (folder, database) = (TempDir::new().unwrap(), Postgres::shared().database());
    let sqlite = SqliteStore::open(&folder.path().join("test.db")).await.unwrap();
    [(Box::new(sqlite), Box::new(folder)), (postgres(&database).await.unwrap(), Box::new(database))]
}

fn account(id: u64, name: &str) -> NewPlayer {
    NewPlayer {
        scope: InventoryScope::default(),
        id: PlayerId(id),
        name: name.into(),
        name_key: name.into(),
        password_hash: None,
        created_at: Time(5),
    }
}

/// Two entries of one edit each.
fn batch(last: u64) -> LogBatch {
    let edits = vec![CellEdit { cell: BlockPos::default(), block: Block::GOLD, was: Block::AIR }];
    let entries = (last - 1..=last).map(|number| LogEntry {
        number,
        player_id: Some(ANN),
        edits: edits.clone(),
        server_id: None,
        bulk: false,
        events: Vec::new(),
    });
    LogBatch { epoch: Some(Epoch(4)), at: Time(last), entries: entries.collect() }
}

#[tokio::test]
async fn only_a_commit_shows_and_a_snapshot_does_not_move() -> Stored<()> {
    for (store, _data) in back_ends().await {
        store.write().await?.add_player(&account(1, "undone")).await?;
        let mut before = store.snapshot().await?;
        assert_eq!(before.player(ANN).await?, None);
        let mut tx = store.write().await?;
        tx.add_player(&account(1, "ann")).await?;
        assert_eq!(store.peek().await?.player(ANN).await?, None);
        tx.commit().await?;
        assert_eq!(before.player(ANN).await?, None);
        assert_eq!(store.peek().await?.player_named("ann").await?, Some((ANN, None)));
        assert!(store.write().await?.add_player(&account(2, "ann")).await.is_err());
    }
    Ok(())
}

#[tokio::test]
async fn racing_writers_never_take_the_same_number() -> Stored<()> {
    for (store, _data) in back_ends().await {
        let take = async || -> Stored<u64> {
            let mut tx = store.write().await?;
            let first = tx.take_numbers(Counter::Epoch, 2).await?;
            tx.commit().await.map(|()| first)
        };
        let mut firsts = futures_util::future::try_join_all((0..10).map(|_| take())).await?;
        firsts.sort_unstable();
        assert!(firsts.into_iter().eq((1..20).step_by(2)));
        let mut tx = store.write().await?;
        for (floor, next) in [(3, 21), (1 << 52, (1 << 52) + 1)] {
            tx.raise_counter(Counter::Epoch, floor).await?;
            assert_eq!(tx.take_numbers(Counter::Epoch, 1).await?, next);
        }
        assert_eq!(
            (tx.secret("key", b"first").await?, tx.secret("key", b"second").await?),
            (b"first".into(), b"first".into())
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_hex_has_one_server_whose_end_lets_go_of_its_players() -> Stored<()> {
    for (store, _data) in back_ends().await {
        let (mut tx, server) = (store.write().await?, ServerRow::sample(7, ZONE, 10));
        tx.put_server(&server).await?;
        tx.put_receipt(server.id, 3, "{}").await?;
        tx.add_player(&account(1, "ann")).await?;
        let ann = PlayerRow {
            holder: Some(server.id),
            epoch: Epoch((1 << 53) - 1),
            zone: Some(ZONE),
            banned: true,
            attempt: AWKWARD.into(),
            playing_login: Some("a login".into()),
            ..tx.player(ANN).await?.unwrap()
        };
        tx.update_players(std::slice::from_ref(&ann)).await?;
        assert_eq!(tx.held_by(server.id).await?, [(ANN, ann.epoch)]);
        assert_eq!(tx.players(&[PlayerId(9), ANN]).await?, [ann]);
        tx.commit().await?;
        assert!(store.write().await?.put_server(&ServerRow::sample(8, ZONE, 10)).await.is_err());

        let mut tx = store.write().await?;
        assert_eq!(tx.zone_servers(ZONE).await?, std::slice::from_ref(&server));
        tx.end_server(server.id, Time(100)).await?;
        assert_eq!((tx.server(server.id).await?, tx.receipt(server.id).await?), (None, None));
        assert_eq!(tx.held_by(server.id).await?, []);
        assert_eq!(
            (tx.resuming(ZONE, Time(99)).await?, tx.resuming(ZONE, Time(100)).await?),
            (vec![ANN], vec![])
        );
    }
    Ok(())
}

#[tokio::test]
async fn chunks_are_kept_per_zone_and_the_log_forgets_its_start() -> Stored<()> {
    for (store, _data) in back_ends().await {
        let mut tx = store.write().await?;
        let row = |zone, x, version| {
            ChunkRow::new(zone, ChunkPos::new(x, 0, -1), version, &Chunk::filled(Block(version as u16)))
        };
        tx.put_chunks(&(-20..20).map(|x| row(ZONE, x, 1)).collect::<Vec<_>>()).await?;
        tx.put_chunks(&[row(ZONE, 3, 2), row(OTHER_ZONE, 3, 5)]).await?;
        let parts = [(ZONE, ChunkPos::new(3, 0, -1)), (ZONE, ChunkPos::new(3, 1, -1))];
        assert_eq!(tx.chunks(&parts).await?, [row(ZONE, 3, 2)]);
        assert_eq!(tx.chunk_stamps(&parts).await?, [row(ZONE, 3, 2).stamp]);
        assert_eq!(tx.zone_chunks(ZONE).await?.len(), 40);

        for last in [2, 4, 6, 8] {
            tx.append_log(ZONE, &batch(last), last.saturating_sub(5)).await?;
        }
        assert_eq!(tx.log(ZONE, 0, 3).await?, [batch(4), batch(6)]);
        assert_eq!(tx.log(ZONE, 7, 100).await?, [batch(8)]);
    }
    Ok(())
}

#[tokio::test]
async fn keys_belong_to_their_scope_and_are_pruned_once_expired() -> Stored<()> {
    for (store, _data) in back_ends().await {
        let mut tx = store.write().await?;
        let keys = [
            (Party::Player(ANN), "1".to_owned()),
            (Party::Zone(ZONE), "1".into()),
            (Party::Zone(ZONE), "01".into()),
        ];
        tx.add_keys(&keys[..1], Time(10)).await?;
        tx.add_keys(&keys[2..], Time(20)).await?;
        tx.put_refresh_token(b"digest", ANN, Time(10)).await?;
        tx.put_request(
            "admin",
            "k",
            &RequestRow { fingerprint: vec![1], reply: "{}".into(), expires_at: Time(10) },
        )
        .await?;
        assert_eq!(tx.used_keys(&keys[..2]).await?, keys[..1]);
        assert_eq!(tx.request("server", "k", Time(9)).await?, None);
        assert_eq!(
            (tx.refresh_token(b"digest", Time(9)).await?, tx.refresh_token(b"digest", Time(10)).await?),
            (Some(ANN), None)
        );
        assert_eq!((tx.prune(Time(9), 100).await?, tx.prune(Time(10), 100).await?), (0, 3));
        assert_eq!(tx.used_keys(&keys).await?, keys[2..]);
    }
    Ok(())
}

#[tokio::test]
async fn what_one_back_end_exports_any_other_imports() -> Stored<()> {
    for (source, _data) in back_ends().await {
        let mut from = source.write().await?;
        let letter = MailRow { id: MailId(4), to: Party::Player(ANN), mail: Mail::Mute { muted: true } };
        from.add_player(&account(1, "123")).await?;
        from.add_player(&account(2, AWKWARD)).await?;
        from.add_mail(InventoryScope::default(), std::slice::from_ref(&letter)).await?;
        from.secret("key", &[0, 255]).await?;
        for (target, _data) in back_ends().await {
            let mut to = target.write().await?;
            for &table in TABLES {
                to.import(table, table.columns, from.export(table).try_collect().await?).await?;
            }
            assert_eq!(to.player(ANN).await?, from.player(ANN).await?);
            assert_eq!(to.player(PlayerId(2)).await?.unwrap().name, AWKWARD);
            assert_eq!(to.mail_for(&[letter.to]).await?, std::slice::from_ref(&letter));
            assert_eq!(to.secret("key", b"fresh").await?, [0, 255]);
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_long_log_is_read_as_far_as_asked() -> Stored<()> {
    for (store, _data) in back_ends().await {
        let mut tx = store.write().await?;
        for last in (2..=100).step_by(2) {
            tx.append_log(ZONE, &batch(last), 0).await?;
        }
        assert!(tx.log(ZONE, 4, 60).await?.into_iter().eq((6..=64).step_by(2).map(batch)));
        assert_eq!(tx.log(ZONE, 0, 1000).await?.len(), 50);
    }
    Ok(())
}

#[tokio::test]
async fn processes_that_start_at_once_migrate_once_and_take_turns_to_write() -> Stored<()> {
    let database = Postgres::shared().database();
    let stores = futures_util::future::try_join_all((0..4).map(|_| postgres(&database))).await?;
    // Both kinds of writer read the count and write it back. Some of the optimistic ones conflict.
    let add_one = async |store: &dyn Durable, is_alone| -> Stored<()> {
        let mut tx = if is_alone { store.write().await? } else { store.write_optimistic().await? };
        let zone = tx.zone(ZONE).await?;
        tx.put_zone(&ZoneRow { block_count: zone.block_count + 1, ..zone }).await?;
        tx.commit().await
    };
    let writes = (0..60).map(|n| add_one(&*stores[n % 4], n % 3 == 0));
    let mut added = 0;
    for (n, outcome) in futures_util::future::join_all(writes).await.into_iter().enumerate() {
        match outcome {
            Err(StoreError::Conflict) if n % 3 != 0 => {}
            outcome => added += outcome.map(|()| 1)?,
        }
    }
    assert_eq!(stores[0].peek().await?.zone(ZONE).await?.block_count, added);
    Ok(())
}

#[tokio::test]
async fn writers_beside_others_both_commit_unless_each_missed_the_others_change() -> Stored<()> {
    let database = Postgres::shared().database();
    let store = postgres(&database).await?;
    let row = |id, block_count| ZoneRow { id, block_count, log_head: 0 };
    let mut tx = store.write().await?;
    tx.put_zone(&row(ZONE, 0)).await?;
    tx.put_zone(&row(OTHER_ZONE, 0)).await?;
    tx.commit().await?;
    for (reads, both_commit) in [([ZONE, OTHER_ZONE], true), ([OTHER_ZONE, ZONE], false)] {
        let (mut one, mut other) = (store.write_optimistic().await?, store.write_optimistic().await?);
        let seen = [one.zone(reads[0]).await?, other.zone(reads[1]).await?];
        assert_ne!(one.take_numbers(Counter::Epoch, 1).await?, other.take_numbers(Counter::Epoch, 1).await?);
        one.put_zone(&row(ZONE, seen[0].block_count + 1)).await?;
        other.put_zone(&row(OTHER_ZONE, seen[1].block_count + 1)).await?;
        one.commit().await?;
        match other.commit().await {
            Err(StoreError::Conflict) => assert!(!both_commit),
            outcome => assert!(outcome.map(|()| both_commit)?),
        }
    }
    Ok(())
}

//! Credentials, and the removal of an account.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use super::statement::{int, query, without_id};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::accounts::{Accounts, AccountsMut, Skeletons};

const REMOVALS_BY_NUMBER: [&str; 11] = [
    "DELETE FROM chat_lines WHERE speaker_id = ?",
    "DELETE FROM player_blocks WHERE player_id = ?1 OR blocked_id = ?1",
    "DELETE FROM webhook_deliveries WHERE player_id = ?",
    "DELETE FROM identities WHERE player_id = ?",
    "DELETE FROM players WHERE id = ?",
    "DELETE FROM player_states WHERE player_id = ?",
    "DELETE FROM inventories WHERE player_id = ?",
    "DELETE FROM refresh_tokens WHERE player_id = ?",
    "DELETE FROM notices WHERE player_id = ?",
    "DELETE FROM archive_blocks WHERE archive_id IN (SELECT id FROM archives WHERE player_id = ?)",
    "DELETE FROM archives WHERE player_id = ?",
];
const REMOVALS_BY_ID: [&str; 5] = [
    "DELETE FROM outbox WHERE recipient = ?",
    "DELETE FROM action_keys WHERE scope = ?",
    "DELETE FROM request_keys WHERE scope = ?",
    "UPDATE admin_log SET detail = '' WHERE target = ?",
    concat!(
        "UPDATE leases SET builders = ",
        without_id!("builders"),
        r#" WHERE builders != '[]' AND instr(builders, '"' || ?1 || '"') > 0"#
    ),
];

#[async_trait]
impl Accounts for SqlTx {
    async fn session(&mut self, player: PlayerId) -> Stored<Option<u64>> {
        self.first(query("SELECT session FROM players WHERE id = ?").bind(int(player.0)), |row| row.get(0))
            .await
    }

    async fn password_hash(&mut self, player: PlayerId) -> Stored<Option<String>> {
        let find = query("SELECT password_hash FROM players WHERE id = ?").bind(int(player.0));
        Ok(self.first(find, |row| row.get::<Option<String>>(0)).await?.flatten())
    }

    async fn known_networks(&mut self, player: PlayerId) -> Stored<Vec<String>> {
        let find = query("SELECT known_networks FROM players WHERE id = ?").bind(int(player.0));
        let digests = self.first(find, |row| row.get::<String>(0)).await?.unwrap_or_default();
        Ok(digests.split_whitespace().map(String::from).collect())
    }

    async fn namesakes(&mut self, name_key: &str, skeletons: &Skeletons) -> Stored<Vec<PlayerId>> {
        let find = query("SELECT id FROM players WHERE name_key = ? OR skeleton = ? OR key_skeleton = ?");
        let find = find.bind(name_key).bind(&skeletons.of_name).bind(&skeletons.of_key);
        self.all(find, |row| row.get(0).map(PlayerId)).await
    }

    async fn names_without_skeletons(&mut self, limit: u64) -> Stored<Vec<(PlayerId, String)>> {
        let find = query("SELECT id, name FROM players WHERE skeleton IS NULL LIMIT ?").bind(int(limit));
        self.all(find, |row| Ok((PlayerId(row.get(0)?), row.get(1)?))).await
    }

    async fn related_zones(&mut self, player: PlayerId, limit: u64) -> Stored<Vec<OwnedZoneId>> {
        let zones = query("SELECT zone_id FROM zone_members WHERE player_id = ? LIMIT ?").bind(int(player.0));
        self.all(zones.bind(int(limit)), |row| row.get(0).map(OwnedZoneId)).await
    }
}

#[async_trait]
impl AccountsMut for SqlTx {
    async fn end_sessions(&mut self, player: PlayerId) -> Stored<()> {
        self.run(query("UPDATE players SET session = session + 1 WHERE id = ?").bind(int(player.0))).await?;
        self.run(query("DELETE FROM refresh_tokens WHERE player_id = ?").bind(int(player.0))).await.map(drop)
    }

    async fn remove_refresh_token(&mut self, digest: &[u8]) -> Stored<()> {
        self.run(query("DELETE FROM refresh_tokens WHERE digest = ?").bind(digest)).await.map(drop)
    }

    async fn set_password_hash(&mut self, player: PlayerId, hash: &str) -> Stored<()> {
        let set = query("UPDATE players SET password_hash = ? WHERE id = ?").bind(hash);
        self.run(set.bind(int(player.0))).await.map(drop)
    }

    async fn set_known_networks(&mut self, player: PlayerId, digests: &[String]) -> Stored<()> {
        let set = query("UPDATE players SET known_networks = ? WHERE id = ?").bind(digests.join(" "));
        self.run(set.bind(int(player.0))).await.map(drop)
    }

    async fn set_skeletons(&mut self, skeletons: &[(PlayerId, Skeletons)]) -> Stored<()> {
        let sql = "UPDATE players SET (skeleton, key_skeleton) = (c1, c2)
            FROM each(?, INTEGER, TEXT, TEXT) AS given WHERE id = c0";
        let rows = skeletons.iter().map(|(player, it)| (player.0, &it.of_name, &it.of_key));
        self.run_each(sql, rows.collect()).await
    }

    async fn rename_player(&mut self, player: PlayerId, name: &str, name_key: &str) -> Stored<()> {
        let rename =
            query("UPDATE players SET name = ?, name_key = ? WHERE id = ?").bind(name).bind(name_key);
        self.run(rename.bind(int(player.0))).await.map(drop)
    }

    async fn remove_player(&mut self, player: PlayerId) -> Stored<()> {
        for sql in REMOVALS_BY_NUMBER {
            self.run(query(sql).bind(int(player.0))).await?;
        }
        for sql in REMOVALS_BY_ID {
            self.run(query(sql).bind(player.to_string())).await?;
        }
        Ok(())
    }
}

//! Signing keys, server keys and identities.

use async_trait::async_trait;
use hexshard_protocol::{KeyId, PlayerId};

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::keys::{Identity, Keys, KeysMut, ServerKeyRow, SigningKeyRow};
use crate::system::clock::Time;

macro_rules! select_server_keys {
    ($rest:literal) => {
        concat!("SELECT id, name, scope, created_at, revoked_at FROM server_keys ", $rest)
    };
}

fn signing_key(row: Columns) -> Stored<SigningKeyRow> {
    Ok(SigningKeyRow {
        id: KeyId(row.get(0)?),
        seed: row.get(1)?,
        signs_from: Time(row.get(2)?),
        expires_at: row.get::<Option<u64>>(3)?.map(Time),
    })
}

fn server_key(row: Columns) -> Stored<ServerKeyRow> {
    Ok(ServerKeyRow {
        id: KeyId(row.get(0)?),
        name: row.get(1)?,
        scope: row.parse(2)?,
        created_at: Time(row.get(3)?),
        revoked_at: row.get::<Option<u64>>(4)?.map(Time),
    })
}

#[async_trait]
impl Keys for SqlTx {
    async fn signing_keys(&mut self) -> Stored<Vec<SigningKeyRow>> {
        self.all(query("SELECT id, seed, signs_from, expires_at FROM signing_keys ORDER BY id"), signing_key)
            .await
    }

    async fn server_key(&mut self, id: KeyId) -> Stored<Option<ServerKeyRow>> {
        self.first(query(select_server_keys!("WHERE id = ?")).bind(int(id.0)), server_key).await
    }

    async fn server_key_by_digest(&mut self, digest: &[u8]) -> Stored<Option<ServerKeyRow>> {
        self.first(query(select_server_keys!("WHERE digest = ?")).bind(digest), server_key).await
    }

    async fn server_keys(&mut self, span: Span) -> Stored<(Vec<ServerKeyRow>, u64)> {
        let page = query(select_server_keys!("ORDER BY id DESC LIMIT ? OFFSET ?"));
        let keys = self.all(page.bind(int(span.limit)).bind(int(span.offset)), server_key).await?;
        Ok((keys, self.number(query("SELECT count(*) FROM server_keys")).await?))
    }

    async fn identity_of(&mut self, player: PlayerId) -> Stored<Option<Identity>> {
        let find = query("SELECT issuer, subject FROM identities WHERE player_id = ?").bind(int(player.0));
        self.first(find, |row| Ok(Identity { issuer: row.get(0)?, subject: row.get(1)? })).await
    }

    async fn player_known_as(&mut self, identity: &Identity) -> Stored<Option<PlayerId>> {
        let find = query("SELECT player_id FROM identities WHERE issuer = ? AND subject = ?");
        let find = find.bind(identity.issuer.as_str()).bind(identity.subject.as_str());
        self.first(find, |row| row.get(0).map(PlayerId)).await
    }
}

#[async_trait]
impl KeysMut for SqlTx {
    async fn replace_signing_keys(&mut self, keys: &[SigningKeyRow]) -> Stored<()> {
        self.run(query("DELETE FROM signing_keys")).await?;
        for key in keys {
            let add =
                query("INSERT INTO signing_keys (id, seed, signs_from, expires_at) VALUES (?, ?, ?, ?)");
            let add = add.bind(int(key.id.0)).bind(&key.seed[..]).bind(int(key.signs_from.0));
            self.run(add.bind(key.expires_at.map(|at| int(at.0)))).await?;
        }
        Ok(())
    }

    async fn add_server_key(&mut self, key: &ServerKeyRow, digest: &[u8]) -> Stored<()> {
        let add =
            query("INSERT INTO server_keys (id, digest, name, scope, created_at) VALUES (?, ?, ?, ?, ?)");
        let add = add.bind(int(key.id.0)).bind(digest).bind(key.name.as_str()).bind(key.scope.to_string());
        self.run(add.bind(int(key.created_at.0))).await.map(drop)
    }

    async fn revoke_server_key(&mut self, id: KeyId, at: Time) -> Stored<()> {
        let revoke = query("UPDATE server_keys SET revoked_at = ? WHERE id = ?");
        self.run(revoke.bind(int(at.0)).bind(int(id.0))).await.map(drop)
    }

    async fn add_identity(&mut self, player: PlayerId, identity: &Identity) -> Stored<()> {
        let add = query("INSERT INTO identities (player_id, issuer, subject) VALUES (?, ?, ?)");
        let add = add.bind(int(player.0)).bind(identity.issuer.as_str()).bind(identity.subject.as_str());
        self.run(add).await.map(drop)
    }
}

//! Accounts, and the states of their players.

use async_trait::async_trait;
use hexshard_protocol::{Epoch, PlayerId, PlayerState, ServerId, ZoneId};
use serde::Serialize;

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{NewPlayer, PlayerFilter, PlayerRow, Players, PlayersMut, Span};
use crate::system::clock::Time;

macro_rules! select_players {
    ($($rest:expr),*) => {
        concat!(
            "SELECT id, name, password_hash IS NULL, created_at, muted, banned, server_id, epoch, zone_id,
                resume_until, ticket, attempt, playing_login, session, scope FROM players ",
            $($rest),*
        )
    };
}

macro_rules! matching {
    () => {
        "WHERE (?1 IS NULL OR instr(name_key, ?1) > 0 OR id = ?2)
            AND (?3 IS NULL OR (server_id IS NOT NULL) = (?3 = 1))"
    };
}

fn player(row: Columns) -> Stored<PlayerRow> {
    Ok(PlayerRow {
        id: PlayerId(row.get(0)?),
        name: row.get(1)?,
        guest: row.get(2)?,
        created_at: Time(row.get(3)?),
        muted: row.get(4)?,
        banned: row.get(5)?,
        holder: row.get::<Option<u64>>(6)?.map(ServerId),
        epoch: Epoch(row.get(7)?),
        zone: row.get::<Option<&str>>(8)?.map(|_| row.parse(8)).transpose()?,
        resume_until: Time(row.get(9)?),
        ticket: row.get(10)?,
        attempt: row.get(11)?,
        playing_login: row.get(12)?,
        session: row.get(13)?,
        scope: row.parse(14)?,
    })
}

fn numbers(ids: &[PlayerId]) -> Vec<u64> {
    ids.iter().map(|id| id.0).collect()
}

/// As text within the set, which the database then stores without looking inside.
fn documents<T: Serialize>(values: &[(PlayerId, T)]) -> Stored<Vec<(u64, String)>> {
    values.iter().map(|(id, value)| Ok((id.0, serde_json::to_string(value)?))).collect()
}

#[async_trait]
impl Players for SqlTx {
    async fn players(&mut self, ids: &[PlayerId]) -> Stored<Vec<PlayerRow>> {
        self.all_of(select_players!("WHERE id IN each(?, INTEGER)"), numbers(ids), player).await
    }

    async fn player(&mut self, id: PlayerId) -> Stored<Option<PlayerRow>> {
        self.first(query(select_players!("WHERE id = ?")).bind(int(id.0)), player).await
    }

    async fn player_named(&mut self, name_key: &str) -> Stored<Option<(PlayerId, Option<String>)>> {
        let sql = "SELECT id, password_hash FROM players WHERE name_key = ?";
        self.first(query(sql).bind(name_key), |row| Ok((PlayerId(row.get(0)?), row.get(1)?))).await
    }

    async fn find_players(&mut self, filter: &PlayerFilter, span: Span) -> Stored<(Vec<PlayerRow>, u64)> {
        let (id, text) = filter.search.clone().unzip();
        let id = id.flatten().map(|id| int(id.0));
        let filtered = |sql| query(sql).bind(text.clone()).bind(id).bind(filter.online);
        let page = filtered(select_players!(matching!(), " ORDER BY id DESC LIMIT ?4 OFFSET ?5"));
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), player).await?;
        Ok((rows, self.number(filtered(concat!("SELECT count(*) FROM players ", matching!()))).await?))
    }

    async fn players_after(&mut self, after: PlayerId, limit: u64) -> Stored<Vec<PlayerRow>> {
        let sql = select_players!("WHERE id > ? ORDER BY id LIMIT ?");
        self.all(query(sql).bind(int(after.0)).bind(int(limit)), player).await
    }

    async fn held_by(&mut self, server: ServerId) -> Stored<Vec<(PlayerId, Epoch)>> {
        let held = query("SELECT id, epoch FROM players WHERE server_id = ?").bind(int(server.0));
        self.all(held, |row| Ok((PlayerId(row.get(0)?), Epoch(row.get(1)?)))).await
    }

    async fn resuming(&mut self, zone: ZoneId, now: Time) -> Stored<Vec<PlayerId>> {
        let sql = "SELECT id FROM players WHERE zone_id = ? AND resume_until > 0 AND resume_until > ?";
        self.all(query(sql).bind(zone.to_string()).bind(int(now.0)), |row| row.get(0).map(PlayerId)).await
    }

    async fn states(&mut self, ids: &[PlayerId]) -> Stored<Vec<(PlayerId, PlayerState)>> {
        let sql = "SELECT player_id, state FROM player_states
            WHERE player_id IN each(?, INTEGER)";
        self.all_of(sql, numbers(ids), |row| Ok((PlayerId(row.get(0)?), row.json(1)?))).await
    }

    async fn refresh_token(&mut self, digest: &[u8], now: Time) -> Stored<Option<PlayerId>> {
        let sql = "SELECT player_id FROM refresh_tokens WHERE digest = ? AND expires_at > ?";
        self.first(query(sql).bind(digest).bind(int(now.0)), |row| row.get(0).map(PlayerId)).await
    }
}

#[async_trait]
impl PlayersMut for SqlTx {
    async fn add_player(&mut self, new: &NewPlayer) -> Stored<()> {
        let sql = "INSERT INTO players (id, name, name_key, password_hash, created_at, scope) VALUES (?, ?, ?, ?, ?, ?)";
        let named = query(sql).bind(int(new.id.0)).bind(&new.name).bind(&new.name_key);
        self.run(named.bind(&new.password_hash).bind(int(new.created_at.0)).bind(new.scope.to_string()))
            .await
            .map(drop)
    }

    async fn update_players(&mut self, players: &[PlayerRow]) -> Stored<()> {
        let sql = "UPDATE players
            SET (muted, banned, server_id, epoch, zone_id, resume_until, ticket, attempt, playing_login, scope)
                = (c1, c2, c3, c4, c5, c6, c7, c8, c9, c10)
            FROM each(?, INTEGER, BOOLEAN, BOOLEAN, INTEGER, INTEGER, TEXT, INTEGER, INTEGER, TEXT, TEXT, TEXT)
                AS given
            WHERE id = c0";
        let rows = players.iter().map(|p| {
            let (holder, login) = (p.holder.map(|server| server.0), &p.playing_login);
            (
                p.id.0,
                p.muted,
                p.banned,
                holder,
                p.epoch,
                p.zone,
                p.resume_until.0,
                p.ticket,
                &p.attempt,
                login,
                p.scope.to_string(),
            )
        });
        self.run_each(sql, rows.collect()).await
    }

    async fn put_states(&mut self, states: &[(PlayerId, PlayerState)]) -> Stored<()> {
        let sql = "INSERT INTO player_states SELECT * FROM each(?, INTEGER, TEXT) AS given WHERE true
            ON CONFLICT (player_id) DO UPDATE SET state = excluded.state";
        self.run_each(sql, documents(states)?).await
    }

    async fn remove_states(&mut self, ids: &[PlayerId]) -> Stored<()> {
        self.run_each("DELETE FROM player_states WHERE player_id IN each(?, INTEGER)", numbers(ids)).await
    }

    async fn put_refresh_token(&mut self, digest: &[u8], player: PlayerId, expires_at: Time) -> Stored<()> {
        let sql = "INSERT INTO refresh_tokens VALUES (?1, ?2, ?3)
            ON CONFLICT (digest) DO UPDATE SET player_id = ?2, expires_at = ?3";
        let put = query(sql).bind(digest);
        self.run(put.bind(int(player.0)).bind(int(expires_at.0))).await.map(drop)
    }
}

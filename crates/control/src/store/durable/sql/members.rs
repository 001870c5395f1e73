//! Players' relations to owned zones, custom roles, and friends.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use super::columns::Columns;
use super::statement::{int, query, without_id};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{FriendRow, Members, MembersMut, Relation, RelationRow, Span};
use hexshard_protocol::api::Role;

macro_rules! tied {
    () => {
        " FROM zone_members WHERE zone_id = ?1 AND CASE ?2 WHEN 'member' THEN roles IS NOT NULL
            WHEN 'invited' THEN invited = 1 WHEN 'muted' THEN muted = 1 ELSE ban IS NOT NULL END"
    };
}

macro_rules! acquaintances {
    () => {
        " FROM (SELECT to_id AS other, 1 AS was_asked, 0 AS has_asked FROM friend_requests WHERE from_id = ?1
            UNION ALL SELECT from_id, 0, 1 FROM friend_requests WHERE to_id = ?1
                AND from_id NOT IN (SELECT blocked_id FROM player_blocks WHERE player_id = ?1)) AS requests"
    };
}

fn relation(row: Columns) -> Stored<RelationRow> {
    Ok(RelationRow {
        player: PlayerId(row.get(1)?),
        roles: row.get::<Option<&str>>(2)?.map(serde_json::from_str).transpose()?,
        invited: row.get(3)?,
        muted: row.get(4)?,
        ban: row.get(5)?,
    })
}

fn role(row: Columns) -> Stored<Role> {
    Ok(Role { id: row.get(1)?, name: row.get(2)?, built_in: false, permissions: row.json(3)? })
}

fn friend(row: Columns) -> Stored<FriendRow> {
    Ok(FriendRow { player: PlayerId(row.get(0)?), was_asked: row.get(1)?, has_asked: row.get(2)? })
}

#[async_trait]
impl Members for SqlTx {
    async fn relations(&mut self, zone: OwnedZoneId, players: &[PlayerId]) -> Stored<Vec<RelationRow>> {
        let sql = "SELECT zone_id, player_id, roles, invited, muted, ban
            FROM each(?, INTEGER, INTEGER) AS wanted CROSS JOIN zone_members
            WHERE (zone_id, player_id) = (c0, c1)";
        self.all_of(sql, players.iter().map(|player| (zone.0, player.0)).collect(), relation).await
    }

    async fn find_relations(
        &mut self,
        zone: OwnedZoneId,
        kind: Relation,
        span: Span,
    ) -> Stored<(Vec<RelationRow>, u64)> {
        let kind = match kind {
            Relation::Member => "member",
            Relation::Invited => "invited",
            Relation::Muted => "muted",
            Relation::Banned => "banned",
        };
        let filtered = |sql: &'static str| query(sql).bind(int(zone.0)).bind(kind);
        let page = filtered(concat!(
            "SELECT zone_id, player_id, roles, invited, muted, ban",
            tied!(),
            " ORDER BY player_id LIMIT ?3 OFFSET ?4"
        ));
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), relation).await?;
        Ok((rows, self.number(filtered(concat!("SELECT count(*)", tied!()))).await?))
    }

    async fn roles(&mut self, zone: OwnedZoneId) -> Stored<Vec<Role>> {
        let sql =
            "SELECT zone_id, id, name, permissions FROM zone_roles WHERE zone_id = ? ORDER BY length(id), id";
        self.all(query(sql).bind(int(zone.0)), role).await
    }

    async fn friends_among(&mut self, player: PlayerId, others: &[PlayerId]) -> Stored<Vec<PlayerId>> {
        let sql = "SELECT ask.to_id FROM each(?, one INTEGER, other INTEGER) AS wanted
            CROSS JOIN friend_requests AS ask CROSS JOIN friend_requests AS back
            WHERE (ask.from_id, ask.to_id) = (one, other) AND (back.from_id, back.to_id) = (other, one)";
        let pairs = others.iter().map(|other| (player.0, other.0)).collect();
        self.all_of(sql, pairs, |row| row.get(0).map(PlayerId)).await
    }

    async fn friends(&mut self, player: PlayerId, span: Span) -> Stored<(Vec<FriendRow>, u64)> {
        let page = query(concat!(
            "SELECT other, max(was_asked), max(has_asked)",
            acquaintances!(),
            " GROUP BY other ORDER BY 3 DESC, 2 DESC, other LIMIT ?2 OFFSET ?3"
        ));
        let page = page.bind(int(player.0)).bind(int(span.limit)).bind(int(span.offset));
        let all = query(concat!("SELECT count(DISTINCT other)", acquaintances!())).bind(int(player.0));
        Ok((self.all(page, friend).await?, self.number(all).await?))
    }

    async fn friends_asked(&mut self, player: PlayerId) -> Stored<u64> {
        self.number(query("SELECT count(*) FROM friend_requests WHERE from_id = ?").bind(int(player.0))).await
    }
}

#[async_trait]
impl MembersMut for SqlTx {
    async fn put_relation(&mut self, zone: OwnedZoneId, relation: &RelationRow) -> Stored<()> {
        let keyed = |sql: &'static str| query(sql).bind(int(zone.0)).bind(int(relation.player.0));
        let put = if *relation == RelationRow::none(relation.player) {
            keyed("DELETE FROM zone_members WHERE zone_id = ? AND player_id = ?")
        } else {
            let roles = relation.roles.as_ref().map(serde_json::to_string).transpose()?;
            let sql = "INSERT INTO zone_members VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                ON CONFLICT (zone_id, player_id) DO UPDATE SET roles = ?3, invited = ?4, muted = ?5, ban = ?6";
            keyed(sql).bind(roles).bind(relation.invited).bind(relation.muted).bind(&relation.ban)
        };
        self.run(put).await.map(drop)
    }

    async fn put_role(&mut self, zone: OwnedZoneId, role: &Role) -> Stored<()> {
        let sql = "INSERT INTO zone_roles VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (zone_id, id) DO UPDATE SET name = ?3, permissions = ?4";
        let put = query(sql).bind(int(zone.0)).bind(&role.id);
        self.run(put.bind(&role.name).bind(serde_json::to_string(&role.permissions)?)).await.map(drop)
    }

    async fn remove_role(&mut self, zone: OwnedZoneId, role: &str) -> Stored<()> {
        for sql in [
            "DELETE FROM zone_roles WHERE zone_id = ?2 AND id = ?1",
            concat!(
                "UPDATE zone_members SET roles = ",
                without_id!("roles"),
                " WHERE zone_id = ?2 AND ?1 IN each(roles, TEXT)"
            ),
        ] {
            self.run(query(sql).bind(role).bind(int(zone.0))).await?;
        }
        Ok(())
    }

    async fn ask_friend(&mut self, from: PlayerId, to: PlayerId) -> Stored<()> {
        let ask = query("INSERT INTO friend_requests VALUES (?, ?) ON CONFLICT DO NOTHING");
        self.run(ask.bind(int(from.0)).bind(int(to.0))).await.map(drop)
    }

    async fn unfriend(&mut self, one: PlayerId, other: PlayerId) -> Stored<()> {
        let sql = "DELETE FROM friend_requests WHERE (from_id = ?1 AND to_id = ?2) OR (from_id = ?2 AND to_id = ?1)";
        self.run(query(sql).bind(int(one.0)).bind(int(other.0))).await.map(drop)
    }

    async fn forget_relations(&mut self, player: PlayerId) -> Stored<()> {
        for sql in [
            "DELETE FROM zone_members WHERE player_id = ?1",
            "DELETE FROM friend_requests WHERE from_id = ?1 OR to_id = ?1",
        ] {
            self.run(query(sql).bind(int(player.0))).await?;
        }
        Ok(())
    }
}

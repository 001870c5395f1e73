//! The lines of chat channels, chat groups, and block lists.

use async_trait::async_trait;
use hexshard_protocol::api::{ChatLine, Person};
use hexshard_protocol::{ChatGroupId, PlayerId, WorldId};

use super::columns::Columns;
use super::statement::{int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::chat::{Chat, ChatMut, GroupMemberRow, GroupRow, LineRow};
use crate::system::clock::Time;

macro_rules! select_members {
    ($filter:literal) => {
        concat!(
            "SELECT group_id, player_id, (SELECT name FROM players WHERE id = player_id),
                invited_by, (SELECT name FROM players WHERE id = invited_by)
            FROM chat_group_members WHERE ",
            $filter,
            " ORDER BY group_id, seniority"
        )
    };
}

fn line(row: Columns) -> Stored<ChatLine> {
    Ok(ChatLine { number: row.get(0)?, ..row.json(1)? })
}

fn member(row: Columns) -> Stored<GroupMemberRow> {
    let person = |id, name_at| -> Stored<Person> {
        Ok(Person { player_id: PlayerId(id), name: row.get::<Option<String>>(name_at)?.unwrap_or_default() })
    };
    Ok(GroupMemberRow {
        group: ChatGroupId(row.get(0)?),
        person: person(row.get(1)?, 2)?,
        invited_by: row.get::<Option<u64>>(3)?.map(|id| person(id, 4)).transpose()?,
    })
}

fn pair(row: Columns) -> Stored<(PlayerId, PlayerId)> {
    Ok((PlayerId(row.get(0)?), PlayerId(row.get(1)?)))
}

#[async_trait]
impl Chat for SqlTx {
    async fn unnumbered_lines(&mut self, limit: u64) -> Stored<Vec<LineRow>> {
        let sql = "SELECT id, world_id, line FROM chat_lines WHERE number = 0 ORDER BY id LIMIT ?";
        self.all(query(sql).bind(int(limit)), |row| {
            Ok(LineRow {
                id: row.get(0)?,
                world: row.get::<Option<u64>>(1)?.map(WorldId),
                line: row.json(2)?,
            })
        })
        .await
    }

    async fn lines_after(&mut self, world: Option<WorldId>, after: u64, limit: u64) -> Stored<Vec<ChatLine>> {
        let sql = "SELECT number, line FROM chat_lines
            WHERE number > ? AND (world_id IS NULL OR world_id = ?) ORDER BY number LIMIT ?";
        self.all(query(sql).bind(int(after)).bind(world.map(|it| int(it.0))).bind(int(limit)), line).await
    }

    async fn lines_of(&mut self, speaker: PlayerId, limit: u64) -> Stored<Vec<ChatLine>> {
        let sql = "SELECT number, line FROM chat_lines WHERE speaker_id = ? ORDER BY id DESC LIMIT ?";
        self.all(query(sql).bind(int(speaker.0)).bind(int(limit)), line).await
    }

    async fn chat_groups(&mut self, ids: &[ChatGroupId]) -> Stored<Vec<GroupRow>> {
        let sql = "SELECT id, name, owner_id FROM chat_groups WHERE id IN each(?, INTEGER) ORDER BY id";
        self.all_of(sql, ids.iter().map(|id| id.0).collect(), |row| {
            Ok(GroupRow { id: ChatGroupId(row.get(0)?), name: row.get(1)?, owner: PlayerId(row.get(2)?) })
        })
        .await
    }

    async fn group_members(&mut self, groups: &[ChatGroupId]) -> Stored<Vec<GroupMemberRow>> {
        let sql = select_members!("group_id IN each(?, INTEGER)");
        self.all_of(sql, groups.iter().map(|id| id.0).collect(), member).await
    }

    async fn memberships(&mut self, player: PlayerId) -> Stored<Vec<GroupMemberRow>> {
        self.all(query(select_members!("player_id = ?")).bind(int(player.0)), member).await
    }

    async fn blocked_by(&mut self, players: &[PlayerId]) -> Stored<Vec<(PlayerId, PlayerId)>> {
        let sql = "SELECT player_id, blocked_id FROM player_blocks WHERE player_id IN each(?, INTEGER) ORDER BY 1, 2";
        self.all_of(sql, players.iter().map(|id| id.0).collect(), pair).await
    }

    async fn blocks_among(
        &mut self,
        players: &[PlayerId],
        blocked: &[PlayerId],
    ) -> Stored<Vec<(PlayerId, PlayerId)>> {
        if blocked.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT player_id, blocked_id FROM player_blocks
            WHERE player_id IN each(?, INTEGER) AND blocked_id + 0 IN each(?, INTEGER)";
        let among =
            query(sql).bind(set(players.iter().map(|id| id.0))?).bind(set(blocked.iter().map(|id| id.0))?);
        self.all(among, pair).await
    }
}

#[async_trait]
impl ChatMut for SqlTx {
    async fn add_lines(&mut self, lines: &[LineRow], at: Time) -> Stored<()> {
        let rows = lines.iter().map(|LineRow { id, world, line }| {
            Ok((id, world.map(|it| it.0), line.from.map(|it| it.0), at.0, serde_json::to_string(line)?))
        });
        let sql = "INSERT INTO chat_lines
            SELECT c0, 0, c1, c2, c3, c4 FROM each(?, INTEGER, INTEGER, INTEGER, INTEGER, TEXT) AS given";
        self.run_each(sql, rows.collect::<Stored<_>>()?).await
    }

    async fn number_lines(&mut self, numbers: &[(u64, u64)]) -> Stored<()> {
        let sql = "UPDATE chat_lines SET number = c1 FROM each(?, INTEGER, INTEGER) AS given WHERE id = c0";
        self.run_each(sql, numbers.to_vec()).await
    }

    async fn remove_world_lines(&mut self, world: WorldId) -> Stored<()> {
        self.run(query("DELETE FROM chat_lines WHERE world_id = ?").bind(int(world.0))).await.map(drop)
    }

    async fn put_chat_group(&mut self, GroupRow { id, name, owner }: &GroupRow) -> Stored<()> {
        let sql = "INSERT INTO chat_groups VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET name = ?2, owner_id = ?3";
        self.run(query(sql).bind(int(id.0)).bind(name).bind(int(owner.0))).await.map(drop)
    }

    async fn remove_chat_group(&mut self, id: ChatGroupId) -> Stored<()> {
        for sql in
            ["DELETE FROM chat_group_members WHERE group_id = ?", "DELETE FROM chat_groups WHERE id = ?"]
        {
            self.run(query(sql).bind(int(id.0))).await?;
        }
        Ok(())
    }

    async fn put_group_member(
        &mut self,
        group: ChatGroupId,
        player: PlayerId,
        invited_by: Option<PlayerId>,
    ) -> Stored<()> {
        let sql = "INSERT INTO chat_group_members
            VALUES (?1, ?2, ?3, (SELECT coalesce(max(seniority), 0) + 1 FROM chat_group_members WHERE group_id = ?1))
            ON CONFLICT (group_id, player_id) DO UPDATE SET invited_by = ?3, seniority = excluded.seniority";
        let put = query(sql).bind(int(group.0)).bind(int(player.0)).bind(invited_by.map(|it| int(it.0)));
        self.run(put).await.map(drop)
    }

    async fn remove_group_member(&mut self, group: ChatGroupId, player: PlayerId) -> Stored<()> {
        let sql =
            "DELETE FROM chat_group_members WHERE group_id = ?1 AND (player_id = ?2 OR invited_by = ?2)";
        self.run(query(sql).bind(int(group.0)).bind(int(player.0))).await.map(drop)
    }

    async fn add_block(&mut self, player: PlayerId, blocked: PlayerId) -> Stored<()> {
        let add = query("INSERT INTO player_blocks VALUES (?, ?) ON CONFLICT DO NOTHING");
        self.run(add.bind(int(player.0)).bind(int(blocked.0))).await.map(drop)
    }

    async fn remove_block(&mut self, player: PlayerId, blocked: PlayerId) -> Stored<()> {
        let remove = query("DELETE FROM player_blocks WHERE player_id = ? AND blocked_id = ?");
        self.run(remove.bind(int(player.0)).bind(int(blocked.0))).await.map(drop)
    }
}

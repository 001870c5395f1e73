//! Nodes and servers.

use async_trait::async_trait;
use hexshard_protocol::{Epoch, NodeId, ServerId, ZoneId};

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::durable::{NodeRow, NodeStanding, Registry, RegistryMut, ServerPhase, ServerRow};
use crate::store::{StoreError, Stored};
use crate::system::clock::Time;

const STANDINGS: [(NodeStanding, &str); 3] = [
    (NodeStanding::Online, "online"),
    (NodeStanding::Offline, "offline"),
    (NodeStanding::Replaced, "replaced"),
];
const PHASES: [(ServerPhase, &str); 3] = [
    (ServerPhase::Starting, "starting"),
    (ServerPhase::Active, "active"),
    (ServerPhase::Draining, "draining"),
];

macro_rules! select_nodes {
    ($rest:literal) => {
        concat!("SELECT id, name, url, started_at, draining, standing FROM nodes ", $rest)
    };
}

macro_rules! select_servers {
    ($rest:literal) => {
        concat!(
            "SELECT id, epoch, zone_id, node_id, host, port, url, link_url, max_players, started_at,
                phase, held, redeems, version FROM zone_servers ",
            $rest
        )
    };
}

fn word<T: PartialEq>(words: [(T, &'static str); 3], value: T) -> Option<&'static str> {
    words.into_iter().find_map(|(known, word)| (known == value).then_some(word))
}

fn meaning<T>(words: [(T, &str); 3], text: &str) -> Stored<T> {
    let found = words.into_iter().find_map(|(value, word)| (word == text).then_some(value));
    found.ok_or_else(|| StoreError::Damaged(format!("{text:?} is not a status")))
}

fn node(row: Columns) -> Stored<NodeRow> {
    Ok(NodeRow {
        id: NodeId(row.get(0)?),
        name: row.get(1)?,
        url: row.get(2)?,
        started_at: Time(row.get(3)?),
        draining: row.get(4)?,
        standing: meaning(STANDINGS, row.get(5)?)?,
    })
}

fn server(row: Columns) -> Stored<ServerRow> {
    Ok(ServerRow {
        id: ServerId(row.get(0)?),
        epoch: Epoch(row.get(1)?),
        zone: row.parse(2)?,
        node: row.get::<Option<u64>>(3)?.map(NodeId),
        host: row.get(4)?,
        port: row.get(5)?,
        url: row.get(6)?,
        link_url: row.get(7)?,
        max_players: row.get(8)?,
        started_at: Time(row.get(9)?),
        phase: meaning(PHASES, row.get(10)?)?,
        held: row.get(11)?,
        redeems: row.get(12)?,
        version: row.get(13)?,
    })
}

#[async_trait]
impl Registry for SqlTx {
    async fn node(&mut self, id: NodeId) -> Stored<Option<NodeRow>> {
        self.first(query(select_nodes!("WHERE id = ?")).bind(int(id.0)), node).await
    }

    async fn online_nodes(&mut self) -> Stored<Vec<NodeRow>> {
        self.all(query(select_nodes!("WHERE standing = 'online' ORDER BY name")), node).await
    }

    async fn server(&mut self, id: ServerId) -> Stored<Option<ServerRow>> {
        self.first(query(select_servers!("WHERE id = ?")).bind(int(id.0)), server).await
    }

    async fn zone_servers(&mut self, zone: ZoneId) -> Stored<Vec<ServerRow>> {
        let sql = select_servers!("WHERE zone_id = ? ORDER BY id");
        self.all(query(sql).bind(zone.to_string()), server).await
    }

    async fn node_servers(&mut self, node: NodeId) -> Stored<Vec<ServerRow>> {
        self.all(query(select_servers!("WHERE node_id = ?")).bind(int(node.0)), server).await
    }

    async fn servers(&mut self) -> Stored<Vec<ServerRow>> {
        self.all(query(select_servers!("ORDER BY id")), server).await
    }

    async fn receipt(&mut self, server: ServerId) -> Stored<Option<(u64, String)>> {
        let sql = "SELECT sequence, receipt FROM commit_receipts WHERE server_id = ?";
        self.first(query(sql).bind(int(server.0)), |row| Ok((row.get(0)?, row.get(1)?))).await
    }
}

#[async_trait]
impl RegistryMut for SqlTx {
    async fn put_node(&mut self, node: &NodeRow, now: Time) -> Stored<()> {
        let sql = "INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
            SET draining = excluded.draining, standing = excluded.standing, ended_at = excluded.ended_at";
        let put = query(sql)
            .bind(int(node.id.0))
            .bind(&node.name)
            .bind(&node.url)
            .bind(int(node.started_at.0))
            .bind(node.draining)
            .bind(word(STANDINGS, node.standing))
            .bind((node.standing != NodeStanding::Online).then_some(int(now.0)));
        self.run(put).await.map(drop)
    }

    async fn put_server(&mut self, server: &ServerRow) -> Stored<()> {
        let sql = "INSERT INTO zone_servers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET phase = excluded.phase, held = excluded.held,
                redeems = excluded.redeems, version = excluded.version";
        let put = query(sql)
            .bind(int(server.id.0))
            .bind(int(server.epoch.0))
            .bind(server.zone.to_string())
            .bind(server.node.map(|node| int(node.0)))
            .bind(&server.host)
            .bind(server.port)
            .bind(&server.url)
            .bind(&server.link_url)
            .bind(server.max_players)
            .bind(int(server.started_at.0))
            .bind(word(PHASES, server.phase))
            .bind(server.held)
            .bind(server.redeems)
            .bind(int(server.version));
        self.run(put).await.map(drop)
    }

    async fn end_server(&mut self, id: ServerId, resume_until: Time) -> Stored<()> {
        let sql = "UPDATE players SET server_id = NULL, resume_until = ? WHERE server_id = ?";
        self.run(query(sql).bind(int(resume_until.0)).bind(int(id.0))).await?;
        self.run(query("DELETE FROM zone_servers WHERE id = ?").bind(int(id.0))).await.map(drop)
    }

    async fn release_all_players(&mut self) -> Stored<()> {
        self.run(query("UPDATE players SET server_id = NULL WHERE server_id IS NOT NULL")).await.map(drop)
    }

    async fn put_receipt(&mut self, server: ServerId, sequence: u64, receipt: &str) -> Stored<()> {
        let sql = "INSERT INTO commit_receipts VALUES (?1, ?2, ?3)
            ON CONFLICT (server_id) DO UPDATE SET sequence = ?2, receipt = ?3";
        let put = query(sql).bind(int(server.0));
        self.run(put.bind(int(sequence)).bind(receipt)).await.map(drop)
    }
}

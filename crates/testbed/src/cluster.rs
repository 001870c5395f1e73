//! A control and its nodes.

use std::collections::BTreeMap;

use hexshard_client::{Account, Api, Config};
use hexshard_protocol::api::NewZone;
use hexshard_protocol::{WorldId, ZoneId};
use serde_json::{Value, json};

use crate::admin::Admin;
use crate::bots::Bots;
use crate::player::Player;
use crate::process::Process;
use crate::setup::{Audit, Setup};
use crate::wait::until;

const ANY_PORT: &str = "127.0.0.1:0";

pub struct Cluster {
    /// `serve` or `api`.
    pub control: Process,
    nodes: BTreeMap<String, Process>,
    command: &'static str,
    /// The name of control's data folder.
    pub data: &'static str,
    pub url: String,
    pub api: Api,
    pub admin: Admin,
    /// Last, so that the processes are gone before their folder.
    pub setup: Setup,
}

impl Cluster {
    /// Control and a node in one process.
    pub async fn serve(setup: Setup) -> Self {
        Self::serve_at(setup, ANY_PORT).await
    }

    pub async fn serve_at(setup: Setup, listen: &str) -> Self {
        Self::start(setup, "serve", listen).await
    }

    /// Control, and a process for each node.
    pub async fn with_nodes(setup: Setup, names: &[&str]) -> Self {
        let mut cluster = Self::start(setup, "api", ANY_PORT).await;
        for name in names {
            cluster.start_node(name).await;
        }
        cluster
    }

    async fn start(setup: Setup, command: &'static str, listen: &str) -> Self {
        let data = "data";
        let control = setup.spawn(&[command, "--listen", listen, "--data", data]);
        let url = control.url().await;
        let api = Api::new(&url).unwrap();
        Self { control, nodes: BTreeMap::new(), command, data, admin: Admin::new(&url), api, url, setup }
    }

    /// Kills control if it still runs, and starts it on the same port.
    pub async fn restart_control(&mut self) {
        self.control.kill();
        let address = self.url.trim_start_matches("http://");
        self.control = self.setup.spawn(&[self.command, "--listen", address, "--data", self.data]);
        self.control.url().await;
    }

    pub async fn start_node(&mut self, name: &str) {
        let url = self.url.clone();
        self.start_node_with(name, &["--url", &url]).await;
    }

    /// Returns the URL that it listens on, once it has registered. The flags must include `--url`.
    pub async fn start_node_with(&mut self, name: &str, flags: &[&str]) -> String {
        let earlier = self.admin.node_id(name).await;
        let node = self.setup.spawn(&[&["node", "--name", name, "--listen", ANY_PORT], flags].concat());
        let url = node.url().await;
        self.nodes.insert(name.into(), node);
        let is_new = |id: String| earlier.as_ref() != Some(&id);
        until("a node to register", async || self.admin.node_id(name).await.is_some_and(is_new)).await;
        url
    }

    pub fn node(&mut self, name: &str) -> &mut Process {
        self.nodes.get_mut(name).unwrap_or_else(|| panic!("no node is named {name}"))
    }

    pub async fn account(&self, name: &str) -> Account {
        Account::guest(&self.api, Some(name)).await.unwrap()
    }

    /// A new guest, in the world and with the chunks around them loaded.
    pub async fn player(&self, name: &str, destination: impl Into<Config>) -> Player {
        Player::join(&self.account(name).await, destination).await
    }

    /// Grants the price of a zone, by default a plot, and has it bought. `details` are fields of the purchase.
    pub async fn zone(&self, owner: &Account, details: Value) -> ZoneId {
        let sold = self.admin.get::<Value>("/api/zones").await["pagination"]["total"].take();
        let mut new = json!({ "name": "Yard", "size_tier": "plot", "coord_x": sold, "coord_y": 0 });
        details.as_object().unwrap().iter().for_each(|(field, value)| new[field] = value.clone());
        let new: NewZone = serde_json::from_value(new).unwrap();
        let tier = self.api.tiers().await.unwrap().into_iter().find(|tier| tier.name == new.size_tier);
        self.admin.grant_credits(owner.player_id(), tier.unwrap().price.into()).await;
        ZoneId::Owned(owner.buy_zone(&new).await.unwrap().id)
    }

    /// They run until they are stopped.
    pub fn bots(&self, pattern: &str, world: WorldId, count: u32) -> Bots {
        Bots::spawn(&self.setup, &self.url, &format!("--pattern {pattern} --world {world} --count {count}"))
    }

    /// As [`Self::bots`], all starting in one zone.
    pub fn bots_in(&self, pattern: &str, zone: ZoneId, count: u32) -> Bots {
        Bots::spawn(&self.setup, &self.url, &format!("--pattern {pattern} --zone {zone} --count {count}"))
    }

    pub async fn clean_audit(&self) -> Audit {
        self.setup.clean_audit(self.data).await
    }
}

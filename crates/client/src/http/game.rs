//! The routes that describe the game. They need no login.

use hexshard_protocol::WorldId;
use hexshard_protocol::api::{HexMark, Manifest, Model};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;

use super::api::Api;
use super::reply::json;
use crate::io::Failure;

/// The game that is in force.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameInfo {
    pub revision: u64,
    pub manifest: Manifest,
}

impl Api {
    /// It names every id that a session gives. Fetch it again on [`crate::Event::GameChanged`].
    pub async fn game(&self) -> Result<GameInfo, Failure> {
        #[derive(Deserialize)]
        struct Revision {
            revision: u64,
        }
        // Read twice, as serde cannot flatten a map whose keys are numbers.
        let body = self.send(self.request(Method::GET, "/api/game")).await?;
        Ok(GameInfo { revision: json::<Revision>(&body)?.revision, manifest: json(&body)? })
    }

    /// By the name that a kind gives.
    pub async fn model(&self, name: &str) -> Result<Model, Failure> {
        let path = format!("/api/game/models/{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
        json(&self.send(self.request(Method::GET, &path)).await?)
    }

    /// One of the files of its presentation, by its id. The content never changes.
    pub async fn game_file(&self, id: &str) -> Result<Vec<u8>, Failure> {
        let path = format!("/api/game/files/{}", utf8_percent_encode(id, NON_ALPHANUMERIC));
        Ok(self.send(self.request(Method::GET, &path)).await?.into())
    }

    /// The hexes that the game has marked with an owner, a contester or a label.
    pub async fn marks(&self, world: WorldId) -> Result<Vec<HexMark>, Failure> {
        self.list(&format!("/api/worlds/{world}/marks"), "marks").await
    }
}

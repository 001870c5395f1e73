//! The routes that describe the game. They need no login.

use hexshard_protocol::api::{HexMark, Manifest, Model};
use hexshard_protocol::{WorldId, ZoneId};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;

use super::api::Api;
use super::reply::json;
use crate::io::Failure;

/// The latest revision of a game.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameInfo {
    pub revision: u64,
    pub manifest: Manifest,
}

impl Api {
    /// The game of the default world.
    pub async fn game(&self) -> Result<GameInfo, Failure> {
        self.fetch_game("/api/game").await
    }

    /// It names every id that a session in the zone gives. Fetch it again on [`crate::Event::GameChanged`].
    pub async fn game_in(&self, zone: ZoneId) -> Result<GameInfo, Failure> {
        self.fetch_game(&format!("/api/game?zone={zone}")).await
    }

    async fn fetch_game(&self, path: &str) -> Result<GameInfo, Failure> {
        #[derive(Deserialize)]
        struct Revision {
            revision: u64,
        }
        // Read twice, as serde cannot flatten a map whose keys are numbers.
        let body = self.send(self.request(Method::GET, path)).await?;
        Ok(GameInfo { revision: json::<Revision>(&body)?.revision, manifest: json(&body)? })
    }

    /// Of the default world's game, by the name that a kind gives.
    pub async fn model(&self, name: &str) -> Result<Model, Failure> {
        self.fetch_model(name, "").await
    }

    /// Of the zone's game, by the name that a kind gives.
    pub async fn model_in(&self, zone: ZoneId, name: &str) -> Result<Model, Failure> {
        self.fetch_model(name, &format!("?zone={zone}")).await
    }

    async fn fetch_model(&self, name: &str, query: &str) -> Result<Model, Failure> {
        let path = format!("/api/game/models/{}{query}", utf8_percent_encode(name, NON_ALPHANUMERIC));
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

//! A world's leaderboards, which anyone may read.

use hexshard_protocol::api::{Leaderboard, LeaderboardRow, Pagination};
use hexshard_protocol::{Code, PlayerId, WorldId};
use reqwest::Method;
use serde::Deserialize;

use super::api::Api;
use super::reply::json;
use crate::io::Failure;

#[derive(Debug, Clone, Deserialize)]
pub struct LeaderboardPage {
    /// Highest score first.
    pub rows: Vec<LeaderboardRow>,
    pub pagination: Pagination,
}

#[derive(Deserialize)]
struct LeaderboardList {
    leaderboards: Vec<Leaderboard>,
}

fn board_path(world: WorldId, board: &str) -> Result<String, Failure> {
    // Any other name could lead to another route.
    Leaderboard::check_name(board).map_err(Failure::Refused)?;
    Ok(format!("/api/worlds/{world}/leaderboards/{board}"))
}

impl Api {
    pub async fn leaderboards(&self, world: WorldId) -> Result<Vec<Leaderboard>, Failure> {
        let request = self.request(Method::GET, &format!("/api/worlds/{world}/leaderboards"));
        Ok(json::<LeaderboardList>(&self.send(request).await?)?.leaderboards)
    }

    /// Pages count from 1, and have `limit` rows.
    pub async fn leaderboard(
        &self,
        world: WorldId,
        board: &str,
        page: u64,
        limit: u64,
    ) -> Result<LeaderboardPage, Failure> {
        let request = self.request(Method::GET, &board_path(world, board)?);
        json(&self.send(request.query(&[("page", page), ("limit", limit)])).await?)
    }

    /// `None` if the player has no score there.
    pub async fn rank(
        &self,
        world: WorldId,
        board: &str,
        player: PlayerId,
    ) -> Result<Option<LeaderboardRow>, Failure> {
        let path = format!("{}/players/{player}", board_path(world, board)?);
        match self.send(self.request(Method::GET, &path)).await {
            Err(Failure::Refused(refusal)) if refusal.code == Code::NotFound => Ok(None),
            reply => json(&reply?).map(Some),
        }
    }
}

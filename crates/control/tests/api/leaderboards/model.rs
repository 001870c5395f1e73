//! Ranks and pages against a sorted list, on a board large enough to be cut into several ranges.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::*;

const PLAYERS: usize = 2400;

#[derive(Default)]
struct Model(BTreeMap<PlayerId, i64>);

impl Model {
    fn apply(&mut self, player: PlayerId, amount: i64, mode: ScoreMode) -> Operation {
        let now = match (mode, self.0.get(&player)) {
            (ScoreMode::Add, Some(before)) => before + amount,
            (ScoreMode::Best, Some(&before)) => before.max(amount),
            _ => amount,
        };
        self.0.insert(player, now);
        score("kills", player, amount, mode)
    }

    fn rows(&self) -> Vec<LeaderboardRow> {
        let mut sorted = Vec::from_iter(self.0.iter().map(|(&player, &score)| (Reverse(score), player)));
        sorted.sort();
        let row = |&(score, player_id): &(Reverse<i64>, PlayerId)| LeaderboardRow {
            rank: 1 + sorted.partition_point(|other| other.0 < score) as u64,
            player_id,
            name: format!("N{}", player_id.0),
            score: score.0,
        };
        sorted.iter().map(row).collect()
    }

    /// Every page, and some players' own rows.
    async fn assert_matches(&self, cluster: &Cluster, random: &mut fastrand::Rng) {
        let (rows, limit) = (self.rows(), random.usize(80..=100));
        for (expected, page) in rows.chunks(limit).zip(1..) {
            let found = cluster.anyone.read(&format!("{KILLS}?page={page}&limit={limit}")).await;
            assert_eq!(
                (&found["rows"], &found["pagination"]["total"]),
                (&json!(expected), &json!(rows.len()))
            );
        }
        for expected in random.choose_multiple(&rows, 20) {
            let path = format!("{KILLS}/players/{}", expected.player_id);
            assert_eq!(&cluster.anyone.get::<LeaderboardRow>(&path).await.unwrap(), expected);
        }
    }
}

#[tokio::test]
async fn ranks_agree_with_a_sorted_list_under_random_scores() {
    let (cluster, mut model, mut random) =
        (Cluster::start().await, Model::default(), fastrand::Rng::with_seed(19));
    let mut players = cluster.plant_players(PLAYERS).await;
    let mut home = cluster.server(HOME).await;
    // A tie that spans ranges, then a spread, and then a rush upwards that empties the lower ranges.
    for amounts in [0..=0, -300..=300, 1 << 40..=(1 << 40) + 2000] {
        random.shuffle(&mut players);
        for some in players[..PLAYERS - 100].chunks(800) {
            let mut petitions = Vec::new();
            for &player in some {
                let mode = random.choice([ScoreMode::Add, ScoreMode::Best, ScoreMode::Set]).unwrap();
                petitions.push(model.apply(player, random.i64(amounts.clone()), mode));
            }
            let rulings = rule(&mut home, petitions).await;
            let expected = BTreeMap::from_iter(model.rows().into_iter().map(|row| (row.player_id, row)));
            assert_eq!(rulings.len(), some.len());
            for (ruling, player) in rulings.iter().zip(some) {
                assert_eq!(ruling.own.as_ref(), expected.get(player));
            }
        }
        model.assert_matches(&cluster, &mut random).await;
    }
    cluster.assert_sound().await;

    remove(&cluster.admin, "/api/admin/worlds/w1/leaderboards/kills").await.unwrap();
    assert_eq!(cluster.anyone.read("/api/worlds/w1/leaderboards").await["leaderboards"], json!([]));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn hexes_that_score_at_once_lose_nothing() {
    let (cluster, mut model, mut random) =
        (Cluster::start().await, Model::default(), fastrand::Rng::with_seed(7));
    let (players, mut hexes) = (cluster.plant_players(30).await, Vec::new());
    for q in -2..=2 {
        let mut kill = || model.apply(*random.choice(&players).unwrap(), 1, ScoreMode::Add);
        hexes.push((cluster.server(hex(q, 0)).await, Vec::from_iter((0..20).map(|_| kill()))));
    }
    join_all(hexes.into_iter().map(async |(mut server, kills)| {
        for kill in kills {
            server.act(Action { operations: vec![kill], ..Action::default() }).await.unwrap();
        }
    }))
    .await;
    model.assert_matches(&cluster, &mut random).await;
    cluster.assert_sound().await;
}

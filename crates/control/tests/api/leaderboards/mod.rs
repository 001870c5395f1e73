//! Leaderboards, as servers score on them and as anyone reads them.

mod model;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hexshard_protocol::api::{
    Action, LeaderboardRow, Mail, Operation, Petition, Recipient, Ruling, Saved, ScoreMode,
};
use hexshard_protocol::{Code, PlayerId, WorldId, ZoneId};
use hexshard_world::Hex;
use serde_json::json;

use crate::harness::*;
use crate::land::{column, remove};

const KILLS: &str = "/api/worlds/w1/leaderboards/kills";

fn petition(key: &str, petition: Petition) -> Operation {
    Operation::Petition { key: key.into(), petition, note: Saved::default() }
}

/// Under a key of its own.
fn score(board: &str, player_id: PlayerId, amount: i64, mode: ScoreMode) -> Operation {
    static KEYS: AtomicU64 = AtomicU64::new(0);
    petition(
        &KEYS.fetch_add(1, Relaxed).to_string(),
        Petition::Score { board: board.into(), player_id, amount, mode },
    )
}

pub(crate) fn add(board: &str, player: PlayerId, amount: i64) -> Operation {
    score(board, player, amount, ScoreMode::Add)
}

fn top(world: Option<&str>, page: u32, count: u32, player_id: Option<PlayerId>) -> Operation {
    petition(
        "top",
        Petition::Top { board: "kills".into(), world: world.map(Into::into), page, count, player_id },
    )
}

/// Commits the petitions as one action, and takes their rulings.
pub(crate) async fn rule(server: &mut Server, petitions: impl IntoIterator<Item = Operation>) -> Vec<Ruling> {
    server.act(Action { operations: petitions.into_iter().collect(), ..Action::default() }).await.unwrap();
    let (mut rulings, mut takes) = (Vec::new(), Action::default());
    for letter in server.sync(&[], 0).await.mail {
        if let Mail::Ruling(ruling) = letter.mail {
            rulings.push(*ruling);
            takes.operations.push(Operation::Take { mail_id: letter.id });
        }
    }
    server.act(takes).await.unwrap();
    rulings
}

fn brief(row: &LeaderboardRow) -> (u64, &str, i64) {
    (row.rank, &row.name, row.score)
}

fn refusals(rulings: &[Ruling]) -> Vec<Option<Code>> {
    rulings.iter().map(|ruling| ruling.refusal.as_ref().map(|it| it.code)).collect()
}

#[tokio::test]
async fn each_score_is_answered_with_its_rank_and_equal_scores_share_one() {
    let cluster = Cluster::start().await;
    let (ann, bob, cy) =
        (cluster.named("Ann").await.id, cluster.named("Bob").await.id, cluster.named("Cy").await.id);
    let mut home = cluster.server(HOME).await;
    rule(&mut home, [add("kills", bob, 5), add("kills", cy, -2), add("deaths", cy, 1)]).await;
    let changes = [
        add("kills", ann, 2),
        add("kills", ann, 7),
        score("kills", ann, 4, ScoreMode::Best),
        score("kills", ann, 5, ScoreMode::Set),
    ];
    let rulings = rule(&mut home, changes).await;
    let own = rulings.iter().map(|ruling| brief(ruling.own.as_ref().unwrap()));
    assert_eq!(Vec::from_iter(own), [(2, "Ann", 2), (1, "Ann", 9), (1, "Ann", 9), (1, "Ann", 5)]);

    let anyone = &cluster.anyone;
    let boards = json!([{"name": "deaths", "players": 1}, {"name": "kills", "players": 3}]);
    assert_eq!(anyone.read("/api/worlds/w1/leaderboards").await["leaderboards"], boards);
    assert_eq!(column(anyone, KILLS, "rows", "rank").await, json!([1, 1, 3]));
    let second = anyone.read(&format!("{KILLS}?page=2&limit=1")).await;
    assert_eq!(second["rows"], json!([{"rank": 1, "player_id": bob, "name": "Bob", "score": 5}]));
    assert_eq!(second["pagination"], json!({"page": 2, "limit": 1, "total": 3, "pages": 3}));
    assert_eq!(brief(&anyone.get(&format!("{KILLS}/players/cy")).await.unwrap()), (3, "Cy", -2));
    assert_eq!(column(anyone, &format!("{KILLS}?page={}", u64::MAX), "rows", "rank").await, json!([]));
    assert_eq!(column(anyone, "/api/worlds/w1/leaderboards/unheard-of", "rows", "rank").await, json!([]));
    for (path, expected) in [
        ("w1/leaderboards/deaths/players/Ann", Code::NotFound),
        ("w1/leaderboards/kills/players/Nobody", Code::NotFound),
        ("w9/leaderboards/kills", Code::NotFound),
        ("w1/leaderboards/kills?limit=101", Code::BadRequest),
        ("w1/leaderboards/a%00b", Code::BadRequest),
    ] {
        assert_eq!(
            code(anyone.get::<serde_json::Value>(&format!("/api/worlds/{path}")).await),
            expected,
            "{path}"
        );
    }
}

#[tokio::test]
async fn a_key_scores_once_in_its_world_and_a_bad_score_changes_nothing() {
    let cluster = Cluster::start().await;
    let ann = cluster.named("Ann").await.id;
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let kill = add("kills", ann, 3);
    rule(&mut home, [kill.clone()]).await;
    let bad = [kill, add("kills", ann, i64::MAX), add("kills", PlayerId(999), 1), add("no spaces", ann, 1)];
    let rulings = rule(&mut east, bad).await;
    assert_eq!(
        refusals(&rulings),
        [Code::KeyReused, Code::BadRequest, Code::NotFound, Code::BadRequest].map(Some)
    );
    assert_eq!(rulings[0].own.as_ref().map(brief), Some((1, "Ann", 3)));

    let doomed = vec![add("kills", ann, 1), Operation::Charge { amount: 1.into(), subject: None }];
    assert_eq!(home.act(Action { operations: doomed, ..Action::default() }).await, Err(Code::Forbidden));
    assert_eq!(column(&cluster.anyone, KILLS, "rows", "score").await, json!([3]));

    // A new season may use the old one's keys.
    let win = add("wins", ann, 1);
    rule(&mut home, [win.clone()]).await;
    for server in [home, east] {
        server.deregister(false).await.unwrap();
    }
    cluster.admin.send("/api/admin/worlds/w1/reset", json!({"parts": ["scores"]})).await.unwrap();
    let mut home = cluster.server(HOME).await;
    assert_eq!(refusals(&rule(&mut home, [win]).await), [None]);

    let many = rule(&mut home, (0..1024).map(|number| add(&format!("day-{number}"), ann, 1))).await;
    assert_eq!(refusals(&many[1022..]), [None, Some(Code::LimitReached)]);
}

#[tokio::test]
async fn a_server_reads_pages_of_any_worlds_board_as_often_as_it_likes() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Lobby"})).await.unwrap();
    let (ann, bob) = (cluster.named("Ann").await, cluster.named("Bob").await.id);
    let mut home = cluster.server(HOME).await;
    let mut lobby = cluster.server(ZoneId::Hex(WorldId(2), Hex::default())).await;
    let page =
        |ruling: &Ruling| Vec::from_iter(ruling.rows.iter().flatten().map(|row| (row.rank, row.player_id)));

    let rulings =
        rule(&mut home, [add("kills", ann.id, 1), add("kills", bob, 2), top(None, 1, 1, Some(ann.id))]).await;
    assert_eq!(
        (page(&rulings[2]), rulings[2].own.as_ref().map(brief)),
        (vec![(1, bob)], Some((2, "Ann", 1)))
    );
    let reads = [top(None, 1, 10, None), top(Some("w1"), 2, 1, None), top(Some("hexshard"), 1, 10, None)];
    let pages = rule(&mut lobby, reads).await;
    assert_eq!(
        Vec::from_iter(pages.iter().map(page)),
        [vec![], vec![(2, ann.id)], vec![(1, bob), (2, ann.id)]]
    );
    let bad =
        rule(&mut lobby, [top(Some("Atlantis"), 1, 1, None), top(None, 0, 1, None), top(None, 1, 101, None)])
            .await;
    assert_eq!(refusals(&bad), [Code::NotFound, Code::BadRequest, Code::BadRequest].map(Some));

    // A player who asks for their own rank is answered wherever they are by then.
    let asker = home.admit(&ann).await;
    home.act(action(asker, [top(None, 1, 1, Some(ann.id))])).await.unwrap();
    let letter = home.sync(&[asker], 0).await.mail.remove(0);
    assert_eq!(letter.to, Recipient::Player(ann.id));
    assert!(matches!(letter.mail, Mail::Ruling(ruling) if ruling.own.is_some() && ruling.rows.is_some()));
}

#[tokio::test]
async fn scores_go_with_an_account_or_by_an_operators_hand_and_the_audit_sees_a_miscount() {
    let cluster = Cluster::start().await;
    let (ann, bob, cy) = (cluster.named("Ann").await, cluster.named("Bob").await, cluster.named("Cy").await);
    let mut home = cluster.server(HOME).await;
    rule(
        &mut home,
        [add("kills", ann.id, 3), add("kills", bob.id, 2), add("kills", cy.id, 1), add("laps", ann.id, 1)],
    )
    .await;
    let exported = ann.api.read("/api/me/export").await["scores"].take();
    assert_eq!(exported[0], json!({"world_id": "w1", "board": "kills", "score": 3}));

    remove(&ann.api, "/api/me").await.unwrap();
    remove(&cluster.admin, "/api/admin/worlds/w1/leaderboards/kills/players/Bob").await.unwrap();
    assert_eq!(brief(&cluster.anyone.get(&format!("{KILLS}/players/Cy")).await.unwrap()), (1, "Cy", 1));
    assert_eq!(
        column(&cluster.anyone, "/api/worlds/w1/leaderboards", "leaderboards", "name").await,
        json!(["kills"])
    );
    cluster.assert_sound().await;

    execute(cluster.stores(), "UPDATE score_ranges SET players = 2").await.unwrap();
    let report = hexshard_control::audit(cluster.stores()).await.unwrap();
    assert!(report.breaches[0].contains("leaderboard kills in world w1"), "{report}");
}

#[tokio::test]
async fn a_world_loses_its_boards_when_its_scores_are_reset_or_it_is_deleted() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Lobby"})).await.unwrap();
    let players = cluster.plant_players(1100).await;
    for zone in [HOME, ZoneId::Hex(WorldId(2), Hex::default())] {
        let mut server = cluster.server(zone).await;
        let kills = players.iter().map(|&player| add("kills", player, 1));
        rule(&mut server, kills.chain([add("laps", players[0], 1)])).await;
        server.deregister(false).await.unwrap();
    }
    let sizes = async |world: &str| {
        column(&cluster.anyone, &format!("/api/worlds/{world}/leaderboards"), "leaderboards", "players").await
    };
    cluster.admin.send("/api/admin/worlds/w1/reset", json!({"parts": ["blocks", "players"]})).await.unwrap();
    assert_eq!(sizes("w1").await, json!([1100, 1]));
    cluster.admin.send("/api/admin/worlds/w1/reset", json!({"parts": ["scores"]})).await.unwrap();
    assert_eq!((sizes("w1").await, sizes("w2").await), (json!([]), json!([1100, 1])));

    remove(&cluster.admin, "/api/admin/worlds/w2").await.unwrap();
    assert_eq!(
        code(cluster.anyone.get::<serde_json::Value>("/api/worlds/w2/leaderboards").await),
        Code::NotFound
    );
    execute(cluster.stores(), "DELETE FROM score_ranges").await.unwrap();
    // With no counts, the audit would report any score that was left.
    cluster.assert_sound().await;
}

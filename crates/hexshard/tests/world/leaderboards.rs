//! A script's scores, read back by scripts and over HTTP.

use hexshard_client::Event;
use hexshard_protocol::Code;
use hexshard_testbed::{Cluster, Player, eventually};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const ARENA: &str = r#"function commands.score(player, it)
  world.score(it.key, "wins", it.player or player, it.amount, { mode = it.mode, note = player.id })
end
function commands.top(player, it)
  world.top("top", "wins", it.count, { page = it.page, world = it.world, player = it.player, note = player.id })
end
function on.result(result)
  local follows = result.player ~= nil
  hex.entity(result.note):emit({ result = { error = result.error, value = result.value, own = result.own, follows = follows } })
end
"#;

/// Sends a command, and gives what `on.result` then hears.
async fn result_of(player: &Player, command: &str, data: Value) -> Value {
    let results = || {
        Vec::from_iter(player.events().into_iter().filter_map(|event| match event {
            Event::Game { json } => serde_json::from_str::<Value>(&json).unwrap().get("result").cloned(),
            _ => None,
        }))
    };
    let before = results().len();
    accepted(player.send(command, &data)).await;
    eventually("a result", async || results().get(before).cloned()).await
}

fn row(rank: u64, player: &Player, name: &str, score: i64) -> Value {
    json!({ "rank": rank, "player": player.entity(), "name": name, "score": score })
}

#[tokio::test]
async fn scores_from_two_hexes_are_ranked_for_scripts_in_any_zone_and_over_http() {
    let (cluster, world, ann, bob) = neighbours(lab(ARENA)).await;
    let (_, plot) = owned_zone(&cluster, json!({})).await;
    let cat = cluster.player("Cat", plot).await;
    // An empty list is an empty table.
    assert_eq!(result_of(&ann, "top", json!({ "count": 10 })).await["value"], json!({}));

    let score = async |player, data| result_of(player, "score", data).await;
    assert_eq!(score(&ann, json!({ "key": "a", "amount": 5 })).await["value"], row(1, &ann, "Ann", 5));
    assert_eq!(score(&bob, json!({ "key": "b", "amount": 9 })).await["value"], row(1, &bob, "Bob", 9));
    assert_eq!(score(&bob, json!({ "key": "a", "amount": 9 })).await["error"], "key_reused");
    assert_eq!(score(&bob, json!({ "key": "c", "amount": -4 })).await["value"]["score"], 5);
    assert_eq!(score(&ann, json!({ "key": "d", "amount": 3, "mode": "best" })).await["value"]["score"], 5);
    let for_cat = json!({ "key": "e", "amount": -2, "mode": "set", "player": cat.entity() });
    assert_eq!(score(&ann, for_cat).await["value"], row(3, &cat, "Cat", -2));

    let rows = [row(1, &ann, "Ann", 5), row(1, &bob, "Bob", 5), row(3, &cat, "Cat", -2)];
    let page = result_of(&bob, "top", json!({ "count": 2, "player": cat.entity() })).await;
    assert_eq!(page, json!({ "value": rows[..2], "own": rows[2], "follows": false }));
    let from_afar = json!({ "count": 2, "page": 2, "world": "Flat", "player": cat.entity() });
    let page = result_of(&cat, "top", from_afar).await;
    assert_eq!(page, json!({ "value": rows[2..], "own": rows[2], "follows": true }));
    assert_eq!(
        result_of(&cat, "top", json!({ "count": 1, "world": "Atlantis" })).await["error"],
        "not_found"
    );

    let boards = cluster.api.leaderboards(world).await.unwrap();
    assert_eq!(Vec::from_iter(boards.iter().map(|it| (it.name.as_str(), it.players))), [("wins", 3)]);
    let page = cluster.api.leaderboard(world, "wins", 1, 10).await.unwrap();
    let served = Vec::from_iter(page.rows.iter().map(|it| (it.rank, it.player_id, it.score)));
    assert_eq!(served, [(1, ann.id(), 5), (1, bob.id(), 5), (3, cat.id(), -2)]);
    assert_eq!(cluster.api.rank(world, "wins", cat.id()).await.unwrap().as_ref(), page.rows.last());
    assert_eq!(cluster.api.rank(world, "losses", cat.id()).await.unwrap(), None);
}

#[tokio::test]
async fn a_mistake_about_a_leaderboard_is_reported_at_its_line() {
    let mistakes = [
        (r#"world.score("k", "wins", player, 1.5)"#, "needs a whole number, not 1.5"),
        (r#"world.score("k", "wins", player, 1, { mode = "most" })"#, "needs a mode of"),
        (r#"world.score("k", "wins", 7, 1)"#, "a player's entity id, not 7"),
        (r#"world.score("k", "wins", player, 1)"#, "an owned zone is in no world"),
        (r#"world.top("k", "wins", 101, { world = "w1" })"#, "1 to 100 rows, not 101"),
        (r#"world.top("k", "wins", 1, { world = "w1", page = 0 })"#, "pages count from 1"),
        (r#"world.top("k", "a/b", 1)"#, "a leaderboard's name is"),
        (r#"world.top("k", "wins", 1)"#, "name the `world`"),
    ];
    let numbered = || mistakes.iter().zip(5..);
    let script =
        numbered().map(|((call, _), line)| format!("function commands.line{line}(player) {call} end\n"));
    let cluster = Cluster::serve(lab(&script.collect::<String>())).await;
    let (_, plot) = owned_zone(&cluster, json!({})).await;
    let ann = cluster.player("Ann", plot).await;
    for ((call, words), line) in numbered() {
        assert_eq!(
            answer(ann.send(&format!("line{line}"), &Value::Null)).await,
            Err(Code::ScriptFailed),
            "{call}"
        );
        assert_eq!(fault(&cluster, words).await, ("scripts/main.luau".into(), line));
    }
}

//! What passwords cost the process, and how many wrong keys a node takes.

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use hexshard_client::Account;
use hexshard_testbed::Admin;
use reqwest::Method;
use serde_json::Value;

use super::*;

#[tokio::test]
async fn four_hundred_sign_ups_with_passwords_keep_the_process_under_150_mib() {
    let cluster = Cluster::serve(setup()).await;
    let sign_up = async |number| {
        Account::register(&cluster.api, &format!("Player {number}"), PASSWORD).await.unwrap();
        let resident = cluster.control.resident_mib();
        assert!(resident < 150.0, "{resident} MiB at sign-up {number}");
    };
    stream::iter(0..400).for_each_concurrent(16, sign_up).await;
}

#[tokio::test]
async fn a_program_logs_out_and_comes_back_past_a_guesser_at_its_own_address() {
    let cluster = Cluster::with_nodes(setup().with("rate_limits", "on"), &[]).await;
    let ann = Account::register(&cluster.api, "Ann", PASSWORD).await.unwrap();
    ann.log_out().await.unwrap();
    assert_eq!(refusal(ann.me().await), Code::Unauthorized);

    join_all((0..13).map(|_| Account::log_in(&cluster.api, "Ann", "a guess"))).await;
    assert_eq!(refusal(Account::log_in(&cluster.api, "Ann", PASSWORD).await), Code::RateLimited);
    let device_token = ann.tokens().await.device_token.unwrap();
    Account::log_in_from_device(&cluster.api, "Ann", PASSWORD, &device_token).await.unwrap();
}

#[tokio::test]
async fn a_node_stops_guesses_at_a_short_server_key_and_still_takes_other_nodes() {
    let cluster = Cluster::serve(setup().with("server_key", "hunter2")).await;
    let link = |key| cluster.admin.request(Method::GET, "/border").bearer_auth(key);
    let through_a_proxy = async |key| {
        Admin::answer::<Value>(link(key).header("X-Forwarded-For", "203.0.113.1")).await.unwrap_err()
    };
    for _ in 0..10 {
        assert_eq!(through_a_proxy("a-guess").await.code, Code::Unauthorized);
    }
    let held_back = through_a_proxy("a-guess").await;
    assert_eq!(held_back.code, Code::RateLimited);
    assert_eq!(through_a_proxy("hunter2").await, held_back);
    // The link's version is looked at only once the key is accepted.
    assert_eq!(Admin::answer::<Value>(link("hunter2")).await.unwrap_err().code, Code::UnsupportedVersion);
}

//! Wrong passwords and wrong keys: the guesser is slowed, and the owner gets in.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use hexshard_protocol::Code;
use hexshard_protocol::key_guard::{KeyGuard, Source};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;
use crate::land::PASSWORD;

const HOME_ADDRESS: &str = "192.0.2.1";
const NEW_ADDRESS: &str = "192.0.2.2";
const GUESSER: &str = "203.0.113.1";
const SHORT_KEY: &str = "hunter2";

/// The test stands in for a trusted proxy, and so can call from any address.
async fn behind_a_proxy() -> Cluster {
    Cluster::with(|it| (it.rate_limits, it.trusted_proxies) = (true, "127.0.0.1".parse().unwrap())).await
}

async fn post_from(api: &Api, address: &str, path: &str, body: Value) -> ApiResult<Value> {
    answer(api.request(Method::POST, path).header("X-Forwarded-For", address).json(&body)).await
}

async fn register_ann(cluster: &Cluster) -> Value {
    let credentials = json!({"name": "Ann", "password": PASSWORD});
    post_from(&cluster.anyone, HOME_ADDRESS, "/api/auth/register", credentials).await.unwrap()
}

async fn log_in(cluster: &Cluster, address: &str, password: &str) -> ApiResult<Value> {
    post_from(&cluster.anyone, address, "/api/auth/login", json!({"name": "Ann", "password": password})).await
}

/// Sends one wrong password for each address, all at once, and gives how many were checked.
async fn guesses_checked(cluster: &Cluster, addresses: impl IntoIterator<Item = String>) -> usize {
    let guess = async |address: String| code(log_in(cluster, &address, "a guess").await);
    let codes = join_all(addresses.into_iter().map(guess)).await;
    assert!(codes.iter().all(|code| matches!(code, Code::Unauthorized | Code::RateLimited)), "{codes:?}");
    codes.into_iter().filter(|&code| code == Code::Unauthorized).count()
}

fn many_addresses() -> impl Iterator<Item = String> {
    (1..=60).map(|host| format!("198.51.100.{host}"))
}

#[tokio::test]
async fn after_ten_wrong_passwords_the_owner_gets_in_even_from_the_same_address() {
    let cluster = behind_a_proxy().await;
    register_ann(&cluster).await;
    assert_eq!(guesses_checked(&cluster, vec![GUESSER.into(); 10]).await, 10);
    for address in [HOME_ADDRESS, NEW_ADDRESS, GUESSER] {
        log_in(&cluster, address, PASSWORD).await.unwrap();
    }
}

#[tokio::test]
async fn a_guesser_is_stopped_and_a_device_that_knew_the_password_gets_in_from_their_address() {
    let cluster = behind_a_proxy().await;
    let device_token = register_ann(&cluster).await["device_token"].clone();
    assert_eq!(guesses_checked(&cluster, vec![GUESSER.into(); 40]).await, 13);
    assert_eq!(code(log_in(&cluster, GUESSER, PASSWORD).await), Code::RateLimited);
    log_in(&cluster, NEW_ADDRESS, PASSWORD).await.unwrap();

    let from_device = async |token: &Value| {
        let body = json!({"name": "Ann", "password": PASSWORD, "device_token": token});
        post_from(&cluster.anyone, GUESSER, "/api/auth/login", body).await
    };
    let own_account = json!({"name": "Eve", "password": PASSWORD});
    let eve = post_from(&cluster.anyone, GUESSER, "/api/auth/register", own_account).await.unwrap();
    for useless in [&eve["device_token"], &json!("made.up"), &json!("")] {
        assert_eq!(code(from_device(useless).await), Code::RateLimited);
    }
    from_device(&device_token).await.unwrap();
}

#[tokio::test]
async fn many_addresses_share_forty_guesses_and_the_owner_still_gets_in_from_home() {
    let cluster = behind_a_proxy().await;
    register_ann(&cluster).await;
    let cluster = cluster.restart().await;
    assert_eq!(guesses_checked(&cluster, many_addresses().chain(many_addresses())).await, 40);
    assert_eq!(code(log_in(&cluster, GUESSER, PASSWORD).await), Code::RateLimited);

    let login = log_in(&cluster, HOME_ADDRESS, PASSWORD).await.unwrap();
    let ann = cluster.anyone.with(login["token"].as_str().unwrap());
    let change = json!({"current_password": PASSWORD, "new_password": "a better one"});
    post_from(&ann, NEW_ADDRESS, "/api/me/password", change).await.unwrap();
    log_in(&cluster, NEW_ADDRESS, "a better one").await.unwrap();
    // Whoever knew the old password is a stranger again.
    assert_eq!(code(log_in(&cluster, HOME_ADDRESS, "a better one").await), Code::RateLimited);
}

#[tokio::test]
async fn a_stolen_login_token_gives_few_guesses_at_the_password_and_shuts_nobody_out() {
    let cluster = behind_a_proxy().await;
    let thief = cluster.anyone.with(register_ann(&cluster).await["token"].as_str().unwrap());
    let guess = async |address: String| {
        let change = json!({"current_password": "a guess", "new_password": "the thief's own"});
        code(post_from(&thief, &address, "/api/me/password", change).await)
    };
    let codes = join_all(many_addresses().map(guess)).await;
    assert_eq!(codes.into_iter().filter(|&code| code == Code::WrongPassword).count(), 13);
    log_in(&cluster, NEW_ADDRESS, PASSWORD).await.unwrap();
}

async fn with_short_admin_key(trusted_proxies: &str) -> Cluster {
    Cluster::with(|it| {
        (it.rate_limits, it.trusted_proxies) = (true, trusted_proxies.parse().unwrap());
        it.admin_key = Some(SHORT_KEY.to_owned().into());
    })
    .await
}

async fn get_from(api: &Api, address: &str, path: &str) -> ApiResult<Value> {
    answer(api.request(Method::GET, path).header("X-Forwarded-For", address)).await
}

#[tokio::test]
async fn wrong_keys_through_an_unlisted_proxy_are_stopped_and_shut_out_no_node_or_local_operator() {
    let cluster = with_short_admin_key("").await;
    let (wrong, ann) = (cluster.anyone.with("a-guess"), cluster.guest().await);
    for _ in 0..10 {
        assert_eq!(code(get_from(&wrong, GUESSER, "/api/admin/nodes").await), Code::Unauthorized);
    }
    assert_eq!(code(get_from(&wrong, GUESSER, "/api/admin/nodes").await), Code::RateLimited);
    for path in ["/api/admin/nodes", "/metrics", "/api/game/bundle", "/api/me", "/api/zones", "/api/worlds"] {
        let (right, wrong) = (get_from(&cluster.admin, GUESSER, path), get_from(&wrong, GUESSER, path));
        assert_eq!(right.await, wrong.await, "{path} tells a right guess apart");
    }
    cluster.admin.read("/api/admin/nodes").await;
    get_from(&cluster.servers, GUESSER, "/api/game/bundle").await.unwrap();
    get_from(&ann.api, GUESSER, "/api/me").await.unwrap();
}

#[tokio::test]
async fn many_addresses_share_a_hundred_wrong_keys_and_the_operator_works_on() {
    let cluster = with_short_admin_key("127.0.0.1").await;
    get_from(&cluster.admin, HOME_ADDRESS, "/api/admin/nodes").await.unwrap();
    let (wrong, mut checked) = (cluster.anyone.with("a-guess"), 0);
    for address in many_addresses().chain(many_addresses()) {
        let refused = code(get_from(&wrong, &address, "/api/game/bundle").await);
        checked += usize::from(refused == Code::Unauthorized);
    }
    assert_eq!(checked, 100);
    assert_eq!(code(get_from(&cluster.admin, GUESSER, "/api/admin/nodes").await), Code::RateLimited);
    get_from(&cluster.admin, HOME_ADDRESS, "/api/admin/nodes").await.unwrap();
    get_from(&cluster.servers, NEW_ADDRESS, "/api/game/bundle").await.unwrap();
}

#[tokio::test]
async fn login_tokens_that_have_ended_are_not_taken_for_wrong_keys() {
    let cluster = with_short_admin_key("").await;
    let ann = crate::land::registered(&cluster, "Ann").await;
    ann.api.send("/api/me/logout", json!({})).await.unwrap();
    for _ in 0..20 {
        assert_eq!(code(ann.api.get::<Value>("/api/me").await), Code::Unauthorized);
    }
    cluster.admin.read("/api/admin/nodes").await;
}

#[test]
fn wrong_keys_count_for_a_whole_ipv6_network_and_for_five_minutes() {
    let (guard, began) = (KeyGuard::default(), Instant::now());
    let host = |number: u16| Source::new([0x2001, 0xdb8, 0, 0, 0, 0, 0, number].into(), false);
    for number in 0..10 {
        guard.admit(host(number), None, began).unwrap();
    }
    let after = |seconds| guard.admit(host(10), Some(SHORT_KEY), began + Duration::from_secs(seconds));
    assert_eq!(code(after(299)), Code::RateLimited);
    after(300).unwrap();
}

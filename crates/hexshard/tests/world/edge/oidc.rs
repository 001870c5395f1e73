//! Logging in with a JWT from the studio's own issuer.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_client::{Account, Failure};
use hexshard_protocol::Code;
use hexshard_protocol::api::Login;
use hexshard_testbed::{Admin, Cluster, Player, Setup, until};
use jsonwebtoken::{Algorithm, EncodingKey, get_current_timestamp};
use reqwest::Method;
use serde_json::{Value, json};

use super::issuer::{AUDIENCE, Issuer, Key};
use crate::scene::*;

pub(super) fn trusting(issuer: &Issuer) -> Setup {
    setup().with("oidc_issuer", &issuer.url).with("oidc_audience", AUDIENCE)
}

async fn log_in(cluster: &Cluster, token: String) -> Result<Account, Failure> {
    Account::log_in_with_oidc(&cluster.api, &token).await
}

#[tokio::test]
async fn a_subject_gets_one_account_that_plays_and_that_no_password_opens() {
    let key = Key::new("first");
    let issuer = Issuer::start(&key);
    let (cluster, world) = one_process(trusting(&issuer).with_log_level("trace")).await;
    let token = issuer.token(&key, json!({ "preferred_username": "Ann" }));
    let (ann, again) =
        tokio::try_join!(log_in(&cluster, token.clone()), log_in(&cluster, token.clone())).unwrap();
    let me = again.me().await.unwrap();
    assert_eq!((me.player_id, &*me.name, me.guest), (ann.player_id(), "Ann", false));
    Player::enter(&ann, world).await.is_playing().await;
    assert_eq!(refusal(Account::log_in(&cluster.api, "Ann", "!").await), Code::Unauthorized);

    for (subject, name, stem) in
        [("2", json!("ANN"), "ANN-"), ("3", json!("\u{7}"), "Player"), ("4", json!(5), "Player-")]
    {
        let other =
            log_in(&cluster, issuer.token(&key, json!({ "sub": subject, "preferred_username": name }))).await;
        let name = other.unwrap().me().await.unwrap().name;
        assert!(name.starts_with(stem), "{name}");
    }

    let bearer = ann.tokens().await.token;
    let as_ann =
        |method, path| Admin::answer::<Value>(cluster.admin.request(method, path).bearer_auth(&bearer));
    let export = as_ann(Method::GET, "/api/me/export").await.unwrap();
    assert_eq!(export["identity"], json!({ "issuer": issuer.url, "subject": "1" }));
    cluster.admin.order(ann.player_id(), "ban", json!({})).await;
    assert_eq!(refusal(log_in(&cluster, token.clone()).await), Code::Banned);
    cluster.admin.order(ann.player_id(), "unban", json!({})).await;
    as_ann(Method::DELETE, "/api/me").await.unwrap();
    assert_ne!(log_in(&cluster, token.clone()).await.unwrap().player_id(), ann.player_id());
    assert!(!cluster.control.log().contains(&token));
}

#[tokio::test]
async fn an_e_mail_address_or_a_phone_number_never_becomes_a_name() {
    let key = Key::new("first");
    let issuer = Issuer::start(&key);
    let cluster = Cluster::with_nodes(trusting(&issuer), &[]).await;
    let name_for = async |claim: &str| {
        let token = issuer.token(&key, json!({ "sub": claim, "preferred_username": claim }));
        log_in(&cluster, token).await.unwrap().me().await.unwrap().name
    };
    for private in
        ["ann@example.com", "ann＠example.com", "+15555550100", "(555) 555-0100", "phone:+15555550100"]
    {
        let name = name_for(private).await;
        assert!(name.starts_with("Player"), "{private} became {name}");
    }
    for public in ["@ann", "Ann1990", "Gamer20240101"] {
        assert_eq!(name_for(public).await, public);
    }
}

#[tokio::test]
async fn a_token_with_a_number_or_a_list_in_its_header_logs_in() {
    let key = Key::new("first");
    let issuer = Issuer::start(&key);
    let cluster = Cluster::with_nodes(trusting(&issuer), &[]).await;
    for fields in
        [json!({ "oiat": 1_700_000_000 }), json!({ "gty": ["password"] }), json!({ "ext": { "a": true } })]
    {
        log_in(&cluster, issuer.token_with_header(&key, fields)).await.unwrap();
    }
}

#[tokio::test]
async fn each_kind_of_bad_token_is_refused_with_its_reason() {
    let key = Key::new("first");
    let issuer = Issuer::start(&key);
    let cluster = Cluster::with_nodes(trusting(&issuer).with("own_logins", "off"), &[]).await;
    let (with, now) = (|changes| issuer.token(&key, changes), get_current_timestamp());
    let mut shared = Key::new("shared");
    (shared.header.alg, shared.signing) = (Algorithm::HS256, EncodingKey::from_secret(b"known to all"));
    let unsigned =
        format!("{}.{}.", BASE64.encode(r#"{"alg":"none"}"#), with(json!({})).split('.').nth(1).unwrap());
    for (token, reason) in [
        (with(json!({ "exp": now - 600 })), "has expired"),
        (with(json!({ "nbf": now + 600 })), "not valid yet"),
        (with(json!({ "aud": "another" })), "audience"),
        (with(json!({ "iss": "https://id.example" })), "its issuer is not"),
        (with(json!({ "aud": null })), "lacks the claim aud"),
        (with(json!({ "iss": null })), "lacks the claim iss"),
        (with(json!({ "exp": null })), "lacks the claim exp"),
        (with(json!({ "sub": "" })), "sub must have"),
        (with(json!({ "padding": "x".repeat(20_000) })), "at most"),
        (issuer.token(&Key::new("first"), json!({})), "none of the issuer's keys"),
        (issuer.token(&Key::new("unknown"), json!({})), "none of the issuer's keys"),
        (issuer.token(&shared, json!({})), "its algorithm"),
        (unsigned, "its algorithm"),
        ("rubbish".into(), "not a JWT"),
    ] {
        let failure = log_in(&cluster, token).await.map(drop).expect_err(reason).to_string();
        assert!(failure.contains(reason), "{failure}, not {reason}");
    }
    assert_eq!(refusal(Account::guest(&cluster.api, None).await), Code::Forbidden);
    assert_eq!(refusal(Account::register(&cluster.api, "Ann", PASSWORD).await), Code::Forbidden);
    assert!(cluster.admin.players().await.is_empty());
    log_in(&cluster, with(json!({}))).await.unwrap();
}

#[tokio::test]
async fn a_new_key_of_the_issuer_works_at_once_and_known_keys_outlast_its_absence() {
    let (first, second) = (Key::new("first"), Key::new("second"));
    let issuer = Issuer::start(&first);
    issuer.go_away();
    let cluster = Cluster::with_nodes(trusting(&issuer), &[]).await;
    let with = |key| log_in(&cluster, issuer.token(key, json!({})));
    assert!(with(&first).await.is_err_and(|failure| failure.to_string().contains("cannot be fetched")));
    cluster.control.logs("HTTP 503").await;
    for key in [&first, &second] {
        issuer.publish(key);
        with(key).await.unwrap();
    }
    issuer.go_away();
    assert!(with(&first).await.is_err());
    with(&second).await.unwrap();
}

#[tokio::test]
async fn a_withdrawn_key_stops_working_and_refreshing_does_not_prolong_a_session() {
    let key = Key::new("first");
    let issuer = Issuer::start(&key);
    let cluster =
        Cluster::with_nodes(trusting(&issuer).with("oidc_refresh", "1s").with("oidc_session", "3s"), &[])
            .await;
    let Login { refresh_token, .. } =
        log_in(&cluster, issuer.token(&key, json!({}))).await.unwrap().tokens().await;
    let refreshes = async || {
        let request = cluster.admin.request(Method::POST, "/api/auth/refresh");
        Admin::answer::<Login>(request.json(&json!({ "refresh_token": refresh_token }))).await.is_ok()
    };
    assert!(refreshes().await);
    issuer.publish(&Key::new("second"));
    until("the session to end", async || !refreshes().await).await;
    until("the key to go", async || log_in(&cluster, issuer.token(&key, json!({}))).await.is_err()).await;
}

#[tokio::test]
async fn settings_that_would_let_the_wrong_people_in_stop_the_start() {
    let issuer = Issuer::start(&Key::new("first"));
    let (setup, url) = (setup(), &issuer.url);
    for (flags, cause) in [
        (format!("--oidc-issuer {url}"), "needs oidc_audience"),
        ("--oidc-audience game".into(), "needs oidc_issuer"),
        ("--oidc-issuer id.example --oidc-audience game".into(), "an https URL"),
        (
            format!("--oidc-issuer {url} --oidc-audience game --oidc-algorithms HS256"),
            "oidc_algorithms takes",
        ),
        ("--own-logins off".into(), "nobody could log in"),
    ] {
        let arguments: Vec<_> =
            ["api", "--listen", "127.0.0.1:0"].into_iter().chain(flags.split(' ')).collect();
        fails_with_one_line(&setup, &arguments, cause).await;
    }
    let misspelt = Cluster::with_nodes(trusting(&issuer).with("oidc_issuer", format!("{url}/")), &[]).await;
    misspelt.control.logs("set oidc_issuer to exactly that").await;
}

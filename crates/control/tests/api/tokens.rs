//! Visit tokens, and the one body that they lead to.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_protocol::api::{ControlEvent, Me};
use hexshard_protocol::{Code, VisitClaims};
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};

use crate::harness::*;

#[tokio::test]
async fn a_server_can_check_a_token_with_the_published_key() {
    let cluster = Cluster::with(|settings| settings.timings.seat = Duration::from_secs(60)).await;
    let (server, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let token = ann.join(HOME).await.unwrap().visit_token;
    let cluster = cluster.restart().await;
    let keys: JwkSet = cluster.anyone.get("/.well-known/jwks.json").await.unwrap();
    let key = keys.find(&jsonwebtoken::decode_header(&token).unwrap().kid.unwrap()).unwrap();
    let mut validation = Validation::new(Algorithm::EdDSA);
    validation.set_audience(&[server.id]);
    let decoded =
        jsonwebtoken::decode::<VisitClaims>(&token, &DecodingKey::from_jwk(key).unwrap(), &validation);
    let VisitClaims { sub, zone_id, epoch, rights, iat, exp, .. } = decoded.unwrap().claims;
    assert_eq!((sub, zone_id, epoch, exp - iat), (ann.id, HOME, server.epoch, 60));
    assert!(rights.can_build && !rights.is_owner && !rights.can_moderate);
}

#[tokio::test]
async fn each_misuse_of_a_token_has_its_own_code() {
    let cluster = Cluster::start().await;
    let (mut home, east, ann) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.guest().await);
    let fresh = async || ann.join(HOME).await.unwrap().visit_token;
    let (earlier, token) = (fresh().await, fresh().await);
    let [header, claims, signature] = token.split('.').collect::<Vec<_>>()[..] else { panic!("not a JWT") };
    for alg in ["none", "HS256"] {
        let changed = format!("{}.{claims}.{signature}", BASE64.encode(format!(r#"{{"alg":"{alg}"}}"#)));
        assert_eq!(code(home.redeem(&changed, "a").await), Code::TokenAlgorithm);
    }
    let other_claims = earlier.split('.').nth(1).unwrap();
    for forged in [&format!("{header}.{other_claims}.{signature}"), "", "a.b.c"] {
        assert_eq!(code(home.redeem(forged, "a").await), Code::TokenInvalid);
    }
    assert_eq!(code(home.redeem(&ann.login.token, "a").await), Code::TokenAlgorithm);
    assert_eq!(code(cluster.anyone.with(&token).get::<Me>("/api/me").await), Code::Unauthorized);
    assert_eq!(code(east.redeem(&token, "a").await), Code::TokenWrongServer);

    let held = home.redeem(&token, "a").await.unwrap();
    assert_eq!(home.redeem(&token, "a").await.unwrap(), held, "a retry is harmless");
    assert_eq!(code(home.redeem(&token, "b").await), Code::TokenUsed);
    assert_eq!(code(home.redeem(&earlier, "c").await), Code::TokenSuperseded);
    home.act(release(hexshard_protocol::api::Hold { player_id: ann.id, epoch: held.epoch })).await.unwrap();
    assert_eq!(code(home.redeem(&token, "a").await), Code::TokenUsed);

    let unused = fresh().await;
    home.deregister(false).await.unwrap();
    assert_eq!(code(home.redeem(&unused, "d").await), Code::ServerGone);
    assert_eq!(code(cluster.server(HOME).await.redeem(&unused, "d").await), Code::TokenOldEpoch);
}

#[tokio::test]
async fn a_token_lapses_with_its_seat() {
    let cluster = Cluster::with(|settings| settings.timings.seat = Duration::from_secs(1)).await;
    let server = cluster.server(HOME).await;
    let join = cluster.guest().await.join(HOME).await.unwrap();
    until("the seat lapses", async || cluster.occupancy(HOME).await == (0, 0)).await;
    assert_eq!(code(server.redeem(&join.visit_token, "a").await), Code::TokenExpired);
}

#[tokio::test]
async fn a_new_login_takes_the_body_and_the_old_server_hears_of_it() {
    let cluster = Cluster::start().await;
    let (mut home, east, ann) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.guest().await);
    let (old, mut events) = (home.admit(&ann).await, home.events().await);
    assert!(east.admit(&ann).await.epoch > old.epoch);
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: home.id }));
    assert_eq!(home.sync(&[old], 0).await.lost, [old.epoch]);
    assert_eq!(home.act(place(old, above_ground(1))).await, Err(Code::NotHeld));
    assert_eq!((cluster.occupancy(HOME).await, cluster.occupancy(EAST).await), ((0, 0), (1, 0)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn joining_two_zones_at_once_leaves_one_body_at_the_later_login() {
    let cluster = Cluster::start().await;
    let (home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let guests = cluster.guests(10).await;
    for guest in &guests {
        let (first, second) = (guest.join(HOME).await.unwrap(), guest.join(EAST).await.unwrap());
        let (_, later) =
            tokio::join!(home.redeem(&first.visit_token, "a"), east.redeem(&second.visit_token, "b"));
        later.unwrap();
    }
    assert_eq!((home.sync(&[], 0).await.arrived.len(), east.sync(&[], 0).await.arrived.len()), (0, 10));
    cluster.assert_sound().await;
}

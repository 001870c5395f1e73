//! A control that records what it is asked, and answers as a test scripts it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::SystemTime;

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use hexshard_protocol::api::{ControlEvent, GameBundle, Peer};
use hexshard_protocol::{Code, Refusal};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::{listen, until};
use crate::{BaseUrl, HttpSettings};

pub(crate) const HEARTBEAT: &str = "/api/nodes/heartbeat";
pub(crate) const BUNDLE: &str = "/api/game/bundle";
pub(crate) const JWKS: &str = "/.well-known/jwks.json";

#[derive(Clone)]
pub(crate) struct Control {
    pub(crate) url: BaseUrl,
    replies: Arc<Mutex<HashMap<String, (StatusCode, Value)>>>,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
    events: broadcast::Sender<ControlEvent>,
}

impl Control {
    pub(crate) fn start() -> Self {
        let (listener, url) = listen();
        let (replies, requests) = Default::default();
        let control = Self { url, replies, requests, events: broadcast::channel(64).0 };
        control
            .answer("/api/nodes/register", json!({"node_id": "n1", "heartbeat_ms": 20, "offline_ms": 2000}));
        control.publish_game(1, "");
        control.publish_key(1);
        let shared = control.clone();
        let router =
            Router::new().fallback(async move |uri: Uri, body: Bytes| shared.respond(uri.path(), &body));
        tokio::spawn(crate::serve(listener, router, HttpSettings::default()));
        control
    }

    fn respond(&self, path: &str, body: &[u8]) -> Response {
        let reply = self.replies.lock().get(path).cloned().unwrap_or((StatusCode::OK, json!({})));
        let events = (path == "/api/events").then(|| self.events.subscribe());
        self.requests.lock().push((path.into(), serde_json::from_slice(body).unwrap_or_default()));
        let Some(events) = events else { return (reply.0, Json(reply.1)).into_response() };
        let lines = futures_util::stream::unfold(events, async |mut events| {
            let event = json!(events.recv().await.ok()?);
            Some((Ok::<_, Infallible>(format!(": alive\r\ndata: {event}\r\n\r\n")), events))
        });
        Body::from_stream(lines).into_response()
    }

    pub(crate) fn answer(&self, path: &str, reply: Value) {
        self.replies.lock().insert(path.into(), (StatusCode::OK, reply));
    }

    pub(crate) fn refuse(&self, path: &str, code: Code) {
        let status = StatusCode::from_u16(code.http_status()).unwrap();
        self.replies.lock().insert(path.into(), (status, json!(Refusal::new(code, "as scripted"))));
    }

    pub(crate) async fn emit(&self, event: ControlEvent) {
        until("the event stream opens", || self.events.receiver_count() > 0).await;
        self.events.send(event).unwrap();
    }

    /// The bodies that have been sent to a path, oldest first.
    pub(crate) fn heard(&self, path: &str) -> Vec<Value> {
        self.requests.lock().iter().filter(|(to, _)| to == path).map(|(_, body)| body.clone()).collect()
    }

    pub(crate) async fn hears(&self, path: &str, times: usize) -> Value {
        until(path, || self.heard(path).len() >= times).await;
        self.heard(path).swap_remove(times - 1)
    }

    pub(crate) fn publish_game(&self, revision: u64, script: &str) {
        let scripts = [("scripts/main.luau".into(), script.into())].into();
        self.answer(
            BUNDLE,
            json!({"revision": revision, "bundle": GameBundle { scripts, ..GameBundle::default() }}),
        );
        let game = json!({"id": "g1", "name": "Hexshard", "revision": revision, "version": 1});
        self.answer("/api/games", json!({"games": [game]}));
        self.answer(HEARTBEAT, json!({"start": [], "gone": [], "drain": false, "game_revision": revision}));
    }

    pub(crate) fn publish_key(&self, key: u8) {
        let x = BASE64_URL_SAFE_NO_PAD.encode(SigningKey::from_bytes(&[key; 32]).verifying_key());
        self.answer(
            JWKS,
            json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": key.to_string(), "x": x}]}),
        );
    }
}

/// A visit token that a test can spoil before it is signed.
pub(crate) struct Token {
    pub(crate) header: Value,
    pub(crate) claims: Value,
    pub(crate) key: u8,
}

impl Token {
    pub(crate) fn to(server: &Peer) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let claims = json!({
            "sub": "p1", "zone_id": server.zone_id, "aud": server.server_id, "epoch": server.epoch,
            "is_owner": false, "can_build": true, "can_moderate": false, "jti": "j", "iat": now, "exp": now + 60,
        });
        Self { header: json!({"alg": "EdDSA", "kid": "1"}), claims, key: 1 }
    }

    pub(crate) fn sign(&self) -> String {
        let encode = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
        let signed = format!("{}.{}", encode(&self.header), encode(&self.claims));
        let signature = SigningKey::from_bytes(&[self.key; 32]).sign(signed.as_bytes());
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature.to_bytes()))
    }
}

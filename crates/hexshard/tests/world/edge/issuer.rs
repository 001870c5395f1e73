//! A stand-in for an OpenID Connect issuer.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use parking_lot::Mutex;
use rcgen::KeyPair;
use serde_json::{Value, json};

pub(super) const AUDIENCE: &str = "the-game";

pub(super) struct Key {
    pub(super) header: Header,
    pub(super) signing: EncodingKey,
    pub(super) jwk: Value,
}

impl Key {
    pub(super) fn new(kid: &str) -> Self {
        let pair = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let (x, y) = pair.public_key_raw()[1..].split_at(32);
        let jwk =
            json!({ "kty": "EC", "crv": "P-256", "kid": kid, "x": BASE64.encode(x), "y": BASE64.encode(y) });
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(kid.into());
        Self { header, signing: EncodingKey::from_ec_der(&pair.serialize_der()), jwk }
    }
}

pub(super) struct Issuer {
    pub(super) url: String,
    /// With none, it answers 503.
    keys: Arc<Mutex<Vec<Value>>>,
}

impl Issuer {
    pub(super) fn start(key: &Key) -> Self {
        let listener = hexshard_node::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}/studio", listener.local_addr().unwrap());
        let (document, keys) = (json!({ "issuer": url, "jwks_uri": format!("{url}/keys") }), Arc::default());
        let list = async |State(keys): State<Arc<Mutex<Vec<Value>>>>| match &keys.lock()[..] {
            [] => Err(StatusCode::SERVICE_UNAVAILABLE),
            keys => Ok(Json(json!({ "keys": keys }))),
        };
        let routes = Router::new()
            .route("/studio/.well-known/openid-configuration", get(async move || Json(document)))
            .route("/studio/keys", get(list));
        tokio::spawn(hexshard_node::serve(
            listener,
            routes.with_state(Arc::clone(&keys)),
            Default::default(),
        ));
        let issuer = Self { url, keys };
        issuer.publish(key);
        issuer
    }

    /// In place of the earlier one, and among keys that are of no use.
    pub(super) fn publish(&self, key: &Key) {
        let shared_secret = json!({ "kty": "oct", "kid": "shared", "k": BASE64.encode("known to all") });
        *self.keys.lock() = vec![json!({ "kty": "future" }), shared_secret, key.jwk.clone()];
    }

    /// A good token whose header has these fields too.
    pub(super) fn token_with_header(&self, key: &Key, fields: Value) -> String {
        let mut header = json!(key.header);
        header.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let plain = self.token(key, json!({}));
        let signed = format!("{}.{}", BASE64.encode(header.to_string()), plain.split('.').nth(1).unwrap());
        let signature = jsonwebtoken::crypto::sign(signed.as_bytes(), &key.signing, key.header.alg).unwrap();
        format!("{signed}.{signature}")
    }

    pub(super) fn go_away(&self) {
        self.keys.lock().clear();
    }

    /// `changes` add to the claims of a good token or replace them, and a null removes one.
    pub(super) fn token(&self, key: &Key, changes: Value) -> String {
        let mut claims = json!({ "iss": self.url, "aud": ["another", AUDIENCE], "sub": "1", "exp": get_current_timestamp() + 600 });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        jsonwebtoken::encode(&key.header, &claims, &key.signing).unwrap()
    }
}

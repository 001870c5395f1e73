//! A webhook's receiver on a loopback port, which answers as it is told to.

use std::sync::{Arc, Mutex};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, Mac};
use serde_json::Value;
use sha2::Sha256;
use tokio::net::TcpSocket;
use tokio::task::JoinHandle;

use crate::harness::until;

pub(super) const SECRET_PATH: &str = "/hook/not-for-logs";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Manner {
    Accept,
    /// Accepts this many more, and then hangs.
    HangAfter(usize),
    Answer(u16, &'static str),
    /// Keeps each call waiting until it is told to behave otherwise.
    Stall,
}

#[derive(Debug, Clone)]
pub(super) struct Call {
    pub(super) headers: HeaderMap,
    pub(super) body: String,
    pub(super) at: Instant,
    pub(super) is_accepted: bool,
}

impl Call {
    pub(super) fn id(&self) -> &str {
        self.headers["webhook-id"].to_str().unwrap()
    }

    pub(super) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// As Standard Webhooks has a receiver check it.
    pub(super) fn is_signed_by(&self, secret: &str) -> bool {
        let header = |name: &str| self.headers[name].to_str().unwrap();
        let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
        let signature =
            BASE64_STANDARD.decode(header("webhook-signature").strip_prefix("v1,").unwrap()).unwrap();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        let signed = [self.id(), header("webhook-timestamp"), &self.body].join(".");
        Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update(signed).verify_slice(&signature).is_ok()
            && now.abs_diff(header("webhook-timestamp").parse().unwrap()) < 300
    }
}

pub(crate) struct Receiver {
    pub(crate) url: String,
    state: Arc<Mutex<(Manner, Vec<Call>)>>,
    /// Holds the port while nothing listens on it.
    unopened: Option<TcpSocket>,
    serving: Option<JoinHandle<()>>,
}

impl Receiver {
    pub(crate) async fn start() -> Self {
        let mut receiver = Self::gone();
        receiver.come_back();
        receiver
    }

    /// Connections to it are refused.
    pub(super) fn gone() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}{SECRET_PATH}", socket.local_addr().unwrap());
        Self {
            url,
            state: Arc::new(Mutex::new((Manner::Accept, Vec::new()))),
            unopened: Some(socket),
            serving: None,
        }
    }

    pub(super) fn come_back(&mut self) {
        let (listener, state) = (self.unopened.take().unwrap().listen(64).unwrap(), self.state.clone());
        let receive = move |headers: HeaderMap, body: String| async move {
            let is_stalling = || state.lock().unwrap().0 == Manner::Stall;
            if is_stalling() {
                let call = Call {
                    headers: headers.clone(),
                    body: body.clone(),
                    at: Instant::now(),
                    is_accepted: false,
                };
                state.lock().unwrap().1.push(call);
                while is_stalling() {
                    tokio::time::sleep(std::time::Duration::from_millis(10)).await;
                }
            }
            let answer = {
                let (manner, calls) = &mut *state.lock().unwrap();
                let answer = match manner {
                    Manner::Accept => Some((204, "")),
                    Manner::HangAfter(0) | Manner::Stall => None,
                    Manner::HangAfter(left) => {
                        *left -= 1;
                        Some((204, ""))
                    }
                    Manner::Answer(status, text) => Some((*status, *text)),
                };
                calls.push(Call {
                    headers,
                    body,
                    at: Instant::now(),
                    is_accepted: answer == Some((204, "")),
                });
                answer
            };
            let Some((status, text)) = answer else { return std::future::pending().await };
            (StatusCode::from_u16(status).unwrap(), [(header::LOCATION, "/elsewhere")], text)
        };
        let routes = Router::new().fallback(receive);
        self.serving = Some(tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }));
    }

    pub(super) fn behave(&self, manner: Manner) {
        self.state.lock().unwrap().0 = manner;
    }

    pub(super) fn calls(&self) -> Vec<Call> {
        self.state.lock().unwrap().1.clone()
    }

    /// Waits for at least `count`.
    pub(super) async fn called(&self, count: usize) -> Vec<Call> {
        until("the receiver is called", async || self.calls().len() >= count).await;
        self.calls()
    }

    /// Waits for at least `count`.
    pub(super) async fn accepted(&self, count: usize) -> Vec<Call> {
        let accepted = || Vec::from_iter(self.calls().into_iter().filter(|call| call.is_accepted));
        until("the events arrive", async || accepted().len() >= count).await;
        accepted()
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        if let Some(serving) = &self.serving {
            serving.abort();
        }
    }
}

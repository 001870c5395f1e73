//! The real control, over HTTP on loopback.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use hexshard_control::{Control, ControlSettings};
use hexshard_protocol::api::{Login, ServedChunk};
use hexshard_protocol::{PlayerId, Refusal};
use hexshard_sim::{Order, Request, Response};
use reqwest::RequestBuilder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::{Api, STARTER_BLOCKS, world};

pub(super) struct Real {
    /// First, so that control stops before its folder goes.
    runtime: Runtime,
    url: String,
    admin_key: String,
    http: reqwest::Client,
    tokens: BTreeMap<PlayerId, String>,
    _folder: tempfile::TempDir,
}

fn parse<T: DeserializeOwned>(body: Vec<u8>) -> T {
    serde_json::from_slice(&body).expect("control's reply is the documented JSON")
}

impl Real {
    pub(super) fn start(node_offline: Duration) -> Self {
        let (folder, world, mut settings) =
            (tempfile::tempdir().unwrap(), world(), ControlSettings::default());
        settings.stores.data_dir = folder.path().into();
        (settings.rate_limits, settings.starter_blocks) = (false, STARTER_BLOCKS);
        let first = &mut settings.first_world;
        first.free_travel = world.free_travel;
        (first.hex_radius, first.rings) = (world.hex_radius, world.rings);
        (first.max_players, first.terrain) = (world.max_players, Some(world.terrain.clone()));
        // Nothing else may lapse, however slow the machine.
        let (timings, hour) = (&mut settings.timings, Duration::from_secs(3600));
        (timings.seat, timings.kept_place, timings.queue_place, timings.start_lock) =
            (hour, hour, hour, hour);
        (timings.node_offline, timings.join_wait) = (node_offline, Duration::from_millis(10));

        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let control = runtime.block_on(Control::open(settings)).unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, admin_key) =
            (format!("http://{}", listener.local_addr().unwrap()), control.admin_key().into());
        let service = control.router().into_make_service_with_connect_info::<SocketAddr>();
        runtime.spawn(async { axum::serve(listener, service).await });
        runtime.spawn(async move { control.run(CancellationToken::new()).await });

        // Fails only if another test has installed it.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the one provider built")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { runtime, url, admin_key, http, tokens: BTreeMap::new(), _folder: folder }
    }

    fn send(&self, request: RequestBuilder) -> Result<Vec<u8>, Refusal> {
        self.runtime.block_on(async {
            let response = request.send().await.unwrap();
            let (status, body) = (response.status(), response.bytes().await.unwrap().to_vec());
            if status.is_success() { Ok(body) } else { Err(parse(body)) }
        })
    }

    fn to(&self, path: &str, body: &impl Serialize) -> RequestBuilder {
        self.http.post(format!("{}{path}", self.url)).bearer_auth(&self.admin_key).json(body)
    }

    fn post(&self, path: &str, body: &impl Serialize) -> Result<Vec<u8>, Refusal> {
        self.send(self.to(path, body))
    }
}

impl Api for Real {
    fn guest(&mut self, name: &str) -> PlayerId {
        let request = self.http.post(format!("{}/api/auth/guest", self.url)).json(&json!({ "name": name }));
        let Login { player_id, token, .. } = parse(self.send(request).unwrap());
        self.tokens.insert(player_id, token);
        player_id
    }

    fn call(&mut self, request: Request) -> Result<Response, Refusal> {
        Ok(match request {
            Request::Join(player, destination) => {
                let url = format!("{}{}", self.url, destination.join_path());
                Response::Join(parse(self.send(self.http.get(url).bearer_auth(&self.tokens[&player]))?))
            }
            Request::Chunks(zone, chunks) => {
                let body = self.post(&format!("/api/zones/{zone}/chunks"), &json!({ "chunks": chunks }))?;
                Response::Chunks(ServedChunk::decode_all(&body).unwrap())
            }
            Request::RegisterNode(node) => Response::Node(parse(self.post("/api/nodes/register", &node)?)),
            Request::Heartbeat(beat) => Response::Orders(parse(self.post("/api/nodes/heartbeat", &beat)?)),
            Request::DeregisterNode(node) => {
                self.post("/api/nodes/deregister", &json!({ "node_id": node })).map(|_| Response::Done)?
            }
            Request::Register(registration, key) => {
                let request =
                    self.to("/api/zones/servers/register", &registration).header("idempotency-key", key);
                Response::Registered(parse(self.send(request)?))
            }
            Request::Load(server) => Response::Loaded(parse(
                self.post("/api/zones/servers/load", &json!({ "server_id": server }))?,
            )),
            Request::Zone(call) => Response::Zone(call.parse_reply(&self.post(call.path(), &call)?).unwrap()),
            Request::Order(player, order) => {
                let metres = |mm| mm as f64 / 1000.0;
                let (verb, body) = match order {
                    Order::Grant(item, count) => ("grant", json!({ "item": item, "count": count })),
                    Order::Kick(reason) => ("kick", json!({ "reason": reason })),
                    Order::Ban => ("ban", json!({})),
                    Order::Teleport(to) => {
                        let [x, y, z] = [to.x, to.y, to.z].map(metres);
                        ("teleport", json!({ "world_id": world().id, "x": x, "y": y, "z": z }))
                    }
                };
                self.post(&format!("/api/admin/players/{player}/{verb}"), &body).map(|_| Response::Done)?
            }
        })
    }

    fn idle(&mut self) {
        std::thread::sleep(Duration::from_millis(100));
    }
}

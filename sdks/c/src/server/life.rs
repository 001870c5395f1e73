//! Starting a server, polling it and ending it.

use std::mem::MaybeUninit;
use std::time::Duration;

use hexshard_client::ServerApi;
use hexshard_protocol::api::{API_VERSION, Registration, environment};
use serde_json::json;

use super::host::{Host, Settings};
use super::{HsServer, State, with};
use crate::account::read_urls;
use crate::boundary::{
    Fault, FfiResult, Guarded, HsResult, bad, check_reserved, create, destroy, give, given,
};
use crate::event::HsEvent;
use crate::space::HsVec3;
use crate::text::HsText;
use crate::worker::Worker;

/// Zero the struct and set `host` and `port`: a server that control has started finds the rest in its
/// environment.
#[repr(C)]
pub struct HsServerConfig {
    /// Where clients connect.
    pub host: HsText,
    pub port: u16,
    /// Null for `HEXSHARD_URL`. It may be several, with commas between them.
    pub url: HsText,
    /// Null for `HEXSHARD_SERVER_KEY`.
    pub server_key: HsText,
    /// Null for `HEXSHARD_ZONE_ID`.
    pub zone_id: HsText,
    /// 0 for the zone's own limit, which also applies if it is lower.
    pub max_players: u32,
    /// The server closes after this long with nobody in it. 0 for 60.
    pub idle_seconds: u32,
    /// A neighbour is started when a player comes this near to its edge. 0 for 24.
    pub wake_metres: u32,
    /// Room for later versions. It must be zero.
    pub reserved: [u64; 4],
}

/// The strings last until this is next read.
#[repr(C)]
pub struct HsZone {
    pub zone_id: HsText,
    pub server_id: HsText,
    /// In world metres: the centre of the hex at height 0, or 0 for an owned zone.
    pub origin: HsVec3,
    /// From the centre to a corner, in metres. 0 for an owned zone.
    pub hex_radius: u32,
    pub player_count: u32,
    pub block_count: u64,
    pub block_limit: u64,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

fn setting(text: HsText, name: &str, variable: &str) -> FfiResult<String> {
    let value = text.optional(name)?.map(String::from).or_else(|| std::env::var(variable).ok());
    value.ok_or_else(|| bad(name, format_args!("it is null, and {variable} is not set")))
}

fn or(value: u32, default: u32) -> u32 {
    if value == 0 { default } else { value }
}

fn registration(config: &HsServerConfig) -> FfiResult<Registration> {
    let registration = json!({
        "zone_id": setting(config.zone_id, "zone_id", environment::ZONE_ID)?,
        "host": config.host.required("host")?,
        "port": config.port,
        "max_players": or(config.max_players, u32::MAX),
        "starting": true,
        "api_version": API_VERSION,
    });
    serde_json::from_value(registration).map_err(|error| bad("zone_id", error))
}

/// Starts to register and to load the zone. `READY` or `CLOSED` follows.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_create(
    config: Option<&HsServerConfig>,
    server: Option<&mut MaybeUninit<*mut HsServer>>,
) -> HsResult {
    create(server, || {
        let config = given(config, "config")?;
        check_reserved(config.reserved)?;
        let api = read_urls(&setting(config.url, "url", environment::URL)?)?;
        let api = ServerApi::new(&api, &setting(config.server_key, "server_key", environment::SERVER_KEY)?);
        let settings = Settings {
            idle_after: Duration::from_secs(or(config.idle_seconds, 60).into()),
            wake_mm: i64::from(or(config.wake_metres, 24)) * 1000,
        };
        let host = Host::start(api, registration(config)?, settings, Worker::start()?);
        let (event, zone, player, news) = Default::default();
        Ok(HsServer(Guarded::new(State { host, event, zone, player, news })))
    })
}

/// Before `CLOSED` this is as a crash: what was confirmed is kept, and control finds the server offline.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_destroy(server: Option<Box<HsServer>>) {
    destroy(server);
}

/// Sends heartbeats, commits and crossings, and gives the next event. On every frame, call it until it gives
/// `HS_RESULT_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_poll(
    server: Option<&mut HsServer>,
    event: Option<&mut MaybeUninit<HsEvent>>,
) -> HsResult {
    with(server, |state| {
        give(event, || Ok(state.host.poll().ok_or(Fault::Nothing)?.export(&mut state.event)))
    })
}

/// Lets nobody in, saves everyone and deregisters. Poll on until `CLOSED`, which comes within 20 s.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_drain(server: Option<&mut HsServer>) -> HsResult {
    with(server, |state| {
        state.host.drain();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_server_zone(
    server: Option<&mut HsServer>,
    zone: Option<&mut MaybeUninit<HsZone>>,
) -> HsResult {
    with(server, |state| {
        give(zone, || {
            let (run, texts) = (state.host.running()?, state.zone.renew());
            Ok(HsZone {
                zone_id: texts.keep(&run.place.zone_id.to_string()),
                server_id: texts.keep(&run.identity.server_id.to_string()),
                origin: HsVec3::of(run.place.origin()),
                hex_radius: run.place.hex_radius(),
                player_count: run.players.len() as u32,
                block_count: run.blocks.count,
                block_limit: run.blocks.limit,
                reserved: [0; 4],
            })
        })
    })
}

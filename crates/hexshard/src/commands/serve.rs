//! The commands that listen: `api`, `node`, and `serve`, which is both on one port.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, anyhow};
use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hexshard_control::Control;
use hexshard_node::{BaseUrl, ControlUrls, Ending, Listener, Node, NodeConfig, NodeError};
use tokio_util::sync::CancellationToken;

use super::admin::Admin;
use super::game_folder::Watch;
use super::listening::{advertised, listen, loopback, reachable, udp_port};
use crate::process::{say, stop_signal};
use crate::settings::Settings;
use crate::{bots, pages};

pub(crate) async fn api(settings: Settings) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let (listener, address) = listen(&settings).await?;
    let (control, watch) = open_control(&settings, address).await?;
    announce(&settings, address, &reachable(settings.scheme(), address)?);
    run_control(&settings, &control, watch, listener, control.router(), stop.cancelled()).await;
    Ok(())
}

pub(crate) async fn node(settings: Settings) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let name = settings.name.clone().context("a node needs a name of its own: add --name NAME")?;
    let (listener, address) = listen(&settings).await?;
    let advertise = advertised(&settings, address)?;
    let node = new_node(&settings, name, settings.url.clone(), settings.server_key()?, address, advertise)?;
    let router = node.router().merge(node.probes()).fallback(async || pages::not_found());
    tokio::spawn(hexshard_node::serve(listener, router, settings.http.clone()));
    let greet = async {
        node.settled().await;
        say(format_args!("listening on {}://{address}", settings.scheme()));
    };
    match alongside(node.run(&stop), greet).await {
        Err(error @ NodeError::WrongKey { .. }) => {
            Err(anyhow!("{error}; set HEXSHARD_SERVER_KEY to the contents of control's server.key"))
        }
        outcome => Ok(outcome.map(drop)?),
    }
}

pub(crate) async fn both(settings: Settings) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let (listener, address) = listen(&settings).await?;
    let advertise = advertised(&settings, address)?;
    let (control, watch) = open_control(&settings, address).await?;
    // The node has a port to itself: strangers can fill the public one, whose certificate is for another name.
    let (inner, inner_address) = loopback()?;
    let own_url = reachable("http", inner_address)?;
    tokio::spawn(hexshard_node::serve(inner, control.router(), settings.http.clone()));
    let name = settings.name.clone().unwrap_or_else(|| "local".into());
    let node = new_node(
        &settings,
        name,
        own_url.clone().into(),
        control.server_key().into(),
        address,
        advertise.clone(),
    )?;
    let admin = Admin::new(own_url.into(), control.admin_key().into())?;
    let greet = async {
        node.settled().await;
        announce(&settings, address, &advertise);
        if settings.bots > 0
            && let Err(error) = run_bots(&settings, control.router(), stop.clone()).await
        {
            tracing::warn!("the bots cannot start: {error:#}");
        }
    };
    let hosting = alongside(keep_hosting(&node, &admin, &stop), greet);
    run_control(&settings, &control, watch, listener, control.router().merge(node.router()), hosting).await
}

async fn open_control(settings: &Settings, address: SocketAddr) -> anyhow::Result<(Control, Watch)> {
    let (watch, game) = Watch::begin(settings.game.as_deref())?;
    let mut control = settings.control.clone();
    control.game = game;
    control.limits.chat_line_chars = settings.zone.chat_line_chars;
    control.starts.control_url.get_or_insert(reachable(settings.scheme(), address)?.to_string());
    Ok((Control::open(control).await?, watch))
}

/// Serves `router` and the pages for as long as `work` lasts, so that a node can save before control goes.
async fn run_control<T>(
    settings: &Settings,
    control: &Control,
    watch: Watch,
    listener: Listener,
    router: Router,
    work: impl Future<Output = T>,
) -> T {
    let serving = tokio::spawn(hexshard_node::serve(listener, pages::behind(router), settings.http.clone()));
    let done = CancellationToken::new();
    let work = async {
        let outcome = alongside(work, watch.run(control)).await;
        serving.abort();
        done.cancel();
        outcome
    };
    let (outcome, ()) = tokio::join!(work, control.run(done.clone()));
    control.close().await;
    outcome
}

/// The node inside `serve` cannot exit when it is drained. It stands by for as long as others can host.
async fn keep_hosting(node: &Node, admin: &Admin, stop: &CancellationToken) -> anyhow::Result<()> {
    while node.run(stop).await? == Ending::Drained {
        let standing_by = async {
            while admin.nodes().await.is_ok_and(|nodes| nodes.iter().any(|other| !other.draining)) {
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        };
        stop.run_until_cancelled(standing_by).await;
    }
    Ok(())
}

/// Bots get a loopback port of their own, where each request seems to come from another address. So the
/// limits per address neither trip them nor have to be loosened for everyone.
async fn run_bots(settings: &Settings, api: Router, stop: CancellationToken) -> anyhow::Result<()> {
    let (listener, address) = loopback()?;
    let requests = Arc::new(AtomicU16::new(0));
    let api = api.layer(axum::middleware::map_request(move |mut request: Request| {
        let [high, low] = requests.fetch_add(1, Relaxed).to_be_bytes();
        request.extensions_mut().insert(ConnectInfo(SocketAddr::from(([127, 1, high, low], 0))));
        std::future::ready(request)
    }));
    let serving = hexshard_node::serve(listener, api, settings.http.clone());
    alongside(bots::run_in_background(format!("http://{address}"), settings.bots, stop), serving).await;
    Ok(())
}

/// Runs `main` to its end, and `side` for as long as both last.
async fn alongside<T>(main: impl Future<Output = T>, side: impl Future<Output = ()>) -> T {
    let mut main = std::pin::pin!(main);
    tokio::select! {
        biased;
        outcome = &mut main => outcome,
        () = side => main.await,
    }
}

fn new_node(
    settings: &Settings,
    name: String,
    control: ControlUrls,
    server_key: String,
    address: SocketAddr,
    advertise: BaseUrl,
) -> Result<Node, NodeError> {
    let udp = udp_port(settings, address, &advertise);
    let (zones, settings) = (settings.zone.clone(), settings.node.clone());
    Node::new(NodeConfig { name, control, server_key, advertise, udp, settings, zones })
}

fn announce(settings: &Settings, address: SocketAddr, pages: &BaseUrl) {
    let admin_key = match settings.control.admin_key {
        Some(_) => "as set".into(),
        None => format!("in {}", settings.control.stores.data_dir.join("admin.key").display()),
    };
    say(format_args!(
        "listening on {}://{address}\n  game       {pages}/\n  console    {pages}/console/\n  admin key  {admin_key}",
        settings.scheme()
    ));
}

//! The gauges that an operator's alerts rest on. They are there even while a store is not.

use std::collections::HashMap;
use std::time::Duration;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use tokio::time::timeout;

use crate::context::Context;
use crate::metrics::{PREFIX, node_label};
use crate::refusals::{ServiceResult, internal};
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::live::{NodeView, ServerView};
use crate::system::clock::Time;

/// Well within a scrape's usual ten seconds.
const PATIENCE: Duration = Duration::from_secs(4);

type Gauges = Family<[(&'static str, String); 1], Gauge>;

/// All that `/metrics` reports.
pub(crate) async fn report(cx: &Context) -> ServiceResult<String> {
    let (fleet, rent, assets) = tokio::join!(
        timeout(PATIENCE, fleet(cx)),
        timeout(PATIENCE, rent(cx)),
        timeout(PATIENCE, cx.assets.probe())
    );
    let (fleet, rent) = (fleet.ok().and_then(Result::ok), rent.ok().and_then(Result::ok));
    let mut now = Registry::with_prefix(PREFIX);
    let is_writable = rent.is_some() && !cx.is_database_disk_full();
    let stores =
        [("live", fleet.is_some()), ("durable", is_writable), ("assets", matches!(assets, Ok(Ok(_))))]
            .map(|(it, up)| (it.into(), up.into()));
    now.register("store_up", "Whether a store answers this process", labelled("store", stores));
    let version = [(env!("CARGO_PKG_VERSION").into(), 1)];
    now.register("build_info", "The version of this process", labelled("version", version));
    let mut gauge =
        |name: &str, help: &str, value: u64| now.register(name, help, ConstGauge::new(value as i64));
    let key_age = Time::now().since(cx.key_ring.signing_since());
    gauge("signing_key_age_seconds", "How long the signing key has signed", key_age.as_secs());
    if let Some(issuer) = &cx.issuer {
        gauge(
            "oidc_issuer_up",
            "Whether the last fetch of the issuer's keys succeeded",
            issuer.is_up().into(),
        );
    }
    if let Some(Some((finished_at, failures))) = rent {
        gauge(
            "rent_run_age_seconds",
            "The time since a rent run finished",
            Time::now().since(finished_at).as_secs(),
        );
        gauge("rent_failures", "Leases that it could not settle", failures);
    }
    if let Some((nodes, servers)) = &fleet {
        let draining = nodes.iter().filter(|node| node.row.draining).count();
        gauge("nodes_draining", "Nodes that take no more zones", draining as u64);
        let mut players = HashMap::<_, i64>::new();
        servers
            .iter()
            .for_each(|server| *players.entry(server.row.node).or_default() += i64::from(server.players));
        let on_node =
            |node: &NodeView| (node_label(node), players.get(&Some(node.row.id)).copied().unwrap_or(0));
        now.register("node_players", "Players on a node", labelled("node", nodes.iter().map(on_node)));
    }
    cx.metrics.text(now, fleet.as_ref()).map_err(internal)
}

fn labelled(label: &'static str, values: impl IntoIterator<Item = (String, i64)>) -> Gauges {
    let gauges = Gauges::default();
    for (name, value) in values {
        gauges.get_or_create(&[(label, name)]).set(value);
    }
    gauges
}

async fn fleet(cx: &Context) -> Stored<(Vec<NodeView>, Vec<ServerView>)> {
    Ok((cx.live.nodes().await?, cx.live.servers(Time::now()).await?))
}

/// When the last finished run did, and how many leases it has left unsettled.
async fn rent(cx: &Context) -> Stored<Option<(Time, u64)>> {
    let mut tx = cx.durable.peek().await?;
    let runs = tx.rent_runs(Span { offset: 0, limit: 30 }).await?.0;
    let Some((slot, finished_at)) = runs.iter().find_map(|run| Some((run.slot, run.finished_at?))) else {
        return Ok(None);
    };
    Ok(Some((finished_at, tx.failures(slot, 1).await?.1)))
}

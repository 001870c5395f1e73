//! `hexshard drain`: asks control to empty a node, and waits until it has.

use std::time::Duration;

use super::admin::Admin;
use crate::process::{count, say};
use crate::settings::Settings;

const POLL: Duration = Duration::from_millis(100);

pub(crate) async fn run(settings: Settings, name: &str) -> anyhow::Result<()> {
    let admin = Admin::new(settings.url.clone(), settings.admin_key()?)?;
    let node = admin.drain(name).await?;
    say(format_args!(
        "draining {name}: {}, {}",
        count(node.zones.len() as u64, "zone"),
        count(node.players, "player")
    ));
    // This ends: a node bounds its own drain, and one that has died goes offline.
    while admin.nodes().await?.iter().any(|listed| listed.id == node.id) {
        tokio::time::sleep(POLL).await;
    }
    say(format_args!("{name} is empty"));
    Ok(())
}

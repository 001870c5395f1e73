//! Ordering an outside server to make way, for its age or at an operator's word, and fencing one that does not.

use std::time::Duration;

use hexshard_protocol::ServerId;
use hexshard_protocol::api::ControlEvent;
use serde::{Deserialize, Serialize};

use super::ending::{Cause, Ending};
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::{ReadTx, ServerPhase, ServerRow, Tx};
use crate::store::expiring::{self, ExpiringEntry};
use crate::store::live::Moves;
use crate::system::clock::Time;

/// Past its deadline, so that a control that was down meanwhile still finds it.
const KEPT: Duration = Duration::from_secs(30 * 86_400);

#[derive(Serialize, Deserialize)]
struct Order {
    deadline: u64,
}

impl ExpiringEntry for Order {
    const SCOPE: &'static str = "drain of";
}

/// By when the server must have deregistered, if it has been told to.
pub(super) async fn deadline(tx: &mut dyn ReadTx, server: ServerId) -> ServiceResult<Option<Time>> {
    Ok(expiring::read(tx, server.to_string()).await?.map(|order: Order| Time(order.deadline)))
}

/// Gives the server as it now stands, for [`announce`]. A second order keeps the first one's deadline.
pub(crate) async fn order(cx: &Context, tx: &mut dyn Tx, server: ServerRow) -> ServiceResult<ServerRow> {
    if deadline(tx, server.id).await?.is_none() {
        let deadline = Time::now() + cx.timings().server_offline;
        let order = Order { deadline: deadline.0 };
        expiring::write(tx, server.id.to_string(), &order, deadline + KEPT).await?;
    }
    let server = ServerRow { phase: ServerPhase::Draining, version: server.version + 1, ..server };
    tx.put_server(&server).await?;
    Ok(server)
}

/// Follows the commit.
pub(crate) async fn announce(cx: &Context, server: &ServerRow) -> ServiceResult<()> {
    cx.live.put_server(server, &Moves::default(), Time::now()).await?;
    // To a node, `Drain` means all of its zones.
    let event =
        if server.node.is_some() { ControlEvent::Stop { server_id: server.id } } else { ControlEvent::Drain };
    Ok(cx.tell(server, event).await?)
}

pub(crate) async fn round(cx: &Context) -> ServiceResult<()> {
    let (mut tx, now, mut due) = (cx.durable.peek().await?, Time::now(), Vec::new());
    for server in tx.servers().await? {
        let is_old = now.since(server.started_at) > cx.settings.starts.max_age;
        if server.node.is_none() && (is_old || server.phase == ServerPhase::Draining) {
            match deadline(&mut *tx, server.id).await? {
                Some(deadline) if deadline < now => due.push((server.id, true)),
                None if is_old => due.push((server.id, false)),
                _ => {}
            }
        }
    }
    drop(tx);
    for (id, is_late) in due {
        let mut tx = cx.durable.write().await?;
        let Some(server) = tx.server(id).await? else { continue };
        if is_late {
            tracing::warn!(server = %id, zone = %server.zone, "a server did not drain in time");
            let mut ending = Ending::default();
            ending.server(cx, &mut *tx, server, Cause::Lost).await?;
            tx.commit().await?;
            ending.announce(cx).await?;
        } else {
            tracing::info!(server = %id, zone = %server.zone, "a server has reached its maximum age");
            let server = order(cx, &mut *tx, server).await?;
            tx.commit().await?;
            announce(cx, &server).await?;
        }
    }
    Ok(())
}

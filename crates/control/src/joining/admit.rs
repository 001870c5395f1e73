//! Joins that a server makes for the users of its platform, who never call control themselves.

use hexshard_protocol::api::{Admission, Admitted, Destination, Join, Passage, Ticket};
use hexshard_protocol::{Code, PlayerId};

use super::join::{self, JoinTarget};
use crate::accounts::platform;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::worlds;
use crate::worlds::zone_info::ZoneInfo;

pub(crate) async fn admit(cx: &Context, request: Admission) -> ServiceResult<Admitted> {
    let goal = match (request.world_id, request.zone_id) {
        (Some(world), None) => JoinTarget::World(worlds::find(cx, world).await?),
        (None, Some(zone)) => JoinTarget::Zone(ZoneInfo::find(cx, zone).await?),
        _ => return refuse(Code::BadRequest, "give either world_id or zone_id"),
    };
    let (player_id, token) =
        platform::log_in(cx, &request.platform, &request.user_id, request.name.as_deref()).await?;
    let passage = match join::at_once(cx, goal, player_id).await? {
        Ok(join) => granted(player_id, join),
        Err((zone_id, reason)) => Passage::Waiting { zone_id, place: None, reason },
    };
    Ok(Admitted { player_id, token, passage })
}

fn granted(player_id: PlayerId, join: Join) -> Passage {
    let Join { server_host: host, server_port: port, visit_token, server_id, zone_id, url: address } = join;
    let tickets = vec![Ticket { player_id, visit_token, return_token: None }];
    Passage::Granted { to: Destination { server_id, zone_id, host, port, address }, tickets }
}

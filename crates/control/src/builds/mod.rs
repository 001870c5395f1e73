//! Builds in and out of zones and worlds, as files.

mod export;
mod import;
mod reading;
mod world;

pub(crate) use export::export;
use hexshard_protocol::{Code, ZoneId};
pub(crate) use import::import;
pub(crate) use world::import_into_world;

use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::store::durable::ReadTx;
use crate::worlds::zone_info::ZoneInfo;

/// A build takes no heed of sub-zones, so it needs the right to build in all of them.
async fn permit(cx: &Context, tx: &mut dyn ReadTx, actor: Actor, zone: ZoneId) -> ServiceResult<ZoneInfo> {
    match zone {
        ZoneId::Owned(id) => Ok(access::permit(tx, actor, id, Permission::BuildAnywhere).await?.0.into()),
        ZoneId::Hex(..) if actor == Actor::Admin => ZoneInfo::find_in(cx, tx, zone).await,
        ZoneId::Hex(..) => refuse(Code::Forbidden, "only the admin key moves builds in and out of a hex"),
    }
}

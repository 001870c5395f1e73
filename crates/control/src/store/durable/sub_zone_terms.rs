//! What the rest of control needs to know of sub-zones: where they are, and who builds in them.

use async_trait::async_trait;
use hexshard_protocol::api::SubZoneOutline;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use crate::store::Stored;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SubZoneTerms {
    pub(crate) outline: SubZoneOutline,
    /// The tenant and those whom the tenant names. The zone's owner and admins build there too.
    pub(crate) builders: Vec<PlayerId>,
}

#[async_trait]
pub(crate) trait SubZoneBuilders: Send {
    /// All the zone's sub-zones, oldest first. One that `is_leased` has a running lease.
    async fn sub_zone_terms(&mut self, zone: OwnedZoneId) -> Stored<Vec<SubZoneTerms>>;
}

//! Roles, and what they can allow in an owned zone.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// Outside the sub-zones.
    Build,
    /// Inside every sub-zone as well as outside.
    BuildAnywhere,
    Invite,
    /// Kick, mute, ban, see who placed a block, and roll back.
    Moderate,
    ManageMembers,
    ManageRoles,
    /// Draw sub-zones and let them.
    ManageLand,
    ManageAssets,
    EditZone,
}

pub type Permissions = BTreeSet<Permission>;

impl Permission {
    pub const ALL: [Self; 9] = [
        Self::Build,
        Self::BuildAnywhere,
        Self::Invite,
        Self::Moderate,
        Self::ManageMembers,
        Self::ManageRoles,
        Self::ManageLand,
        Self::ManageAssets,
        Self::EditZone,
    ];

    /// Whether it counts in deciding who stands above whom.
    pub fn gives_rank(self) -> bool {
        !matches!(self, Self::Build | Self::Invite | Self::ManageAssets)
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Role {
    /// A built-in role's id is its name.
    pub id: String,
    pub name: String,
    pub built_in: bool,
    #[serde(deserialize_with = "super::versions::known_items")]
    #[schema(value_type = Vec<Permission>)]
    pub permissions: Permissions,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRole {
    pub name: String,
    #[schema(value_type = Vec<Permission>)]
    pub permissions: Permissions,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoleEdit {
    pub name: Option<String>,
    #[schema(value_type = Option<Vec<Permission>>)]
    pub permissions: Option<Permissions>,
}

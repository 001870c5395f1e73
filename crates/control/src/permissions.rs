//! What a role can allow in an owned zone, and the roles that every zone has.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Permission {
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

pub(crate) type Permissions = BTreeSet<Permission>;

impl Permission {
    pub(crate) const ALL: [Self; 9] = [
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
    pub(crate) fn gives_rank(self) -> bool {
        !matches!(self, Self::Build | Self::Invite | Self::ManageAssets)
    }
}

impl std::fmt::Display for Permission {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Role {
    /// A built-in role's id is its name.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) built_in: bool,
    #[schema(value_type = Vec<Permission>)]
    pub(crate) permissions: Permissions,
}

impl Role {
    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        let roles: [(&str, &[Permission]); 4] = [
            ("admin", &Permission::ALL),
            ("moderator", &[Permission::Invite, Permission::Moderate]),
            ("builder", &[Permission::Build]),
            ("visitor", &[]),
        ];
        roles.into_iter().map(|(name, permissions)| Self {
            id: name.into(),
            name: name.into(),
            built_in: true,
            permissions: permissions.iter().copied().collect(),
        })
    }
}

//! The one owned zone: its box, its owner, and what each player may do there.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Permission, Permissions, PlaySettings, PlayerTerms, SubZoneOutline, Terms};
use hexshard_protocol::{OwnedZoneId, PlayerId, Rights, SubZoneId, ZoneId};
use hexshard_world::{BlockPos, Cuboid};

pub const OWNED_ZONE: ZoneId = ZoneId::Owned(OwnedZoneId(1));
pub const OWNED_SPAWN: BlockPos = BlockPos::new(16, 0, 16);

pub struct OwnedZone {
    size: [u32; 3],
    settings: PlaySettings,
    owner: Option<PlayerId>,
    /// Anyone else may build, and no more.
    permissions: BTreeMap<PlayerId, Permissions>,
    sub_zones: Vec<SubZoneOutline>,
    version: u64,
}

impl Default for OwnedZone {
    fn default() -> Self {
        Self::new([32, 16, 32])
    }
}

impl OwnedZone {
    /// Visitors appear in the middle of its floor.
    pub fn new(size: [u32; 3]) -> Self {
        let spawn = BlockPos::new(size[0] as i32 / 2, 0, size[2] as i32 / 2);
        let settings = PlaySettings { pvp: true, flight: false, spawn };
        Self { size, settings, owner: None, permissions: BTreeMap::new(), sub_zones: Vec::new(), version: 1 }
    }

    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    pub fn settings(&self) -> PlaySettings {
        self.settings
    }

    pub fn set_owner(&mut self, player: PlayerId) {
        self.owner = Some(player);
        self.set_permissions(player, Permission::ALL.into());
    }

    pub fn set_permissions(&mut self, player: PlayerId, permissions: Permissions) {
        self.permissions.insert(player, permissions);
        self.version += 1;
    }

    pub fn add_sub_zone(&mut self, name: String, cells: Cuboid, tenant_id: Option<PlayerId>) -> SubZoneId {
        let (id, Cuboid { min, max }) = (SubZoneId(self.sub_zones.len() as u64 + 1), cells);
        self.sub_zones.push(SubZoneOutline { id, name, min, max, is_leased: tenant_id.is_some(), tenant_id });
        self.version += 1;
        id
    }

    fn permissions_of(&self, player: PlayerId) -> Permissions {
        self.permissions.get(&player).cloned().unwrap_or_else(|| [Permission::Build].into())
    }

    pub(super) fn rights(&self, player: PlayerId) -> Rights {
        let permissions = self.permissions_of(player);
        let may = |permission| permissions.contains(&permission);
        Rights {
            is_owner: self.owner == Some(player),
            can_build: may(Permission::Build) || may(Permission::BuildAnywhere),
            can_moderate: may(Permission::Moderate),
        }
    }

    pub(super) fn terms(&self, players: impl IntoIterator<Item = PlayerId>) -> Terms {
        let terms_of = |player_id| {
            let permissions = self.permissions_of(player_id);
            let is_theirs = |sub_zone: &&SubZoneOutline| {
                sub_zone.tenant_id == Some(player_id) || permissions.contains(&Permission::BuildAnywhere)
            };
            PlayerTerms {
                player_id,
                rights: self.rights(player_id),
                sub_zones: self.sub_zones.iter().filter(is_theirs).map(|sub_zone| sub_zone.id).collect(),
                muted: false,
                expelled: None,
                permissions,
            }
        };
        Terms {
            version: self.version,
            settings: self.settings,
            sub_zones: self.sub_zones.clone(),
            players: players.into_iter().map(terms_of).collect(),
            owner_id: self.owner,
        }
    }
}

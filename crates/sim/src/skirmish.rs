//! The part of the simulated game with rifles and mortars.
//!
//! Each hook that hears of a hit or an impact stores a [`Mark`], which the checks hold against the ammunition spent.

use hexshard_protocol::api::{Attack, Blast, Harm, ItemType, Manifest, ProjectileType, Weapon};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId};
use hexshard_zone::{Blow, DamageCause, HookResult, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) const ARM: &str = "arm";
/// Followed by an attacker's id, it names the value that has their count of marks and their last one.
const MARKS: &str = "marks ";
const SHELL: u16 = 1;
const ROUNDS_ISSUED: i64 = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gun {
    Rifle,
    Mortar,
}

impl Gun {
    pub(crate) const ALL: [Self; 2] = [Self::Rifle, Self::Mortar];

    /// Asks for both, with ammunition.
    pub fn request() -> Request {
        Request::Game { name: ARM.into(), json: "null".into() }
    }

    pub(crate) fn item(self) -> ItemId {
        ItemId(110 + self as u16)
    }

    pub fn ammo(self) -> ItemId {
        ItemId(120 + self as u16)
    }
}

/// What a shot has done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Feat {
    RifleHit,
    Impact,
    /// By the shell itself or by its blast.
    ShellHit {
        victim: EntityId,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub(crate) by: EntityId,
    pub(crate) feat: Feat,
    pub(crate) is_across_border: bool,
}

impl Mark {
    /// What a stored value was last given, if it is one of these.
    pub(crate) fn stored_as(name: &str, data: &Value) -> Option<Self> {
        name.starts_with(MARKS).then(|| Self::deserialize(&data["last"]).expect("a hook stores its mark"))
    }
}

pub(crate) fn add_weapons(manifest: &mut Manifest) {
    let harm = |damage| Harm { damage, knockback_mm_s: 2000, ..Harm::default() };
    let plain = |id, name: String| ItemType::plain(id, name, "#808080".into());
    for gun in Gun::ALL {
        let attack = if gun == Gun::Rifle { Attack::Hitscan } else { Attack::Projectile(SHELL) };
        let weapon = Some(Weapon {
            attack,
            harm: Harm { damage: 2, ..Harm::default() },
            range_mm: 100_000,
            ammo: Some(gun.ammo()),
            mounted: true,
            ..Weapon::default()
        });
        let name = format!("{gun:?}").to_lowercase();
        manifest.items.push(plain(gun.ammo(), format!("{name}_round")));
        manifest.items.push(ItemType { cooldown_ticks: Some(2), weapon, ..plain(gun.item(), name) });
    }
    manifest.projectiles.push(ProjectileType {
        id: SHELL,
        speed_mm_s: 18_000,
        gravity_mm_s2: 9800,
        lifetime_ms: 4000,
        harm: harm(1),
        blast: Some(Blast { radius_mm: 4000, harm: Harm { block_damage: 105, ..harm(8) } }),
        ..ProjectileType::default()
    });
}

pub(crate) fn arm(scene: &mut dyn Scene, player: EntityId) -> HookResult {
    Gun::ALL.into_iter().try_for_each(|gun| {
        scene.issue(player, gun.item(), 1)?;
        scene.issue(player, gun.ammo(), ROUNDS_ISSUED)
    })
}

pub(crate) fn mark(scene: &mut dyn Scene, by: Option<EntityId>, feat: Feat) -> HookResult {
    let Some(by) = by else { return Ok(()) };
    let (name, is_here) = (format!("{MARKS}{}", by.0), scene.look(by).is_some_and(|view| view.is_here));
    let count = scene.value(&name)?["count"].as_u64().unwrap_or(0) + 1;
    scene.set_value(&name, json!({"count": count, "last": Mark { by, feat, is_across_border: !is_here }}))
}

/// Shots do things no harm, since the market counts the blows that kill its dummy.
pub(crate) fn judge(scene: &mut dyn Scene, blow: Blow) -> HookResult<u16> {
    let feat = match blow.cause {
        DamageCause::Weapon(_) => Feat::RifleHit,
        DamageCause::Projectile(_) | DamageCause::Blast(_) => Feat::ShellHit { victim: blow.victim },
        _ => return Ok(blow.amount),
    };
    mark(scene, blow.by, feat)?;
    Ok(blow.victim.player().map_or(0, |_| blow.amount))
}

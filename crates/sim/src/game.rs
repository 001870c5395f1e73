//! The game that simulations play: its manifest, and which of its parts hears each hook.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hexshard_model::HostedGame;
use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Audience, Kind, Manifest};
use hexshard_zone::{Answer, Blow, HookResult, RayHit, Rules, Scene, Shipment};
use serde_json::Value;

use crate::haulage::{self, CART, DEPOT, Haul, read};
use crate::kennel;
use crate::market::{self, ALARM, DUMMY, DUMMY_HEALTH, TRADE, VENDOR};
use crate::skirmish::{self, ARM, Feat};
use crate::smithy::{self, CRAFT};

/// More than a tick's budget, so that other work has to wait for script time.
const SURVEY_TIME: Duration = Duration::from_millis(25);

pub(crate) fn game() -> HostedGame {
    let kind = |id, name: &str, seats_mm| Kind {
        id,
        name: name.into(),
        label: name.into(),
        size_mm: [1000; 3],
        model: None,
        colour: "#808080".into(),
        health: 0,
        cargo: u32::MAX,
        cargo_audience: Audience::Everyone,
        mass_kg: 0,
        seats_mm,
        speed_mm_s: 0,
        ..Kind::default()
    };
    let kinds = vec![
        kind(DEPOT, "depot", Vec::new()),
        kind(CART, "cart", vec![[0, 500, -300], [0, 500, 300]]),
        kennel::kind(),
        kind(VENDOR, "vendor", Vec::new()),
        Kind { health: DUMMY_HEALTH, ..kind(DUMMY, "dummy", Vec::new()) },
    ];
    let mut manifest = Manifest { kinds, ..Manifest::default() };
    smithy::add_items(&mut manifest);
    skirmish::add_weapons(&mut manifest);
    HostedGame { manifest: Arc::new(manifest), start_rules: Rc::new(|_| Ok(Box::new(Parts::default()))) }
}

#[derive(Default)]
struct Parts {
    time_used: Duration,
}

impl Rules for Parts {
    fn death(&mut self, scene: &mut dyn Scene, victim: EntityId, by: Option<EntityId>) -> HookResult {
        if victim.player().is_none() { market::revive(scene, victim, by) } else { Ok(()) }
    }

    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, name: &str, data: Value) -> HookResult {
        if name == kennel::COMMAND {
            return kennel::command(scene, player, read(data)?);
        }
        if name == TRADE {
            return market::trade(scene, player, read(data)?);
        }
        if name == ARM {
            return skirmish::arm(scene, player);
        }
        if name == CRAFT {
            return smithy::craft(scene, player, read(data)?);
        }
        let haul = read(data)?;
        match haul {
            Haul::Survey { .. } => self.time_used += SURVEY_TIME,
            Haul::Scrap => {
                haulage::nearest_cart(scene, player).and_then(|cart| smithy::note_scrapping(scene, cart))?
            }
            _ => {}
        }
        haulage::haul(scene, player, haul)
    }

    fn blow(&mut self, scene: &mut dyn Scene, blow: Blow) -> HookResult<u16> {
        skirmish::judge(scene, blow)
    }

    fn impact(&mut self, scene: &mut dyn Scene, _: RayHit, _: u16, by: Option<EntityId>) -> HookResult {
        skirmish::mark(scene, by, Feat::Impact)
    }

    fn arrived(&mut self, scene: &mut dyn Scene, dog: EntityId) -> HookResult {
        kennel::end_walk(scene, dog, "arrived")
    }

    fn blocked(&mut self, scene: &mut dyn Scene, dog: EntityId) -> HookResult {
        kennel::end_walk(scene, dog, "blocked")
    }

    fn shipment(&mut self, scene: &mut dyn Scene, shipment: Shipment) -> HookResult {
        haulage::receive(scene, shipment)
    }

    fn timer(&mut self, scene: &mut dyn Scene, name: &str, data: Value) -> HookResult {
        if name.starts_with(ALARM) {
            return market::ring(scene, name);
        }
        haulage::send_on(scene, data)
    }

    fn result(&mut self, scene: &mut dyn Scene, answer: Answer) -> HookResult {
        haulage::count_ruling(scene, answer)
    }

    fn take_time_used(&mut self) -> Duration {
        std::mem::take(&mut self.time_used)
    }
}

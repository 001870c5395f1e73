//! Gifts: of one item that has data of its own, and the word of any to its taker.

use hexshard_protocol::{Code, EntityId, ItemId, PlayerId, Refusal, UniqueId};

use super::{Handled, Incoming, RequestHandler, commit};
use crate::io::border::Intent;
use crate::origin::{RequestKind, Requester};
use crate::rules::{HookResult, Scene, UniqueItems};

pub(super) fn tell_taker(
    scene: &mut dyn Scene,
    from: EntityId,
    to: EntityId,
    item: ItemId,
    count: u32,
) -> HookResult {
    let giver = scene.look(from).and_then(|view| view.name).unwrap_or_else(|| "Someone".into());
    let label = scene.manifest().item_label(item);
    scene.notice(Some(to), &format!("{giver} gave you {count} {label}."))
}

impl RequestHandler<'_> {
    /// On the giver's server, which alone knows what the item is.
    pub(super) fn begin_unique_gift(
        &mut self,
        incoming: &Incoming,
        to: EntityId,
        id: UniqueId,
    ) -> Result<Handled, Refusal> {
        let to =
            to.player().ok_or_else(|| Refusal::new(Code::NotFound, "only players can be given items"))?;
        let world = &self.cx.world;
        let unique = world.entities().held(incoming.id.hold()).and_then(|giver| world.unique_in(giver, id));
        let item =
            unique.ok_or_else(|| Refusal::new(Code::NotEnoughItems, "you do not have that item"))?.item;
        self.begin_edit(incoming, Intent::GiveUnique { to, id, item })
    }

    /// On the taker's server.
    pub(super) fn give_unique(
        &mut self,
        requester: Requester,
        to: PlayerId,
        id: UniqueId,
        item: ItemId,
    ) -> Result<(), Refusal> {
        let (mut tx, giver) = (self.cx.world.begin(), requester.id.hold());
        if tx.hold(to).is_none() {
            return Err(Refusal::new(Code::NotFound, "that player is just leaving this hex: try again"));
        }
        let (from, to) = (giver.player_id.into(), to.into());
        self.cx.scripts.run_for_request(&mut tx, "give", giver, |rules, scene| {
            rules.give_unique(scene, from, to, item, id)?;
            match requester.via {
                Some(_) => scene.receive_unique(giver, to, id, item),
                None => scene.move_unique(from, to, id),
            }?;
            tell_taker(scene, from, to, item, 1)
        })?;
        commit(tx, self.links, requester, RequestKind::Write);
        Ok(())
    }
}

//! Messages for one client. They go with its next frame.

use std::borrow::Cow;

use hexshard_protocol::wire::{Description, Message, Property, ServerMessage, Terms, Value};
use hexshard_protocol::{Inventory, PlayerId};

use super::{Session, Sessions};
use crate::world::{Player, World};

impl Sessions {
    pub(crate) fn send(&mut self, player_id: PlayerId, message: &ServerMessage<'_>) {
        if let Some(client) = self.client(player_id) {
            message.write(&mut client.outbox);
        }
    }

    pub(crate) fn send_frame(&mut self, player_id: PlayerId, frame: &[u8]) {
        if let Some(client) = self.client(player_id) {
            client.outbox.extend(frame);
        }
    }

    pub(crate) fn send_to_each(&mut self, message: &ServerMessage<'_>) {
        for client in self.sessions.values_mut().filter_map(Session::client) {
            message.write(&mut client.outbox);
        }
    }

    /// Copies of a bag come with commits, logins and neighbours' replies, in any order. Only the latest is sent.
    pub(crate) fn send_bag(&mut self, player_id: PlayerId, inventory: &Inventory) {
        if let Some(client) =
            self.client(player_id).filter(|client| client.bag_version < Some(inventory.version))
        {
            client.bag_version = Some(inventory.version);
            let items = inventory.items.iter().map(|(&item, &count)| (item, count)).collect();
            ServerMessage::Inventory { items }.write(&mut client.outbox);
            if !inventory.uniques.is_empty() {
                let items =
                    inventory.uniques.iter().map(|it| (it.id, it.item, it.data.0.to_string())).collect();
                ServerMessage::UniqueItems { items }.write(&mut client.outbox);
            }
        }
    }

    /// The group's number lets others join it, so only its owner hears it.
    pub(crate) fn send_group(&mut self, player: &Player) {
        let properties = vec![(Property::GROUP, Value::Number(player.group().into()))];
        let parent = player.ride().map(|ride| ride.vehicle);
        let description = Description { entity: player.id(), kind: Description::PLAYER, parent, properties };
        self.send(player.hold().player_id, &ServerMessage::Describe(Cow::Owned(description)));
    }

    /// Sends the player's terms in an owned zone, unless the client has them.
    pub(crate) fn send_terms(&mut self, world: &World, player: &Player) {
        let Some((zone, client)) = world.area().terms().zip(self.client(player.hold().player_id)) else {
            return;
        };
        let allowed = player.terms().map_or(&[][..], |terms| &terms.sub_zones);
        let terms = Terms {
            rights: player.rights(),
            movement: world.movement(),
            pvp: zone.settings.pvp,
            sub_zones: zone
                .sub_zones
                .iter()
                .map(|outline| (outline.into(), allowed.contains(&outline.id)))
                .collect(),
        };
        if client.terms.as_ref() != Some(&terms) {
            client.terms = Some(terms.clone());
            ServerMessage::Terms(Box::new(terms)).write(&mut client.outbox);
        }
    }
}

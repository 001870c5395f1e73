//! The tick's encoded bytes. Descriptions are split here into what all may know and what only some may.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use hexshard_protocol::api::{Audience, Manifest};
use hexshard_protocol::wire::{Description, Message, Property, ServerMessage, Value};
use hexshard_protocol::{FactionId, PlayerId};

use crate::world::Appearance;

/// A stretch of the tick's encoded bytes.
pub(super) type Span = Range<usize>;

/// Bytes for every viewer, and the secrets that go with them.
#[derive(Clone, Default)]
pub(super) struct Piece {
    pub(super) span: Span,
    pub(super) secrets: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub(super) player_id: PlayerId,
    pub(super) faction: Option<FactionId>,
}

/// Some of one entity's properties, and who may know them.
pub(super) struct Secret {
    owner: Option<PlayerId>,
    faction: Option<FactionId>,
    told: Vec<u8>,
    /// Has all others forget them, when who may know has changed.
    denied: Vec<u8>,
}

impl Secret {
    pub(super) fn for_viewer(&self, viewer: Viewer) -> &[u8] {
        let may_know =
            self.owner == Some(viewer.player_id) || self.faction.is_some() && self.faction == viewer.faction;
        if may_know { &self.told } else { &self.denied }
    }
}

#[derive(Default)]
pub(super) struct Encoder {
    pub(super) bytes: Vec<u8>,
    pub(super) secrets: Vec<Secret>,
    /// Of the game's own properties. One that the game no longer has is for its owner alone.
    audiences: BTreeMap<Property, Audience>,
    /// By kind.
    cargo_audiences: BTreeMap<u16, Audience>,
}

impl Encoder {
    pub(super) fn set_audiences(&mut self, manifest: &Manifest) {
        self.audiences = manifest.properties.iter().map(|known| (known.id, known.audience)).collect();
        self.cargo_audiences = manifest.kinds.iter().map(|kind| (kind.id, kind.cargo_audience)).collect();
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.secrets.clear();
    }

    /// All that `write` adds.
    pub(super) fn piece(&mut self, write: impl FnOnce(&mut Self)) -> Piece {
        let (bytes, secrets) = (self.bytes.len(), self.secrets.len());
        write(self);
        Piece { span: bytes..self.bytes.len(), secrets: secrets..self.secrets.len() }
    }

    fn audience(&self, entity: &Appearance, property: Property) -> Audience {
        if property == Property::CARGO {
            return match self.cargo_audiences.get(&entity.description().kind) {
                Some(Audience::Faction) if entity.faction().is_none() => Audience::Everyone,
                listed => listed.copied().unwrap_or(Audience::Owner),
            };
        }
        let is_public = property < Property::FIRST_OWN && property != Property::MUSIC;
        let unlisted = if is_public { Audience::Everyone } else { Audience::Owner };
        self.audiences.get(&property).copied().unwrap_or(unlisted)
    }

    fn part_for(&self, audience: Audience, entity: &Appearance, description: &Description) -> Description {
        let properties = description
            .properties
            .iter()
            .filter(|(property, _)| self.audience(entity, *property) == audience);
        Description { properties: properties.cloned().collect(), ..*description }
    }

    /// Writes the entity's whole description, or its changes.
    pub(super) fn describe(&mut self, entity: &Appearance, description: &Description) {
        // Its cargo becomes everyone's to know when it loses its faction.
        let description = if entity.has_changed_sides() { entity.description() } else { description };
        let is_public =
            description.properties.iter().all(|(it, _)| self.audience(entity, *it) == Audience::Everyone);
        let public = if is_public {
            Cow::Borrowed(description)
        } else {
            Cow::Owned(self.part_for(Audience::Everyone, entity, description))
        };
        ServerMessage::Describe(public).write(&mut self.bytes);
        if !is_public {
            self.add_secrets(entity, description, entity.has_changed_sides());
        }
    }

    pub(super) fn add_secrets(
        &mut self,
        entity: &Appearance,
        description: &Description,
        denies_others: bool,
    ) {
        for (audience, faction) in [(Audience::Faction, entity.faction()), (Audience::Owner, None)] {
            let mut part = self.part_for(audience, entity, description);
            if part.properties.is_empty() {
                continue;
            }
            let told = ServerMessage::Describe(Cow::Borrowed(&part)).to_frame();
            part.properties.iter_mut().for_each(|(_, value)| *value = Value::Nothing);
            let denied =
                if denies_others { ServerMessage::Describe(Cow::Owned(part)).to_frame() } else { Vec::new() };
            self.secrets.push(Secret { owner: entity.owner(), faction, told, denied });
        }
    }
}

//! The Rust client's events, as C's.

use hexshard_client::{Border, Ending, Event as Heard, RequestError};
use hexshard_protocol::{Code, Refusal};

use crate::event::{Event, HsEventKind as Kind};
use crate::space::HsVec3;

/// Answers are left out: they come by another way, with the numbers that C was given.
pub(super) fn translate(event: Heard) -> Option<Event> {
    Some(match event {
        Heard::Joined => Event::of(Kind::Ready),
        Heard::Chat { from, name, text, channel: Some(channel), .. } => {
            Event { name, text, code: channel.into(), ..Event::about(Kind::Chat, from.0) }
        }
        Heard::Chat { from, name, text, whisper, channel: None } => {
            Event { name, text, ..Event::about(if whisper { Kind::Whisper } else { Kind::Chat }, from.0) }
        }
        Heard::Notice { text } => Event { text, ..Event::of(Kind::Notice) },
        Heard::Game { json } => Event { text: json, ..Event::of(Kind::Game) },
        Heard::Swing { attacker, target, damage } => Event {
            target: target.map_or(0, |target| target.0),
            number: damage.into(),
            ..Event::about(Kind::Swing, attacker.0)
        },
        Heard::Magazine { item, rounds, .. } => {
            Event { item: item.0, number: rounds.into(), ..Event::of(Kind::Magazine) }
        }
        Heard::Used { entity, item, ends } => {
            let points = ends.into_iter().map(HsVec3::of).collect();
            Event { item: item.0, points, ..Event::about(Kind::Used, entity.0) }
        }
        Heard::Hurt { victim, by, damage } => Event {
            target: victim.0,
            number: damage.into(),
            ..Event::about(Kind::Hurt, by.map_or(0, |by| by.0))
        },
        Heard::Impact { id, kind, position } => Event {
            number: kind.into(),
            points: vec![HsVec3::of(position)],
            ..Event::about(Kind::Impact, id.into())
        },
        Heard::Digging { entity, cell, left_ms } => {
            Event { who: entity.0, number: left_ms, ..Event::at(Kind::Digging, cell) }
        }
        Heard::Cracked { cell, left_percent } => {
            Event { number: left_percent.into(), ..Event::at(Kind::Cracked, cell) }
        }
        Heard::UniqueItems => Event::of(Kind::UniqueItems),
        Heard::Shown { id, shared, json } => {
            Event { name: id, text: json, number: shared.into(), ..Event::of(Kind::Shown) }
        }
        Heard::Hidden { id, shared } => Event { name: id, number: shared.into(), ..Event::of(Kind::Hidden) },
        Heard::ContentsChanged(thing) => Event::about(Kind::Contents, thing.0),
        Heard::Sound { name, position } => {
            Event { name, points: Vec::from_iter(position.map(HsVec3::of)), ..Event::of(Kind::Sound) }
        }
        Heard::Particles { name, position } => {
            Event { name, points: vec![HsVec3::of(position)], ..Event::of(Kind::Particles) }
        }
        Heard::Animate { entity, name } => Event { name, ..Event::about(Kind::Animate, entity.0) },
        Heard::Border { direction, state } => {
            let event = Event { direction: direction.index() as u8, ..Event::of(Kind::Border) };
            match state {
                Border::Far => Event { kind: Kind::BorderFar, ..event },
                Border::Open => event,
                Border::Shut { reason, place } => Event { number: place, ..event.because(reason) },
                _ => return None,
            }
        }
        Heard::Crossed { from, to, .. } => Event {
            direction: from.direction_to(to).map_or(0, |it| it.index() as u8),
            ..Event::of(Kind::Crossed)
        },
        Heard::Described(entity) => Event::about(Kind::Described, entity.0),
        Heard::Ride(None) => Event::of(Kind::Ride),
        Heard::Ride(Some(ride)) => {
            Event { number: ride.seat.into(), ..Event::about(Kind::Ride, ride.vehicle.0) }
        }
        Heard::GameChanged => Event::of(Kind::GameChanged),
        Heard::Warped => Event::of(Kind::Warped),
        Heard::Relocated(zone) => Event { text: zone.to_string(), ..Event::of(Kind::Relocated) },
        Heard::TermsChanged | Heard::InventoryChanged => Event::of(Kind::PlayerChanged),
        Heard::Appeared(entity) => Event::about(Kind::Appeared, entity.0),
        Heard::Disappeared(entity) => Event::about(Kind::Disappeared, entity.0),
        Heard::ChunkChanged(at) => Event::at(Kind::ChunkChanged, at),
        Heard::ChunkUnloaded(at) => Event::at(Kind::ChunkUnloaded, at),
        Heard::Reconnecting(why) => Event { text: why.to_string(), ..Event::of(Kind::Reconnecting) },
        Heard::Reconnected => Event::of(Kind::Reconnected),
        Heard::Closed(ending) => closed(ending),
        _ => return None,
    })
}

pub(super) fn closed(ending: Ending) -> Event {
    Event::of(Kind::Closed).because(match ending {
        Ending::Refused(refusal) => refusal,
        Ending::Left => Refusal::new(Code::Left, ending.to_string()),
        _ => Refusal::new(Code::Unavailable, ending.to_string()),
    })
}

/// `unknown` stands for a request that may or may not have taken effect.
pub(super) fn unanswered(error: RequestError) -> Refusal {
    match error {
        RequestError::Refused(refusal) => refusal,
        _ => Refusal::new(Code::Unknown, error.to_string()),
    }
}

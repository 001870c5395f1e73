//! A session's sockets, and the part that each one plays.

use std::time::Duration;

use hexshard_protocol::ServerId;
use hexshard_world::Direction;

use crate::io::{Outbox, SocketId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its server owns the player. There is at most one.
    Active,
    /// It has said Hello with a join's token, and awaits its Welcome. There is at most one.
    Candidate,
    /// It waits behind an edge for the player to cross.
    Standby(Direction),
    /// It has been replaced, and is read to its end.
    Retired,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    pub(crate) socket: SocketId,
    pub(crate) server: ServerId,
    pub(crate) role: Role,
    /// When it took its role.
    pub(crate) since: Duration,
}

#[derive(Default)]
pub(crate) struct Links(Vec<Link>);

impl Links {
    pub(crate) fn add(&mut self, link: Link) {
        self.0.push(link);
    }

    pub(crate) fn get(&self, socket: SocketId) -> Option<Link> {
        self.0.iter().find(|link| link.socket == socket).copied()
    }

    pub(crate) fn find(&self, role: Role) -> Option<Link> {
        self.0.iter().find(|link| link.role == role).copied()
    }

    pub(crate) fn standbys(&self) -> impl Iterator<Item = (Direction, SocketId)> {
        self.0.iter().filter_map(|link| match link.role {
            Role::Standby(direction) => Some((direction, link.socket)),
            _ => None,
        })
    }

    pub(crate) fn has_standby_to(&self, server: ServerId) -> bool {
        self.0.iter().any(|link| link.server == server && matches!(link.role, Role::Standby(_)))
    }

    pub(crate) fn close_where(&mut self, out: &mut Outbox, mut is_done: impl FnMut(&Link) -> bool) {
        self.0.extract_if(.., |link| is_done(link)).for_each(|link| out.close(link.socket));
    }

    /// Makes a socket the active one. Whatever else was waiting for a Welcome has lost the race.
    pub(crate) fn promote(&mut self, now: Duration, socket: SocketId, out: &mut Outbox) {
        self.close_where(out, |link| {
            link.socket != socket && matches!(link.role, Role::Candidate | Role::Standby(_))
        });
        for link in &mut self.0 {
            if link.socket == socket {
                (link.role, link.since) = (Role::Active, now);
            } else if link.role == Role::Active {
                (link.role, link.since) = (Role::Retired, now);
            }
        }
    }
}

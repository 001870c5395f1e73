//! A zone that does what its clients say, and notes what its host tells it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{ControlEvent, Peer};
use hexshard_zone::{ConnectionId, Event, Frame, Output, StopReason};
use parking_lot::Mutex;
use serde_json::json;

use super::until;
use crate::directory::{Simulation, Vitals};

#[derive(Clone, Default)]
pub(crate) struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    pub(crate) fn all(&self) -> Vec<String> {
        self.0.lock().clone()
    }

    pub(crate) async fn include(&self, note: &str) {
        until(note, || self.all().iter().any(|noted| noted == note)).await;
    }
}

pub(crate) struct Puppet {
    identity: Peer,
    notes: Notes,
    echoes: Vec<(ConnectionId, Vec<u8>)>,
    flooded: Option<ConnectionId>,
    envelopes_sent: u64,
    outputs: VecDeque<Output>,
}

impl Puppet {
    pub(crate) fn new(identity: Peer, notes: Notes) -> Self {
        let (echoes, flooded, envelopes_sent, outputs) = Default::default();
        Self { identity, notes, echoes, flooded, envelopes_sent, outputs }
    }
}

impl Simulation for Puppet {
    fn handle(&mut self, _: Duration, event: Event) {
        let note = match event {
            Event::Connected { session, .. } => format!("connected in session {session}"),
            Event::Disconnected { connection } => {
                self.flooded.take_if(|flooded| *flooded == connection);
                "disconnected".into()
            }
            Event::Control(ControlEvent::Gone { .. }) => {
                self.outputs.push_back(Output::Stopped(StopReason::Fenced));
                "gone".into()
            }
            Event::Control(event) => json!(event)["event"].as_str().unwrap().into(),
            Event::Lease { held } => format!("lease {held}"),
            Event::Border(envelope) => format!("envelope {}", json!(envelope)["number"]),
            Event::Drain => "drain".into(),
            Event::Game(_) => return,
            Event::Answered { .. } => unreachable!("a puppet makes no calls"),
        };
        self.notes.0.lock().push(note);
    }

    fn receive(&mut self, _: Duration, connection: ConnectionId, frame: &[u8]) {
        match (frame, serde_json::from_slice::<Peer>(frame)) {
            (b"panic", _) => panic!("as the test asked"),
            (b"flood", _) => self.flooded = Some(connection),
            (b"stop", _) => self.outputs.push_back(Output::Stopped(StopReason::Drained)),
            (b"close", _) => self.outputs.push_back(Output::Close { connection, frame: b"farewell".into() }),
            (_, Ok(to)) => {
                self.envelopes_sent += 1;
                let envelope = json!({
                    "to": to.server_id, "from": self.identity, "number": self.envelopes_sent, "message": "Restart",
                });
                self.outputs
                    .push_back(Output::Border { to, envelope: serde_json::from_value(envelope).unwrap() });
            }
            _ => self.echoes.push((connection, frame.into())),
        }
    }

    fn tick(&mut self, _: Duration, _: Duration, send: &mut dyn FnMut(&mut [Frame<'_>])) {
        static FLOOD: [u8; 300_000] = [0; 300_000];
        let mut frames = Vec::new();
        for (connection, echo) in &self.echoes {
            let (own, shared) = echo.split_at(echo.len() / 2);
            frames.push(Frame { connection: *connection, own, shared, is_datagram: false });
        }
        if let Some(connection) = self.flooded {
            frames.push(Frame { connection, own: b"flood", shared: &FLOOD, is_datagram: false });
        }
        send(&mut frames);
        self.echoes.clear();
    }

    fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn vitals(&self, _: Duration) -> Vitals {
        Vitals { period: Duration::from_millis(5), players: 0, commit_lag: Duration::ZERO }
    }
}

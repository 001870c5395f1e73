//! Packets in words, and the trace that they make.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use hexshard_protocol::wire::{ClientMessage, ServerMessage, read_frame};
use hexshard_zone::{Envelope, Reply};

use super::packet::{Body, Host, Packet};
use crate::api::{Request, Response};

const MAX_LINE_CHARS: usize = 900;

impl Packet {
    /// A line for people. `None` for the routine: movement, pings, ghosts, heartbeats and chunks.
    pub fn story(&self) -> Option<String> {
        let story = match &self.body {
            Body::Request(number, request) => match &**request {
                Request::Heartbeat(_) | Request::Chunks(..) => return None,
                Request::Zone(call) => {
                    format!("#{number} {} {}", call.path(), serde_json::to_string(call).ok()?)
                }
                request => format!("#{number} {request:?}"),
            },
            Body::Response(number, response) => match &**response {
                Ok(response) => format!("#{number} {}", tell_response(response)?),
                Err(refusal) => format!("#{number} refused: {refusal}"),
            },
            Body::Event(_, event) => format!("{event:?}"),
            Body::Border(_, bytes) => tell_envelope(&postcard::from_bytes(bytes).ok()?)?,
            Body::Open(socket, ..) => format!("opens socket {}", socket.0),
            Body::Frame(socket, frame) => format!("socket {}: {}", socket.0, tell_frame(self.from, frame)?),
            Body::Closed(socket) => format!("closes socket {}", socket.0),
            Body::Timer(_) | Body::Datagram(..) => return None,
        };
        Some(format!("{} > {} {story}", self.from, self.to))
    }
}

fn tell_response(response: &Response) -> Option<String> {
    Some(match response {
        Response::Chunks(_) | Response::Orders(_) => return None,
        Response::Join(join) => format!("join {} of {} on {}", join.server_id, join.zone_id, join.url),
        Response::Node(node) => format!("registered as {}", node.node_id),
        Response::Registered(server) => format!("registered as {}", server.server_id),
        Response::Loaded(loaded) => format!("loaded {} to entry {}", loaded.zone_id, loaded.log_head),
        Response::Zone(Reply::Committed(committed)) => format!("committed {:?}", committed.outcomes),
        Response::Zone(reply) => format!("{reply:?}"),
        Response::Done => "done".into(),
    })
}

/// What an envelope holds is the zone's own business, so it is read here as JSON.
fn tell_envelope(envelope: &Envelope) -> Option<String> {
    let json = serde_json::to_value(envelope).ok()?;
    let message = &json["message"];
    let (from, to) = (envelope.from.server_id, envelope.to);
    match message.get("Start") {
        Some(_) => Some(format!("{from} tells {to} Start")),
        None => message.get("Ghosts").is_none().then(|| format!("{from} tells {to} {message}")),
    }
}

fn tell_frame(from: Host, frame: &[u8]) -> Option<String> {
    let told: Vec<String> = if let Host::Client(_) = from {
        let is_routine =
            |message: &_| matches!(message, ClientMessage::Input(_) | ClientMessage::Ping { .. });
        read_frame(frame)
            .flatten()
            .filter(|message| !is_routine(message))
            .map(|it| format!("{it:?}"))
            .collect()
    } else {
        read_frame(frame).flatten().filter_map(tell_server_message).collect()
    };
    (!told.is_empty()).then(|| told.join(", "))
}

fn tell_server_message(message: ServerMessage<'_>) -> Option<String> {
    use ServerMessage::{Describe, Forget, Key, Motion, Pong, Snapshot, Tick, Welcome, You};
    match message {
        Tick(_) | You(_) | Describe(_) | Pong { .. } => None,
        Snapshot { .. } | Key { .. } | Motion { .. } | Forget { .. } => None,
        Welcome(it) => Some(format!("Welcome to {} of {} at {:?}", it.server_id, it.zone_id, it.epoch)),
        other => Some(format!("{other:?}")),
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    lines: Vec<String>,
    /// Of every packet, the routine ones too.
    digest: DefaultHasher,
}

impl Trace {
    pub(super) fn note(&mut self, now: Duration, line: &str) {
        self.lines.push(format!("{:8.3} {line:.MAX_LINE_CHARS$}", now.as_secs_f64()));
    }

    pub(super) fn record(&mut self, now: Duration, packet: &Packet) {
        now.hash(&mut self.digest);
        if let Body::Frame(_, bytes) | Body::Datagram(_, bytes) | Body::Border(_, bytes) = &packet.body {
            bytes.hash(&mut self.digest);
        }
        if let Some(story) = packet.story() {
            self.note(now, &story);
        }
    }

    pub(crate) fn text(&self) -> String {
        format!("{}\ndigest of all packets: {:016x}\n", self.lines.join("\n"), self.digest.finish())
    }
}

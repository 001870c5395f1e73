//! Reading control's stream of server-sent events, which the network may cut anywhere.

use crate::api::ControlEvent;

const LONGEST_LINE: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct EventLines {
    unread: Vec<u8>,
}

impl EventLines {
    /// The events that these bytes complete, or `None` if a line is too long to be one.
    pub fn read(&mut self, bytes: &[u8]) -> Option<Vec<ControlEvent>> {
        self.unread.extend_from_slice(bytes);
        let whole = self.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let events = self.unread[..whole]
            .split(|&byte| byte == b'\n')
            .filter_map(|line| line.strip_prefix(b"data:"))
            .map(|data| serde_json::from_slice(data).unwrap_or(ControlEvent::Unknown))
            .collect();
        self.unread.drain(..whole);
        (self.unread.len() <= LONGEST_LINE).then_some(events)
    }
}

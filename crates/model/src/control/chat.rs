//! The lines of the chat channels, and the chat groups.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hexshard_commit::{ChatNeeds, StoredChat};
use hexshard_protocol::api::{Channel, ChatLine, ChatPage};
use hexshard_protocol::{ChatGroupId, PlayerId};

/// The latest this many are kept.
const MAX_LINES: usize = 10_000;

#[derive(Default)]
pub struct Chat {
    lines: VecDeque<ChatLine>,
    /// The number of the newest line.
    head: u64,
    groups: BTreeMap<ChatGroupId, Vec<PlayerId>>,
}

impl Chat {
    /// As if all had been invited, and had joined.
    pub fn add_group(&mut self, members: Vec<PlayerId>) -> ChatGroupId {
        let id = ChatGroupId(self.groups.len() as u64 + 1);
        self.groups.insert(id, members);
        id
    }

    pub(super) fn head(&self) -> u64 {
        self.head
    }

    pub(super) fn load(&self, needs: &ChatNeeds) -> StoredChat {
        let members = needs.groups.iter().filter_map(|id| Some((*id, self.groups.get(id)?.clone())));
        StoredChat { members: members.collect(), ..StoredChat::default() }
    }

    pub(super) fn save(&mut self, lines: Vec<ChatLine>) {
        for line in lines {
            self.head += 1;
            self.lines.push_back(ChatLine { number: self.head, ..line });
        }
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
    }

    /// For a server that holds these players.
    pub(super) fn page(&self, after: u64, held: &BTreeSet<PlayerId>) -> ChatPage {
        let first = self.lines.partition_point(|line| line.number <= after);
        let lines = self.lines.range(first..).cloned().filter_map(|mut line| {
            line.members.retain(|member| held.contains(member));
            (!matches!(line.channel, Channel::Group(_)) || !line.members.is_empty()).then_some(line)
        });
        ChatPage { lines: lines.collect(), through: self.head, head: self.head }
    }
}

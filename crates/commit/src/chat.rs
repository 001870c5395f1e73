//! Lines for chat channels, and who has blocked whom.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Channel, ChatLine};
use hexshard_protocol::checks::check_line;
use hexshard_protocol::{ChatGroupId, Code, PlayerId, ZoneId};

use crate::refusals::{Checked, refuse, require};
use crate::roster::Roster;
use crate::staged::StagedList;

/// What a commit's lines and whispers name.
#[derive(Default)]
pub struct ChatNeeds {
    pub groups: BTreeSet<ChatGroupId>,
    pub whisperers: BTreeSet<PlayerId>,
}

#[derive(Default)]
pub struct StoredChat {
    pub members: BTreeMap<ChatGroupId, Vec<PlayerId>>,
    /// Each player of [`crate::Needs::players`] who has blocked one of the whisperers, with that whisperer.
    pub blocks: BTreeSet<(PlayerId, PlayerId)>,
}

pub(crate) struct Chat {
    zone: ZoneId,
    stored: StoredChat,
    lines: StagedList<ChatLine>,
}

impl Chat {
    pub(crate) fn new(zone: ZoneId, stored: StoredChat) -> Self {
        Self { zone, stored, lines: StagedList::default() }
    }

    pub(crate) fn has_blocked(&self, reader: PlayerId, speaker: PlayerId) -> bool {
        self.stored.blocks.contains(&(reader, speaker))
    }

    pub(crate) fn speak(
        &mut self,
        roster: &Roster,
        channel: Channel,
        from: Option<PlayerId>,
        text: String,
    ) -> Checked {
        let speaker = from.map(|id| roster.player(id)).transpose()?;
        if let Some(id) = from.filter(|&id| !roster.holds(id)) {
            return refuse(Code::NotHeld, format!("only the holder of player {id} speaks for them"));
        }
        check_line(&text, speaker.is_some_and(|it| it.muted), ChatLine::MAX_CHARS)?;
        let members = match channel {
            Channel::Group(group) => self.members_of(group, from)?,
            Channel::World | Channel::Faction(_) => {
                require(self.zone.world().is_some(), "only a hex has a world's and a faction's channel")?;
                Vec::new()
            }
        };
        let name = speaker.map(|it| it.name.clone()).unwrap_or_default();
        self.lines.push(ChatLine { number: 0, channel, from, name, text, members });
        Ok(())
    }

    /// An outsider is not told whether the group exists.
    fn members_of(&self, group: ChatGroupId, speaker: Option<PlayerId>) -> Checked<Vec<PlayerId>> {
        match self.stored.members.get(&group).zip(speaker) {
            Some((members, speaker)) if members.contains(&speaker) => Ok(members.clone()),
            _ => refuse(Code::Forbidden, format!("only a member of chat group {group} speaks in it")),
        }
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.lines.settle(keep);
    }

    pub(crate) fn finish(self) -> Vec<ChatLine> {
        self.lines.into_kept()
    }
}

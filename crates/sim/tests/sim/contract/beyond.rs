//! What reaches beyond one hex: chat channels and leaderboards.

use hexshard_protocol::api::*;
use hexshard_protocol::{FactionId, PlayerId};

use super::caller::Caller;
use super::commits::by;
use crate::stage::{EAST, WEST};

pub(super) fn lines_are_numbered_and_reach_every_hex_after_its_cursor(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let (speaker, listener) = (caller.resident(west), caller.resident(east));
    let speak =
        |channel, text: &str| Operation::Speak { channel, from: Some(speaker.player_id), text: text.into() };
    let faction = Channel::Faction(FactionId(1));
    caller.act(west, by(speaker, vec![speak(Channel::World, "one"), speak(faction, "two")])).unwrap();

    // The real one numbers lines a moment after their commit.
    let page = (0..600).find_map(|_| {
        caller.api.idle();
        caller.sync_chat(east, &[listener], Some(1)).unwrap().chat.filter(|page| page.head > 0)
    });
    let page = page.expect("the lines are numbered");
    let lines = Vec::from_iter(page.lines.iter().map(|line| (line.number, line.channel, line.text.as_str())));
    assert_eq!((lines, page.through, page.head), (vec![(2, faction, "two")], 2, 2));
    assert_eq!(caller.sync(east, &[listener]).unwrap().chat, None);
    let latecomer = caller.guest();
    assert_eq!(caller.log_in(latecomer, east).chat_head, 2);
}

pub(super) fn equal_scores_share_a_rank_in_rulings_and_pages(caller: &mut Caller) {
    let server = caller.server(WEST);
    let [ann, bob, cat] = [(); 3].map(|()| caller.guest());
    let score = |player_id, amount| Petition::Score {
        board: "kills".into(),
        player_id,
        amount,
        mode: ScoreMode::Add,
    };
    let top = Petition::Top { board: "kills".into(), world: None, page: 2, count: 2, player_id: Some(bob) };
    for (key, petition) in [score(ann, 2), score(bob, 5), score(cat, 5), top].into_iter().enumerate() {
        let operations = vec![Operation::Petition { key: key.to_string(), petition, note: Saved::default() }];
        caller.act(server, Action { operations, ..Action::default() }).unwrap();
    }

    let brief = |row: LeaderboardRow| -> (u64, PlayerId, i64) { (row.rank, row.player_id, row.score) };
    let rulings = caller.sync(server, &[]).unwrap().mail.into_iter().filter_map(|letter| match letter.mail {
        Mail::Ruling(ruling) => {
            Some((ruling.own.map(brief), ruling.rows.map(|rows| rows.into_iter().map(brief).collect())))
        }
        _ => None,
    });
    let expected = [
        (Some((1, ann, 2)), None),
        (Some((1, bob, 5)), None),
        (Some((1, cat, 5)), None),
        (Some((1, bob, 5)), Some(vec![(3, ann, 2)])),
    ];
    assert_eq!(Vec::from_iter(rulings), expected);
}

//! Items with data of their own on the move, and bags that are full.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, ItemId, Unique};
use hexshard_sim::{COAL, Craft, Haul, Order, SWORD, Setup, Sim};
use hexshard_world::BlockPos;

use crate::stage::*;

fn with_game() -> Setup {
    Setup { has_game: true, ..setup() }
}

/// Sends the requests in one frame, and gives each one's refusal.
fn ask<const N: usize>(sim: &mut Sim, client: usize, requests: [Request; N]) -> Played<[Option<Code>; N]> {
    let ids = requests.map(|request| sim.request(client, request).unwrap());
    sim.run_until(PATIENCE, "all are answered", |sim| session(sim, client).unanswered_requests() == 0)?;
    Ok(ids.map(|asked| {
        sim.clients()[client].events.iter().find_map(|(_, event)| match event {
            Event::Refused { id, refusal } if *id == asked => Some(refusal.code),
            _ => None,
        })
    }))
}

fn forge(number: u32) -> Request {
    Craft::Forge { number }.into()
}

fn wear() -> Request {
    Craft::Wear { pick: 0, in_cart: false }.into()
}

fn give(sim: &Sim, taker: usize, item: ItemId, count: u32) -> Request {
    Request::Give { to: sim.clients()[taker].player.into(), item, count }
}

fn swords(sim: &Sim, client: usize) -> Vec<Unique> {
    Vec::from_iter(sim.stored_bag(sim.clients()[client].player).uniques.clone())
}

fn count(sim: &Sim, client: usize, item: ItemId) -> u32 {
    sim.stored_bag(sim.clients()[client].player).items.get(&item).copied().unwrap_or(0)
}

#[test]
fn a_sword_given_over_a_border_keeps_its_data_whenever_a_node_is_killed() {
    for (is_by_id, victim) in [(true, WEST), (true, EAST), (false, EAST)] {
        let opening = |sim: &mut Sim| {
            let (giver, taker) = (enter(sim, "Giver", ground(24, 0))?, enter(sim, "Taker", ground(29, 3))?);
            assert_eq!(ask(sim, giver, [forge(1), wear()])?, [None; 2]);
            let (sword, to) = (swords(sim, giver), sim.clients()[taker].player.into());
            let by_id = Request::GiveUnique { to, id: sword[0].id };
            sim.request(giver, if is_by_id { by_id } else { give(sim, taker, SWORD, 1) });
            Ok((giver, taker, sword))
        };
        let steps = at_each_step_of(
            with_game(),
            Duration::from_millis(300),
            opening,
            |sim, (giver, taker, sword), _| {
                crash(sim, node(sim, victim))?;
                sim.run_for(DOWN)?;
                sim.converge(PATIENCE)?;
                let is_refused = count_events(sim, giver, |event| matches!(event, Event::Refused { .. })) > 0;
                let (owner, other) = if is_refused { (giver, taker) } else { (taker, giver) };
                assert_eq!((swords(sim, owner), count(sim, other, SWORD)), (sword, 0));
                Ok(())
            },
        );
        assert!(steps >= 4, "a gift has more than {steps} steps");
    }
}

#[test]
fn hooks_build_on_a_sword_that_the_store_has_yet_to_take_and_move_plain_ones_first() {
    play(with_game(), |sim| {
        let smith = enter(sim, "Smith", ground(0, 0))?;
        let load = |into_cart| Request::from(Craft::Load { pick: None, into_cart });
        let wear_in_cart = || Request::from(Craft::Wear { pick: 0, in_cart: true });
        assert_eq!(
            ask(sim, smith, [Haul::Cart.into(), forge(1), Craft::Cast.into(), load(true)])?,
            [None; 4]
        );
        assert_eq!(
            (swords(sim, smith).len(), ask(sim, smith, [wear_in_cart()])?),
            (1, [Some(Code::Refused)])
        );

        let story = [wear(), load(true), wear_in_cart(), load(false), load(false), wear()];
        assert_eq!(ask(sim, smith, story)?, [None; 6]);
        assert_eq!((count(sim, smith, SWORD), swords(sim, smith)[0].data.0["wear"].as_u64()), (2, Some(3)));
        sim.converge(PATIENCE)
    });
}

#[test]
fn a_sword_is_at_hand_as_soon_as_its_bearer_or_its_cart_has_crossed() {
    play(with_game(), |sim| {
        let smith = enter(sim, "Smith", ground(24, 0))?;
        let stow = Craft::Load { pick: Some(0), into_cart: true }.into();
        let drive = Haul::Drive { number: 3, to: spot(34, 2), ride: false }.into();
        assert_eq!(ask(sim, smith, [Haul::Cart.into(), forge(1), forge(2), stow, drive])?, [None; 5]);
        walk(sim, smith, spot(34, 0))?;
        sim.converge(PATIENCE)?;
        assert_eq!(session(sim, smith).hex(), Some(EAST));
        let fetch = Craft::Load { pick: Some(0), into_cart: false }.into();
        assert_eq!(ask(sim, smith, [wear(), fetch])?, [None; 2]);
        let wear: Vec<_> = swords(sim, smith).iter().map(|sword| sword.data.0["wear"].as_u64()).collect();
        assert_eq!(wear, [Some(0), Some(1)]);
        Ok(())
    });
}

#[test]
fn a_full_bag_refuses_a_hook_a_gift_and_a_dig_on_either_side_of_a_border() {
    play(with_game(), |sim| {
        let (west, east) = (enter(sim, "West", ground(24, 0))?, enter(sim, "East", ground(29, 3))?);
        let full = Some(Code::BagFull);
        assert_eq!(ask(sim, west, [1, 2, 3, 4, 5].map(forge))?, [None, None, None, None, full]);
        assert_eq!(ask(sim, east, [forge(6)])?, [None]);
        let gift = Request::GiveUnique { to: sim.clients()[west].player.into(), id: swords(sim, east)[0].id };
        assert_eq!(ask(sim, east, [gift, give(sim, west, SWORD, 1)])?, [full; 2]);
        // A newcomer has more grass than its stack.
        let turf = [26, 29].map(|x| BlockPos { y: 15, ..ground(x, 0) });
        assert_eq!(ask(sim, west, turf.map(|cell| Request::Remove { cell }))?, [full; 2]);
        sim.converge(PATIENCE)
    });
}

#[test]
fn a_grant_that_does_not_fit_comes_as_the_bag_empties() {
    play(with_game(), |sim| {
        let smith = enter(sim, "Smith", ground(0, 0))?;
        sim.order(sim.clients()[smith].player, Order::Grant(COAL, 7)).unwrap();
        sim.converge(PATIENCE)?;
        assert_eq!(count(sim, smith, COAL), 5);
        assert_eq!(ask(sim, smith, [Craft::Burn { coal: 4 }.into()])?, [None]);
        sim.converge(PATIENCE)?;
        assert_eq!(count(sim, smith, COAL), 3);
        let notices = sim.clients()[smith].events.iter().filter_map(|(_, event)| match event {
            Event::Notice { text } => Some(text.as_str()),
            _ => None,
        });
        let told = [
            "Your bag has no room for all of 7 coal. The rest waits until it has.",
            "You now have the rest of your coal.",
        ];
        assert_eq!(Vec::from_iter(notices), told);
        Ok(())
    });
}

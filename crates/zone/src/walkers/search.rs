//! One search over the spots, from a walker to its target.
//!
//! If that is not soon done, a second search starts from the target. It shows at little cost that a target is walled in,
//! and finds the way out of a maze that the first would have to find its way into.

use hexshard_world::Position;

use super::frontier::Frontier;
use super::ground::{Ground, Things, neighbours};
use super::target::Target;

/// For the heap and the tables, at each visit.
const VISIT_WORK: i64 = 80;
/// The spots that are visited from the walker before any is from the target.
const HEAD_START: usize = 160;
/// Once the target is known to be out of reach: how many visits may go by with none nearer to it.
const FRUITLESS_VISITS: usize = 100;

pub(super) enum Found {
    /// The spots, from the walker's end.
    Path(Vec<Position>),
    Nothing,
}

enum Backward {
    /// With the stretches that have yet to be looked through, and the spots found so far.
    Gathering(Vec<(Position, i64)>, Vec<(Position, i64)>),
    Searching(Frontier),
    /// It has been everywhere that leads to the target.
    Exhausted,
    /// The target is too large to search from.
    Unused,
}

pub(super) struct Search {
    from: Position,
    target: Target,
    things: Things,
    first_spots: Vec<(Position, i64)>,
    forward: Frontier,
    /// `None` during the head start.
    backward: Option<Backward>,
    /// The visited spot that is nearest to the target, and the count of visits when it was found.
    nearest: Option<(Position, usize)>,
}

impl Search {
    /// `None` if the body can get to no spot, as when it is in the air.
    pub(super) fn new(from: Position, target: Target, things: Things, ground: &mut Ground) -> Option<Self> {
        let first_spots = ground.first_spots(from, things);
        let forward = Frontier::new(&first_spots, target.position());
        let search = Self { from, target, things, first_spots, forward, backward: None, nearest: None };
        Some(search).filter(|search| !search.first_spots.is_empty())
    }

    pub(super) fn target(&self) -> Target {
        self.target
    }

    pub(super) fn things(&self) -> Things {
        self.things
    }

    pub(super) fn visits(&self) -> usize {
        self.forward.visits()
    }

    /// To the spot that is nearest to the target, of those visited.
    pub(super) fn nearest_path(&self) -> Vec<Position> {
        self.nearest.map(|(spot, _)| self.path_through(spot)).unwrap_or_default()
    }

    /// Visits a spot from each end. `None` while there is more to do.
    pub(super) fn advance(&mut self, ground: &mut Ground) -> Option<Found> {
        self.advance_forward(ground).or_else(|| self.advance_backward(ground))
    }

    fn path_through(&self, spot: Position) -> Vec<Position> {
        let mut path = self.forward.trail(spot);
        path.reverse();
        if let Some(Backward::Searching(backward)) = &self.backward {
            path.extend(&backward.trail(spot)[1..]);
        }
        path
    }

    fn advance_forward(&mut self, ground: &mut Ground) -> Option<Found> {
        ground.add_work(VISIT_WORK);
        let Some(spot) = self.forward.visit() else { return Some(Found::Nothing) };
        let has_met = matches!(&self.backward, Some(Backward::Searching(other)) if other.has_visited(spot));
        if has_met || self.target.is_met_at(spot, ground) {
            return Some(Found::Path(self.path_through(spot)));
        }
        if self
            .nearest
            .is_none_or(|(nearest, _)| self.target.distance_mm(spot) < self.target.distance_mm(nearest))
        {
            self.nearest = Some((spot, self.forward.visits()));
        }
        let links: Vec<_> = neighbours(spot).filter_map(|to| ground.link(spot, to, self.things)).collect();
        self.forward.extend(spot, &links);
        None
    }

    fn advance_backward(&mut self, ground: &mut Ground) -> Option<Found> {
        let visits = self.forward.visits();
        if visits < HEAD_START {
            return None;
        }
        let backward = self.backward.get_or_insert_with(|| match self.target.stretches(ground) {
            Some(stretches) => Backward::Gathering(stretches, Vec::new()),
            None => Backward::Unused,
        });
        match backward {
            Backward::Gathering(stretches, spots) => match stretches.pop() {
                Some((lowest, top)) => {
                    let floors = ground.floors(lowest, lowest.y..=top).into_iter();
                    spots
                        .extend(floors.filter(|&it| self.target.is_met_at(it, ground)).map(|spot| (spot, 0)));
                }
                None => *backward = Backward::Searching(Frontier::new(spots, self.from)),
            },
            Backward::Searching(frontier) => match frontier.visit() {
                Some(spot)
                    if self.forward.has_visited(spot)
                        || self.first_spots.iter().any(|&(it, _)| it == spot) =>
                {
                    return Some(Found::Path(self.path_through(spot)));
                }
                Some(spot) => {
                    ground.add_work(2 * VISIT_WORK);
                    let links: Vec<_> = neighbours(spot)
                        .flat_map(|from| ground.links_into(spot, from, self.things))
                        .collect();
                    frontier.extend(spot, &links);
                }
                None => *backward = Backward::Exhausted,
            },
            Backward::Exhausted if self.nearest.is_none_or(|(_, at)| visits >= at + FRUITLESS_VISITS) => {
                return Some(Found::Nothing);
            }
            Backward::Exhausted | Backward::Unused => {}
        }
        None
    }
}

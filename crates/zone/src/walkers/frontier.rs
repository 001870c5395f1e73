//! A* that can be paused after any spot, and that borrows nothing meanwhile.
//!
//! `pathfinding`'s `astar` runs to its end, but its `dijkstra_reach` is an iterator. Adding the change in the estimate
//! to each link's cost makes that visit spots in the order of A*.

use std::sync::{Arc, Mutex, PoisonError};

use hexshard_world::{Position, level_distance_mm};
use pathfinding::directed::dijkstra::{DijkstraReachableItem, dijkstra_reach};

use crate::table::Table;

/// The estimate counts for this much. Open ground then takes one visit a metre, and paths may be a little long.
const ESTIMATE_PERCENT: i64 = 140;

type Spot = [i64; 3];

/// The iterator asks for a node's links before it gives the node. So each spot is two nodes, and its links are worked
/// out after the first has come and before the second is asked about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Start,
    Reached(Spot),
    Left(Spot),
}

type Links = Arc<Mutex<Table<Node, Vec<(Node, i64)>>>>;

pub(super) struct Frontier {
    nodes: Box<dyn Iterator<Item = DijkstraReachableItem<Node, i64>> + Send>,
    /// Those that the iterator has yet to ask for.
    links: Links,
    /// Each visited spot, and the one before it on its path.
    visited: Table<Spot, Option<Spot>>,
    towards: Position,
}

impl Frontier {
    /// `first` are spots with their costs.
    pub(super) fn new(first: &[(Position, i64)], towards: Position) -> Self {
        let links = Links::default();
        let asked = Arc::clone(&links);
        let nodes = dijkstra_reach(&Node::Start, move |node| match *node {
            Node::Reached(spot) => vec![(Node::Left(spot), 0)],
            _ => asked.lock().unwrap_or_else(PoisonError::into_inner).swap_remove(node).unwrap_or_default(),
        });
        let mut frontier = Self { nodes: Box::new(nodes), links, visited: Table::default(), towards };
        frontier.add_links(Node::Start, 0, first);
        frontier
    }

    fn estimate(&self, spot: Position) -> i64 {
        level_distance_mm(spot, self.towards) * ESTIMATE_PERCENT / 100
    }

    /// A cost can come out below zero. That is safe because no link leads to a spot that has been visited.
    fn add_links(&mut self, from: Node, estimate: i64, links: &[(Position, i64)]) {
        let unvisited = links.iter().filter(|&&(to, _)| !self.has_visited(to));
        let links =
            unvisited.map(|&(to, cost)| (Node::Reached(to.into()), cost + self.estimate(to) - estimate));
        self.links.lock().unwrap_or_else(PoisonError::into_inner).insert(from, links.collect());
    }

    /// The most promising spot, or `None` if none is left. [`Self::extend`] must give its links before the next call.
    pub(super) fn visit(&mut self) -> Option<Position> {
        let (spot, parent) = self.nodes.find_map(|item| match (item.node, item.parent) {
            (Node::Reached(spot), Some(Node::Left(parent))) => Some((spot, Some(parent))),
            (Node::Reached(spot), _) => Some((spot, None)),
            _ => None,
        })?;
        self.visited.insert(spot, parent);
        Some(spot.into())
    }

    pub(super) fn extend(&mut self, from: Position, links: &[(Position, i64)]) {
        self.add_links(Node::Left(from.into()), self.estimate(from), links);
    }

    pub(super) fn has_visited(&self, spot: Position) -> bool {
        self.visited.contains_key(&Spot::from(spot))
    }

    pub(super) fn visits(&self) -> usize {
        self.visited.len()
    }

    /// From the spot back to one of the first.
    pub(super) fn trail(&self, spot: Position) -> Vec<Position> {
        let spots = std::iter::successors(Some(Spot::from(spot)), |spot| *self.visited.get(spot)?);
        spots.map(Position::from).collect()
    }
}

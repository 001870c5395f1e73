//! Keeping the lines of chat channels in order across a change of server, whose first may overtake the last server's.

use super::Session;
use crate::event::Event;
use crate::links::Role;

impl Session {
    /// With `must_keep_order`, the line waits for as long as a replaced connection may still bring earlier ones.
    pub(super) fn tell_line(&mut self, line: Event, must_keep_order: bool) {
        if must_keep_order {
            self.held_lines.push(line);
            self.release_lines();
        } else {
            self.out.tell(line);
        }
    }

    pub(super) fn release_lines(&mut self) {
        if self.links.find(Role::Retired).is_none() {
            for line in self.held_lines.drain(..) {
                self.out.tell(line);
            }
        }
    }
}

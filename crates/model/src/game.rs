//! The game that a cluster's zones play.

use std::rc::Rc;
use std::sync::Arc;

use hexshard_protocol::api::{Manifest, Peer, ScriptFault};
use hexshard_zone::Rules;

/// Makes the rules for a server that is starting.
pub type StartRules = dyn Fn(&Peer) -> Result<Box<dyn Rules>, ScriptFault>;

#[derive(Clone)]
pub struct HostedGame {
    pub manifest: Arc<Manifest>,
    pub start_rules: Rc<StartRules>,
}

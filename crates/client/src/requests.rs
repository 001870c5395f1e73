//! Requests that await their answer.

use std::collections::BTreeMap;

use hexshard_protocol::wire::{ClientMessage, Message, Request};
use hexshard_protocol::{Code, Refusal};

const MAX_UNANSWERED: usize = 128;
const MAX_REQUEST_BYTES: usize = 16_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub u32);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// Nothing was done.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// If the request had been sent, it may or may not have taken effect.
    #[error("the session ended before an answer came")]
    Closed,
    /// The request may or may not have taken effect.
    #[error("the player was moved to another world or zone before an answer came")]
    Abandoned,
}

#[derive(Default)]
pub(crate) struct Requests {
    unanswered: BTreeMap<RequestId, Request>,
    last_id: u32,
    /// The latest Remove when the player last stopped digging.
    given_up: Option<RequestId>,
    /// The latest Remove of a block that takes time to dig.
    slow: Option<RequestId>,
}

impl Requests {
    /// Numbers a request, and gives the message that first carries it.
    pub(crate) fn add(&mut self, request: Request) -> Result<(RequestId, ClientMessage), Refusal> {
        if self.unanswered.len() == MAX_UNANSWERED {
            let message = format!("{MAX_UNANSWERED} requests are unanswered: wait for one of them");
            return Err(Refusal::new(Code::TooManyPending, message));
        }
        let id = self.last_id + 1;
        let message = ClientMessage::Request { id, again: false, request: request.clone() };
        // The server would end the session over it.
        if message.to_frame().len() > MAX_REQUEST_BYTES {
            let message = format!("a request may take at most {MAX_REQUEST_BYTES} bytes");
            return Err(Refusal::new(Code::TooLarge, message));
        }
        self.last_id = id;
        self.unanswered.insert(RequestId(id), request);
        Ok((RequestId(id), message))
    }

    /// False for a second answer, which two servers can give around a crossing.
    pub(crate) fn answer(&mut self, id: RequestId) -> bool {
        self.unanswered.remove(&id).is_some()
    }

    /// Forgets those whose cells, items, names or channels would mean something else in another world or game.
    pub(crate) fn abandon_local(&mut self) -> impl Iterator<Item = RequestId> {
        let holds_anywhere = |request: &Request| {
            matches!(request, Request::Say { .. } | Request::Whisper { .. } | Request::Group { .. })
        };
        self.unanswered.extract_if(.., move |_, request| !holds_anywhere(request)).map(|(id, _)| id)
    }

    pub(crate) fn start_digging(&mut self, id: RequestId) {
        self.slow = Some(id);
    }

    /// While it is true, the server keeps later requests waiting.
    pub(crate) fn is_digging(&self) -> bool {
        self.slow.is_some_and(|id| self.unanswered.contains_key(&id))
    }

    pub(crate) fn stop_digging(&mut self) {
        let removal = self.unanswered.iter().rfind(|(_, request)| matches!(request, Request::Remove { .. }));
        self.given_up = removal.map(|(&id, _)| id);
    }

    /// What a new server must be sent. It would start digging afresh unless it too is told to stop.
    pub(crate) fn again(&self) -> impl Iterator<Item = ClientMessage> {
        self.unanswered.iter().flat_map(|(&id, request)| {
            let again = ClientMessage::Request { id: id.0, again: true, request: request.clone() };
            [again].into_iter().chain((self.given_up == Some(id)).then_some(ClientMessage::StopDigging))
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.unanswered.len()
    }
}

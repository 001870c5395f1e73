//! Reading an event stream.

use hexshard_protocol::api::ControlEvent;
use reqwest::{Method, Response};

use super::{Api, PATIENCE};

pub(crate) struct Events {
    response: Response,
    unread: String,
}

impl Events {
    /// Returns once the stream has said that it is ready.
    pub(crate) async fn open(api: &Api, query: String) -> Self {
        let response = api.request(Method::GET, &format!("/api/events?{query}")).send().await.unwrap();
        let mut events = Self { response: response.error_for_status().unwrap(), unread: String::new() };
        assert_eq!(events.next().await, Some(ControlEvent::Ready));
        events
    }

    /// Nothing once the stream has ended.
    pub(crate) async fn next(&mut self) -> Option<ControlEvent> {
        tokio::time::timeout(PATIENCE, self.read()).await.expect("no event came")
    }

    async fn read(&mut self) -> Option<ControlEvent> {
        loop {
            while let Some(end) = self.unread.find('\n') {
                if let Some(data) = self.unread.drain(..=end).collect::<String>().strip_prefix("data:") {
                    return Some(serde_json::from_str(data).unwrap());
                }
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }
}

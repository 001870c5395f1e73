//! What belongs to a player: their password and data, their credits, their friends and their leases.

use bytes::Bytes;
use hexshard_protocol::api::{
    Archive, CreditTransfer, Friend, Lease, Notice, PasswordChange, Person, Statement, StatementLine, Upgrade,
};
use hexshard_protocol::{ArchiveId, PlayerId};
use reqwest::Method;

use super::account::Account;
use crate::io::Failure;

impl Account {
    /// Gives a guest a password, and another name if one is given. The account keeps all that it has.
    pub async fn upgrade(&self, name: Option<&str>, password: &str) -> Result<(), Failure> {
        self.renew("/api/me/upgrade", &Upgrade { name: name.map(Into::into), password: password.into() })
            .await
    }

    /// Ends every other login, and puts it out of the game. This one and its clones carry on.
    pub async fn change_password(&self, current: &str, new: &str) -> Result<(), Failure> {
        let body = PasswordChange { current_password: current.into(), new_password: new.into() };
        self.renew("/api/me/password", &body).await
    }

    /// Ends every login, this one too.
    pub async fn log_out_everywhere(&self) -> Result<(), Failure> {
        self.order(Method::POST, "/api/me/logout").await
    }

    /// All that is stored about the player.
    pub async fn export_data(&self) -> Result<serde_json::Value, Failure> {
        self.get("/api/me/export").await
    }

    /// Deletes the account, and forfeits its credits.
    pub async fn delete(&self) -> Result<(), Failure> {
        self.order(Method::DELETE, "/api/me").await
    }

    /// The balance, and one page of transactions. Pages count from 1.
    pub async fn statement(&self, page: u64) -> Result<Statement, Failure> {
        self.find("/api/me/statement", &[("page", page)]).await
    }

    pub async fn pay(&self, to: PlayerId, credits: u64) -> Result<StatementLine, Failure> {
        self.write(Method::POST, "/api/credits/transfer", &CreditTransfer { to, amount: credits.into() })
            .await
    }

    /// By their whole name, in any case.
    pub async fn find_player(&self, name: &str) -> Result<Person, Failure> {
        self.find("/api/players", &[("name", name)]).await
    }

    /// Friends, then requests received, then requests sent.
    pub async fn friends(&self) -> Result<Vec<Friend>, Failure> {
        self.list("/api/friends", "friends").await
    }

    /// Asks a player to be a friend, or accepts their request.
    pub async fn befriend(&self, player: PlayerId) -> Result<Friend, Failure> {
        self.ask(Method::PUT, &format!("/api/friends/{player}")).await
    }

    /// Ends a friendship, or drops a request.
    pub async fn unfriend(&self, player: PlayerId) -> Result<(), Failure> {
        self.order(Method::DELETE, &format!("/api/friends/{player}")).await
    }

    /// The running ones, newest first.
    pub async fn leases(&self) -> Result<Vec<Lease>, Failure> {
        self.list("/api/me/leases", "leases").await
    }

    /// Newest first.
    pub async fn notices(&self) -> Result<Vec<Notice>, Failure> {
        self.list("/api/me/notices", "notices").await
    }

    /// What the player built under leases that have ended, newest first.
    pub async fn archives(&self) -> Result<Vec<Archive>, Failure> {
        self.list("/api/me/archives", "archives").await
    }

    /// As a `.vox` file.
    pub async fn download_archive(&self, archive: ArchiveId) -> Result<Bytes, Failure> {
        self.download(&format!("/api/archives/{archive}")).await
    }
}

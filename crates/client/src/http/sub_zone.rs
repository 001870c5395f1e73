//! The routes under one sub-zone.

use hexshard_protocol::SubZoneId;
use hexshard_protocol::api::{LeaseChange, LeaseRequest, SubZone, SubZoneChange};
use reqwest::Method;

use super::account::Account;
use crate::io::Failure;

impl Account {
    pub fn sub_zone(&self, id: SubZoneId) -> SubZoneRoutes<'_> {
        SubZoneRoutes { account: self, id }
    }
}

/// One sub-zone's routes, as one player calls them.
#[derive(Clone, Copy)]
pub struct SubZoneRoutes<'a> {
    account: &'a Account,
    id: SubZoneId,
}

impl SubZoneRoutes<'_> {
    pub async fn get(self) -> Result<SubZone, Failure> {
        self.account.get(&self.path("")).await
    }

    pub async fn change(self, change: &SubZoneChange) -> Result<SubZone, Failure> {
        self.account.write(Method::PATCH, &self.path(""), change).await
    }

    /// Its blocks stay.
    pub async fn delete(self) -> Result<(), Failure> {
        self.account.order(Method::DELETE, &self.path("")).await
    }

    /// Signs a lease, and pays for its first period.
    pub async fn lease(self, request: &LeaseRequest) -> Result<SubZone, Failure> {
        self.account.write(Method::POST, &self.path("/lease"), request).await
    }

    /// Stops or resumes the lease's renewal, or names the tenant's builders.
    pub async fn change_lease(self, change: &LeaseChange) -> Result<SubZone, Failure> {
        self.account.write(Method::PATCH, &self.path("/lease"), change).await
    }

    /// Pays all of the lease's unpaid bills.
    pub async fn pay_arrears(self) -> Result<SubZone, Failure> {
        self.account.ask(Method::POST, &self.path("/lease/pay")).await
    }

    fn path(self, rest: &str) -> String {
        format!("/api/sub-zones/{}{rest}", self.id)
    }
}

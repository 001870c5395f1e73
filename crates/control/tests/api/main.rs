//! Control as its callers meet it: over real HTTP, on SQLite or, with `TEST_STORES=shared`, on PostgreSQL,
//! Redis and S3.

mod accounts;
mod admin;
mod borders;
mod bounds;
mod callers;
mod chat;
mod chunks;
mod commits;
mod damage;
mod deposits;
mod game;
mod harness;
mod horizon;
mod joining;
mod keys;
mod land;
mod leaderboards;
mod mail;
mod outside;
mod pinned;
mod redis;
mod registry;
mod requests;
mod shared;
mod storage;
mod tokens;
mod towns;
mod versions;
mod webhooks;
mod worlds;
mod zones;

//! Whose blocks leave a sub-zone when its lease ends.

use hexshard_protocol::api::{BlockList, Hold};
use hexshard_world::Block;

use super::leases::build;
use super::*;
use crate::game::{ORE, bundle, publish};

/// The cells from 0,0,0 to 9,3,3, under a lease that does not renew.
struct Tenancy {
    cluster: Cluster,
    plot: Plot,
    stall: Stall,
    tenant: Player,
    server: Server,
}

impl Tenancy {
    async fn sign() -> Self {
        let cluster = Cluster::start().await;
        let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
        let stall = plot.draw(&plot.owner.api, json!({"max": [9, 3, 3]})).await.unwrap();
        stall.sign(&tenant).await.unwrap();
        stall.amend(&tenant, json!({"auto_renew": false})).await.unwrap();
        let server = cluster.server(plot.zone).await;
        Self { cluster, plot, stall, tenant, server }
    }

    fn path(&self, rest: &str) -> String {
        format!("/api/zones/{}{rest}", self.plot.zone)
    }

    async fn name_builders(&self, builders: &[Hold]) {
        let ids: Vec<_> = builders.iter().map(|builder| builder.player_id).collect();
        self.stall.amend(&self.tenant, json!({"builders": ids})).await.unwrap();
    }

    async fn import(&self, by: &Player, x: i32, file: Vec<u8>) {
        let request = by.api.request(Method::POST, &self.path(&format!("/import?at={x},0,0")));
        answer::<Value>(request.body(file)).await.unwrap();
    }

    /// The `x` of each block in the zone, and the block.
    async fn blocks(&self) -> Vec<(i32, Block)> {
        let path = self.path("/blocks?chunk_x=0&chunk_y=0&chunk_z=0");
        let list: BlockList = self.cluster.admin.get(&path).await.unwrap();
        list.blocks.iter().map(|it| (it.x, it.block)).collect()
    }

    /// Gives the archive's file.
    async fn end(&self) -> Vec<u8> {
        assert_eq!(next_run(&self.cluster).await["ended"], 1);
        self.cluster.assert_sound().await;
        let download = self.tenant.api.request(Method::GET, "/api/archives/r1").send().await.unwrap();
        download.error_for_status().unwrap().bytes().await.unwrap().into()
    }
}

#[tokio::test]
async fn only_what_the_tenant_and_their_builders_placed_leaves_with_them() {
    let mut it = Tenancy::sign().await;
    let (owner, tenant) = (it.server.admit(&it.plot.owner).await, it.server.admit(&it.tenant).await);
    let [friend, former] = it.cluster.fill(&it.server).await;
    it.name_builders(&[friend, former]).await;
    for (player, x, block) in [
        (tenant, 0, Block::BRICK),
        (friend, 1, Block::BRICK),
        (former, 2, Block::BRICK),
        (owner, 3, Block::GOLD),
        (tenant, 4, Block::BRICK),
        (owner, 4, Block::GOLD),
    ] {
        it.server.act(build(player, x, block)).await.unwrap();
    }
    it.import(&it.plot.owner, 5, vox([([0, 0, 0], Block::GOLD)])).await;
    // Naming the owner, who is not asked, must not win their blocks.
    it.name_builders(&[friend, owner]).await;

    let archive = it.end().await;
    assert_eq!(it.blocks().await, [3, 4, 5].map(|x| (x, Block::GOLD)));
    assert_eq!(archive, vox([0, 1, 2].map(|x| ([x, 0, 0], Block::BRICK))));
}

#[tokio::test]
async fn a_former_owners_blocks_stay_and_so_does_a_tenants_claim_through_imports() {
    let mut it = Tenancy::sign().await;
    let (owner, tenant) = (it.server.admit(&it.plot.owner).await, it.server.admit(&it.tenant).await);
    it.server.act(build(tenant, 0, Block::BRICK)).await.unwrap();
    it.server.act(build(owner, 1, Block::GOLD)).await.unwrap();
    it.import(&it.plot.owner, 0, vox([([0, 0, 0], Block::BRICK), ([1, 0, 0], Block::GOLD)])).await;
    it.plot.owner.api.send(&it.path("/transfer"), json!({"player_id": it.tenant.id})).await.unwrap();
    it.import(&it.tenant, 9, vox([([0, 0, 0], Block::BRICK), ([1, 0, 0], Block::BRICK)])).await;

    let archive = it.end().await;
    assert_eq!(it.blocks().await, [(1, Block::GOLD), (10, Block::BRICK)]);
    assert_eq!(archive, vox([0, 9].map(|x| ([x, 0, 0], Block::BRICK))));
}

#[tokio::test]
async fn an_archive_holds_the_blocks_whose_type_the_game_has_dropped() {
    let mut it = Tenancy::sign().await;
    let mut game = bundle();
    publish(&it.cluster, &game).await.unwrap();
    let (tenant, built) = (it.server.admit(&it.tenant).await, [(0, Block::BRICK), (1, ORE), (2, ORE)]);
    for (x, block) in built {
        it.server.act(build(tenant, x, block)).await.unwrap();
    }
    game.manifest.blocks.pop();
    publish(&it.cluster, &game).await.unwrap();

    let archive = it.end().await;
    it.import(&it.plot.owner, 0, archive).await;
    assert_eq!(it.blocks().await, built);
}

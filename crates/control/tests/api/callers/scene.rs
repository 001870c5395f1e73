//! A cluster in which every route has something to work on.

use hexshard_protocol::api::{IssuedServerKey, Login, Operation};
use hexshard_protocol::{MailId, ZoneId};
use hexshard_world::Block;
use reqwest::Method;
use serde_json::{Value, json};

use super::Caller;
use crate::game::dead_letter;
use crate::harness::*;
use crate::keys::issue;
use crate::land::{PASSWORD, give, next_run, registered};
use crate::leaderboards::{add, rule};
use crate::webhooks::{Hook, Receiver};

pub(super) struct Scene {
    pub(super) cluster: Cluster,
    /// The guest, the stranger, the member and the owner.
    callers: [Player; 4],
    /// The owner's: one to work in, one to give away and one to archive.
    pub(super) zones: [ZoneId; 3],
    /// In the first zone: one that the member rents, one to rent and one to remove.
    pub(super) sub_zones: [String; 3],
    /// The member's.
    pub(super) archive: String,
    /// The owner's, to which the member is invited.
    pub(super) group: String,
    /// Its route.
    pub(super) webhook: String,
    pub(super) receiver: Receiver,
    pub(super) asset: String,
    pub(super) role: String,
    /// Of an edit by the member.
    pub(super) rollback: u64,
    /// A member of the first zone, and inside it.
    pub(super) visitor: Player,
    /// Held by `server`, which runs the first hex.
    pub(super) walker: Player,
    pub(super) server: Server,
    /// Not yet redeemed at `server`.
    pub(super) visit_token: String,
    pub(super) node: Node,
    /// One to retry and one to return.
    pub(super) dead_letters: [MailId; 2],
    /// For the first zone, for the world, for a hex that no row names, and for the second world.
    pub(super) keys: [IssuedServerKey; 4],
}

fn id(reply: Value) -> String {
    reply["id"].as_str().unwrap().into()
}

async fn enrol(owner: &Player, zone: ZoneId, player: &Player, role: &str) {
    let request = owner.api.request(Method::PUT, &format!("/api/zones/{zone}/members/{}", player.id));
    answer::<Value>(request.json(&json!({"roles": [role]}))).await.unwrap();
}

impl Scene {
    pub(super) async fn set(is_public: bool) -> Self {
        let cluster = Cluster::start().await;
        crate::game::files::upload(&cluster, &crate::game::files::file_of("art").id, "art").await.unwrap();
        crate::game::publish(&cluster, &crate::game::bundle()).await.unwrap();
        let with_password = |name| registered(&cluster, name);
        let callers = <[_; 4]>::from(tokio::join!(
            cluster.guest(),
            with_password("Stranger"),
            with_password("Member"),
            with_password("Owner")
        ));
        for player in &callers {
            give(&cluster, player, 1000).await;
        }
        let [.., member, owner] = &callers;
        let (visibility, mut zones) = (if is_public { "public" } else { "private" }, [HOME; 3]);
        for (zone, x) in zones.iter_mut().zip(0..) {
            let order = json!({"name": "Plot", "size_tier": "plot", "coord_x": x, "coord_y": 0, "visibility": visibility});
            *zone = id(owner.api.send("/api/zones", order).await.unwrap()).parse().unwrap();
            enrol(owner, *zone, member, "builder").await;
        }
        let [zone, ..] = zones;
        let make = async |list: &str, body: Vec<u8>| {
            answer::<Value>(owner.api.request(Method::POST, &format!("/api/zones/{zone}/{list}")).body(body))
                .await
                .unwrap()
        };
        let draw = async |x: i32| {
            let offer =
                json!({"name": "Stall", "min": [x, 0, 0], "max": [x, 3, 3], "rent": 1, "period": "daily"});
            id(make("sub-zones", offer.to_string().into()).await)
        };
        let sub_zones = [draw(0).await, draw(1).await, draw(2).await];

        // A lease that ends with a block in it leaves an archive.
        let lease = format!("/api/sub-zones/{}/lease", sub_zones[0]);
        member.api.send(&lease, json!({"auto_renew": false})).await.unwrap();
        make("import", vox([([0, 0, 0], Block::BRICK), ([9, 0, 0], Block::BRICK)])).await;
        let mut instance = cluster.server(zone).await;
        let builder = instance.admit(member).await;
        for x in [0, 20] {
            let place = Operation::SetCell { cell: [x, 1, 0].into(), block: Block::BRICK, expect: None };
            instance.act(action(builder, [place])).await.unwrap();
        }
        instance.act(release(builder)).await.unwrap();
        next_run(&cluster).await;
        let archive = id(member.api.read("/api/me/archives").await["archives"][0].take());
        member.api.send(&lease, json!({})).await.unwrap();

        let rollback =
            make("rollback", json!({"player_id": member.id}).to_string().into()).await["id"].take();
        let asset = id(make("assets", "content".into()).await);
        let role = id(make("roles", json!({"name": "Greeter", "permissions": []}).to_string().into()).await);
        let (visitor, walker) = (cluster.named("Visitor").await, cluster.guest().await);
        enrol(owner, zone, &visitor, "visitor").await;
        instance.admit(&visitor).await;
        let (server, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
        let dead_letters = [dead_letter(&mut east, EAST).await, dead_letter(&mut east, EAST).await];
        server.admit(&walker).await;
        rule(&mut east, [add("kills", walker.id, 1)]).await;
        let group = id(owner.api.send("/api/groups", json!({"name": "Guild"})).await.unwrap());
        owner.api.send(&format!("/api/groups/{group}/invites"), json!({"player": member.id})).await.unwrap();
        let receiver = Receiver::start().await;
        let webhook = Hook::add(&cluster, &receiver, &["nothing"]).await.path;
        let visit_token = cluster.guest().await.join(HOME).await.unwrap().visit_token;
        cluster
            .admin
            .send("/api/admin/worlds", json!({"name": "Outside", "hosting": "external"}))
            .await
            .unwrap();
        let node = cluster.node("alpha").await;
        let keys = [
            issue(&cluster, json!({"zone": zone})).await,
            issue(&cluster, json!({"world": "w1"})).await,
            issue(&cluster, json!({"zone": hex(-3, 0)})).await,
            issue(&cluster, json!({"world": "w2"})).await,
        ];
        Self {
            keys,
            cluster,
            callers,
            zones,
            sub_zones,
            archive,
            group,
            webhook,
            receiver,
            asset,
            role,
            rollback: rollback.as_u64().unwrap(),
            visitor,
            walker,
            server,
            visit_token,
            node,
            dead_letters,
        }
    }

    pub(super) fn api_of(&self, caller: Caller) -> Api {
        let Self { cluster, callers: [guest, stranger, member, owner], .. } = self;
        match caller {
            Caller::Nobody => cluster.anyone.clone(),
            Caller::WrongToken => cluster.anyone.with("not-a-token"),
            Caller::Guest => guest.api.clone(),
            Caller::Stranger => stranger.api.clone(),
            Caller::Member => member.api.clone(),
            Caller::Owner => owner.api.clone(),
            Caller::ServerKey => cluster.servers.clone(),
            Caller::AdminKey => cluster.admin.clone(),
            Caller::FittingKey => cluster.anyone.with(&self.keys[1].secret),
            Caller::OtherKey => cluster.anyone.with(&self.keys[2].secret),
        }
    }

    /// For a player with a password.
    pub(super) async fn log_in_again(&self, caller: Caller) -> Api {
        let credentials = json!({"name": format!("{caller:?}"), "password": PASSWORD});
        let login: Login = self.cluster.anyone.post("/api/auth/login", credentials).await.unwrap();
        self.cluster.anyone.with(&login.token)
    }
}

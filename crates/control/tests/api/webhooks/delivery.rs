//! Events arrive in order and at least once, whatever becomes of control or of the receiver.

use std::time::Duration;

use super::receiver::SECRET_PATH;
use super::*;
use crate::land::{column, remove};

#[tokio::test]
async fn every_event_arrives_in_order_and_signed_through_a_restart_of_control() {
    let (cluster, receiver) = (Cluster::start().await, Receiver::start().await);
    let hook = Hook::add(&cluster, &receiver, &["count"]).await;
    let mut home = cluster.server(HOME).await;
    receiver.behave(Manner::HangAfter(20));
    publish_numbers(&mut home, 0..50).await;
    let interrupted = receiver.called(21).await.remove(20);

    let (folder, settings) = cluster.stop().await;
    receiver.behave(Manner::Accept);
    let cluster = Cluster::open(folder, settings).await;
    publish_numbers(&mut home.at(&cluster), 50..100).await;
    let calls = receiver.accepted(100).await;
    assert_eq!(numbers(&calls), Vec::from_iter(0..100));
    assert!(calls.iter().all(|call| call.is_signed_by(&hook.secret)));
    assert_eq!((calls[20].id(), &calls[20].body), (interrupted.id(), &interrupted.body));
    assert_eq!(calls.iter().map(Call::id).collect::<std::collections::BTreeSet<_>>().len(), 100);
    assert_eq!(hook.when(&cluster, |it| it.pending == 0).await.dropped, 0);
}

#[tokio::test]
async fn a_receiver_that_hangs_or_is_gone_holds_up_no_play_and_no_other_webhook() {
    // Were anything to wait for the hung request, the test would run out of patience first.
    let cluster = Cluster::with(|settings| settings.timings.webhook_timeout = PATIENCE * 4).await;
    let (hung, mut gone, sound) = (Receiver::start().await, Receiver::gone(), Receiver::start().await);
    hung.behave(Manner::HangAfter(0));
    let hung_hook = Hook::add(&cluster, &hung, &["count"]).await;
    let gone_hook = Hook::add(&cluster, &gone, &["count"]).await;
    Hook::add(&cluster, &sound, &["count"]).await;
    let mut home = cluster.server(HOME).await;
    publish_numbers(&mut home, 0..1).await;
    hung.called(1).await;

    let [ann] = cluster.fill(&home).await;
    for number in 1..20 {
        home.act(place(ann, above_ground(number as i32))).await.unwrap();
        publish_numbers(&mut home, number..number + 1).await;
    }
    assert_eq!(numbers(&sound.accepted(20).await), Vec::from_iter(0..20));
    assert_eq!(
        (hung_hook.when(&cluster, |it| it.pending == 20).await.last_error, hung.calls().len()),
        (None, 1)
    );
    remove(&cluster.admin, &hung_hook.path).await.unwrap();
    let failing = gone_hook.when(&cluster, |it| it.next_attempt_at.is_some()).await;
    assert!(failing.last_error.unwrap().contains("cannot be reached"));

    // A day and more passes.
    execute(cluster.stores(), "UPDATE webhook_deliveries SET at = at - 100000000").await.unwrap();
    let attempts = async || {
        cluster.admin.read(&format!("{}/deliveries", gone_hook.path)).await["deliveries"][19]["attempts"]
            .as_u64()
    };
    let before = attempts().await;
    gone_hook.order(&cluster, "retry").await;
    until("it has failed again", async || attempts().await > before).await;
    gone.come_back();
    gone_hook.order(&cluster, "retry").await;
    assert_eq!(numbers(&gone.accepted(20).await), Vec::from_iter(0..20));
    let mended = gone_hook.when(&cluster, |it| it.pending == 0).await;
    assert_eq!((mended.dropped, mended.last_error, mended.last_success_at.is_some()), (0, None, true));
}

#[tokio::test]
async fn a_failure_is_shown_with_its_cause_and_an_operator_may_skip_the_event() {
    let cluster = Cluster::with(|settings| settings.timings.webhook_timeout = Duration::from_secs(1)).await;
    let receiver = Receiver::start().await;
    receiver.behave(Manner::HangAfter(0));
    let hook = Hook::add(&cluster, &receiver, &["count"]).await;
    publish_numbers(&mut cluster.server(HOME).await, 0..2).await;
    for (manner, cause) in [
        (Manner::HangAfter(0), "the receiver did not answer within 1s"),
        (
            Manner::Answer(307, ""),
            "the receiver answered 307 Temporary Redirect, and no redirect is followed",
        ),
        (
            Manner::Answer(404, "Cannot POST /hook/not-for-logs"),
            "the receiver answered 404 Not Found: Cannot POST …",
        ),
    ] {
        receiver.behave(manner);
        hook.order(&cluster, "retry").await;
        hook.when(&cluster, |it| it.last_error.as_deref() == Some(cause)).await;
    }
    assert!(
        numbers(&receiver.calls()).iter().all(|&number| number == 0),
        "the second event overtook the first"
    );

    assert_eq!(hook.order(&cluster, "skip").await["dropped"], 1);
    receiver.behave(Manner::Accept);
    let test = hook.order(&cluster, "test").await;
    hook.when(&cluster, |it| it.pending == 0).await;
    let last = receiver.calls().pop().unwrap();
    assert_eq!((&test["id"], &test["body"]), (&json!(last.id()), &json!(last.body)));
    let deliveries = format!("{}/deliveries", hook.path);
    let statuses = column(&cluster.admin, &deliveries, "deliveries", "status").await;
    assert_eq!(statuses, json!(["delivered", "delivered", "dropped"]));
    for path in [WEBHOOKS, &deliveries, "/api/admin/log"] {
        let shown = cluster.admin.read(path).await.to_string();
        assert!(!shown.contains(SECRET_PATH) && !shown.contains(&hook.secret), "{shown}");
    }
}

#[tokio::test]
async fn events_that_are_too_many_or_too_old_are_dropped_oldest_first_and_counted() {
    let cluster = Cluster::with(|settings| settings.limits.webhook_backlog = 5).await;
    let mut receiver = Receiver::gone();
    let hook = Hook::add(&cluster, &receiver, &["*"]).await;
    let mut home = cluster.server(HOME).await;
    publish_numbers(&mut home, 0..8).await;
    assert_eq!(hook.when(&cluster, |it| it.dropped == 3).await.pending, 5);

    let four_days_old = "UPDATE webhook_deliveries SET at = at - 345600000 WHERE body LIKE '%\"data\":3,%'";
    execute(cluster.stores(), four_days_old).await.unwrap();
    hook.order(&cluster, "retry").await;
    hook.when(&cluster, |it| it.dropped == 4).await;
    receiver.come_back();
    hook.order(&cluster, "retry").await;
    assert_eq!(numbers(&receiver.accepted(4).await), [4, 5, 6, 7]);
}

#[tokio::test]
async fn a_backup_carries_a_webhook_with_its_secret_and_what_waits_for_it() {
    let (cluster, mut receiver) = (Cluster::start().await, Receiver::gone());
    let hook = Hook::add(&cluster, &receiver, &["count"]).await;
    publish_numbers(&mut cluster.server(HOME).await, 0..3).await;
    let (folder, settings) = cluster.stop().await;
    let file = folder.path().join("backup");
    hexshard_control::backup(&settings.stores, &file).await.unwrap();

    receiver.come_back();
    let copy = crate::storage::restored(&file).await;
    hook.order(&copy, "test").await;
    let calls = receiver.accepted(4).await;
    assert_eq!(numbers(&calls[..3]), [0, 1, 2]);
    assert!(calls.iter().all(|call| call.is_signed_by(&hook.secret)));
}

#[tokio::test]
async fn of_two_controls_one_delivers_at_a_time_and_the_other_takes_over() {
    let (first, receiver) = (Cluster::on(shared_settings).await, Receiver::start().await);
    let hook = Hook::add(&first, &receiver, &["count"]).await;
    let mut home = first.server(HOME).await;
    publish_numbers(&mut home, 0..1).await;
    receiver.accepted(1).await;
    let second = first.beside().await;
    let mut home = home.at(&second);
    for number in 1..30 {
        publish_numbers(&mut home, number..number + 1).await;
    }
    hook.when(&second, |it| it.pending == 0).await;

    let _folder = first.stop().await;
    publish_numbers(&mut home, 30..40).await;
    assert_eq!(numbers(&receiver.accepted(40).await), Vec::from_iter(0..40));
}

#[tokio::test]
async fn an_attempt_that_is_under_way_does_not_undo_an_operators_order() {
    let (cluster, receiver) = (Cluster::start().await, Receiver::start().await);
    let hook = Hook::add(&cluster, &receiver, &["count"]).await;
    let mut home = cluster.server(HOME).await;
    receiver.behave(Manner::Stall);
    publish_numbers(&mut home, 0..1).await;
    receiver.called(1).await;
    hook.order(&cluster, "skip").await;
    receiver.behave(Manner::Accept);
    assert_eq!(hook.when(&cluster, |it| it.last_success_at.is_some()).await.dropped, 0);

    receiver.behave(Manner::Stall);
    publish_numbers(&mut home, 1..3).await;
    receiver.called(3).await;
    hook.order(&cluster, "skip").await;
    receiver.behave(Manner::Answer(429, r#"{"retry_after": 3600}"#));
    assert_eq!(numbers(&receiver.called(5).await)[4], 2, "the next event is tried at once");
}

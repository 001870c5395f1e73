use std::time::Duration;

use crate::stage::*;

#[test]
fn overload_thins_distant_updates_then_slows_the_clock_and_both_recover() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    let paces = |stage: &mut Stage, cost_ms, ticks| {
        stage.tick_cost = Duration::from_millis(cost_ms);
        let mut paces = Vec::new();
        for _ in 0..ticks {
            stage.ticks(1);
            let tick = stage.actors[actor].mirror.tick();
            paces.extend(tick.is_key.then_some((tick.key_age, tick.period_ms)));
        }
        paces.dedup();
        paces
    };
    stage.ticks(1);
    assert_eq!(paces(&mut stage, 40, 100), [(4, 50)]);

    let strained = paces(&mut stage, 80, 200);
    assert!(
        strained.is_sorted() && strained.iter().any(|&(key_age, period_ms)| key_age > 4 && period_ms == 50)
    );
    assert_eq!(strained.last(), Some(&(12, 100)), "the slowest pace that it needs, and no slower");
    assert_eq!(stage.zone.period(), Duration::from_millis(100));

    assert_eq!(paces(&mut stage, 5, 300).last(), Some(&(4, 50)));
}

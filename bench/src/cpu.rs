//! CPU time, as Linux accounts for it.

use std::fs;

use anyhow::Context;
use hexshard_testbed::Process;

/// The parent's id, and the user and system time of all threads and of the children that have ended.
fn read(id: &str) -> Option<(u32, f64)> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let hundredths: Option<f64> = fields.get(11..15)?.iter().map(|field| field.parse::<f64>().ok()).sum();
    Some((fields[1].parse().ok()?, hundredths? * 10.0))
}

pub(crate) fn cpu_ms(process: &Process) -> anyhow::Result<f64> {
    Ok(read(&process.id().to_string()).context("this needs Linux")?.1)
}

/// With that of its children that still run.
pub(crate) fn family_cpu_ms(process: &Process) -> anyhow::Result<f64> {
    let all = fs::read_dir("/proc")?.filter_map(|entry| read(entry.ok()?.file_name().to_str()?));
    Ok(all.filter(|&(parent, _)| parent == process.id()).map(|(_, ms)| ms).sum::<f64>() + cpu_ms(process)?)
}

/// To the nanosecond, where the others count hundredths of a second. It leaves out threads that have ended.
pub(crate) fn live_threads_cpu_ms(process: &Process) -> anyhow::Result<f64> {
    let threads = fs::read_dir(format!("/proc/{}/task", process.id()))?;
    let nanoseconds = threads.filter_map(|thread| {
        let stat = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        stat.split(' ').next()?.parse::<f64>().ok()
    });
    Ok(nanoseconds.sum::<f64>() / 1e6)
}

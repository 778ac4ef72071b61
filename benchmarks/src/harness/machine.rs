//! The machine on which figures were measured.

use porepinn::solver::Level;
use serde_json::{Value, json};

fn processor() -> Option<String> {
    let about = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    Some(about.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.trim().into())
}

pub fn machine() -> Value {
    json!({
        "processor": processor().unwrap_or(std::env::consts::ARCH.into()),
        "cores": std::thread::available_parallelism().map_or(1, usize::from),
        "instructions": Level::best().name(),
        "system": std::env::consts::OS,
        "date": jiff::Timestamp::now().strftime("%Y-%m-%d").to_string(),
        "porepinn": env!("CARGO_PKG_VERSION"),
    })
}

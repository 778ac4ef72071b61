//! The memory that the process has held and may hold, where the system tells.

/// The number that follows `label` in a file.
fn stated(file: &str, label: &str) -> Option<f64> {
    std::fs::read_to_string(file).ok()?.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

/// The most bytes held so far.
pub(crate) fn peak() -> Option<f64> {
    stated("/proc/self/status", "VmHWM:").map(|kibibytes| 1024.0 * kibibytes)
}

/// The bytes that the machine, its container and `ulimit -v` all allow.
pub(crate) fn limit() -> Option<f64> {
    let machine = stated("/proc/meminfo", "MemTotal:").map(|kibibytes| 1024.0 * kibibytes);
    let limits = [machine, stated("/sys/fs/cgroup/memory.max", ""), stated("/proc/self/limits", "Max address space")];
    limits.into_iter().flatten().reduce(f64::min)
}

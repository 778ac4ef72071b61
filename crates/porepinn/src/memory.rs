//! The memory that the process has held and may hold, where the system tells.

use std::path::Path;

/// The number that follows `label` in a file.
fn stated(file: impl AsRef<Path>, label: &str) -> Option<f64> {
    std::fs::read_to_string(file).ok()?.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

/// The most bytes held so far.
pub(crate) fn peak() -> Option<f64> {
    stated("/proc/self/status", "VmHWM:").map(|kibibytes| 1024.0 * kibibytes)
}

/// The bytes that the machine, the control group and `ulimit -v` all allow.
pub(crate) fn limit() -> Option<f64> {
    let machine = stated("/proc/meminfo", "MemTotal:").map(|kibibytes| 1024.0 * kibibytes);
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits =
        [machine, group_limit(&groups, Path::new("/sys/fs/cgroup")), stated("/proc/self/limits", "Max address space")];
    limits.into_iter().flatten().reduce(f64::min)
}

/// The least limit of the process's own control group and those above it, as Slurm and containers set
/// them. Each line of `groups` is `ID:CONTROLLERS:PATH`, with no controllers in version 2 (cgroups(7)).
fn group_limit(groups: &str, root: &Path) -> Option<f64> {
    let limit = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let (mount, file) = match controllers {
            "" => (root.into(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join(controllers), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let above = Path::new(path.trim_start_matches('/')).ancestors();
        above.filter_map(|group| stated(mount.join(group).join(file), "")).reduce(f64::min)
    };
    groups.lines().filter_map(limit).reduce(f64::min)
}

#[test]
fn the_limit_is_the_least_from_the_own_group_up() {
    let root = tempfile::tempdir().unwrap();
    for (file, limit) in [
        ("slurm/job/step/memory.max", "max"),
        ("slurm/job/memory.max", "2000"),
        ("slurm/other/memory.max", "10"),
        ("slurm/memory.max", "9000"),
        ("memory/job/memory.limit_in_bytes", "3000"),
    ] {
        let path = root.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("{limit}\n")).unwrap();
    }
    assert_eq!(group_limit("0::/slurm/job/step\n", root.path()), Some(2000.0));
    assert_eq!(group_limit("5:cpu:/slurm/other\n4:memory:/job\n0::/\n", root.path()), Some(3000.0));
    assert_eq!(group_limit("0::/\n", root.path()), None);
}

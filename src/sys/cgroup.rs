//! The limits that control groups, v1 or v2, put on this process. Nothing here allocates.

use std::ffi::CStr;
use std::io::Write;

use super::procfs;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Version {
    V1,
    V2,
}

/// A group's folder, which need not exist: a container often sees its own group at the mount's
/// root, under a path that still names it as the host does. Walking up finds it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Group<'a> {
    version: Version,
    /// The hierarchy's folder in `/sys/fs/cgroup`; empty for v2.
    mount: &'a str,
    /// With no slash at its end, so the root's is empty.
    path: &'a [u8],
}

impl<'a> Group<'a> {
    /// The group that `controller` holds us in, given the text of `/proc/self/cgroup`.
    fn find(memberships: &'a [u8], controller: &'a str) -> Option<Group<'a>> {
        let mut unified = None;
        for line in procfs::lines(memberships) {
            let mut parts = line.splitn(3, |&byte| byte == b':').skip(1);
            let (controllers, path) = (parts.next()?, parts.next()?);
            let path = path.trim_suffix(b"/");
            if controllers.is_empty() {
                unified = Some(Group { version: Version::V2, mount: "", path });
            } else if controllers.split(|&byte| byte == b',').any(|c| c == controller.as_bytes()) {
                return Some(Group { version: Version::V1, mount: controller, path });
            }
        }
        unified
    }

    /// This group, then each above it.
    fn ancestry(self) -> impl Iterator<Item = Group<'a>> {
        std::iter::successors(Some(self), |group| {
            let slash = group.path.iter().rposition(|&byte| byte == b'/')?;
            Some(Group { path: &group.path[..slash], ..*group })
        })
    }

    fn read<'r>(self, name: &str, room: &'r mut [u8]) -> Option<&'r [u8]> {
        let mut path = [0; 1024];
        let mut rest = &mut path[..];
        let mount = self.mount.as_bytes();
        for part in [b"/sys/fs/cgroup/", mount, self.path, b"/", name.as_bytes(), b"\0"] {
            rest.write_all(part).ok()?;
        }
        procfs::head(CStr::from_bytes_until_nul(&path).ok()?, room).ok()
    }

    fn amount(self, name: &str) -> Option<u64> {
        parse_amount(self.read(name, &mut [0; 32])?)
    }

    fn cpu_quota(self) -> Option<u64> {
        let mut room = [0; 64];
        let (quota, period) = match self.version {
            Version::V1 => (self.amount("cpu.cfs_quota_us")?, self.amount("cpu.cfs_period_us")?),
            Version::V2 => {
                let mut numbers = procfs::numbers(self.read("cpu.max", &mut room)?);
                (numbers.next()?, numbers.next()?)
            }
        };
        Some(quota.checked_div(period)?.max(1))
    }

    fn memory_limit(self) -> Option<u64> {
        let (hard, soft) = match self.version {
            Version::V1 => ("memory.limit_in_bytes", "memory.soft_limit_in_bytes"),
            Version::V2 => ("memory.max", "memory.high"),
        };
        Some(self.amount(hard)?.min(self.amount(soft).unwrap_or(u64::MAX)))
    }

    fn memory_used(self) -> Option<u64> {
        self.amount(match self.version {
            Version::V1 => "memory.usage_in_bytes",
            Version::V2 => "memory.current",
        })
    }
}

/// For "no limit", v2 says `max` and v1 gives the last page boundary below 2^63.
fn parse_amount(text: &[u8]) -> Option<u64> {
    const V1_UNLIMITED: u64 = (1 << 63) - (1 << 16);
    let amount = if text.starts_with(b"max") { u64::MAX } else { procfs::numbers(text).next()? };
    Some(if amount >= V1_UNLIMITED { u64::MAX } else { amount })
}

fn with_group<T>(controller: &str, action: impl FnOnce(Group) -> Option<T>) -> Option<T> {
    let mut room = [0; 4096];
    action(Group::find(procfs::head(c"/proc/self/cgroup", &mut room).ok()?, controller)?)
}

/// The tightest quota of our group and those above it, in whole CPUs and at least 1.
pub fn cpu_quota() -> Option<u64> {
    with_group("cpu", |group| group.ancestry().filter_map(Group::cpu_quota).min())
}

/// Calls `action` with the nearest group that accounts for our memory, and its limit.
fn with_memory_limit<T>(action: impl FnOnce(Group, u64) -> Option<T>) -> Option<T> {
    with_group("memory", |group| {
        let (group, limit) = group.ancestry().find_map(|g| Some((g, g.memory_limit()?)))?;
        action(group, limit)
    })
}

/// The lower of the hard and soft limits in bytes: `u64::MAX` if neither is set.
pub fn memory_limit() -> Option<u64> {
    with_memory_limit(|_, limit| Some(limit))
}

/// The bytes left under the memory limit, if there is one and `binds` accepts it.
pub fn memory_left(binds: impl FnOnce(u64) -> bool) -> Option<u64> {
    with_memory_limit(|group, limit| {
        (limit != u64::MAX && binds(limit))
            .then(|| limit.saturating_sub(group.memory_used().unwrap_or(0)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_v1_controller_wins_over_the_unified_group_in_any_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut lines = vec!["0::/unified\n", "3:cpuset:/no\n", "4:name=cpu:/cpu\n"];
            let v1 = ["1:cpu:/a:b/c\n", "1:cpu,cpuacct:/a:b/c\n", "1:cpuacct,cpu:/a:b/c\n"];
            let v1 = v1.get(random.usize(..4));
            lines.extend(v1);
            random.shuffle(&mut lines);
            let expected = match v1 {
                Some(_) => Group { version: Version::V1, mount: "cpu", path: b"/a:b/c" },
                None => Group { version: Version::V2, mount: "", path: b"/unified" },
            };
            assert_eq!(Group::find(lines.concat().as_bytes(), "cpu"), Some(expected));
        }
    }

    #[test]
    fn ancestry_ends_at_the_root() {
        let paths = |text| -> Vec<&[u8]> {
            Group::find(text, "cpu").unwrap().ancestry().map(|group| group.path).collect()
        };
        assert_eq!(paths(b"0::/a/b\n"), [&b"/a/b"[..], b"/a", b""]);
        assert_eq!(paths(b"0::/\n"), [b""]);
    }

    #[test]
    fn every_spelling_of_no_limit_is_understood() {
        for text in ["max\n", "9223372036854771712\n", "9223372036854710272\n"] {
            assert_eq!(parse_amount(text.as_bytes()), Some(u64::MAX));
        }
        assert_eq!(parse_amount(b"1048576\n"), Some(1 << 20));
        assert_eq!(parse_amount(b"-1\n"), None);
    }
}

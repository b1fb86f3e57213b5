//! The machine's CPUs, and how busy they are.

use std::ffi::{c_char, c_int, c_uint};

use super::arm_cores;
use crate::abi::{Errno, Result, Status, assert_layout};
use crate::mem::{Out, alloc};
use crate::os::output::{Packed, put_array};
use crate::sys::{cpus, procfs, system};

/// The milliseconds that a CPU has spent in each state since the system started.
#[derive(Debug, PartialEq)]
#[repr(C)]
pub struct CpuTimes {
    pub user: u64,
    pub nice: u64,
    pub sys: u64,
    pub idle: u64,
    pub irq: u64,
}
assert_layout!(CpuTimes, 40);

/// One CPU.
#[repr(C)]
pub struct CpuInfo {
    /// Its name, or "unknown".
    pub model: *const c_char,
    /// In MHz, or 0 if the kernel does not say.
    pub speed: c_int,
    pub cpu_times: CpuTimes,
}
assert_layout!(CpuInfo, 56, speed = 8, cpu_times = 16);

/// Each online CPU's number and times, from `/proc/stat`.
fn times(stat: &[u8]) -> impl Iterator<Item = (u64, CpuTimes)> {
    // The kernel counts in hundredths of a second on both of our architectures.
    const MS_PER_TICK: u64 = 10;
    procfs::lines(stat).map_while(|line| line.strip_prefix(b"cpu")).filter_map(|line| {
        // The first line, with no number, is the sum of all.
        line.first().filter(|byte| byte.is_ascii_digit())?;
        let mut numbers = procfs::numbers::<u64>(line);
        let cpu = numbers.next()?;
        let mut next = || Some(numbers.next()?.saturating_mul(MS_PER_TICK));
        let (user, nice, sys, idle, _waiting) = (next()?, next()?, next()?, next()?, next()?);
        Some((cpu, CpuTimes { user, nice, sys, idle, irq: next()? }))
    })
}

/// The number and name of each CPU that `/proc/cpuinfo` names, by number.
fn models(cpuinfo: &[u8]) -> Result<Vec<(u64, &[u8])>> {
    let (mut models, mut cpu) = (Vec::new(), None);
    for line in procfs::lines(cpuinfo) {
        let part = || procfs::value(line, "CPU part").and_then(arm_cores::name).map(str::as_bytes);
        if let Some(number) = procfs::value(line, "processor") {
            cpu = procfs::numbers(number).next();
        } else if let Some(model) = procfs::value(line, "model name").or_else(part)
            && let Some(cpu) = cpu.take()
        {
            alloc::try_push(&mut models, (cpu, model))?;
        }
    }
    models.sort_unstable();
    Ok(models)
}

fn speed_mhz(cpu: u64) -> Option<c_int> {
    let mut room = [0; 96];
    let path = format_args!("/sys/devices/system/cpu/cpu{cpu}/cpufreq/scaling_cur_freq");
    let khz: u64 = procfs::number_in(procfs::format(&mut room, path)?, 0).ok()?;
    (khz / 1000).try_into().ok()
}

fn list() -> Result<Packed<CpuInfo>> {
    let stat = procfs::whole(c"/proc/stat")?;
    let cpuinfo = match procfs::whole(c"/proc/cpuinfo") {
        Err(error @ Errno::ENOMEM) => return Err(error),
        text => text.unwrap_or_default(),
    };
    let models = models(&cpuinfo)?;
    let model = |cpu| match models.binary_search_by_key(&cpu, |&(cpu, _)| cpu) {
        Ok(index) => models[index].1,
        Err(_) => b"unknown",
    };
    let mut list = Packed::new(times(&stat).count(), times(&stat).map(|(cpu, _)| model(cpu)))?;
    for (cpu, cpu_times) in times(&stat) {
        let model = list.text(model(cpu))?;
        list.push(CpuInfo { model, speed: speed_mhz(cpu).unwrap_or(0), cpu_times })?;
    }
    Ok(list)
}

fn load_averages() -> Option<[f64; 3]> {
    let mut room = [0; 128];
    let mut numbers = procfs::numbers(procfs::head(c"/proc/loadavg", &mut room).ok()?);
    Some([numbers.next()?, numbers.next()?, numbers.next()?])
}

/// Describes each online CPU. Release the array with `uv_free_cpu_info`. Returns `UV_ENOMEM`, or
/// the error from reading `/proc/stat`. To size a pool of threads, use `uv_available_parallelism`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cpu_info(cpu_infos: Out<*mut CpuInfo>, count: Out<c_int>) -> c_int {
    put_array(list(), cpu_infos, count).status()
}

/// Releases an array from `uv_cpu_info`, with its names.
///
/// # Safety
/// `cpu_infos` must be NULL or such an array, and must not be used afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_free_cpu_info(cpu_infos: *mut CpuInfo, count: c_int) {
    let _ = count;
    // SAFETY: the caller's promise.
    unsafe { alloc::free(cpu_infos) }
}

/// Returns how many threads can usefully run at once: the CPUs in the calling thread's affinity
/// mask, capped by the quotas of its cgroup and those above it. It is at least 1.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_available_parallelism() -> c_uint {
    cpus::usable_now() as c_uint
}

/// Stores the system's load averages over 1, 5 and 15 minutes.
///
/// # Safety
/// `avg` must have room for three numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_loadavg(avg: *mut f64) {
    let from_kernel = || Some(system::info().ok()?.loads.map(|load| load as f64 / 65536.0));
    let averages = load_averages().or_else(from_kernel).unwrap_or_default();
    // SAFETY: the caller's promise.
    unsafe { avg.cast::<[f64; 3]>().write(averages) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_of_cpus_with_gaps_are_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut stat, mut cpuinfo) = ("cpu  1 2 3 4 5 6 7 8\n".to_owned(), String::new());
        let (mut expected_times, mut expected_models) = (Vec::new(), Vec::new());
        for cpu in 0..9000 {
            if random.u8(..4) == 0 {
                continue;
            }
            let [a, b, c, d, e, f] = std::array::from_fn(|_| random.u64(..1 << 50));
            stat += &format!("cpu{cpu} {a} {b} {c} {d} {e} {f} 0 0\n");
            let [user, nice, sys, idle, irq] = [a, b, c, d, f].map(|ticks| ticks * 10);
            expected_times.push((cpu, CpuTimes { user, nice, sys, idle, irq }));
            let (lines, model) = [
                ("model\t\t: 85\nmodel name\t: Fast: CPU @ 2GHz", Some("Fast: CPU @ 2GHz")),
                ("CPU part\t: 0xd0c", Some("Neoverse-N1")),
                ("CPU part\t: 0x000", None),
            ][random.usize(..3)];
            cpuinfo += &format!("processor\t: {cpu}\n{lines}\n\n");
            expected_models.extend(model.map(|model| (cpu, model.as_bytes())));
        }
        stat += "intr 1 2 3 4 5 6 7 8\n";
        assert_eq!(times(stat.as_bytes()).collect::<Vec<_>>(), expected_times);
        assert_eq!(models(cpuinfo.as_bytes()), Ok(expected_models));
        for cut in 0..400 {
            let read: Vec<_> = times(&stat.as_bytes()[..cut]).collect();
            assert!(expected_times.starts_with(&read));
        }
    }
}

//! No contents of the files under `/proc` and `/sys` make the calls that read them fail badly.
//!
//! The input is cut at each NUL, and each file that the library opens holds the next piece.

#![no_main]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{c_char, c_int, c_uint};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::fs::FileExt;

use uvite_fuzz as _;

unsafe extern "C" {
    safe fn uv_cpu_info(cpus: &mut usize, count: &mut c_int) -> c_int;
    fn uv_free_cpu_info(cpus: usize, count: c_int);
    safe fn uv_available_parallelism() -> c_uint;
    safe fn uv_get_constrained_memory() -> u64;
    safe fn uv_get_available_memory() -> u64;
    safe fn uv_get_total_memory() -> u64;
    safe fn uv_resident_set_memory(bytes: &mut usize) -> c_int;
    safe fn uv_uptime(seconds: &mut f64) -> c_int;
    safe fn uv_loadavg(averages: &mut [f64; 3]);
}

thread_local! {
    static PIECES: RefCell<VecDeque<Vec<u8>>> = RefCell::default();
}

/// Takes the place of libc's, which nothing else in this program calls.
#[unsafe(no_mangle)]
unsafe extern "C" fn open(_path: *const c_char, _flags: c_int, _: ...) -> c_int {
    // SAFETY: the name is a C string, and the descriptor is new.
    let file = unsafe { std::fs::File::from_raw_fd(libc::memfd_create(c"piece".as_ptr(), 0)) };
    file.write_all_at(&PIECES.with_borrow_mut(VecDeque::pop_front).unwrap_or_default(), 0).unwrap();
    file.into_raw_fd()
}

fn list_cpus() {
    let (mut cpus, mut count) = (0, 0);
    assert_eq!(uv_cpu_info(&mut cpus, &mut count), 0);
    // SAFETY: they are what the call gave.
    unsafe { uv_free_cpu_info(cpus, count) };
}

const CALLS: [fn(); 8] = [
    list_cpus,
    || assert!(uv_available_parallelism() >= 1),
    || _ = uv_get_constrained_memory(),
    || _ = uv_get_available_memory(),
    || assert!(uv_get_total_memory() > 0),
    || assert!([0, -libc::EINVAL].contains(&uv_resident_set_memory(&mut 0))),
    || assert_eq!(uv_uptime(&mut 0.0), 0),
    || uv_loadavg(&mut [0.0; 3]),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&call, contents)) = input.split_first() {
        PIECES.set(contents.split(|&byte| byte == 0).map(Vec::from).collect());
        CALLS[usize::from(call) % CALLS.len()]();
    }
});

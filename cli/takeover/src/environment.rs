//! Adds our libraries and settings to a new program's environment, or takes the libraries out.
//!
//! This runs between `vfork` and `exec`, so the new environment is built on the stack.

use std::ffi::{CStr, c_char, c_int};
use std::io::Write;
use std::ptr::null;

use crate::{Start, tell};

pub type Strings = *const *const c_char;

const PRELOAD: &[u8] = b"LD_PRELOAD=";

pub struct Environment(Strings);

impl Environment {
    /// # Safety
    /// `list` is null or a list of C strings that ends in null, and outlives the result.
    pub unsafe fn new(list: Strings) -> Self {
        Self(list)
    }

    /// Calls `launch` with this environment, changed if need be to preload our libraries or not to.
    pub fn amended(
        &self,
        start: &Start,
        preload: bool,
        launch: &dyn Fn(Strings) -> c_int,
    ) -> c_int {
        if start.libraries.are_in(self.preload()) == preload {
            return launch(self.0);
        }
        let launched = self
            .rebuilt::<256>(start, preload, launch)
            .or_else(|| self.rebuilt::<4096>(start, preload, launch));
        launched.unwrap_or_else(|| {
            tell::not_on_uvite(format_args!(
                "a child's environment is too large to change, so it may run without uvite"
            ));
            launch(self.0)
        })
    }

    /// Does nothing if there are `ROOM` variables or more. Never inlined, so that a small environment takes little stack.
    #[inline(never)]
    fn rebuilt<const ROOM: usize>(
        &self,
        start: &Start,
        preload: bool,
        launch: &dyn Fn(Strings) -> c_int,
    ) -> Option<c_int> {
        let mut text = [0; libc::PATH_MAX as usize];
        let mut rest = &mut text[..];
        let ours = start.libraries.paths().into_iter().filter(|_| preload);
        for (index, path) in start.libraries.others(self.preload()).chain(ours).enumerate() {
            rest.write_all(if index == 0 { PRELOAD } else { b":" })
                .and_then(|()| rest.write_all(path))
                .ok()?;
        }
        let new_preload =
            Some(CStr::from_bytes_until_nul(&text).ok()?).filter(|text| !text.is_empty());
        let settings = start.settings.iter().map(AsRef::as_ref).filter(|setting| {
            preload && !self.variables().any(|variable| name(variable) == name(setting))
        });

        let mut list = [null(); ROOM];
        let mut slots = list[..ROOM - 1].iter_mut();
        for variable in self
            .variables()
            .filter(|variable| name(variable) != PRELOAD)
            .chain(new_preload)
            .chain(settings)
        {
            *slots.next()? = variable.as_ptr();
        }
        Some(launch(list.as_ptr()))
    }

    /// The loader obeys the last `LD_PRELOAD`.
    fn preload(&self) -> &[u8] {
        self.variables()
            .filter_map(|variable| variable.to_bytes().strip_prefix(PRELOAD))
            .last()
            .unwrap_or_default()
    }

    fn variables(&self) -> impl Iterator<Item = &CStr> {
        // SAFETY: `new`'s caller vouched for the list, and this stops at its end.
        (0..).map_while(|index| unsafe {
            let variable = *self.0.wrapping_add(index).as_ref()?;
            (!variable.is_null()).then(|| CStr::from_ptr(variable))
        })
    }
}

/// A variable's name, with its `=`.
fn name(variable: &CStr) -> &[u8] {
    variable.to_bytes().split_inclusive(|&byte| byte == b'=').next().unwrap_or_default()
}

//! The request that all file system calls share, and its way through the pool.

#![allow(non_camel_case_types)]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use crate::abi::{Errno, File, Private, ReqType, Result, Stat, Status, assert_layout};
use crate::event_loop::{Loop, Req, call};
use crate::handles::owner;
use crate::mem::{BufList, Out, Ptr, Text, alloc, contains};
use crate::pool::{Job, JobKind, Lane};
use crate::sys::{direct, retry};

/// Which call a file system request was made by.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
#[allow(dead_code, reason = "C programs name the first two")]
pub enum FsType {
    UV_FS_UNKNOWN = -1,
    UV_FS_CUSTOM,
    UV_FS_OPEN,
    UV_FS_CLOSE,
    UV_FS_READ,
    UV_FS_WRITE,
    UV_FS_SENDFILE,
    UV_FS_STAT,
    UV_FS_LSTAT,
    UV_FS_FSTAT,
    UV_FS_FTRUNCATE,
    UV_FS_UTIME,
    UV_FS_FUTIME,
    UV_FS_ACCESS,
    UV_FS_CHMOD,
    UV_FS_FCHMOD,
    UV_FS_FSYNC,
    UV_FS_FDATASYNC,
    UV_FS_UNLINK,
    UV_FS_RMDIR,
    UV_FS_MKDIR,
    UV_FS_MKDTEMP,
    UV_FS_RENAME,
    UV_FS_SCANDIR,
    UV_FS_LINK,
    UV_FS_SYMLINK,
    UV_FS_READLINK,
    UV_FS_CHOWN,
    UV_FS_FCHOWN,
    UV_FS_REALPATH,
    UV_FS_COPYFILE,
    UV_FS_LCHOWN,
    UV_FS_OPENDIR,
    UV_FS_READDIR,
    UV_FS_CLOSEDIR,
    UV_FS_STATFS,
    UV_FS_MKSTEMP,
    UV_FS_LUTIME,
}

/// Called when a file system request is done. Pass NULL instead to make the call at once, on this
/// thread: it then needs no loop, and returns `req->result`.
pub type FsCb = Option<extern "C-unwind" fn(req: Ptr<Fs>)>;

/// A file system request. Release each one with `uv_fs_req_cleanup` once it is done.
#[repr(C)]
pub struct Fs {
    base: Req,
    pub fs_type: FsType,
    pub r#loop: Option<Ptr<Loop>>,
    pub cb: FsCb,
    /// Zero, a count or a descriptor; or a negative error code.
    pub result: Cell<libc::ssize_t>,
    /// What the call has found, for those that say so.
    pub ptr: Cell<*mut c_void>,
    /// The call's first path.
    pub path: Cell<Text>,
    /// What `uv_fs_stat` and its kin have found.
    pub statbuf: Cell<MaybeUninit<Stat>>,
    pub new_path: Cell<Text>,
    /// The call's descriptor; for `uv_fs_sendfile`, the output.
    pub file: Cell<File>,
    /// Non-zero if `path` starts a block that holds the request's own copies of its paths.
    owns_paths: Cell<c_int>,
    perform: Private<Perform, 1>,
    pub bufs: BufList,
    private: Private<FsState, 8>,
}
assert_layout!(Fs, 440, result = 88, statbuf = 112, new_path = 272, file = 280, bufs = 296);

/// Calls the closure in `FsState::operation`, whose type it alone knows.
type Perform = Cell<fn(Ptr<Fs>) -> isize>;

#[repr(C)]
struct FsState {
    operation: Cell<MaybeUninit<Captures>>,
    job: Job,
}
type Captures = [u64; 3];
contains!(Fs: Req = base, Job = private as FsState.job);
owner!(of_job: Job => Fs);

static KIND: JobKind = JobKind {
    r#type: ReqType::UV_FS,
    lane: Lane::File,
    run: |job| {
        let fs = of_job(job);
        fs.result.set(fs.perform.get()(fs));
    },
    finish: |job, outcome| {
        let fs = of_job(job);
        outcome.unwrap_or_else(|error| fs.fail(error));
        let (ended, cb) = (fs.part::<Req>().end(), fs.cb);
        call!(ended, cb(fs));
    },
};

/// What an operation can yield as `req->result`.
pub trait Count {
    fn count(self) -> isize;
}

impl Count for () {
    fn count(self) -> isize {
        0
    }
}

impl Count for usize {
    fn count(self) -> isize {
        self as isize
    }
}

#[inline]
fn perform<T: Count>(fs: Ptr<Fs>, operation: impl Fn(Ptr<Fs>) -> Result<T>) -> isize {
    // Programs use signals to break out of a read.
    let is_interruptible = fs.fs_type == FsType::UV_FS_READ;
    let result = if is_interruptible { operation(fs) } else { retry(|| operation(fs)) };
    result.map_or_else(|error| error.0 as isize, T::count)
}

/// A request that is being set up, or the reason why it has been refused.
pub struct Call(Result<Ptr<Fs>>);

impl Call {
    #[inline(always)]
    pub fn new(r#loop: Option<Ptr<Loop>>, req: Option<Out<Fs>>, fs_type: FsType, cb: FsCb) -> Call {
        let Some(room) = req else { return Call(Err(Errno::EINVAL)) };
        Call(Ok(room.write_keeping_data(Fs {
            base: Req::new(ReqType::UV_FS),
            fs_type,
            r#loop,
            cb,
            result: Cell::new(0),
            ptr: Cell::default(),
            path: Cell::default(),
            statbuf: Cell::new(MaybeUninit::uninit()),
            new_path: Cell::default(),
            file: Cell::new(-1),
            owns_paths: Cell::new(0),
            perform: Private::new(Cell::new(|_| 0)),
            bufs: BufList::default(),
            private: Private::new(FsState {
                job: Job::new(&KIND),
                operation: Cell::new(MaybeUninit::uninit()),
            }),
        })))
    }

    /// Takes a step that may refuse the call.
    #[inline(always)]
    pub fn prepare(self, step: impl FnOnce(Ptr<Fs>) -> Result) -> Call {
        Call(self.0.and_then(|fs| step(fs).map(|()| fs).inspect_err(|error| fs.fail(*error))))
    }

    /// Refuses the call with `EINVAL` unless its arguments are valid.
    #[inline(always)]
    pub fn require(self, is_valid: bool) -> Call {
        self.prepare(|_| is_valid.ok_or(Errno::EINVAL))
    }

    /// Shows the descriptor in the request, where some programs' callbacks look for it.
    #[inline(always)]
    pub fn file(self, file: File) -> Call {
        Call(self.0.inspect(|fs| fs.file.set(file)))
    }

    #[inline(always)]
    pub fn path(self, path: Text) -> Call {
        self.prepare(|fs| fs.set_paths(path, Text::default(), fs.cb.is_some()))
    }

    #[inline(always)]
    pub fn paths(self, path: Text, new_path: Text) -> Call {
        let has_both = !new_path.as_ptr().is_null();
        self.require(has_both).prepare(|fs| fs.set_paths(path, new_path, fs.cb.is_some()))
    }

    /// As `path`, but always with a copy, which the operation may write to.
    pub fn template(self, template: Text) -> Call {
        self.prepare(|fs| fs.set_paths(template, Text::default(), true))
    }

    /// Runs `operation` now or queues it, and gives the export's return value.
    #[inline(always)]
    pub fn run<T: Count, F>(self, operation: F) -> c_int
    where
        F: Fn(Ptr<Fs>) -> Result<T> + Copy + 'static,
    {
        const { assert!(size_of::<F>() <= size_of::<Captures>()) };
        const { assert!(align_of::<F>() <= align_of::<Captures>()) };
        let Ok(fs) = self.0 else { return self.0.map(drop).status() };
        if fs.cb.is_none() {
            return fs.conclude(operation);
        }
        // SAFETY: the closure fits, as checked above.
        unsafe { fs.private.operation.as_ptr().cast::<F>().write(operation) };
        fs.perform.set(|fs| {
            // SAFETY: this reads back the closure, which is `Copy`.
            perform(fs, unsafe { fs.private.operation.as_ptr().cast::<F>().read() })
        });
        fs.submit().status()
    }

    /// As `run`, for a call with no callback, whose `operation` can therefore borrow.
    #[inline(always)]
    pub fn run_now<T: Count>(self, operation: impl Fn(Ptr<Fs>) -> Result<T>) -> c_int {
        self.0.map(|fs| fs.conclude(operation)).status()
    }
}

impl Ptr<Fs> {
    #[inline(always)]
    fn conclude<T: Count>(self, operation: impl Fn(Ptr<Fs>) -> Result<T>) -> c_int {
        direct::note_use();
        self.result.set(perform(self, operation));
        self.result.get() as c_int
    }

    fn submit(self) -> Result {
        let event_loop = self.r#loop.ok_or(Errno::EINVAL);
        let submitted = event_loop.and_then(|to| self.part::<Job>().submit(to, self.part()));
        submitted.inspect_err(|error| {
            self.fail(*error);
            self.release_arguments();
        })
    }
}

impl Fs {
    fn fail(&self, error: Errno) {
        self.result.set(error.0 as isize);
    }

    pub fn path(&self) -> &CStr {
        self.text(&self.path)
    }

    pub fn new_path(&self) -> &CStr {
        self.text(&self.new_path)
    }

    fn text<'a>(&self, field: &'a Cell<Text>) -> &'a CStr {
        // SAFETY: the paths are not set again while the operation, which alone calls this, runs.
        unsafe { &*field.as_ptr() }.get().unwrap_or_default()
    }

    /// The copy that `Call::template` made.
    pub fn template(&self) -> *mut c_char {
        self.path.get().as_ptr().cast_mut()
    }

    #[inline]
    fn set_paths(&self, path: Text, new_path: Text, must_copy: bool) -> Result {
        if path.as_ptr().is_null() {
            return Err(Errno::EINVAL);
        }
        let (path, new_path) =
            if must_copy { self.copy_paths(path, new_path)? } else { (path, new_path) };
        self.path.set(path);
        self.new_path.set(new_path);
        Ok(())
    }

    fn copy_paths(&self, path: Text, new_path: Text) -> Result<(Text, Text)> {
        let first = path.required()?.to_bytes_with_nul();
        let second = new_path.get().map_or(&[][..], CStr::to_bytes_with_nul);
        let block = alloc::malloc(first.len() + second.len())?.as_ptr();
        self.owns_paths.set(1);
        // SAFETY: the block has room for both strings, and lives until `release_arguments`.
        unsafe {
            let rest = block.add(first.len());
            block.copy_from_nonoverlapping(first.as_ptr(), first.len());
            rest.copy_from_nonoverlapping(second.as_ptr(), second.len());
            let rest = if second.is_empty() { ptr::null() } else { rest.cast_const() };
            Ok((Text::from_raw(block.cast()), Text::from_raw(rest.cast())))
        }
    }

    #[inline]
    pub fn release_arguments(&self) {
        let path = self.path.take();
        self.new_path.take();
        if self.owns_paths.take() != 0 {
            // SAFETY: the block is from `copy_paths`, and nothing points into it now.
            unsafe { alloc::free(path.as_ptr()) };
        }
        self.bufs.clear();
    }
}

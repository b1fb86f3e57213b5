//! Users and groups.

use std::ffi::{c_char, c_int, c_ulong};
use std::ptr;

use crate::abi::{Gid, Result, Status, Uid, assert_layout};
use crate::mem::{Out, alloc};
use crate::os::output::{Packed, put, with_room};
use crate::sys::accounts;

/// A user's entry in the password database.
#[repr(C)]
pub struct Passwd {
    pub username: *mut c_char,
    pub uid: c_ulong,
    pub gid: c_ulong,
    pub shell: *mut c_char,
    pub homedir: *mut c_char,
}
assert_layout!(Passwd, 40, shell = 24);

/// An entry in the group database.
#[repr(C)]
pub struct Group {
    pub groupname: *mut c_char,
    pub gid: c_ulong,
    /// The members' names, then NULL.
    pub members: *mut *mut c_char,
}
assert_layout!(Group, 24);

/// The strings share a block, which starts at `username`.
fn passwd(uid: Uid) -> Result<Passwd> {
    with_room(|room| {
        let user = accounts::user(uid, room)?;
        let mut block = Packed::<c_char>::new(0, [user.name, user.shell, user.home].into_iter())?;
        block.text(user.name)?;
        let (shell, homedir) = (block.text(user.shell)?, block.text(user.home)?);
        let (uid, gid) = (user.uid.into(), user.gid.into());
        Ok(Passwd { username: block.into_raw(), uid, gid, shell, homedir })
    })
}

/// The strings share a block, which starts at `members`.
fn group(gid: Gid) -> Result<Group> {
    with_room(|room| {
        let (name, members) = accounts::group(gid, room)?;
        let mut block = Packed::new(members.clone().count() + 1, members.clone().chain([name]))?;
        for member in members {
            let member = block.text(member)?;
            block.push(member)?;
        }
        block.push(ptr::null_mut())?;
        Ok(Group { groupname: block.text(name)?, gid: gid.into(), members: block.into_raw() })
    })
}

/// As `uv_os_get_passwd2`, for the effective user.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_get_passwd(pwd: Option<Out<Passwd>>) -> c_int {
    uv_os_get_passwd2(pwd, accounts::effective_uid())
}

/// Looks a user up. Release the entry with `uv_os_free_passwd`. Returns `UV_ENOENT` if there is no
/// such user, `UV_EINVAL` for NULL, `UV_ENOMEM`, or the error from reading the database.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_get_passwd2(pwd: Option<Out<Passwd>>, uid: Uid) -> c_int {
    put(pwd, || passwd(uid)).status()
}

/// Releases a user's strings and sets them to NULL, so calling it again does no harm.
///
/// # Safety
/// `pwd` must be NULL, or filled in by `uv_os_get_passwd` or `uv_os_get_passwd2`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_free_passwd(pwd: *mut Passwd) {
    // SAFETY: the caller's promise.
    if let Some(pwd) = unsafe { pwd.as_mut() } {
        // SAFETY: this is the start of the block, or null.
        unsafe { alloc::free(pwd.username) };
        [pwd.username, pwd.shell, pwd.homedir] = [ptr::null_mut(); _];
    }
}

/// Looks a group up. Release the entry with `uv_os_free_group`. Returns `UV_ENOENT` if there is no
/// such group, `UV_EINVAL` for NULL, `UV_ENOMEM`, or the error from reading the database.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_get_group(grp: Option<Out<Group>>, gid: Uid) -> c_int {
    put(grp, || group(gid)).status()
}

/// Releases a group's strings and sets them to NULL, so calling it again does no harm.
///
/// # Safety
/// `grp` must be NULL, or filled in by `uv_os_get_group`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_free_group(grp: *mut Group) {
    // SAFETY: the caller's promise.
    if let Some(grp) = unsafe { grp.as_mut() } {
        // SAFETY: this is the start of the block, or null.
        unsafe { alloc::free(grp.members) };
        (grp.members, grp.groupname) = (ptr::null_mut(), ptr::null_mut());
    }
}

//! Names for the addresses of functions.
//!
//! They come from the file's symbol table, since `dladdr` knows only what is exported, and few
//! callbacks are.

use std::ffi::{CStr, c_char, c_int};
use std::fmt::{self, Write};
use std::fs::File;
use std::ptr::null_mut;

use object::NativeEndian;
use object::elf::{FileHeader64, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC};
use object::read::elf::{FileHeader, Sym};

use super::output::{Page, printable};
use crate::abi::Result;
use crate::mem::OwnedText;
use crate::sys::{fd, loader, objects};

/// A function's name; failing that, its file and offset; failing that, its address.
pub fn name(address: usize) -> Result<String> {
    let mut page = Page::default();
    let object = object_at(address);
    match object.as_ref().and_then(|(file, offset)| Some((file.get()?, *offset))) {
        None => write!(page, "{address:#x}")?,
        Some((file, offset)) => {
            match map(file).as_deref().and_then(|image| lookup(image, offset)) {
                Some(symbol) => demangle(symbol, &mut page)?,
                None => {
                    let name = file
                        .to_bytes()
                        .rsplit(|&byte| byte == b'/')
                        .next()
                        .filter(|_| file != EXECUTABLE);
                    write!(page, "{}+{offset:#x}", printable(name.unwrap_or(b"program")))?;
                }
            }
        }
    }
    Ok(page.0)
}

const EXECUTABLE: &CStr = c"/proc/self/exe";

/// The file that holds `address`, and the address as that file knows it.
fn object_at(address: usize) -> Option<(OwnedText, u64)> {
    let found = objects::at(address, |object| {
        let file = Some(object.path()).filter(|path| !path.is_empty()).unwrap_or(EXECUTABLE);
        (OwnedText::new(file.to_bytes()), object.offset_of(address))
    });
    found.and_then(|(file, offset)| Some((file.ok()?, offset)))
}

/// A function that some object in the process exports.
///
/// # Safety
/// `F` must be the type of a pointer to it.
pub unsafe fn function<F>(name: &CStr) -> Option<F> {
    // SAFETY: null searches the whole process, and the caller vouches for the type.
    unsafe {
        let address = loader::symbol(null_mut(), name).ok().filter(|address| !address.is_null())?;
        Some(std::mem::transmute_copy(&address))
    }
}

fn map(path: &CStr) -> Option<memmap2::Mmap> {
    let file = fd::open(path, libc::O_RDONLY, 0).ok()?;
    // SAFETY: the loader has the same file mapped, so the process already counts on it not changing.
    unsafe { memmap2::Mmap::map(&File::from(file)) }.ok()
}

fn lookup(image: &[u8], address: u64) -> Option<&[u8]> {
    let endian = NativeEndian {};
    let sections = FileHeader64::<NativeEndian>::parse(image).ok()?.sections(endian, image).ok()?;
    [SHT_DYNSYM, SHT_SYMTAB].into_iter().find_map(|kind| {
        let table = sections.symbols(endian, image, kind).ok()?;
        let symbol = table
            .iter()
            .find(|symbol| symbol.st_value(endian) == address && symbol.st_type() == STT_FUNC)?;
        table.symbol_name(endian, symbol).ok()
    })
}

/// A program with C++ in it has the C++ runtime's demangler.
fn demangle(symbol: &[u8], page: &mut Page) -> Result {
    type Demangler =
        unsafe extern "C" fn(*const c_char, *mut c_char, *mut usize, *mut c_int) -> *mut c_char;
    let mangled = OwnedText::new(symbol)?;
    // SAFETY: that function has this type, and returns null or a string from libc's `malloc`.
    unsafe {
        let demangler: Option<Demangler> = function(c"__cxa_demangle");
        let text = match (demangler, mangled.get()) {
            (Some(demangler), Some(name)) if symbol.starts_with(b"_Z") => {
                demangler(name.as_ptr(), null_mut(), null_mut(), &mut 0)
            }
            _ => return Ok(write!(page, "{}", printable(symbol))?),
        };
        let written = match text.as_ref().and_then(|text| CStr::from_ptr(text).to_str().ok()) {
            Some(text) => shorten(text, page),
            None => write!(page, "{}", printable(symbol)),
        };
        libc::free(text.cast());
        Ok(written?)
    }
}

/// Leaves out parameters, template arguments and the names that compilers make up, which would fill the screen.
fn shorten(name: &str, page: &mut Page) -> fmt::Result {
    let mut depth = 0;
    for character in name.split("(anonymous namespace)::").flat_map(str::chars) {
        match character {
            '(' | '<' => depth += 1,
            ')' | '>' if depth > 0 => depth -= 1,
            _ if depth == 0 && !character.is_control() => page.write_char(character)?,
            _ => {}
        }
    }
    let len = ["::_FUN", "::__invoke"]
        .iter()
        .fold(&*page.0, |name, end| name.trim_end_matches(end))
        .len();
    page.0.truncate(len);
    Ok(())
}

//! Names for the addresses of functions.
//!
//! They come from the file's symbol table, since `dladdr` knows only what is exported, and few
//! callbacks are.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt::{self, Write};
use std::fs::File;
use std::ptr::null_mut;

use object::NativeEndian;
use object::elf::{FileHeader64, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC};
use object::read::elf::{FileHeader, Sym};

use super::output::{Page, printable};
use crate::abi::Result;
use crate::mem::OwnedText;
use crate::sys::{fd, syscall};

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
    struct Query(u64, Option<(OwnedText, u64)>);

    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        query: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a loaded object, and hands our query back.
        let (base, segments, name, query) = unsafe {
            let info = &*info;
            let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            (info.dlpi_addr, segments, CStr::from_ptr(info.dlpi_name), &mut *query.cast::<Query>())
        };
        let offset = query.0.wrapping_sub(base);
        let mut loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
        let is_here = loaded.any(|segment| offset.wrapping_sub(segment.p_vaddr) < segment.p_memsz);
        if is_here {
            let file = if name.is_empty() { EXECUTABLE } else { name };
            query.1 = OwnedText::new(file.to_bytes()).ok().map(|file| (file, offset));
        }
        is_here.into()
    }

    let mut query = Query(address as u64, None);
    // SAFETY: `visit` gets the type that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut query).cast()) };
    query.1
}

fn map(path: &CStr) -> Option<memmap2::Mmap> {
    let file =
        syscall!(open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC)).map(fd::adopt).ok()?;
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
        let demangler: Option<Demangler> =
            std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"__cxa_demangle".as_ptr()));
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

/// Leaves out parameter lists and the names that compilers make up, which would fill the screen.
fn shorten(name: &str, page: &mut Page) -> fmt::Result {
    let mut depth = 0;
    for character in name.split("(anonymous namespace)::").flat_map(str::chars) {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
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

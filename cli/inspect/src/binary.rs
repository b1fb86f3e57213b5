//! An executable or a shared library, mapped for reading.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

use memchr::memmem;
use memmap2::Mmap;
use object::NativeEndian;
use object::elf::{self, FileHeader64, Sym64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};

type Header = FileHeader64<NativeEndian>;
const ENDIAN: NativeEndian = NativeEndian {};
const MACHINE: elf::Machine =
    if cfg!(target_arch = "x86_64") { elf::EM_X86_64 } else { elf::EM_AARCH64 };

/// The environment variables that libuv reads. Their names survive stripping.
const LIBUV_STRINGS: [&str; 2] = ["UV_THREADPOOL_SIZE", "UV_USE_IO_URING"];

pub struct Binary(Mmap);

/// A function that a binary exports.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub name: &'a str,
    /// Its address, before relocation.
    pub address: u64,
    pub size: u64,
}

impl Binary {
    pub fn open(path: &CStr) -> io::Result<Self> {
        // O_NONBLOCK, so that a FIFO fails to map instead of hanging here.
        // SAFETY: `path` is a C string.
        let fd = unsafe {
            libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NONBLOCK)
        };
        if fd < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new. Like the loader, we count on programs not being rewritten in place.
        unsafe { Mmap::map(&File::from_raw_fd(fd)) }.map(Self)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn is_elf(&self) -> bool {
        self.0.starts_with(&elf::ELFMAG)
    }

    /// Whether it is ELF for this processor.
    pub fn is_native(&self) -> bool {
        self.header().is_some_and(|header| header.e_machine(ENDIAN) == MACHINE)
    }

    /// The dynamic loader that it asks for. A statically linked program has none.
    pub fn loader(&self) -> Option<&[u8]> {
        let segments = self.header()?.program_headers(ENDIAN, self.bytes()).ok()?;
        segments.iter().find_map(|segment| segment.interpreter(ENDIAN, self.bytes()).ok()?)
    }

    /// The `uv_*` functions that it expects from a library.
    pub fn libuv_imports(&self) -> impl Iterator<Item = &str> {
        self.imports().filter(|name| name.starts_with("uv_"))
    }

    /// The `uv_*` functions that it offers.
    pub fn libuv_exports(&self) -> impl Iterator<Item = Function<'_>> {
        self.exports("uv_")
    }

    /// The functions it offers whose names start with `prefix`.
    pub fn exports<'a>(&'a self, prefix: &'static str) -> impl Iterator<Item = Function<'a>> {
        self.symbols(elf::SHT_DYNSYM, prefix, is_function).map(|(name, symbol)| Function {
            name,
            address: symbol.st_value(ENDIAN),
            size: symbol.st_size(ENDIAN),
        })
    }

    /// Whether a copy of libuv is part of this file, exported or not.
    pub fn contains_libuv(&self) -> bool {
        let needs_libc = self.imports().next().is_some();
        if needs_libc && !self.imports().any(|name| name.starts_with("epoll_create")) {
            return false;
        }
        let defines_a_loop =
            |table| self.symbols(table, "uv_loop_init", is_function).next().is_some();
        defines_a_loop(elf::SHT_DYNSYM)
            || self.libuv_imports().next().is_none()
                && (defines_a_loop(elf::SHT_SYMTAB)
                    || LIBUV_STRINGS.iter().any(|name| self.has_c_string(name)))
    }

    /// The constants, or the whole file where they have no section.
    pub fn constants(&self) -> &[u8] {
        let section = self.sections().section_by_name(ENDIAN, b".rodata");
        section
            .and_then(|(_, section)| section.data(ENDIAN, self.bytes()).ok())
            .unwrap_or(self.bytes())
    }

    /// The `len` bytes that are loaded at `address`.
    pub fn code(&self, address: u64, len: u64) -> Option<&[u8]> {
        let segments = self.header()?.program_headers(ENDIAN, self.bytes()).ok()?;
        segments
            .iter()
            .find_map(|segment| segment.data_range(ENDIAN, self.bytes(), address, len).ok()?)
    }

    fn has_c_string(&self, text: &str) -> bool {
        let constants = self.constants();
        memmem::find_iter(constants, text).any(|at| constants.get(at + text.len()) == Some(&0))
    }

    fn imports(&self) -> impl Iterator<Item = &str> {
        let required =
            |symbol: &Sym64<_>| symbol.is_undefined(ENDIAN) && symbol.st_bind() == elf::STB_GLOBAL;
        self.symbols(elf::SHT_DYNSYM, "", required).map(|(name, _)| name)
    }

    fn symbols<'a>(
        &'a self,
        table: elf::SectionType,
        prefix: &'static str,
        wanted: fn(&Sym64<NativeEndian>) -> bool,
    ) -> impl Iterator<Item = (&'a str, &'a Sym64<NativeEndian>)> {
        let sections = self.sections();
        let table = sections.symbols(ENDIAN, self.bytes(), table).unwrap_or_default();
        let names = sections
            .section(table.string_section())
            .and_then(|names| names.data(ENDIAN, self.bytes()));
        let names = names.unwrap_or_default();
        table.symbols().iter().filter(move |symbol| wanted(symbol)).filter_map(move |symbol| {
            // Node has tens of thousands of long names, and their first byte rules out nearly all.
            let rest = names.get(symbol.st_name(ENDIAN) as usize..)?;
            prefix.bytes().eq(rest.iter().copied().take(prefix.len())).then_some(())?;
            Some((CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?, symbol))
        })
    }

    fn sections(&self) -> SectionTable<'_, Header> {
        self.header()
            .and_then(|header| header.sections(ENDIAN, self.bytes()).ok())
            .unwrap_or_default()
    }

    fn header(&self) -> Option<&Header> {
        Header::parse(self.bytes()).ok()
    }
}

fn is_function(symbol: &Sym64<NativeEndian>) -> bool {
    symbol.st_type() == elf::STT_FUNC && !symbol.is_undefined(ENDIAN)
}

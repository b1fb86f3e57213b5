//! The loaded ELF objects, and the symbols that each needs from the others.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::{ControlFlow, Range};
use std::{ptr, slice};

const DT_NULL: i64 = 0;
const DT_PLTRELSZ: i64 = 2;
const DT_HASH: i64 = 4;
const DT_STRTAB: i64 = 5;
const DT_SYMTAB: i64 = 6;
const DT_RELA: i64 = 7;
const DT_RELASZ: i64 = 8;
const DT_SONAME: i64 = 14;
const DT_JMPREL: i64 = 23;
const DT_GNU_HASH: i64 = 0x6fff_fef5;
const SHN_UNDEF: u16 = 0;

#[repr(C)]
struct DynamicEntry {
    tag: i64,
    value: usize,
}

/// The program or a library. The loader keeps it in place while it is lent.
pub struct Object<'a>(&'a libc::dl_phdr_info);

/// Shows `visitor` each object until it breaks off.
pub fn find<T>(mut visitor: impl FnMut(Object) -> ControlFlow<T>) -> Option<T> {
    type Stops<'a> = &'a mut dyn FnMut(Object) -> bool;
    extern "C" fn each(info: *mut libc::dl_phdr_info, _: usize, stops: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and the argument below.
        unsafe { (*stops.cast::<Stops>())(Object(&*info)).into() }
    }
    let mut found = None;
    let mut stops: Stops = &mut |object| {
        found = visitor(object).break_value();
        found.is_some()
    };
    // SAFETY: `each` reads the argument as what it is.
    unsafe { libc::dl_iterate_phdr(Some(each), ptr::from_mut(&mut stops).cast()) };
    found
}

/// A number that grows whenever an object is loaded or unloaded.
pub fn generation() -> u64 {
    find(|object| ControlFlow::Break(object.0.dlpi_adds + object.0.dlpi_subs)).unwrap_or(0)
}

/// What `inspect` makes of the object that holds `address`, if any does.
pub fn at<T>(address: usize, inspect: impl Fn(Object) -> T) -> Option<T> {
    find(|object| match object.contains(address) {
        true => ControlFlow::Break(inspect(object)),
        false => ControlFlow::Continue(()),
    })
}

/// The addresses that libc takes up.
pub fn extent_of_libc() -> Option<Range<usize>> {
    find(|object| match object.soname() == Some(c"libc.so.6") {
        true => ControlFlow::Break(object.segments(libc::PT_LOAD).reduce(|a, b| a.start..b.end)),
        false => ControlFlow::Continue(()),
    })?
}

pub fn is_in_libc(function: *const ()) -> bool {
    extent_of_libc().is_some_and(|libc| libc.contains(&function.addr()))
}

impl Object<'_> {
    /// The address ranges of the segments of one type.
    fn segments(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        // SAFETY: the loader describes this many headers.
        let headers = unsafe { slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        headers.iter().filter(move |header| header.p_type == kind).map(|header| {
            let start = self.0.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            start..start + header.p_memsz as usize
        })
    }

    /// The file that it was loaded from. For the program itself this is empty.
    pub fn path(&self) -> &CStr {
        // SAFETY: the loader gives every object a name.
        unsafe { CStr::from_ptr(self.0.dlpi_name) }
    }

    /// An address, as the object's file knows it.
    pub fn offset_of(&self, address: usize) -> u64 {
        (address as u64).wrapping_sub(self.0.dlpi_addr)
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments(libc::PT_LOAD).any(|segment| segment.contains(&address))
    }

    fn dynamic(&self, tag: i64) -> Option<usize> {
        let first = self.segments(libc::PT_DYNAMIC).next()?.start as *const DynamicEntry;
        // SAFETY: the segment is a list of entries, and nothing past its `DT_NULL` is read.
        let entries = (0..).map(|index| unsafe { &*first.add(index) });
        let entry = entries.take_while(|entry| entry.tag != DT_NULL).find(|entry| entry.tag == tag);
        Some(entry?.value)
    }

    /// The loader has made the address absolute only if it could write to the dynamic segment.
    fn table<T>(&self, tag: i64) -> Option<*const T> {
        let value = self.dynamic(tag)?;
        let readings = [value, value.wrapping_add(self.0.dlpi_addr as usize)];
        readings.into_iter().find(|&address| self.contains(address)).map(|found| found as *const T)
    }

    pub fn soname(&self) -> Option<&CStr> {
        let (strings, offset) = (self.table::<c_char>(DT_STRTAB)?, self.dynamic(DT_SONAME)?);
        // SAFETY: the entry is the offset of a string in that table.
        Some(unsafe { CStr::from_ptr(strings.add(offset)) })
    }

    /// How many symbols, from the first, take in all that are undefined.
    fn import_bound(&self) -> Option<usize> {
        let Some(table) = self.table::<u32>(DT_GNU_HASH) else {
            // SAFETY: the second word of this table is the number of symbols.
            return Some(unsafe { *self.table::<u32>(DT_HASH)?.add(1) } as usize);
        };
        // SAFETY: the table is four words, a filter of double words, the buckets, and then a word
        // for each hashed symbol, which is odd for the last of a bucket.
        unsafe {
            let [buckets, first_hashed, filter] = [0, 1, 2].map(|word| *table.add(word) as usize);
            // Only a program at a fixed address hashes an import: one whose address it takes.
            if self.0.dlpi_addr != 0 && first_hashed > 1 {
                return Some(first_hashed);
            }
            let starts = slice::from_raw_parts(table.add(4 + 2 * filter), buckets);
            let last_start = *starts.iter().max()? as usize;
            // With nothing to hash, GNU ld writes a table that tells nothing.
            if last_start < first_hashed {
                return self.relocated_bound();
            }
            let hashes = starts.as_ptr_range().end;
            (last_start..).find(|index| *hashes.add(index - first_hashed) & 1 != 0).map(|i| i + 1)
        }
    }

    /// How many symbols, from the first, take in all that a relocation names.
    fn relocated_bound(&self) -> Option<usize> {
        let relocations = |(start, size)| {
            let count = self.dynamic(size)? / size_of::<libc::Elf64_Rela>();
            // SAFETY: the dynamic segment gives the table's place and size.
            Some(unsafe { slice::from_raw_parts(self.table::<libc::Elf64_Rela>(start)?, count) })
        };
        let tables = [(DT_JMPREL, DT_PLTRELSZ), (DT_RELA, DT_RELASZ)];
        let all = tables.into_iter().filter_map(relocations).flatten();
        all.map(|relocation| (relocation.r_info >> 32) as usize + 1).max()
    }

    pub fn imports(&self, name: &CStr) -> bool {
        let tables = (self.table::<libc::Elf64_Sym>(DT_SYMTAB), self.table::<c_char>(DT_STRTAB));
        let ((Some(symbols), Some(strings)), Some(count)) = (tables, self.import_bound()) else {
            return false;
        };
        // SAFETY: the table has that many symbols, each with the offset of its name.
        unsafe { slice::from_raw_parts(symbols, count) }.iter().any(|symbol| {
            symbol.st_shndx == SHN_UNDEF
                // SAFETY: as above.
                && unsafe { CStr::from_ptr(strings.add(symbol.st_name as usize)) } == name
        })
    }
}

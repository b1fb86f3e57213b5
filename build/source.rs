//! The crate's exports, and the types and constants that C could see, as cbindgen reads them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cbindgen::ir::{Constant, Enum, Function, ItemContainer};
use cbindgen::{Builder, Config, ItemType, Language};

use super::{Result, constants};

/// Public structs that no function names: C gets at them by casting.
pub const UNREFERENCED: [&str; 1] = ["Statfs"];

pub struct Source {
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    /// Aliases, and types with a C representation, by name.
    pub types: BTreeMap<String, ItemContainer>,
}

impl Source {
    pub fn read() -> Result<Source> {
        // For C++, cbindgen leaves generic types such as `Ptr<T>` as they are written.
        let mut config = Config { language: Language::Cxx, ..Config::default() };
        config.export.item_types = vec![
            ItemType::Functions,
            ItemType::Constants,
            ItemType::Enums,
            ItemType::Structs,
            ItemType::Unions,
            ItemType::Typedefs,
        ];
        // cbindgen drops the types that no function names, which would lose enums of flags.
        config.export.include = public_enums(Path::new("src"))?;
        config.export.include.extend(UNREFERENCED.map(String::from));
        let bindings = Builder::new().with_config(config).with_src("src/lib.rs").generate()?;
        let named = |item: ItemContainer| (item.deref().name().to_owned(), item);
        let types = bindings.items.into_iter().map(named).collect();
        let mut source = Source { functions: bindings.functions, constants: vec![], types };
        bindings.constants.into_iter().for_each(|constant| source.add(constant));
        Ok(source)
    }

    /// A constant of an enum's type is a second name for a variant, which only C allows inside.
    fn add(&mut self, constant: Constant) {
        match constant.ty.get_root_path().and_then(|path| self.types.get_mut(path.name())) {
            Some(ItemContainer::Enum(owner)) if constant.export_name.starts_with("UV") => {
                owner.variants.push(constants::variant(&constant));
            }
            _ => self.constants.push(constant),
        }
    }

    pub fn enums(&self) -> impl Iterator<Item = &Enum> {
        self.types.values().filter_map(|item| match item {
            ItemContainer::Enum(found) => Some(found),
            _ => None,
        })
    }
}

fn public_enums(path: &Path) -> Result<Vec<String>> {
    if path.is_dir() {
        let found = fs::read_dir(path)?.map(|entry| public_enums(&entry?.path()));
        return Ok(found.collect::<Result<Vec<_>>>()?.concat());
    }
    let name = |line: &str| Some(line.strip_prefix("pub enum ")?.split(' ').next()?.to_owned());
    Ok(fs::read_to_string(path)?.lines().filter_map(name).collect())
}

//! Has cbindgen print lowered declarations, one at a time since their styles differ.

use cbindgen::ir::ItemContainer;
use cbindgen::{Bindings, Builder, Config, DocumentationStyle, Language, Style};

use super::lower::Api;
use super::names::Name;
use super::{Result, constants};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    C,
    /// What cffi and LuaJIT can parse: no macros. They have no use for comments either.
    Ffi,
}

pub fn api(api: &Api, dialect: Dialect) -> Result<String> {
    let mut forward_declarations = api.forward_declarations.clone();
    forward_declarations.sort();
    let mut parts = vec![forward_declarations.join("\n")];

    if dialect == Dialect::C {
        parts.push(print(dialect, |out| out.constants = api.macros.clone())?);
    } else if !api.macros.is_empty() {
        let as_enum = ItemContainer::Enum(constants::enum_of(&api.macros));
        parts.push(definition(&Name::spelled("enum "), as_enum, dialect)?);
    }
    for (name, item) in &api.types {
        parts.push(definition(name, item.clone(), dialect)?);
    }
    let functions = print(dialect, |out| out.functions = api.functions.clone())?;
    parts.push(if dialect == Dialect::C { functions } else { functions.replace("\n\n", "\n") });

    parts.retain(|part| !part.is_empty());
    Ok(parts.join("\n\n"))
}

fn definition(name: &Name, mut item: ItemContainer, dialect: Dialect) -> Result<String> {
    let printed = name.tag.as_ref().unwrap_or(&name.spelling).clone();
    match &mut item {
        ItemContainer::Enum(it) => it.export_name = printed,
        ItemContainer::Struct(it) => (it.export_name, it.associated_constants) = (printed, vec![]),
        ItemContainer::Union(it) => it.export_name = printed,
        ItemContainer::Typedef(it) => it.export_name = printed,
        _ => {}
    }
    let text = print(dialect, |out| {
        out.config.style = if name.tag.is_some() { Style::Tag } else { Style::Type };
        out.items = vec![item];
    })?;
    Ok(text.replace("enum  {", "enum {"))
}

fn print(dialect: Dialect, fill: impl FnOnce(&mut Bindings)) -> Result<String> {
    let mut config = Config {
        language: Language::C,
        no_includes: true,
        line_length: 120,
        usize_is_size_t: true,
        documentation: dialect == Dialect::C,
        documentation_style: DocumentationStyle::Doxy,
        ..Config::default()
    };
    config.function.prefix = (dialect == Dialect::C).then(|| "UV_EXTERN".to_owned());

    let mut bindings = Builder::new().with_config(config).generate()?;
    fill(&mut bindings);
    let mut bytes = Vec::new();
    bindings.write(&mut bytes);
    // cbindgen takes `isize` for a difference of pointers; libuv's are all counts.
    Ok(String::from_utf8(bytes)?.trim().replace("ptrdiff_t", "ssize_t"))
}

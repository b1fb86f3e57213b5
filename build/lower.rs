//! Turns Rust's types into the C types that have their layout, starting from the exports.
//!
//! | Rust | C |
//! |---|---|
//! | `Ptr<T>`, `Text` and other transparent wrappers | what they wrap |
//! | `ConstPtr<T>` | `const T*` |
//! | `Option<T>`, `Cell<T>`, `Unchecked<T>`, atomics | `T` |
//! | `Private<T, N>` | `N` opaque words |
//! | a struct in a field named `base` or `base_*` | that struct's fields |

use std::collections::{HashMap, HashSet};
use std::mem::take;

use cbindgen::ir::{
    ConstExpr, Constant, Documentation, Field, Function, GenericArgument, GenericParams,
    GenericPath, ItemContainer, Path, Struct, Type, Typedef,
};

use super::names::{self, Name};
use super::source::{Source, UNREFERENCED};
use super::{Result, constants};

/// What one header declares.
#[derive(Default)]
pub struct Api {
    pub forward_declarations: Vec<String>,
    pub macros: Vec<Constant>,
    /// Each comes after those that it needs.
    pub types: Vec<(Name, ItemContainer)>,
    pub functions: Vec<Function>,
}

pub struct Lowering<'a> {
    source: &'a Source,
    prefix: &'static str,
    api: Api,
    names: HashMap<String, Name>,
    defined: HashSet<String>,
    /// Structs that were pointed to, and may not be defined yet.
    pointed_to: Vec<String>,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (api, names, defined, pointed_to) = Default::default();
        Lowering { source, prefix: "", api, names, defined, pointed_to }
    }

    /// Everything named with `prefix`, and the types that it needs and no earlier call returned.
    pub fn api(&mut self, prefix: &'static str) -> Result<Api> {
        self.prefix = prefix;
        let source = self.source;
        let capitals = prefix.to_uppercase();

        let (enums, macros) = constants::sort(&source.constants, &capitals);
        self.api.macros = macros;
        self.api.types.extend(enums.into_iter().map(|(name, it)| (name, ItemContainer::Enum(it))));
        let enums = source.enums().filter(|found| found.variants[0].name.starts_with(&capitals));
        for name in enums.map(|found| found.path.name()).chain(UNREFERENCED) {
            self.lower(&c(name), false)?;
        }

        for function in source.functions.iter().filter(|it| it.path.name().starts_with(prefix)) {
            let lowered = self.function(function.clone());
            self.api.functions.push(lowered.map_err(|why| format!("{}: {why}", function.path))?);
        }
        Ok(take(&mut self.api))
    }

    fn function(&mut self, mut function: Function) -> Result<Function> {
        function.cfg = None;
        function.ret = self.lower(&function.ret, false)?;
        for argument in &mut function.args {
            argument.name = argument.name.as_deref().map(names::member);
            argument.ty = match self.lower(&argument.ty, false)? {
                Type::Ptr { ty, .. } if matches!(*ty, Type::Array(..)) => *ty,
                other => other,
            };
        }
        while let Some(name) = self.pointed_to.pop() {
            self.define(&name)?;
        }
        Ok(function)
    }

    fn lower(&mut self, rust: &Type, pointee: bool) -> Result<Type> {
        let mut lowered = rust.clone();
        match &mut lowered {
            Type::Primitive(_) => {}
            Type::Path(path) => return self.named_type(path, pointee),
            Type::Array(element, _) => **element = self.lower(element, false)?,
            Type::Ptr { ty, is_ref, .. } => (**ty, *is_ref) = (self.lower(ty, true)?, false),
            Type::FuncPtr { ret, args, .. } => {
                **ret = self.lower(ret, false)?;
                for (name, argument) in args {
                    *name = name.as_deref().map(names::member);
                    *argument = self.lower(argument, false)?;
                }
            }
        }
        Ok(lowered)
    }

    fn named_type(&mut self, path: &GenericPath, pointee: bool) -> Result<Type> {
        use GenericArgument::{Const, Type as Of};
        match (path.name(), path.generics()) {
            ("Option" | "Unchecked" | "MaybeUninit" | "ManuallyDrop", [Of(inner)]) => {
                self.lower(inner, pointee)
            }
            ("ConstPtr", [Of(inner)]) => Ok(pointer(self.lower(inner, true)?, true)),
            ("ConstOwnedText", _) => Ok(pointer(c("char"), true)),
            ("AtomicPtr", [Of(inner)]) => Ok(pointer(self.lower(inner, true)?, false)),
            ("Private", [.., Const(words)]) => Ok(Type::Array(Box::new(word()), words.clone())),
            ("Link" | "List", _) => Ok(c("struct uv__queue")),
            ("AtomicI32", _) => Ok(c("int")),
            ("AtomicU32", _) => Ok(c("unsigned int")),
            ("AtomicU64", _) => Ok(c("uint64_t")),
            ("AtomicUsize", _) => Ok(c("size_t")),
            (name, _) => match names::system_type(name) {
                Some(spelling) => Ok(c(&spelling)),
                None => self.own_type(path, pointee),
            },
        }
    }

    fn own_type(&mut self, path: &GenericPath, pointee: bool) -> Result<Type> {
        let (rust, prefix) = (path.name(), self.prefix);
        let item = self.source.types.get(rust);
        let name = match (item, item.and_then(wrapped)) {
            (_, Some((inner, parameters))) => match Name::of_alias(rust, prefix) {
                Some(name) => name,
                None => {
                    let inner = inner.specialize(&parameters.call(rust, path.generics()));
                    return self.lower(&inner, pointee);
                }
            },
            (Some(ItemContainer::Enum(_)), _) => Name::of_enum(rust, prefix),
            (Some(ItemContainer::Union(_)), _) => Name::of_union(rust, prefix),
            (Some(_), _) => Name::of_struct(rust, prefix),
            // libuv has no opaque types, so this is something internal.
            (None, _) if pointee && prefix == "uv_" => return Ok(c("void")),
            (None, _) if pointee => Name::of_struct(rust, prefix),
            (None, _) => Err(format!("{rust} has no C layout: add repr(C) or put it in Private"))?,
        };
        let name = self.names.entry(rust.to_owned()).or_insert_with(|| {
            self.api.forward_declarations.extend(name.forward_declaration());
            name
        });
        let spelling = c(&name.spelling);
        if pointee && name.forward_declaration().is_some() {
            self.pointed_to.push(rust.to_owned());
        } else {
            self.define(rust)?;
        }
        Ok(spelling)
    }

    fn define(&mut self, rust: &str) -> Result {
        let Some(item) = self.source.types.get(rust) else { return Ok(()) };
        if self.defined.insert(rust.to_owned()) {
            let item = self.definition(item.clone()).map_err(|why| format!("{rust}: {why}"))?;
            self.api.types.push((self.names[rust].clone(), item));
        }
        Ok(())
    }

    fn definition(&mut self, mut item: ItemContainer) -> Result<ItemContainer> {
        if let ItemContainer::Struct(wrapper) = &item
            && wrapper.is_transparent
        {
            let alias = Typedef::new_from_struct_field(wrapper, &wrapper.fields[0]);
            item = ItemContainer::Typedef(alias);
        }
        match &mut item {
            ItemContainer::Typedef(alias) => alias.aliased = self.lower(&alias.aliased, false)?,
            ItemContainer::Struct(found) => {
                found.fields = self.fields(&found.path, &found.fields)?
            }
            ItemContainer::Union(found) => {
                found.fields = self.fields(&found.path, &found.fields)?
            }
            _ => {}
        }
        Ok(item)
    }

    fn fields(&mut self, owner: &Path, rust: &[Field]) -> Result<Vec<Field>> {
        let (mut fields, mut end_of_base) = (Vec::new(), None);
        for field in rust {
            if let Some(base) = self.embedded(field) {
                fields.extend(self.fields(&base.path, &base.fields)?);
                end_of_base = Some(fields.len());
                continue;
            }
            if field.ty.get_root_path().is_some_and(|path| path.name() == "BufList") {
                fields.extend(buf_list(field));
                continue;
            }
            let mut lowered = Field { ty: self.lower(&field.ty, false)?, ..field.clone() };
            lowered.name = names::member(&field.name);
            // cbindgen has escaped this keyword of C++. A base may have such a field too.
            if field.name == "private_" {
                lowered.name = format!("{}_private", names::snake_case(owner.name()));
                lowered.documentation = Documentation::none();
            }
            // C would put it in the padding at the end of the base, and Rust would not.
            if end_of_base == Some(fields.len())
                && fields.last().is_some_and(may_be_narrow)
                && may_be_narrow(&lowered)
            {
                Err(format!("{} follows a base, so it must be as wide as a pointer", field.name))?;
            }
            fields.push(lowered);
        }
        Ok(fields)
    }

    /// The struct whose fields stand in the place of `field`.
    fn embedded(&self, field: &Field) -> Option<&'a Struct> {
        let Type::Path(path) = &field.ty else { return None };
        let ItemContainer::Struct(inner) = self.source.types.get(path.name())? else { return None };
        let is_base = field.name.split('_').next() == Some("base");
        (is_base && !inner.is_transparent).then_some(inner)
    }
}

fn may_be_narrow(field: &Field) -> bool {
    use cbindgen::ir::{IntKind::*, PrimitiveType::Integer};
    match &field.ty {
        Type::Ptr { .. } | Type::Primitive(Integer { kind: SizeT | Size | B64, .. }) => false,
        Type::Array(element, _) => !element.is_ptr(),
        Type::Path(path) => !path.name().ends_with("_cb"),
        _ => true,
    }
}

/// A `BufList` is ten words, of which the first points to the buffers.
fn buf_list(field: &Field) -> [Field; 2] {
    let rest = Type::Array(Box::new(word()), ConstExpr::Value("9".to_owned()));
    [
        Field { ty: pointer(c("uv_buf_t"), false), ..field.clone() },
        Field::from_name_and_type(format!("{}_private", field.name), rest),
    ]
}

/// What an alias or a transparent struct stands for, in terms of its generic parameters.
fn wrapped(item: &ItemContainer) -> Option<(&Type, &GenericParams)> {
    match item {
        ItemContainer::Typedef(alias) => Some((&alias.aliased, &alias.generic_params)),
        ItemContainer::Struct(wrapper) if wrapper.is_transparent => {
            Some((&wrapper.fields[0].ty, &wrapper.generic_params))
        }
        _ => None,
    }
}

/// A type that is printed exactly as it is spelled here.
fn c(spelling: &str) -> Type {
    Type::Path(GenericPath::new(Path::new(spelling), vec![]))
}

fn pointer(to: Type, is_const: bool) -> Type {
    Type::Ptr { ty: Box::new(to), is_const, is_nullable: true, is_ref: false }
}

fn word() -> Type {
    pointer(c("void"), false)
}

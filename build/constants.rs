//! Sorts the crate's `UV_*` and `UVITE_*` constants into enums and macros, as libuv has them.

use cbindgen::ir::{
    AnnotationSet, Constant, Documentation, Enum, EnumVariant, GenericParams, Literal, Path, Repr,
    ReprStyle, VariantBody,
};

use super::names::Name;

/// Flags are plain integers in Rust, where they are combined, and members of these enums in C.
/// A pattern that ends in `_` matches every name that starts with it.
const ENUMS: &[(&str, &[&str])] = &[
    ("enum uv_fs_event", &["UV_RENAME", "UV_CHANGE"]),
    ("enum uv_fs_event_flags", &["UV_FS_EVENT_"]),
    ("enum uv_poll_event", &["UV_READABLE", "UV_WRITABLE", "UV_DISCONNECT", "UV_PRIORITIZED"]),
    ("enum uv_process_flags", &["UV_PROCESS_"]),
    ("enum uv_tcp_flags", &["UV_TCP_"]),
    ("enum uv_udp_flags", &["UV_UDP_"]),
    ("enum ", &["UV_PIPE_"]),
    ("enum ", &["UV_THREAD_PRIORITY_"]),
    ("uv_thread_create_flags", &["UV_THREAD_NO_FLAGS", "UV_THREAD_HAS_STACK_SIZE"]),
];

/// These are defined by hand, in `uv/unix.h`, `uv/version.h` or a template.
const HANDWRITTEN: &[&str] = &[
    "UV_FS_O_",
    "UV_FS_UTIME_",
    "UV_IF_NAMESIZE",
    "UV_MAXHOSTNAMESIZE",
    "UV_VERSION_",
    "UVITE_VERSION",
    "UVITE_VERSION_",
];

/// Returns the enums and the macros among the constants that start with `prefix`.
pub fn sort(all: &[Constant], prefix: &str) -> (Vec<(Name, Enum)>, Vec<Constant>) {
    let mut macros = all.to_vec();
    macros.retain(|constant| constant.export_name.starts_with(prefix));
    macros.retain(|constant| !matches(constant, HANDWRITTEN));

    let mut enums = Vec::new();
    for (spelling, patterns) in ENUMS {
        let members: Vec<_> = macros.extract_if(.., |found| matches(found, patterns)).collect();
        if !members.is_empty() {
            enums.push((Name::spelled(spelling), enum_of(&members)));
        }
    }
    (enums, macros)
}

pub fn enum_of(constants: &[Constant]) -> Enum {
    Enum {
        path: Path::new(""),
        export_name: String::new(),
        generic_params: GenericParams::default(),
        repr: Repr { style: ReprStyle::C, ty: None, align: None },
        variants: constants.iter().map(variant).collect(),
        tag: None,
        cfg: None,
        annotations: AnnotationSet::new(),
        documentation: Documentation::none(),
    }
}

pub fn variant(constant: &Constant) -> EnumVariant {
    let value = match &constant.value {
        Literal::Path { name, .. } => Literal::Expr(name.clone()),
        other => other.clone(),
    };
    EnumVariant {
        name: constant.export_name.clone(),
        export_name: constant.export_name.clone(),
        discriminant: Some(value),
        body: VariantBody::Empty(AnnotationSet::new()),
        cfg: None,
        documentation: constant.documentation.clone(),
    }
}

fn matches(constant: &Constant, patterns: &[&str]) -> bool {
    let name = &constant.export_name;
    patterns.iter().any(|text| name == text || text.ends_with('_') && name.starts_with(text))
}

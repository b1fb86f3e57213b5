//! `uvite check`.

use std::ffi::{CStr, OsStr, c_int};
use std::io::Write;

use uvite_inspect::{Binary, Libraries, Node, as_path};

use crate::Failure;
use crate::program::{Program, Verdict};

pub fn check(libraries: &Libraries, name: &OsStr) -> Result<c_int, Failure> {
    let program = Program::find(name)?;
    let mut text = String::new();
    for pair in program.files.windows(2) {
        text += &format!("{:?} is a script run by {:?}.\n", as_path(&pair[0]), as_path(&pair[1]));
    }
    let (finding, status) = match program.judge(&libraries.libuv) {
        Verdict::Linked(user) if *user == *program.executable() => {
            ("links libuv dynamically.".into(), 0)
        }
        Verdict::Linked(user) => {
            (format!("links libuv dynamically, through {:?}.", as_path(&user)), 0)
        }
        Verdict::Node(node) => examine(&node, &libraries.libuv)?,
        Verdict::NoLibuv => {
            ("does not link libuv. Only what it loads or starts can run on uvite.".into(), 1)
        }
        Verdict::Refused { reason, .. } => (format!("cannot run on uvite: {reason}."), 1),
    };
    text += &format!("{:?} {finding}\n", as_path(program.executable()));
    if status == 0 {
        text += "uvite can take libuv's place.\n";
    }
    let mut out = std::io::stdout();
    out.write_all(text.as_bytes())
        .and_then(|()| out.flush())
        .map_err(|error| format!("cannot print: {error}"))?;
    Ok(status)
}

fn examine(program: &Binary, libuv: &CStr) -> Result<(String, c_int), Failure> {
    let ours = Binary::open(libuv)
        .map_err(|error| format!("cannot read {:?}: {error}", as_path(libuv)))?;
    Ok(match Node::examine(program, &ours) {
        Ok(Node { major_version, functions }) => {
            let count = functions.len();
            (
                format!(
                    "is Node.js {major_version} with libuv built in. All {count} functions can be redirected."
                ),
                0,
            )
        }
        Err(obstacle) => (format!("cannot run on uvite: it {obstacle}."), 1),
    })
}

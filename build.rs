//! Sets how the library is linked and, with the `headers` feature, generates the C headers.

#[cfg(feature = "headers")]
#[path = "build/mod.rs"]
mod headers;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libuv.so.1");
    // Calls to our own exports stay ours, even beside another libuv.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");

    #[cfg(feature = "headers")]
    if let Err(error) = headers::generate() {
        println!("cargo::error=cannot generate the headers: {error}");
    }
}

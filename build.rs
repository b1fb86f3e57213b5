fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libuv.so.1");
    // Calls to our own exports stay ours, even beside another libuv.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
}

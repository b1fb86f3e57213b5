//! What a program's processes tell the witness, the process that speaks up if none of them used uvite.

/// Holds the name of the witness's abstract socket: the program's process id, a dash and a nonce.
pub const VARIABLE: &str = "UVITE_WITNESS";

/// A loop ran on uvite, or the user has been told why not.
pub const SETTLED: u8 = b's';

/// The program is about to end, and waits for the witness to finish first.
pub const ENDING: u8 = b'e';

//! Keeping the usual path through the code in one piece.

use std::hint::cold_path;

/// `condition`, with the code that depends on its being true laid out of the way.
#[inline(always)]
pub fn seldom(condition: bool) -> bool {
    if condition {
        cold_path();
        return true;
    }
    false
}

/// As `seldom`, for a value that is mostly absent.
#[inline(always)]
pub fn seldom_some<T>(value: Option<T>) -> Option<T> {
    if seldom(value.is_some()) { value } else { None }
}

//! A hash that is stored, and so must be the same in every release.

/// The 64-bit FNV-1a hash of `bytes`. It is no defence against someone who wants a collision.
pub(crate) fn of(bytes: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for &byte in bytes {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    hash
}

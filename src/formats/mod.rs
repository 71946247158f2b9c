//! Readers for other programs' files: bytes in, plain values in the user's coordinates out.

mod decode;
mod source;

pub(crate) use source::Source;

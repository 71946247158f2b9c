//! The bytes of a message. Numbers are little-endian, as on every platform that we build for.

use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};

/// A tag, and the size of the body.
pub(super) const HEADER_BYTES: usize = 8;

#[derive(Default)]
pub(super) struct Request(Vec<u8>);

impl Request {
    /// The whole message, with the body that `write` makes.
    pub fn encode(&mut self, tag: &[u8; 4], write: impl FnOnce(&mut Self)) -> &[u8] {
        self.0.clear();
        self.put([*tag, [0; 4]]);
        write(self);
        let size = (self.0.len() - HEADER_BYTES) as u32;
        self.0[4..HEADER_BYTES].copy_from_slice(bytes_of(&size));
        &self.0
    }

    #[inline]
    pub fn put<T: Pod>(&mut self, value: T) {
        self.0.extend_from_slice(bytes_of(&value));
    }

    pub fn list<T: Pod>(&mut self, items: impl IntoIterator<Item = T>) {
        let start = self.0.len();
        self.put(0_u32);
        items.into_iter().for_each(|item| self.put(item));
        let count = ((self.0.len() - start - 4) / size_of::<T>()) as u32;
        self.0[start..start + 4].copy_from_slice(bytes_of(&count));
    }

    pub fn slice<T: Pod>(&mut self, items: &[T]) {
        self.put(items.len() as u32);
        self.0.extend_from_slice(cast_slice(items));
    }
}

/// What is wrong with a reply, as in "it ends too soon".
pub(super) struct Malformed(pub String);

/// What is left of a reply's body.
pub(super) struct Reply<'a>(pub &'a [u8]);

impl<'a> Reply<'a> {
    pub fn get<T: Pod>(&mut self) -> Result<T, Malformed> {
        self.take(size_of::<T>()).map(pod_read_unaligned)
    }

    pub fn list<T: Pod>(&mut self) -> Result<impl Iterator<Item = T> + use<'a, T>, Malformed> {
        let bytes = (self.get::<u32>()? as usize).saturating_mul(size_of::<T>());
        Ok(self.take(bytes)?.chunks_exact(size_of::<T>()).map(pod_read_unaligned))
    }

    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        let bytes = self.get::<u32>()? as usize;
        str::from_utf8(self.take(bytes)?).map_err(|_| Malformed("a name is not UTF-8".into()))
    }

    /// A list of items that differ in size.
    pub fn each<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        (0..self.get::<u32>()?).map(|_| read(self)).collect()
    }

    /// Calls `count` with each counter's name and amount.
    pub fn counts(&mut self, mut count: impl FnMut(&str, u64)) -> Result<(), Malformed> {
        self.each(|reply| reply.text().and_then(|name| reply.get().map(|it| count(name, it))))?;
        Ok(())
    }

    fn take(&mut self, bytes: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..bytes).ok_or_else(|| Malformed("it ends too soon".into()))
    }
}

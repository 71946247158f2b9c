//! Which routes are free, and how many.

/// A bit for each route, so that it stays in cache beside the index.
#[derive(Default)]
pub(super) struct FreeSet {
    words: Vec<u64>,
    len: usize,
}

impl FreeSet {
    pub fn new(free: &[bool]) -> Self {
        let mut set = Self { words: vec![0; free.len().div_ceil(64)], len: 0 };
        (0..free.len()).filter(|&route| free[route]).for_each(|route| set.insert(route));
        set
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, route: usize) -> bool {
        self.words[route / 64] & 1 << (route % 64) != 0
    }

    #[inline]
    pub fn insert(&mut self, route: usize) {
        self.len += usize::from(!self.contains(route));
        self.words[route / 64] |= 1 << (route % 64);
    }

    #[inline]
    pub fn remove(&mut self, route: usize) {
        self.len -= usize::from(self.contains(route));
        self.words[route / 64] &= !(1 << (route % 64));
    }
}

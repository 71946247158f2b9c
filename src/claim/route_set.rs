//! A set of routes.

/// A bit for each route, so that it stays in cache beside the index.
#[derive(Clone, Default)]
pub(super) struct RouteSet {
    words: Vec<u64>,
    len: usize,
}

impl RouteSet {
    pub fn new(members: &[bool]) -> Self {
        let word = |bits: &[bool]| bits.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit));
        let words: Vec<u64> = members.chunks(64).map(word).collect();
        Self { len: words.iter().map(|word| word.count_ones() as usize).sum(), words }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, route: usize) -> bool {
        self.words[route / 64] & 1 << (route % 64) != 0
    }

    /// Says whether the route is new to the set.
    #[inline]
    pub fn insert(&mut self, route: usize) -> bool {
        let is_new = !self.contains(route);
        self.len += usize::from(is_new);
        self.words[route / 64] |= 1 << (route % 64);
        is_new
    }

    /// Says whether the route was in the set.
    #[inline]
    pub fn remove(&mut self, route: usize) -> bool {
        let was_in = self.contains(route);
        self.len -= usize::from(was_in);
        self.words[route / 64] &= !(1 << (route % 64));
        was_in
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        members(self.words.iter().copied())
    }

    /// The routes that are in this set and not in `other`.
    pub fn without(&self, other: &Self) -> impl Iterator<Item = usize> {
        members(self.words.iter().zip(&other.words).map(|(own, other)| own & !other))
    }
}

#[inline]
fn members(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros())?;
            word &= word - 1;
            Some(index * 64 + bit as usize)
        })
    })
}

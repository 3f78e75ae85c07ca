//! A map from the keys of one template.

use rustc_hash::FxHashMap;

/// A number for each key, zero unless set. Where the possible keys are few, it is a plain table.
#[derive(Clone, Debug)]
pub enum KeyMap {
    /// Indexed by the key.
    Table(Vec<u32>),
    /// For keys spread thinly.
    Hashed(FxHashMap<u64, u32>),
}

impl KeyMap {
    /// An empty map for keys below `range`, which will be used about `uses` times.
    pub fn new(range: u64, uses: usize) -> KeyMap {
        match range <= (8 * uses as u64).min(1 << 20) {
            true => KeyMap::Table(vec![0; range as usize]),
            false => KeyMap::Hashed(FxHashMap::default()),
        }
    }

    /// The number of a key.
    #[inline]
    pub fn get(&self, key: u64) -> u32 {
        match self {
            KeyMap::Table(table) => table[key as usize],
            KeyMap::Hashed(map) => map.get(&key).copied().unwrap_or(0),
        }
    }

    /// The number of a key, to be changed.
    #[inline]
    pub fn entry(&mut self, key: u64) -> &mut u32 {
        match self {
            KeyMap::Table(table) => &mut table[key as usize],
            KeyMap::Hashed(map) => map.entry(key).or_default(),
        }
    }
}

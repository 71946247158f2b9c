//! A tile layer's data, decoded only on request.

use std::io::{self, Read};
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use flate2::read::{GzDecoder, ZlibDecoder};
use glam::DVec2;
use ruzstd::decoding::StreamingDecoder;

use crate::model::InputError;

/// A global tile id: a tile's number among those of all the map's tilesets, and four flags.
#[derive(Clone, Copy, Default)]
pub(super) struct Gid(u32);

impl Gid {
    /// Some exporters write a flipped tile as a negative number.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)).ok().map(Self)
    }

    /// 0 is no tile.
    pub fn number(self) -> u32 {
        self.0 & 0x0fff_ffff
    }

    /// -1 on each axis that is flipped, and else 1.
    pub fn flips(self) -> DVec2 {
        let sign = |bit: u32| if self.0 >> bit & 1 == 1 { -1.0 } else { 1.0 };
        DVec2::new(sign(31), sign(30))
    }

    /// Whether x and y change places, before the flips.
    pub fn is_transposed(self) -> bool {
        self.0 >> 29 & 1 == 1
    }
}

/// A rectangle of tiles: a whole layer, or a part of an infinite one.
pub(super) struct Chunk {
    /// In tiles, as is `size`.
    pub origin: DVec2,
    pub size: DVec2,
    /// `csv`, which also stands for XML elements and JSON arrays, or `base64`.
    pub encoding: String,
    pub compression: String,
    pub data: String,
    /// Its bytes in the file.
    pub span: Range<usize>,
}

impl Chunk {
    /// Its tiles, row after row. Decompression stops as soon as there are too many.
    pub fn decode(&self, width: usize, height: usize) -> Result<Vec<Gid>, InputError> {
        let count = width * height;
        let tiles = match self.encoding.to_lowercase().as_str() {
            "csv" => self.listed(count + 1),
            "base64" => self.packed(count + 1),
            other => Err(format!("has the unknown encoding `{other}`")),
        };
        let tiles = tiles.and_then(|tiles| match tiles.len() {
            found if found < count => {
                Err(format!("ends after {found} of {width} by {height} tiles"))
            }
            found if found > count => Err(format!("has more than {width} by {height} tiles")),
            _ => Ok(tiles),
        });
        tiles.map_err(|complaint| {
            InputError::new(format!("the tile data {complaint}"))
                .with_help("save the map again from Tiled")
        })
    }

    fn listed(&self, most: usize) -> Result<Vec<Gid>, String> {
        let parse = |item: &str| {
            let shown = || &item[..item.floor_char_boundary(40)];
            Gid::parse(item).ok_or_else(|| format!("has `{}` where a tile belongs", shown()))
        };
        // A row may lack the comma at its end, and the last row may have one.
        let rows = self.data.lines().map(str::trim).filter(|row| !row.is_empty());
        rows.flat_map(|row| row.split_terminator(',')).take(most).map(parse).collect()
    }

    fn packed(&self, most: usize) -> Result<Vec<Gid>, String> {
        let letters = String::from_iter(self.data.split_ascii_whitespace());
        let packed = STANDARD_PAD_INDIFFERENT.decode(letters).map_err(|_| "is not valid Base64")?;
        let compression = self.compression.to_lowercase();
        let reader: io::Result<Box<dyn Read>> = match compression.as_str() {
            "" => Ok(Box::new(&packed[..])),
            "zlib" => Ok(Box::new(ZlibDecoder::new(&packed[..]))),
            "gzip" => Ok(Box::new(GzDecoder::new(&packed[..]))),
            "zstd" => match StreamingDecoder::new(&packed[..]) {
                Ok(decoder) => Ok(Box::new(decoder)),
                Err(error) => Err(io::Error::other(error)),
            },
            other => return Err(format!("has the unknown compression `{other}`")),
        };
        let mut bytes = Vec::new();
        let read = reader.and_then(|reader| reader.take(4 * most as u64).read_to_end(&mut bytes));
        read.map_err(|_| format!("is not valid {compression}"))?;
        match bytes.as_chunks() {
            (tiles, []) => Ok(tiles.iter().map(|&tile| Gid(u32::from_le_bytes(tile))).collect()),
            _ => Err("ends in the middle of a tile".into()),
        }
    }
}

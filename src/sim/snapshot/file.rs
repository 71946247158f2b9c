//! A snapshot as a file: [`MAGIC`]; the version (u32), the body's length (u64) and the body's XXH3
//! hash (u64), all little-endian; then the body.

use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::formats::AtomicFile;
use crate::model::{Error, InputError};

const MAGIC: &[u8] = b"waybench snapshot\n";
/// Version 2 is version 1 followed by sections.
const LATEST: u32 = 2;

pub(super) fn header(has_sections: bool, length: u64, hash: u64) -> Vec<u8> {
    let version = if has_sections { LATEST } else { 1 };
    [MAGIC, &version.to_le_bytes(), &length.to_le_bytes(), &hash.to_le_bytes()].concat()
}

/// Opens the file that a snapshot will be written to, so that a bad path is found before the run.
pub(crate) fn create_snapshot_file(path: &Path) -> Result<AtomicFile, Error> {
    let is_taken = path.metadata().is_ok_and(|file| !file.is_file() || file.len() > 0);
    if is_taken && read_magic(path).is_none() {
        let cause = "this is there already, and is not a snapshot";
        return Err(InputError::about(path, cause, "save under another name").into());
    }
    AtomicFile::create(path)
}

/// The open file and the bytes read so far, if it begins with the magic or with a part of it.
fn read_magic(path: &Path) -> Option<(std::fs::File, Vec<u8>)> {
    let mut file = std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut start = Vec::new();
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut start).ok()?;
    MAGIC.starts_with(&start).then_some((file, start))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, InputError> {
    let unreadable =
        |error: io::Error| InputError::new(format!("cannot read the snapshot: {error}"));
    path.metadata().map_err(|error| unreadable(error).with_help("check the path"))?;
    let (mut file, mut bytes) = read_magic(path).ok_or_else(|| {
        InputError::new("this is not a snapshot")
            .with_help("make one with `waybench run --save FILE`")
    })?;
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// The body, if its length and hash match the header.
pub(super) fn body(bytes: &[u8]) -> Result<&[u8], InputError> {
    let cut_off = |of: String| {
        InputError::new(format!("the snapshot is cut off after {} bytes{of}", bytes.len()))
            .with_help("copy it again, or save a new one")
    };
    let header = || {
        let (version, rest) = bytes.get(MAGIC.len()..)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (hash, body) = rest.split_first_chunk()?;
        let [length, hash] = [*length, *hash].map(u64::from_le_bytes);
        Some((u32::from_le_bytes(*version), length, hash, body))
    };
    let (version, length, hash, body) = header().ok_or_else(|| cut_off(String::new()))?;
    if !(1..=LATEST).contains(&version) {
        let error = InputError::new(format!(
            "the snapshot says that it is format {version}, and waybench reads 1 to {LATEST}"
        ));
        return Err(error.with_help("upgrade waybench; if it is the latest, the file is damaged"));
    }
    match (body.len() as u64, xxh3_64(body) == hash) {
        (found, true) if found == length => Ok(body),
        (found, false) if found < length => Err(cut_off(format!(", {} short", length - found))),
        _ => Err(damaged("its checksum is wrong")),
    }
}

pub(super) fn damaged(how: &str) -> InputError {
    InputError::new(format!("the snapshot is damaged: {how}"))
        .with_help("copy it again, or save a new one")
}

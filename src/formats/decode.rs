//! Bytes in any usual encoding, streamed as UTF-8.

use std::io::{self, BufRead, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::model::InputError;

const CHUNK_BYTES: u64 = 64 << 10;

/// A file's text. UTF-8 passes through unchecked, for the reader to validate.
pub(super) struct Decoded {
    bytes: Box<dyn Read + Send>,
    /// False while the text is all ASCII. The encoding is chosen late, as a pipe cannot be rewound.
    has_decoder: bool,
    chunk: Cursor<Vec<u8>>,
    ends_in_nul: bool,
    bytes_read: u64,
    limit: u64,
}

impl Decoded {
    pub fn new(bytes: Box<dyn Read + Send>, limit: u64) -> Self {
        let (has_decoder, chunk, ends_in_nul, bytes_read) = Default::default();
        Self { bytes, has_decoder, chunk, ends_in_nul, bytes_read, limit }
    }

    fn next_chunk(&mut self) -> io::Result<Vec<u8>> {
        let mut chunk = Vec::new();
        self.bytes.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        if !self.has_decoder && (!chunk.is_ascii() || chunk.contains(&0)) {
            self.bytes.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder
                .encoding(encoding(&chunk))
                .bom_override(true)
                .strip_bom(true)
                .utf8_passthru(true);
            let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
            self.bytes = Box::new(decoder.build(Cursor::new(chunk).chain(rest)));
            self.has_decoder = true;
            return self.next_chunk();
        }
        self.bytes_read += chunk.len() as u64;
        if self.bytes_read > self.limit {
            return Err(io::Error::other(too_large(self.limit)));
        }
        Ok(chunk)
    }
}

/// `None` for UTF-8.
fn encoding(sample: &[u8]) -> Option<&'static Encoding> {
    // The detector does not recognise UTF-16 without a byte order mark.
    match sample {
        [1..=127, 0, 1..=127, 0, ..] => return Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => return Some(UTF_16BE),
        _ => {}
    }
    // The hint is a top-level domain. A Western one makes Windows-1252 win close calls.
    let guess = |detector: &EncodingDetector| detector.guess(Some(b"fr"), Utf8Detection::Allow);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in sample.split_inclusive(|&byte| byte == b'\n') {
        if detector.feed(line, false) && guess(&detector) == UTF_8 && line.ends_with(b"\n") {
            return None;
        }
    }
    detector.feed(&[], sample.len() < 2 * CHUNK_BYTES as usize);
    Some(guess(&detector)).filter(|&encoding| encoding != UTF_8)
}

impl BufRead for Decoded {
    /// Returns the text before a NUL first and the error next, so the reader knows the line.
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.chunk.fill_buf()?.is_empty() && !self.ends_in_nul {
            let mut chunk = self.next_chunk()?;
            let nul = chunk.iter().position(|&byte| byte == 0);
            chunk.truncate(nul.unwrap_or(chunk.len()));
            (self.chunk, self.ends_in_nul) = (Cursor::new(chunk), nul.is_some());
        }
        if self.chunk.fill_buf()?.is_empty() && self.ends_in_nul {
            let error = InputError::new("the file holds binary data, not text");
            let help = "unpack an archive first, and save a workbook as CSV";
            return Err(io::Error::other(error.with_help(help)));
        }
        self.chunk.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.chunk.consume(count);
    }
}

impl Read for Decoded {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

pub(super) fn not_utf_8() -> InputError {
    InputError::new("the text stops being valid UTF-8")
        .with_help("the file is cut off or mixes encodings: save it again as UTF-8")
}

pub(super) fn too_large(limit: u64) -> InputError {
    InputError::new(format!("the file is larger than the limit of {} MiB", limit >> 20))
        .with_help("check that it is the right file; a pipe has a lower limit than a file on disk")
}

/// The [`InputError`] inside a failed read, or else one that describes the failure.
pub(super) fn read_error(error: &io::Error) -> InputError {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<InputError>());
    inner.cloned().unwrap_or_else(|| {
        InputError::new(format!("the file cannot be read: {error}"))
            .with_help("check its permissions, and that no other program has locked it")
    })
}

/// How many lines end in `text`, by LF, CR LF or CR.
pub(super) fn count_line_ends(text: &[u8]) -> usize {
    let ends_line = |at: usize| match text[at] {
        b'\r' => text.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    (0..text.len()).filter(|&at| ends_line(at)).count()
}

/// Reads `text` to its end. A failure names the line that was reached.
pub(super) fn read_all(mut text: impl Read) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    match text.read_to_end(&mut bytes) {
        Ok(_) => Ok(bytes),
        Err(error) => Err(read_error(&error).on_line(count_line_ends(&bytes) + 1)),
    }
}

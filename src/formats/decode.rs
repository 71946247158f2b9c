//! Bytes in any usual encoding, streamed as UTF-8.

use std::io::{self, BufRead, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::model::InputError;

const CHUNK_BYTES: u64 = 64 << 10;

/// A file's text. Its errors wrap an [`InputError`], and come after the good text before them.
pub(super) struct Decoded {
    bytes: Box<dyn Read + Send>,
    /// `None` while all has been ASCII, which UTF-8 and Windows-1252 spell alike.
    decoder: Option<Decoder>,
    bytes_read: u64,
    limit: u64,
    text: String,
    served: usize,
    /// What follows `text`, once it is known that no more text does.
    end: Option<Result<(), InputError>>,
}

impl Decoded {
    pub fn new(bytes: Box<dyn Read + Send>, limit: u64) -> Self {
        let text = String::new();
        Self { bytes, decoder: None, bytes_read: 0, limit, text, served: 0, end: None }
    }

    /// Appends a chunk, and says whether it was the last.
    fn read_chunk(&mut self, chunk: &mut Vec<u8>) -> io::Result<bool> {
        let count = self.bytes.by_ref().take(CHUNK_BYTES).read_to_end(chunk)? as u64;
        self.bytes_read += count;
        if self.bytes_read > self.limit {
            return Err(io::Error::other(too_large(self.limit)));
        }
        Ok(count < CHUNK_BYTES)
    }

    fn decode_chunk(&mut self) -> io::Result<()> {
        let first = self.bytes_read == 0;
        let mut chunk = Vec::new();
        let mut last = self.read_chunk(&mut chunk)?;
        if first {
            self.decoder = marked_encoding(&chunk).map(Encoding::new_decoder_with_bom_removal);
        }
        if self.decoder.is_none() && !chunk.is_ascii() {
            // Look further, or a letter at the chunk's very end could pass for cut-off UTF-8.
            last = last || self.read_chunk(&mut chunk)?;
            self.decoder = Some(guess_encoding(&chunk, last).new_decoder_without_bom_handling());
        }

        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        self.served = 0;
        self.text.clear();
        self.text.reserve(3 * chunk.len() + 16);
        let (result, _) =
            decoder.decode_to_string_without_replacement(&chunk, &mut self.text, last);
        self.end = if let Some(nul) = self.text.find('\0') {
            self.text.truncate(nul);
            Some(Err(InputError::new("the file holds binary data, not text")
                .with_help("unpack an archive first, and save a workbook as CSV")))
        } else if result != DecoderResult::InputEmpty {
            let cause = format!("the text stops being valid {}", decoder.encoding().name());
            Some(Err(InputError::new(cause)
                .with_help("the file is cut off or mixes encodings: save it again as UTF-8")))
        } else {
            last.then_some(Ok(()))
        };
        Ok(())
    }
}

impl BufRead for Decoded {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.served == self.text.len() {
            match &self.end {
                None => self.decode_chunk()?,
                Some(Ok(())) => break,
                Some(Err(error)) => return Err(io::Error::other(error.clone())),
            }
        }
        Ok(&self.text.as_bytes()[self.served..])
    }

    fn consume(&mut self, count: usize) {
        self.served += count;
    }
}

impl Read for Decoded {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

/// The encoding that a byte order mark gives, or the zero bytes of UTF-16 without one.
fn marked_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(start).map(|(encoding, _)| encoding),
    }
}

fn guess_encoding(sample: &[u8], is_whole: bool) -> &'static Encoding {
    // Windows-1252 is hardly ever valid UTF-8, so a good letter before a bad one shows a mixture.
    let has_utf_8 = |length: usize| !sample[..length].is_ascii();
    match str::from_utf8(sample) {
        Err(error) if has_utf_8(error.valid_up_to()) => UTF_8,
        Err(error) if is_whole || error.error_len().is_some() => WINDOWS_1252,
        _ => UTF_8,
    }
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

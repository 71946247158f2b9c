use super::{TempFolder, assert_refused, read, utf16};
use crate::formats::Source;
use crate::formats::decode::{Decoded, read_all};
use crate::formats::memory::check_memory;

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    for bytes in [
        "café €\nb\n".into(),
        "\u{feff}café €\r\nb\r".into(),
        b"caf\xe9 \x80\rb\r\n".to_vec(),
        utf16("\u{feff}café €\r\nb\n", u16::to_le_bytes),
        utf16("\u{feff}café €\nb\n", u16::to_be_bytes),
        utf16("café €\nb\n", u16::to_le_bytes),
        utf16("café €\nb\n", u16::to_be_bytes),
    ] {
        assert_eq!(read(&bytes, Source::text).unwrap(), "café €\nb\n");
    }
}

#[test]
fn other_code_pages_are_detected() {
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1252, "name\nniño\nîle\ncrème\n90°"),
        (encoding_rs::WINDOWS_1251, "name\nворота\nбашня\nплощадь"),
        (encoding_rs::SHIFT_JIS, "name\n見張り台\n城門のそば"),
    ] {
        assert_eq!(read(encoding.encode(text).0, Source::text).unwrap(), text);
    }
}

#[test]
fn the_first_accent_may_come_anywhere() {
    for length in (65_533..65_538).chain(131_070..131_073) {
        let ascii = "a".repeat(length);
        for accent in ["é".as_bytes(), b"\xe9"] {
            let text = read([ascii.as_bytes(), accent, b"z"].concat(), Source::text).unwrap();
            assert_eq!(&text[length..], "éz");
        }
    }
}

#[test]
fn anything_but_a_text_file_is_refused() {
    let folder = TempFolder::new();
    assert_refused(Source::disk(folder.0.path()).text(), None, "a folder");
    assert_refused(folder.file("a", "").sibling("b").text(), None, "no such file");
    assert_refused(read(b"PK\x03\x04\x14\0\0", Source::text), Some(1), "binary");
    assert_refused(read(b"\xef\xbb\xbfa\nb\xe9c", Source::text), Some(2), "valid UTF-8");
    assert_refused(read(b"\xc3\xa9\nb\xe9c", Source::text), Some(2), "mixes encodings");
}

#[test]
fn size_is_limited_even_where_it_is_not_known_beforehand() {
    assert_refused(read("abcd", |source| source.open(Some(3)).map(drop)), None, "larger than");
    let endless = Decoded::new(Box::new(std::io::repeat(b'a')), 1 << 20);
    assert!(read_all(endless).unwrap_err().cause().contains("limit of 1 MiB"));
}

#[test]
fn siblings_are_relative_to_the_folder() {
    let folder = TempFolder::new();
    let (map, other) = (folder.file("maps/Town.TMX", ""), folder.file("parts/a.tx", "found"));
    assert_eq!((map.stem(), map.extension()), ("Town".into(), "tmx".into()));
    assert_eq!(map.sibling("..\\parts\\a.tx").text().unwrap(), "found");
    assert_eq!(map.sibling(&other.name()).text().unwrap(), "found");

    let built_in = Source::embedded("town.toml", &[("town.toml", ""), ("town.tmx", "map")]);
    assert_eq!(built_in.sibling("./town.tmx").text().unwrap(), "map");
    assert_refused(built_in.sibling("towns.tmx").text(), None, "did you mean `town.tmx`");
}

#[test]
fn a_need_beyond_the_free_memory_is_refused() {
    let error = check_memory("it", 1 << 50, 0).unwrap_err();
    let free: f64 = error.cause().rsplit(' ').nth(3).unwrap().parse().unwrap();
    assert!(free > 0.0 && free < 1e5, "{error}");
}

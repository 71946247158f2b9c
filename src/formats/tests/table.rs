use super::{assert_refused, read, utf16};
use crate::formats::{Column, Quantity, Table, guard_text};
use crate::model::InputError;

/// Each row's line, name and x.
fn rows(content: impl AsRef<[u8]>) -> Result<Vec<(usize, String, f64)>, InputError> {
    read(content, |source| {
        let x = Column::required("x").or(&["pos_x", "easting"]).measuring(Quantity::Length);
        let (mut table, [name, x]) = Table::stream(source, [Column::required("name"), x])?;
        let mut rows = Vec::new();
        while let Some(row) = table.next_row()? {
            rows.push((row.line(), row.text(name).to_owned(), row.number(x)?));
        }
        Ok(rows)
    })
}

#[test]
fn untidy_files_read_like_the_clean_one() {
    let texts = [
        "name,x\né,-1.5\nb,1200\n",
        "\u{feff}name,x\r\né,-1.5\r\nb,1200",
        "name\tx\ré\t-1,5\rb\t1200\r",
        "name;x\né;-1,5\nb;1 200,0\n",
        "name;x\né;−1,5\nb;1.200,00\n",
        "name|x\né|-1.5\nb|1.2e3\n",
        "sep=;\nname;x\né;-1.5\nb;1200\n",
        "sep=:\nname:x\né:-1.5\nb:1200\n",
        "name,x\né,\"-1,5\"\nb,\"1,200.0\"\n",
        "X (m),Notes,NAME\n-1.5,\"two,\nlines\",é\n1200,,b\n",
        "# name, x_m\né, -1.5\n\"b\" , \"1200\"\n",
        "# name, x, in metres\n# more\nx,name\n-1.5,é\n1200,b\n",
        "\"Posts, 2024\nExported,today\n\n,name,PosX,\n,é,-1.5,\n,,,\n  \n,b,1200,,\n,,,\n",
        "name,x\né,-1.5\n# a,\"comment\n#another\n\u{feff}name,x\nb,1200\n",
        "name,x_cm\né,-150\nb,120000\n",
        "name,x\n,[mm]\né,-1500\nb,1200000\n",
        "name,x\ntext,-\né,-1.5\nb,1200\n",
        "```csv\nname,x\né,-1.5\nb,1200\n```\n",
        "x,name\n-1.5,é\n1200,b\nTotal:,2\nAverage,\n",
        "name,x (world),x (m/s)\né,-1.5,0\nb,1200,0\n",
        "name,pos_x,x\né,0,-1.5\nb,0,1200\n",
    ];
    let encoded = [b"name,x\n\xe9,-1.5\nb,1200".to_vec(), utf16(texts[1], u16::to_le_bytes)];
    for bytes in texts.map(Vec::from).into_iter().chain(encoded) {
        let shown = String::from_utf8_lossy(&bytes);
        let rows = rows(&bytes).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
        let values: Vec<_> = rows.iter().map(|(_, name, x)| (name.as_str(), *x)).collect();
        assert_eq!(values, [("é", -1.5), ("b", 1200.0)], "{shown:?}");
    }
}

#[test]
fn lines_are_counted_whatever_ends_them() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "Title\n\nname,x\na,1\n\n\n\"b\nb\",2\n# note\nc,3".replace('\n', end);
        let lines: Vec<_> = rows(text).unwrap().iter().map(|row| row.0).collect();
        assert_eq!(lines, [4, 7, 10], "{end:?}");
    }
}

#[test]
fn a_long_file_is_read_past_its_head() {
    let body: String = (0..40_000).map(|row| format!("é{row};{row},5\r\n")).collect();
    let rows = rows(format!("name;x\r\n{body}")).unwrap();
    let expected = (0..40_000).map(|row| (row + 2, format!("é{row}"), row as f64 + 0.5));
    assert!(rows.into_iter().eq(expected));
}

#[test]
fn the_file_decides_what_a_separator_before_three_digits_means() {
    assert_eq!(rows("name;x\na;1,234").unwrap()[0].2, 1.234);
    assert_eq!(rows("name;x\na;1.234").unwrap()[0].2, 1.234);
    assert_eq!(rows("name\tx\na\t1,234\nb\t0,5").unwrap()[0].2, 1.234);
    assert_eq!(rows("name;x\na;1.234\nb;2.000,5").unwrap()[0].2, 1234.0);
    assert_eq!(rows("name\tx\na\t1,234\nb\t2,000.5").unwrap()[0].2, 1234.0);
    assert_eq!(rows("name,x\n\"0,5\",1.234").unwrap()[0].2, 1.234);
    for text in [
        "name;x\na;1.200\nb;850",
        "name\tx\na\t1,234",
        "name;x\na;1.234\nb;0,5",
        "name;x\na;1,234\nb;0.5",
    ] {
        assert_refused(rows(text), Some(2), "fraction or a number of thousands");
    }
}

#[test]
fn a_total_is_never_taken_for_data_nor_data_for_a_total() {
    assert_refused(rows("name,x\na,1\nb,2\nTotal,3\n,\n"), Some(4), "a spreadsheet's total");
    assert_eq!(rows("name,x\n1,1\n2,2\nTotal,3").unwrap().len(), 2);
    assert_eq!(rows("name,x\nTotal,1\nb,2").unwrap().len(), 2);
    assert_eq!(rows("name,x\nTotal,1\nb,2\nTotal,3").unwrap().len(), 3);
}

#[test]
fn errors_name_their_line_and_cause() {
    assert_refused(rows("name,x_cm\n,mm\na,1"), Some(2), "`x_cm` cannot be in `mm`");
    assert_refused(rows(" \n"), None, "empty");
    assert_refused(rows("a,1\nb,2"), Some(1), "no header row");
    assert_refused(rows("Title\nname;east\na;1"), Some(2), "no `x` column among `name`, `east`");
    assert_refused(rows("name,pos_x,easting\n"), Some(1), "could both be `x`");
    assert_refused(rows("name,x\na,1,5"), Some(2), "3 cells");
    assert_refused(rows("name,x\na,1\nb"), Some(3), "has no `x`");
    assert_refused(rows("name,x\na,NaN"), Some(2), "not a finite number");
    assert_refused(rows("name,x\na,1e999"), Some(2), "not a finite number");
    assert_refused(rows("name,x_km\na,1e308"), Some(2), "too large");
    assert_refused(rows("name,x\na,1 2"), Some(2), "`1 2` in column `x` is not a number");
    assert_refused(rows("x,name\n#N/A,a"), Some(2), "not a number");
    assert_refused(rows("x,name\n1,\"a\n2,b\n"), Some(2), "never closed");
    assert_refused(rows(format!("x,name\n1,\"{}", "a\n".repeat(600_000))), Some(2), "longer than");
}

#[test]
fn guarded_text_reads_back_unchanged() {
    assert_eq!([guard_text("=1"), guard_text("'-a"), guard_text("'a")], ["'=1", "''-a", "'a"]);
    for name in ["=1+1", "+a", "-a", "@a", "\ta", "\r", "'=a", "''@", "'a", "'", "#1", "\"a\""] {
        let mut writer = csv::Writer::from_writer(b"name,x\n".to_vec());
        writer.write_record([&guard_text(name), "1"]).unwrap();
        assert_eq!(rows(writer.into_inner().unwrap()).unwrap()[0].1, name);
    }
}

#[test]
fn counts_are_exact_and_flags_are_strict() {
    let cell = |text: &str| {
        read(format!("a;b\n0;{text}"), |source| {
            let (mut table, [_, b]) =
                Table::open(source, ["a", "b"].map(Column::required)).unwrap();
            let row = table.next_row().unwrap().unwrap();
            (row.count(b).ok(), row.flag(b).ok())
        })
    };
    assert_eq!(cell("18446744073709551615"), (Some(u64::MAX), None));
    assert_eq!(cell("1,0"), (Some(1), Some(true)));
    assert_eq!(cell("TRUE"), (None, Some(true)));
    assert_eq!(cell(""), (None, Some(false)));
    assert_eq!([cell("-1"), cell("0.5")], [(None, None); 2]);
}

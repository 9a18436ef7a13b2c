//! Delimited text.

use crate::support::{assert_refused, gzip, measurements, open, open_with, read, read_with, shown};
use nnfunc::TableErrorKind::{
    Empty, NotANumber, Ragged, Request, WhetherHeader, WhetherQuotes, WhichDecimal, WhichDelimiter,
    WhichEncoding,
};
use nnfunc::files::{Decimal, Reader};
use nnfunc::{Kind, Omission, Samples, Selection, TableNote};

const NAMED: [&str; 2] = ["a: 1.5 -2.25 0.5", "b: 3 4.5 -1"];
const UNNAMED: [&str; 2] = [": 1.5 -2.25 0.5", ": 3 4.5 -1"];

/// More rows than the layout is judged from.
const MANY: usize = 1200;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|row| line(row) + "\n").collect()
}

#[test]
fn every_dialect_gives_the_same_table() {
    let files = [
        "a,b\n1.5,3\n-2.25,4.5\n0.5,-1",
        "\u{feff}\"a\",\"b\"\r\n\"1.5\",\"3\"\r\n\"-2.25\",\"4.5\"\r\n\"0.5\",\"-1\"\r\n,\r\n",
        "a,b\r1.5,3\r-2.25,4.5\r0.5,-1\r",
        "\"a\", \"b\"\n1.5, 3\n-2.25, 4.5\n0.5, -1\n\u{1a}",
        "a;b\n1,5;3\n-2,25;4,5\n0,5;-1\n",
        "a\tb\n1,5\t3\n-2,25\t4,5\n0,5\t-1\n",
        "a|b\n1.5|3\n-2.25|4.5\n0.5|-1\n",
        "# a b\n  1.5    3\n-2.25\t4.5\n  0.5   -1  # last\n",
        "a b\n1,5 3\n-2,25 4,5\n0,5 -1\n",
        "a\tb\n1.5\t3\n-2.25\t\t4.5\n0.5\t-1\n",
        "a,b\n1.5,3\n\n# see \"notes\n-2.25,4.5\na,b\n0.5,-1\n",
        "a b\n1.5 3\n# see \"notes\n-2.25 4.5\n0.5 -1\n",
    ];
    for file in files {
        let (table, notes) = measurements(file);
        assert_eq!(shown(&table), NAMED, "{file:?}");
        assert_eq!(notes, [""; 0], "{file:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{}", files[5])
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf16), NAMED);
    assert_eq!(
        read([gzip("a,b\n1.5,3\n"), gzip("-2.25,4.5\n0.5,-1\n")].concat()),
        NAMED
    );
    assert_eq!(read("1.5,3\n-2.25,4.5\n0.5,-1\n"), UNNAMED);
}

#[test]
fn what_is_left_out_gets_a_note() {
    let cases = [
        (
            "Run 7\n\na,b\n1.5,3\n-2.25,4.5\n0.5,-1\n",
            "a title of 1 line above the data",
        ),
        (
            "a,b\n[m],[s]\n1.5,3\n-2.25,4.5\n0.5,-1\n",
            "a title of 1 line above the data",
        ),
        (
            "a,b\n1.5,3\n-2.25,4.5\n0.5,-1\nTotal,6.5\n",
            "line 5 of file is a summary",
        ),
        (
            "a,b\n1.5,3\n#9.5,9.5\n-2.25,4.5\n0.5,-1\n",
            "comments were left out of file: 1 row",
        ),
        (
            "c,a,b\n#f00,1.5,3\n#0f0,-2.25,4.5\n#00f,0.5,-1\n",
            "column 1 (c) of file holds text",
        ),
        (
            "c\ta\tb\nroom 1\t1.5\t3\nroom 2\t-2.25\t4.5\nroom 1\t0.5\t-1\n",
            "column 1 (c) of file holds text",
        ),
        (
            "a,c,b,\n1.5,,3,\n-2.25,NA,4.5,\n0.5,,-1,\n",
            "column 2 (c) of file is empty",
        ),
    ];
    for (file, note) in cases {
        let (table, notes) = measurements(file);
        assert_eq!(shown(&table), NAMED, "{file:?}");
        assert!(
            notes.len() == 1 && notes[0].contains(note),
            "{file:?}: {notes:?}"
        );
    }
}

#[test]
fn an_index_is_no_coordinate() {
    let files = [
        ",a,b\n7,1.5,3\n2,-2.25,4.5\n7,0.5,-1\n",
        ",a,b\n0.25,1.5,3\nlast,-2.25,4.5\n0.75,0.5,-1\n",
        "Unnamed: 0,a,b\n7,1.5,3\n2,-2.25,4.5\n7,0.5,-1\n",
        "ID,a,b\n7,1.5,3\n2,-2.25,4.5\n9,0.5,-1\n",
        "n,a,b\n7,1.5,3\n8,-2.25,4.5\n9,0.5,-1\n",
        "\"\",\"a\",\"b\"\n\"7\",1.5,3\n\"7.1\",-2.25,4.5\n\"2\",0.5,-1\n",
        "\"a\" \"b\"\n\"7\" 1.5 3\n\"7.1\" -2.25 4.5\n\"2\" 0.5 -1\n",
        "a\tb\n7\t1.5\t3\n2\t-2.25\t4.5\n9\t0.5\t-1\n",
    ];
    for file in files {
        let selected = Selection::new().one(open(file)).unwrap();
        assert_eq!(shown(&selected.samples[0]), NAMED, "{file:?}");
        let is_noted = matches!(
            selected.notes[..],
            [TableNote::ColumnsLeftOut {
                reason: Omission::Index,
                ..
            }]
        );
        assert!(is_noted, "{file:?}: {:?}", selected.notes);
    }
    assert_eq!(read("\"a\"\n\"3\" 1.5\n\"7\" 2.5\n"), ["a: 1.5 2.5"]);
    let named = Selection::new().columns("id").one(open(files[3])).unwrap();
    assert_eq!(shown(&named.samples[0]), ["ID: 7 2 9"]);
}

#[test]
fn numbers_can_be_names() {
    assert_eq!(
        read("2019,2020\n1.5,3\n2,4.5\n"),
        ["2019: 1.5 2", "2020: 3 4.5"]
    );
    assert_eq!(
        read(",400.5,401.0\n0,1.5,3\n1,2.5,4\n"),
        ["400.5: 1.5 2.5", "401.0: 3 4"]
    );
    let counts = format!(
        "0,1,2\n{}",
        lines(40, |row| format!("{},5,{}", row % 7, row % 3))
    );
    let (table, notes) = measurements(counts);
    assert_eq!((table.row_count(), table.column_name(2)), (40, Some("2")));
    assert_eq!(
        notes,
        ["the numbers in the first row of file were taken as the columns' names"]
    );

    let unclear = ",1.5,2.5,3.5\n0.5,4,2,7\n0.25,1,8,3\n";
    assert_refused(unclear, WhetherHeader, "line 1");
    assert_eq!(
        read_with(&Reader::new().header(true), unclear)[0],
        "1.5: 4 1"
    );
    assert_eq!(
        read_with(&Reader::new().header(false), unclear)[0],
        ": _ 0.5 0.25"
    );
}

#[test]
fn text_alone_has_a_header_unless_its_first_row_recurs() {
    assert_eq!(
        read("a;b\nNew York;x\nLos Angeles;x\n"),
        ["a: 'New York' 'Los Angeles'", "b: 'x' 'x'"]
    );
    assert_eq!(
        read("city\nNew York\nLos Angeles\n"),
        ["city: 'New York' 'Los Angeles'"]
    );
    assert_eq!(
        read("Site 1,x\nSite 2,x\n"),
        [": 'Site 1' 'Site 2'", ": 'x' 'x'"]
    );
    assert_eq!(
        read("a,b,c\nx,y,room 1\nx,z,room 2\n")[2],
        "c: 'room 1' 'room 2'"
    );
    let (table, notes) = measurements("a\nup\ndown\nup\nup\n");
    assert_eq!(table.column_kind(0), Kind::Categorical);
    assert!(notes[0].contains("text was taken as categories"));
    let error = Selection::new()
        .one(open("a\n1.5kg\n2.5kg\n3.5kg\n"))
        .unwrap_err();
    assert_eq!(error.kind(), Empty);
    let asked = Selection::new()
        .columns("a")
        .one(open("a\n1.5kg\n2.5kg\n3.5kg\n"))
        .unwrap();
    assert!(matches!(
        asked.notes[..],
        [TableNote::ManyLabels { labels: 3, .. }]
    ));
    assert_eq!(
        read("Report,\na,b\nup,x\ndown,y\n"),
        ["a: 'up' 'down'", "b: 'x' 'y'"]
    );
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let with_titles = |titles: [&str; 3]| {
        format!(
            "a,b\n1.5,{}\n2.5,{}\n3.5,{}\n",
            titles[0], titles[1], titles[2]
        )
    };
    let unclosed = with_titles(["x", "\"Heroes", "y"]);
    assert_eq!(
        assert_refused(&unclosed, WhetherQuotes, "never closed").line(),
        Some(3)
    );
    assert_eq!(
        read_with(&Reader::new().quotes(false), &unclosed)[1],
        "b: 'x' '\"Heroes' 'y'"
    );

    let paired = with_titles(["\"Heroes", "x", "5 inch\""]);
    assert_refused(&paired, WhetherQuotes, "down to line 4");
    assert_eq!(read_with(&Reader::new().quotes(true), &paired)[0], "a: 1.5");

    let prose = with_titles(["\"one\ntwo, \"\"three\"\"\"", "x", "5\" disc"]);
    assert_eq!(read(prose)[1], "b: 'one\ntwo, \"three\"' 'x' '5\" disc'");
}

#[test]
fn a_decimal_mark_is_never_guessed_against_the_file() {
    for file in [
        "a;b\n2.538;7\n3.001;9\n",
        "a\tb\n2,538\t7\n3,001\t9\n",
        "a\n2.538\n3.001\n",
        "a,b\n\"2,538\",7\n\"3,001\",9\n",
    ] {
        assert_eq!(
            assert_refused(file, WhichDecimal, "two ways").line(),
            Some(2)
        );
    }
    let dots = "a;b\n2.538;7\n3.001;9\n";
    assert_eq!(
        read_with(&Reader::new().decimal(Decimal::Comma), dots)[0],
        "a: 2538 3001"
    );
    assert_eq!(
        read_with(&Reader::new().decimal(Decimal::Point), dots)[0],
        "a: 2.538 3.001"
    );
    assert_eq!(read("a;b\n2.538;7,5\n3.001;9\n")[0], "a: 2538 3001");
    assert_eq!(read("a;b\n2.538;7\n0.001;9\n")[0], "a: 2.538 0.001");
    assert_eq!(read("a,b\n2.538,7\n3.001,9\n")[0], "a: 2.538 3.001");

    let late = format!(
        "a;b\n{}2.538;1\n",
        lines(MANY, |row| format!("{};1", row % 7))
    );
    assert_eq!(
        assert_refused(late, WhichDecimal, "2.538").line(),
        Some(MANY as u64 + 2)
    );
    assert_refused(
        "a;b\n1,5;1\n2.5;1\n3,5;1\n",
        NotANumber,
        "line 3 has \"2.5\"",
    );
}

#[test]
fn a_mark_that_may_separate_or_not_is_refused() {
    for file in ["a\n1,5\n2,25\n", "1,5\n2,05\n1,25\n", "100 200\n150 250\n"] {
        assert_refused(file, WhichDelimiter, "may separate whole numbers");
    }
    assert_eq!(
        read_with(&Reader::new().delimiter(b';'), "a\n1,5\n2,25\n"),
        ["a: 1.5 2.25"]
    );
    assert_eq!(
        read_with(&Reader::new().decimal(Decimal::Comma), "a\n1,5\n2,25\n"),
        ["a: 1.5 2.25"]
    );
    assert_eq!(
        read_with(&Reader::new().delimiter(b' '), "100 200\n150 250\n"),
        [": 100 150", ": 200 250"]
    );
}

#[test]
fn all_of_a_column_tells_what_it_holds() {
    let late = |cell: &str| format!("a,b\n{}0.5,{cell}\n", lines(MANY, |_| "1.5,".to_owned()));
    let (numbers, _) = open(late("2.5")).read().unwrap();
    assert_eq!(
        (numbers.column_kind(1), numbers.value(MANY, 1)),
        (Kind::Inferred, 2.5)
    );
    let (words, _) = open(late("x")).read().unwrap();
    assert_eq!(words.column_labels(1), Some(&["x".to_owned()][..]));

    assert_eq!(
        read("a,b\n.5,7\n.5,007\n.5,x\n.5,none\n.5,y\n.5,z\n")[1],
        "b: '7' '007' 'x' 'none' 'y' 'z'"
    );
    assert_refused(
        "a,b\n.5,<1\n.5,2.5\n.5,<1\n.5,<1\n",
        NotANumber,
        "line 2 has \"<1\" in column 2 (b)",
    );
}

#[test]
fn missing_values_keep_their_rows() {
    assert_eq!(read("a\n\"\"\n1.5\n\n2.5\n\"\"\n\n"), ["a: _ 1.5 _ 2.5 _"]);
    assert_eq!(
        read("a,b\nNA,?\n1.5,#N/A\n,\n#N/A,2\n0.5,1\n,\n"),
        ["a: _ 1.5 _ _ 0.5", "b: _ _ _ 2 1"]
    );
}

#[test]
fn a_fault_is_named_by_line_and_column() {
    let good = lines(20, |row| format!("{row}.5,2.5"));
    for cell in ["1.2.3", "about 2", "#NAME?", "#DIV/0!", "########", "inf"] {
        for (before, line) in [("", 2), (&good[..], 22)] {
            let error = assert_refused(format!("a,b\n{before}{cell},1\n{good}"), NotANumber, cell);
            assert_eq!(
                (error.line(), error.column().unwrap().position),
                (Some(line), 0)
            );
        }
    }
    assert_refused(
        format!("0.5,oops\n{good}"),
        NotANumber,
        "line 1 has \"oops\"",
    );
    assert_refused(format!("{good}1.5\n{good}"), Ragged, "line 21 has 1 cells");
    assert_refused(
        format!("{good}1.5,2,3\n{good}"),
        Ragged,
        "line 21 has more than",
    );
    assert_refused("", Empty, "empty");
    assert_refused("a,b\n", Empty, "empty");

    let elsewhere = open(format!("a,b\n{good}1.2.3,1\n"));
    assert_eq!(
        Selection::new()
            .columns("b")
            .one(elsewhere)
            .unwrap()
            .samples[0]
            .row_count(),
        21
    );
}

#[test]
fn labels_keep_their_spelling() {
    let file =
        "a,g\n0.5,1.1\n1.5,1.10\n2.5,2\n3.5,2.0\n4.5,9007199254740993\n5.5,9007199254740992\n";
    let selected = Selection::new()
        .declare("g", Kind::Categorical)
        .one(open(file))
        .unwrap();
    assert_eq!(
        shown(&selected.samples[0])[1],
        "g: '1.1' '1.10' '2' '2' '9007199254740993' '9007199254740992'"
    );
    let groups = Selection::new()
        .groups(open(file), "g", Some("1.10,2.0"), 2)
        .unwrap();
    assert_eq!(
        groups.samples.iter().flat_map(shown).collect::<Vec<_>>(),
        ["a: 1.5", "a: 2.5 3.5"]
    );
}

#[test]
fn an_encoding_can_be_named_and_never_merges_labels() {
    let windows = Reader::new().encoding("windows-1252");
    assert_eq!(
        read_with(&windows, b"size (\xb5m)\n1.5\n2.5\n"),
        ["size (µm): 1.5 2.5"]
    );
    assert_eq!(
        open_with(&Reader::new().encoding("klingon"), "1\n")
            .unwrap_err()
            .kind(),
        Request
    );

    // The bytes come after those from which the encoding is told.
    let file = [
        &b"a,g\n"[..],
        &b"0.5,plain\n".repeat(30_000),
        b"1.5,m\xe4r\n2.5,m\xf6r\n",
    ]
    .concat();
    assert_eq!(
        assert_refused(&file, WhichEncoding, "column 2 (g)").line(),
        Some(30_002)
    );
    let (table, _) = open_with(&windows, &file).unwrap().read().unwrap();
    assert_eq!(table.column_labels(1).unwrap(), ["plain", "mär", "mör"]);
    assert_eq!(measurements(&file).0.row_count(), 30_002);
}

//! Binary formats. `fixtures/make.py` wrote the fixtures.

use crate::support::{assert_refused, fixture, gzip, npy, open, open_with, read, read_with, shown};
use nnfunc::TableErrorKind::{
    Damaged, Empty, Format, NotANumber, Open, Request, WhichEncoding, WhichPart,
};
use nnfunc::files::Reader;
use nnfunc::{Kind, LazyTable, Selection, TableNote};

const PLAIN: [&str; 14] = [
    "snappy.parquet",
    "gzip.parquet",
    "brotli.parquet",
    "lz4.parquet",
    "zstd.parquet",
    "polars.parquet",
    "indexed.parquet",
    "lz4.feather",
    "zstd.feather",
    "polars.arrow",
    "polars.arrows",
    "pandas.xlsx",
    "pandas.ods",
    "xlwt.xls",
];
const TYPED: [&str; 2] = ["typed.parquet", "typed.feather"];

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

#[test]
fn every_format_and_compression_gives_the_same_table() {
    let expected = ["a: 1.5 _ -2.25", "b: 'x' 'y' _"];
    for name in PLAIN {
        let (from_path, _) = Reader::new().open(fixture(name)).unwrap().read().unwrap();
        assert_eq!(shown(&from_path), expected, "{name}");
        assert_eq!(read(bytes(name)), expected, "{name}");
    }
    assert_eq!(
        Reader::new().open(fixture("absent")).unwrap_err().kind(),
        Open
    );
}

#[test]
fn arrow_types_become_numbers_or_labels() {
    for name in TYPED {
        let (table, notes) = open(bytes(name)).read().unwrap();
        let expected = [
            "flag: 'true' _ 'false'",
            "plan: 'pro' 'basic' 'pro'",
            "code: 9007199254740992 9007199254740992 _",
            "price: 19.99 _ -0.07",
            "day: 10 -1 _",
            "moment: 1.5 _ 0",
            "fixed[0]: 0.5 2 4",
            "fixed[1]: 1 3 _",
            "even[0]: _ 1.5 3.5",
            "even[1]: _ 2.5 4.5",
        ];
        assert_eq!(shown(&table), expected, "{name}");
        assert_eq!(
            Vec::from_iter(notes.iter().map(TableNote::to_string)),
            [
                "columns 11 (uneven[0]), 12 (record) of file cannot be read as numbers or text, and were left out"
            ]
        );
        assert_eq!(shown(&table.select("even").unwrap()), expected[8..]);
        let error = Selection::new()
            .columns("record")
            .one(open(bytes(name)))
            .unwrap_err();
        assert_eq!(
            (error.kind(), error.column().unwrap().position),
            (Empty, 11)
        );
    }
}

#[test]
fn text_dates_and_a_stored_index_are_used_only_if_asked_for() {
    let selection = Selection::new()
        .exclude("code,price,fixed,even[0],even[1]")
        .exclude("uneven");
    let nothing = selection.one(open(bytes("typed.parquet"))).unwrap_err();
    assert_eq!(nothing.kind(), Empty);
    let index = Selection::new()
        .columns("time")
        .one(open(bytes("indexed.parquet")))
        .unwrap();
    assert_eq!(shown(&index.samples[0]), ["time: 0.5 0.25 4"]);
}

#[test]
fn large_integer_codes_stay_apart() {
    let codes = [1 << 53, (1 << 53) + 1_i64];
    let file = npy("<i8", 'C', "2,", codes.map(i64::to_le_bytes).concat());
    let selected = Selection::new()
        .declare([0], Kind::Categorical)
        .one(open(&file))
        .unwrap();
    assert_eq!(
        shown(&selected.samples[0]),
        [": '9007199254740992' '9007199254740993'"]
    );

    let (rounded, _) = open(&file).read().unwrap();
    let error = rounded.declare([0], Kind::Categorical).unwrap_err();
    assert!(error.to_string().contains("2^53"), "{error}");
}

#[test]
fn arrays_of_every_real_type_and_order() {
    let values = [1_u8, 0, 7, 100];
    macro_rules! of {
        ($element:literal, $type:ty, $bytes:ident) => {
            npy(
                $element,
                'C',
                "2, 2",
                values.map(|value| <$type>::from(value).$bytes()).concat(),
            )
        };
    }
    let files = [
        of!("<f8", f64, to_le_bytes),
        of!(">f4", f32, to_be_bytes),
        of!("<f2", npyz::half::f16, to_le_bytes),
        of!("<i8", i64, to_le_bytes),
        of!(">i2", i16, to_be_bytes),
        of!("<u4", u32, to_le_bytes),
        gzip(of!("|u1", u8, to_le_bytes)),
        npy("|i1", 'F', "2, 2", [1, 7, 0, 100]),
    ];
    for file in files {
        assert_eq!(read(file), [": 1 7", ": 0 100"]);
    }
    assert_eq!(read(npy("|b1", 'C', "2,", [1, 0])), [": 1 0"]);
}

#[test]
fn a_faulty_array_is_refused() {
    assert_refused(
        npy("<f8", 'C', "100, 2", [0; 80]),
        Damaged,
        "promises 100 rows",
    );
    assert_refused(npy("<c16", 'C', "1,", [0; 16]), Format, "real numbers");
    assert_refused(npy("|u1", 'C', "1, 1, 1", [0]), Format, "shape [1, 1, 1]");
    assert_refused(
        npy("|u1", 'C', "1,", [0]).repeat(2),
        Format,
        "one array after another",
    );
    let infinite = npy(
        "<f4",
        'C',
        "2,",
        [0.5, f32::INFINITY].map(f32::to_le_bytes).concat(),
    );
    let error = Selection::new().one(open(infinite)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "file: column 1 is inf in row 2; every value must be finite"
    );
}

#[test]
fn one_of_several_arrays_must_be_chosen() {
    let file = bytes("two.npz");
    assert_refused(&file, WhichPart, "2 arrays (\"numbers\", \"words\")");
    assert_eq!(
        read_with(&Reader::new().part("numbers"), &file),
        [": 0.5 2.5", ": 1.5 3.5"]
    );
    assert_eq!(
        read_with(&Reader::new().part("2"), &file),
        [": 'né' 'b' 'né'"]
    );
    assert_eq!(
        open_with(&Reader::new().part("3"), &file)
            .unwrap_err()
            .kind(),
        Request
    );
}

#[test]
fn one_of_several_sheets_must_be_chosen() {
    let file = bytes("sheets.xlsx");
    assert_refused(&file, WhichPart, "2 sheets (\"March\", \"April\")");
    assert_eq!(
        read_with(&Reader::new().part("march"), &file),
        [
            "day: '2024-03-01' '2024-03-02' '2024-03-03'",
            "depth: 2.538 _ 1.125",
            "dry: 'true' 'false' 'false'"
        ]
    );
    let error = open_with(&Reader::new().part("April"), &file)
        .unwrap()
        .read()
        .unwrap_err();
    assert_eq!((error.kind(), error.line()), (NotANumber, Some(3)));
}

#[test]
fn other_formats_are_refused_by_name() {
    assert_refused(b"\x89HDF\r\n\x1a\n\x01\x02", Format, "HDF5");
    assert_refused("[\n  {\"a\": 1.5},\n  {\"a\": 2.5}\n]", Format, "JSON");
    assert_refused(gzip(b"X\n\0\0\0\x03"), Format, "R data");
    assert_refused(gzip(bytes("snappy.parquet")), Format, "gzip around");
    assert_refused(
        [1.5, 2.5, 3.5].map(f64::to_le_bytes).concat(),
        WhichEncoding,
        "binary format",
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let files = PLAIN.map(bytes).into_iter().chain([gzip("a\n1.5\n2.5\n")]);
    for file in files {
        assert_refused(&file[..file.len() * 2 / 3], Damaged, "damaged or cut short");
    }
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    const STRIDE: usize = 7;
    for name in [
        "typed.parquet",
        "typed.feather",
        "polars.arrows",
        "pandas.xlsx",
        "two.npz",
    ] {
        let sound = bytes(name);
        let is_refused = |&at: &usize| {
            let mut file = sound.clone();
            file[at] ^= 0xff;
            open_with(&Reader::new().part("1"), file)
                .and_then(LazyTable::read)
                .is_err()
        };
        let refused = (0..sound.len()).step_by(STRIDE).filter(is_refused).count();
        assert!(refused > 0, "{name}");
    }
}

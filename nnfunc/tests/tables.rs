//! Typed tables, selections from them, and what estimators make of their kinds.

use nnfunc::{
    Cells, Error, Estimator, Flat, JensenShannon, Kind, Samples, Selection, Table, TableErrorKind,
    TableNote,
};

const ROWS: usize = 400;

fn table<const N: usize>(columns: [(&str, Cells); N]) -> Table {
    Table::from_columns(columns).unwrap()
}

fn column(cells: impl Into<Cells>) -> Table {
    table([("c", cells.into())])
}

fn cycle<T: Copy>(values: &[T]) -> Vec<T> {
    values.iter().copied().cycle().take(ROWS).collect()
}

fn names(table: &Table) -> Vec<&str> {
    table
        .headings()
        .iter()
        .filter_map(|heading| heading.name.as_deref())
        .collect()
}

fn values(table: &Table, column: usize) -> Vec<f64> {
    (0..table.row_count())
        .map(|row| table.value(row, column))
        .collect()
}

/// A table with these names, whose every column holds its position and that plus a half.
fn with_names(names: &[&str]) -> Table {
    let cells = |position: usize| Cells::from(vec![position as f64, position as f64 + 0.5]);
    Table::from_columns(
        names
            .iter()
            .enumerate()
            .map(|(position, name)| (name, cells(position))),
    )
    .unwrap()
}

fn js(x: &impl Samples, y: &impl Samples) -> Result<f64, Error> {
    Ok(Estimator::new().two_sample(&JensenShannon, x, y)?.value)
}

/// Spread evenly over (0, 1), in no order.
fn uniform(step: f64) -> Vec<f64> {
    (0..ROWS)
        .map(|row| ((row * row) as f64 * step).fract())
        .collect()
}

#[test]
fn columns_are_found_by_name_number_and_range() {
    let table = with_names(&["a", "B", "b", "x-ray", "1", "p, q", "é"]);
    let found = |list: &str| values_of_first_row(&table.select(list).unwrap());
    assert_eq!(found("A, b,B"), [0.0, 2.0, 1.0]);
    assert_eq!(found("2-3,1"), [1.0, 2.0, 4.0]);
    assert_eq!(found("b-x-ray,\"p, q\",e\u{301}"), [2.0, 3.0, 5.0, 6.0]);
    assert_eq!(names(&table.exclude("2-6").unwrap()), ["a", "é"]);
    for (list, cause) in [
        ("8", "no column \"8\""),
        ("3-2", "no column"),
        ("a,a", "listed twice"),
        ("", "empty"),
    ] {
        let error = table.select(list).unwrap_err();
        assert!(
            error.kind() == TableErrorKind::Request && error.to_string().contains(cause),
            "{error}"
        );
    }
    let error = with_names(&["a", "b", "a"]).select("a").unwrap_err();
    assert_eq!(
        error.to_string(),
        "the name \"a\" is ambiguous: columns 1 (a), 3 (a) have it"
    );
}

fn values_of_first_row(table: &Table) -> Vec<f64> {
    (0..table.headings().len())
        .map(|column| table.value(0, column))
        .collect()
}

#[test]
fn a_table_refuses_what_cannot_be() {
    let uneven = Table::from_columns([("a", vec![1.0].into()), ("b", vec![1, 2].into())]);
    assert_eq!(
        uneven.unwrap_err().to_string(),
        "column 2 (b) has 2 rows, but the first has 1"
    );
    let text = column(vec!["x"])
        .declare("c", Kind::Continuous)
        .unwrap_err();
    assert_eq!(
        text.to_string(),
        "column 1 (c) cannot be continuous: it holds labels, not numbers"
    );
    let period = column(vec![1.0])
        .declare("c", Kind::Periodic { period: 0.0 })
        .unwrap_err();
    assert!(
        period.to_string().ends_with("must be positive and finite"),
        "{period}"
    );
}

#[test]
fn groups_are_values_ranges_or_unions() {
    let table = table([
        (
            "grade",
            vec![Some(10), Some(-1), None, Some(2), Some(10), Some(3)].into(),
        ),
        ("row", vec![0, 1, 2, 3, 4, 5].into()),
    ]);
    let rows = |names| {
        Vec::from_iter(
            table
                .groups("grade", names)
                .unwrap()
                .iter()
                .map(|group| values(group, 0)),
        )
    };
    assert_eq!(
        rows(None),
        [vec![1.0], vec![3.0], vec![5.0], vec![0.0, 4.0]]
    );
    assert_eq!(
        rows(Some("3+10,-1-2")),
        [vec![0.0, 4.0, 5.0], vec![1.0, 3.0]]
    );
    assert!(
        table
            .groups("grade", Some("2-3,3"))
            .unwrap_err()
            .to_string()
            .contains("overlap")
    );
    let unchosen = Selection::new()
        .groups(&table.complete_rows(), "grade", None, 2)
        .unwrap_err();
    assert_eq!(unchosen.kind(), TableErrorKind::WhichGroups);
}

#[test]
fn two_tables_are_paired_by_name() {
    let paired = |selection: Selection, x: &[&str], y: &[&str]| {
        let selected = selection.two(&with_names(x), &with_names(y))?;
        Ok::<_, nnfunc::TableError>(values_of_first_row(&selected.samples[1]))
    };
    let all = Selection::new;
    assert_eq!(
        paired(all(), &["x", "X", "z"], &["X", "x", "Z"]),
        Ok(vec![1.0, 0.0, 2.0])
    );
    assert_eq!(paired(all(), &["a", "a"], &["a", "a"]), Ok(vec![0.0, 1.0]));
    assert_eq!(
        paired(all().columns("1"), &["a", "b"], &["c", "a"]),
        Ok(vec![1.0])
    );
    assert_eq!(
        paired(all().exclude("b,c"), &["a", "b"], &["c", "a"]),
        Ok(vec![1.0])
    );
    for (x, y) in [
        (&["a", "b"][..], &["a"][..]),
        (&["a"], &["a", "b"]),
        (&["x", "X"], &["x", "y"]),
    ] {
        assert_eq!(
            paired(all(), x, y).unwrap_err().kind(),
            TableErrorKind::Unmatched
        );
    }
    assert!(
        paired(all(), &["a", "b", "a"], &["b", "a", "a"])
            .unwrap_err()
            .to_string()
            .contains("ambiguous")
    );
}

#[test]
fn tables_without_names_are_not_paired_askew() {
    let x = table([("", vec!["p", "q"].into()), ("", vec![0.5, 1.5].into())]);
    let error = Selection::new()
        .two(&x, &x.select("2,1").unwrap())
        .unwrap_err();
    assert_eq!(error.kind(), TableErrorKind::Unmatched);
    let selected = Selection::new()
        .two(&with_names(&["a", "b"]), &with_names(&["", ""]))
        .unwrap();
    assert!(matches!(
        selected.notes[..],
        [TableNote::PairedByPosition { .. }]
    ));
}

#[test]
fn sides_share_their_complete_rows() {
    let table = table([
        ("a", cycle(&[f64::NAN, 1.5]).into()),
        ("b", cycle(&["x", "y"]).into()),
        ("unused", vec![f64::NAN; ROWS].into()),
    ]);
    let selected = Selection::new().sides(&table, ["b", "a"]).unwrap();
    assert_eq!(
        (
            selected.samples[0].row_count(),
            selected.samples[0].original_row(0)
        ),
        (ROWS / 2, 1)
    );
    assert_eq!(selected.samples[0].column_kind(0), Kind::Categorical);
    assert!(matches!(
        selected.notes[..],
        [TableNote::MissingValues {
            dropped: 200,
            rows: ROWS,
            ..
        }]
    ));
    let empty = Selection::new().sides(&table, ["a", "unused"]).unwrap_err();
    assert_eq!(empty.to_string(), "column 3 (unused) is empty");
}

#[test]
fn integers_and_booleans_are_samples() {
    let counts = |step| Vec::from_iter(uniform(step).iter().map(|value| (value * 50.0) as i64));
    let x = counts(0.754_877_666_2);
    let y = counts(0.569_840_291);
    let floats = |counts: &[i64]| Vec::from_iter(counts.iter().map(|&count| count as f64));
    let narrow = Vec::from_iter(y.iter().map(|&count| [count as u8]));
    assert_eq!(
        js(&Flat::new(&x, 1), &narrow).unwrap(),
        js(&floats(&x), &floats(&y)).unwrap()
    );
    assert_eq!([true].column_kind(0), Kind::Categorical);
}

#[test]
fn categories_are_compared_by_label() {
    let expected = js(
        &column(cycle(&[0, 0, 0, 1])),
        &column(cycle(&[1, 1, 0, 1]))
            .declare("c", Kind::Categorical)
            .unwrap(),
    )
    .unwrap();
    // The divergence between the laws (¾, ¼) and (¼, ¾).
    assert!((expected - 0.1308).abs() < 0.01, "{expected}");
    let pairs = [
        (
            column(cycle(&["a", "a", "a", "b"])),
            column(cycle(&["b", "b", "a", "b"])),
        ),
        (
            column(cycle(&["False", "False", "False", "True"])),
            column(cycle(&[true, true, false, true])),
        ),
        (
            column(cycle(&["2.0", "2.0", "2.0", "10.0"])),
            column(cycle(&[10, 10, 2, 10])),
        ),
        (
            column(cycle(&["1.1", "1.1", "1.1", "1.10"])),
            column(cycle(&["1.10", "1.10", "1.1", "1.10"])),
        ),
    ];
    for (x, y) in pairs {
        assert_eq!(js(&x, &y).unwrap(), expected, "{:?}", x.column_labels(0));
    }
    let large = |offsets: &[u64]| {
        let codes = Vec::from_iter(cycle(offsets).iter().map(|offset| (1 << 60) + offset));
        column(codes).declare("c", Kind::Categorical).unwrap()
    };
    assert_eq!(
        js(&large(&[0, 0, 0, 1]), &large(&[1, 1, 0, 1])).unwrap(),
        expected
    );
}

#[test]
fn whole_periods_change_nothing() {
    let hours = |step| {
        Vec::from_iter(
            uniform(step)
                .iter()
                .map(|value| (value * 24.0 * 1024.0).floor() / 1024.0),
        )
    };
    let x = column(hours(0.754_877_666_2))
        .declare("c", Kind::Periodic { period: 24.0 })
        .unwrap();
    let y = hours(0.569_840_291);
    let shifted = Vec::from_iter(
        y.iter()
            .zip(cycle(&[-48.0, 0.0, 24.0]))
            .map(|(hour, turns)| hour + turns),
    );
    assert_eq!(js(&x, &shifted).unwrap(), js(&x, &y).unwrap());
}

#[test]
fn samples_must_agree_on_their_columns() {
    let numbers = column(uniform(0.754_877_666_2));
    let declared = |kind| numbers.declare("c", kind).unwrap();
    let codes = column(cycle(&[1, 2]))
        .declare("c", Kind::Categorical)
        .unwrap();
    let pairs = [
        (column(cycle(&["a", "b"])), column(cycle(&[0, 1]))),
        (codes, numbers.clone()),
        (declared(Kind::Rounded { step: 0.1 }), numbers.clone()),
        (
            declared(Kind::Periodic { period: 1.0 }),
            declared(Kind::Periodic { period: 2.0 }),
        ),
    ];
    for (x, y) in pairs {
        let error = js(&x, &y).unwrap_err();
        assert!(
            matches!(error, Error::KindMismatch { .. })
                && error.to_string().starts_with("column c is"),
            "{error}"
        );
    }
    let x = table([("a", uniform(0.3719).into()), ("b", uniform(0.5698).into())]);
    let error = js(&x, &x.select("b,a").unwrap()).unwrap_err();
    assert!(
        error.to_string().contains("position 1 in X but 2 in Y"),
        "{error}"
    );
}

#[test]
fn a_declaration_of_any_samples_is_checked() {
    struct Declared(Kind, f64);
    impl Samples for Declared {
        fn shape(&self) -> Result<(usize, usize), Error> {
            Ok((ROWS, 1))
        }
        fn value(&self, row: usize, _: usize) -> f64 {
            self.1 * (row % 2) as f64
        }
        fn column_kind(&self, _: usize) -> Kind {
            self.0
        }
    }
    let faulty = [
        Declared(Kind::Periodic { period: f64::NAN }, 1.0),
        Declared(Kind::Rounded { step: -1.0 }, 1.0),
        Declared(Kind::Categorical, 2f64.powi(53)),
    ];
    for x in faulty {
        assert!(
            matches!(js(&x, &x), Err(Error::Declaration { .. })),
            "{}",
            x.0
        );
    }
}

#[test]
fn a_table_in_memory_loses_the_columns_that_a_file_would() {
    let rows = || (0..ROWS).map(|row| row as f64);
    let visits = table([
        ("id", Vec::from_iter(rows()).into()),
        (
            "day",
            Cells::times(rows().map(|day| 86_400.0 * day).collect()),
        ),
        ("dose", cycle(&[0.5, 1.5, 0.25]).into()),
        ("arm", cycle(&["treated", "control"]).into()),
        (
            "remark",
            Vec::from_iter(rows().map(|row| format!("no. {row}"))).into(),
        ),
    ]);
    let used = |selection: Selection| selection.one(&visits).unwrap().samples.remove(0);
    assert_eq!(names(&used(Selection::new())), ["dose"]);
    assert_eq!(names(&used(Selection::new().text_too())), ["dose", "arm"]);
    assert_eq!(used(Selection::new().columns("day")).value(2, 0), 172_800.0);
}

#[test]
fn cells_with_a_fault_are_refused_unless_they_are_declared_labels() {
    let mixed =
        column(Cells::from(cycle(&["1", "2", "3+"])).with_fault("it has a word")).named("x");
    let error = Selection::new().one(&mixed).unwrap_err();
    assert_eq!(
        error.to_string(),
        "x: column 1 (c) cannot be used, since it has a word"
    );
    let declared = Selection::new()
        .declare("c", Kind::Categorical)
        .one(&mixed)
        .unwrap();
    assert_eq!(
        declared.samples[0].column_labels(0).unwrap(),
        ["1", "2", "3+"]
    );
}

#[test]
fn a_missing_value_is_an_error_on_request() {
    let gappy = column(cycle(&[0.5, 1.5, f64::NAN]));
    let error = Selection::new().refuse_missing().one(&gappy).unwrap_err();
    assert_eq!(error.to_string(), "column 1 (c) is missing or NaN in row 3");
}

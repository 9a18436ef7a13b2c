//! The subcommands on whole tables.

use crate::support::*;
use serde_json::Value;
use std::f64::consts::LN_2;

/// A table as users have them. Only the age tells whether a customer left, and the date follows the age.
fn customers() -> Folder {
    let mut id = 0;
    let line = |[age, noise]: [f64; 2]| {
        id += 1;
        let month = (6.5 + 2.0 * age + noise).clamp(1.0, 12.0) as u32;
        let plan = if noise > 0.0 { "gold" } else { "" };
        let left = if age > 0.0 { "yes" } else { "no" };
        format!("{id},{age},2024-{month:02}-15,{plan},EU,,{left}\n")
    };
    let lines = text(&rows(1000, 0.0, 1), line);
    let file = format!("id,age,joined,plan,region,remark,left\n{lines}");
    Folder::with(&[("t.csv", file.as_bytes())])
}

/// The text under this `key` in each entry that has some.
fn texts<'a>(entries: &'a Value, key: &str) -> Vec<&'a str> {
    let entries = entries.as_array().unwrap().iter();
    entries.filter_map(|entry| entry[key].as_str()).collect()
}

#[test]
fn a_ranking_is_the_same_as_text_json_and_csv() {
    let folder = customers();
    let call = "rank t.csv --target left --bits";
    let entries = folder.json(call);
    let order = ["age", "joined", "plan", "id", "region", "remark"];
    assert_eq!(texts(&entries, "column"), order);
    assert_eq!(
        texts(&entries, "reason"),
        ["an identifier", "constant", "empty"]
    );
    assert!(
        (number(&entries[0]["value"]) - 1.0).abs() < 0.03,
        "{entries}"
    );

    let table = folder.text(call);
    let first_words = table
        .lines()
        .skip(1)
        .filter_map(|line| line.split(' ').next());
    assert_eq!(Vec::from_iter(first_words.take(6)), order);

    let csv = folder
        .command(&format!("{call} --csv"))
        .output()
        .unwrap()
        .stdout;
    let mut reader = csv::Reader::from_reader(&csv[..]);
    assert_eq!(
        reader.headers().unwrap(),
        vec![
            "column", "value", "low", "high", "share", "p_value", "q_value", "reason"
        ]
    );
    let records = Vec::from_iter(reader.records().map(Result::unwrap));
    assert_eq!(records.len(), order.len());
    for (record, entry) in records.iter().zip(entries.as_array().unwrap()) {
        assert_eq!(record[0], entry["column"]);
        assert_eq!(record[1].parse().ok(), entry["value"].as_f64());
        assert_eq!(record[6].parse().ok(), entry["q_value"].as_f64());
    }
}

#[test]
fn what_follows_a_chosen_or_given_column_adds_nothing() {
    let folder = customers();
    assert_eq!(
        texts(&folder.json("select t.csv --target left"), "column"),
        ["age"]
    );
    let given = folder.json("rank t.csv --target left --given age --columns joined");
    assert_eq!(texts(&given, "column"), ["joined"]);
    assert!(number(&given[0]["value"]) < 0.02, "{given}");
}

#[test]
fn a_matrix_is_square_and_is_drawn() {
    let folder = customers();
    let matrix = folder.json("matrix t.csv --columns age,left,region --plot m.svg");
    assert_eq!(
        matrix["columns"],
        serde_json::json!(["age", "left", "region"])
    );
    let values = &matrix["values"];
    assert!((number(&values[0][1]) - LN_2).abs() < 0.02 && values[0][1] == values[1][0]);
    assert!(values[0][0].is_null() && values[0][2].is_null());
    assert!(folder.read("m.svg").contains("left"));
}

#[test]
fn a_drift_above_the_limit_is_printed_and_fails() {
    let folder = Folder::standard();
    let split =
        folder.json("drift both.csv --by kind --fail-above 0.2 --rows rows.csv --plot d.svg");
    let whole = folder.json("drift x.csv y.csv");
    assert_eq!(split["overall"]["value"], whole["overall"]["value"]);
    assert_eq!(folder.read("rows.csv").lines().count(), 2501);
    assert!(folder.read("d.svg").starts_with("<svg"));

    // The truth is 0.059.
    let output = folder
        .command("drift x.csv y.csv --fail-above 0.02 --json")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        whole
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("above the limit of 0.02"));
}

#[test]
fn wrong_calls_name_their_cause() {
    let folder = customers();
    folder.assert_refused("rank t.csv --target region", 1, "constant");
    folder.assert_refused(
        "rank t.csv --target left --columns id,remark",
        1,
        "no column can be scored",
    );
    folder.assert_refused("rank t.csv --target left --csv --json", 2, "only one");
    folder.assert_refused("matrix t.csv --plot t.csv", 2, "t.csv");
    folder.assert_refused("drift t.csv t.csv --fail-above nan", 2, "not negative");
}

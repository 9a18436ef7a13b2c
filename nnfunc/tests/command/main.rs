//! The command, run as a user runs it.

mod support;
mod tables;

use serde_json::Value;
use std::f64::consts::{PI, TAU};
use std::fs::File;
use std::io::Write;
use std::process::Stdio;
use support::*;

#[test]
fn a_result_as_json_and_as_text() {
    let folder = Folder::standard();
    let result = folder.json("kl x.csv y.csv");
    let [low, high] = [0, 1].map(|end| number(&result["interval"][end]));
    assert!(low < 0.25 && 0.25 < high && high - low < 0.2, "{result}");
    assert!(number(&result["standard_error"]) < 0.05, "{result}");
    assert_eq!(
        ["m", "n", "dimension", "unit", "method", "notes"].map(|key| result[key].to_string()),
        ["1500", "1000", "2", "\"nats\"", "\"auto\"", "[]"]
    );
    assert!(folder.text("kl x.csv y.csv").starts_with(&format!(
        "Kullback–Leibler divergence: {:.3} nats (95% interval ",
        result["value"].as_f64().unwrap()
    )));
    assert!(
        (folder.value("kl x.csv y.csv --bits") * 2f64.ln() - folder.value("kl x.csv y.csv")).abs()
            < 1e-12
    );
}

#[test]
fn every_quantity_has_a_command() {
    let folder = Folder::standard();
    let entropy = TAU.ln() + 1.0;
    let affinity = (-0.0625f64).exp();
    // Each bound is about three standard errors of an efficient estimate from these samples.
    let truths = [
        ("entropy x.csv", entropy, 0.08),
        ("entropy x.csv --order 2", (4.0 * PI).ln(), 0.09),
        ("entropy x.csv --order 2 --tsallis", 1.0 - 0.25 / PI, 0.007),
        ("custom --phi -u.ln() x.csv", entropy, 0.08),
        ("cross-entropy x.csv y.csv", entropy + 0.25, 0.12),
        ("jeffreys x.csv y.csv", 0.5, 0.18),
        ("renyi --order 0.75 x.csv y.csv", 0.1875, 0.07),
        (
            "tsallis --order 0.5 x.csv y.csv",
            2.0 - 2.0 * affinity,
            0.042,
        ),
        ("js x.csv y.csv", 0.0589, 0.02),
        ("hellinger x.csv y.csv", 1.0 - affinity, 0.021),
        ("bhattacharyya x.csv y.csv", 0.0625, 0.023),
        ("triangular x.csv y.csv", 0.2239, 0.07),
        ("henze-penrose x.csv y.csv", 0.1120, 0.035),
        ("l2 x.csv y.csv", (1.0 - affinity * affinity) / TAU, 0.008),
        (
            "kl x.csv y.csv --method debiased-weighted --k 20,15",
            0.25,
            0.1,
        ),
        ("mi x.csv --x 1 --y 2", 0.0, 0.02),
        ("mi both.csv --x a,b --y kind", 0.0567, 0.02),
        ("mi both.csv --x a --y b --given kind", 0.0, 0.02),
        ("total-correlation x.csv", 0.0, 0.02),
    ];
    for (arguments, truth, bound) in truths {
        let result = folder.json(arguments);
        let value = number(&result["value"]);
        let error = number(&result["standard_error"]);
        assert!(
            (value - truth).abs() < bound && error < bound,
            "{arguments}: {value} ± {error}"
        );
    }
    // The efficient standard error of χ² is 0.15 here, from the moments of a lognormal ratio.
    assert!((folder.value("chi2 x.csv y.csv") - 0.5f64.exp_m1()).abs() < 2.0 * 0.15);
    assert!(
        (folder.json("compare x.csv y.csv")[2]["value"]
            .as_f64()
            .unwrap()
            - folder.value("js x.csv y.csv"))
        .abs()
            < 1e-12
    );
    assert_eq!(
        folder.json("test-equal x.csv y.csv --permutations 19")["p_value"],
        0.05
    );
    assert_eq!(
        folder.json("test-independent both.csv --x a --y kind --permutations 19")["p_value"],
        0.05
    );
}

#[test]
fn groups_and_columns() {
    let folder = Folder::standard();
    assert_eq!(
        folder.value("kl both.csv --by kind"),
        folder.value("kl x.csv y.csv --threads 1")
    );
    assert_eq!(
        folder.value("kl both.csv --by 3 --groups late,early --columns B"),
        folder.value("kl y.csv x.csv --columns 2-2")
    );
    assert_eq!(
        folder.value("entropy both.csv --by kind --groups late"),
        folder.value("entropy y.csv")
    );
    assert_eq!(
        folder.json("entropy both.csv --by kind --groups late+early")["m"],
        2500
    );
    let graded = Folder::with(&[(
        "x",
        text(&rows(400, 0.0, 1), |[a, b]| {
            format!("{a},{:.0}\n", b.clamp(-2.0, 2.0))
        })
        .as_bytes(),
    )]);
    assert_eq!(
        graded.value("kl x --by 2 --groups -2--1,0-9"),
        graded.value("kl x --by 2 --groups -1+-2,0+1+2")
    );
    graded.assert_refused("kl x --by 2 --groups -2-0,0-2", 2, "overlap");
    folder.assert_refused("kl both.csv --by knid", 2, "did you mean `kind`?");
    folder.assert_refused(
        "kl both.csv --by kind --groups late,soon",
        2,
        "\"early\", \"late\"",
    );
    folder.assert_refused("entropy both.csv --by kind", 1, "choose with --groups");
    folder.assert_refused("kl x.csv", 2, "two samples");
    folder.assert_refused("entropy nowhere.csv", 2, "nowhere.csv");
    folder.assert_refused("entropy x.csv --k 5", 2, "chooses its own ranks");
}

#[test]
fn kinds_of_columns() {
    let folder = Folder::standard();
    let x = rows(600, 0.0, 1);
    let y = rows(600, 0.5, 2);
    let write = |name: &str, rows: &[[f64; 2]], turns: f64| {
        let line = |[a, b]: [f64; 2]| {
            let (word, code) = if b > 0.0 { ("up", 70) } else { ("down", 3) };
            let angle = (a * 1024.0).round() / 32.0 + 360.0 * turns;
            format!("{a},{word},{code},{angle}\n")
        };
        folder.write(name, format!("a,word,code,angle\n{}", text(rows, line)));
    };
    write("x", &x, 0.0);
    write("y", &y, 0.0);
    write("turned", &y, 2.0);

    // Between coins that come up ½ and Φ(½) of the time.
    let of_words = folder.value("js x y --columns word");
    assert!((of_words - 0.0192).abs() < 0.015, "{of_words}");
    assert_eq!(
        folder.value("js x y --columns code --categorical code"),
        of_words
    );
    assert_eq!(
        folder.value("js x y --categorical word --exclude code --exclude angle"),
        folder.value("js x y --columns a,word")
    );
    assert_eq!(
        folder.value("js x turned --columns angle --periodic angle=360"),
        folder.value("js x y --columns angle --periodic 4=360")
    );
    let shared = folder.value("mi x --x word --y code,angle --exclude angle --categorical code");
    assert!((shared - 2f64.ln()).abs() < 0.01, "{shared}");

    folder.assert_refused("js x y --periodic angle=0", 2, "positive period");
    folder.assert_refused("js x y --periodic word=24", 2, "holds labels");
    folder.assert_refused(
        "js x y --periodic 3=24 --categorical code",
        2,
        "cannot be both",
    );
    folder.assert_refused("js x y --exclude 1-4", 2, "no column is left");
    folder.assert_refused("mi x --x a --y 1", 2, "on two sides");
}

#[test]
fn an_ambiguous_file_names_the_option_that_settles_it() {
    let counts: Vec<_> = rows(300, 0.0, 1)
        .iter()
        .map(|row| row.map(|value| (5000.0 + 400.0 * value).round()))
        .collect();
    let folder = Folder::with(&[("clean", plain(&counts).as_bytes())]);
    let expected = folder.value("entropy clean");
    let dots = text(&counts, |[a, b]| {
        format!("{:.3};{:.3}\n", a / 1000.0, b / 1000.0)
    });
    let quote = text(&counts, |[a, b]| format!("{a},{b},x\n")).replacen('x', "\"x", 1);
    let utf16 = plain(&counts)
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [(Vec<u8>, &str, &str); 3] = [
        (dots.into(), "--decimal", "comma"),
        (quote.into(), "--quotes", "no"),
        (utf16, "--encoding", "utf-16le"),
    ];
    for (file, option, answer) in files {
        folder.write("x", file);
        folder.assert_refused("entropy x", 1, option);
        assert_eq!(
            folder.value(&format!("entropy x {option} {answer}")),
            expected
        );
    }
    assert_eq!(folder.json("entropy clean --header yes")["m"], 299);
    assert_eq!(folder.value("entropy clean --delimiter ,"), expected);

    folder.write("book", include_bytes!("../files/fixtures/sheets.xlsx"));
    folder.assert_refused("entropy book", 1, "--sheet");
    folder.assert_refused(
        "js book book --sheet March --sheet May",
        2,
        "no sheet \"May\"",
    );
    folder.write("typo", format!("a,b\n{}1.2.3,1\n", plain(&counts)));
    folder.assert_refused(
        "entropy typo",
        1,
        "typo: line 302 has \"1.2.3\" in column 1 (a)",
    );
}

#[test]
fn headers_are_matched_by_name() {
    let x = rows(300, 0.0, 1);
    let y = rows(300, 0.5, 2);
    let files = [
        format!("a,b\n{}", plain(&x)),
        plain(&y),
        format!("B,a\n{}", text(&y, |[a, b]| format!("{b},{a}\n"))),
        format!("a,c\n{}", plain(&y)),
    ];
    let folder = Folder::with(&Vec::from_iter(
        ["x", "y", "swapped", "other"]
            .into_iter()
            .zip(files.iter().map(String::as_bytes)),
    ));
    assert_eq!(folder.value("kl x swapped"), folder.value("kl x y"));
    folder.assert_refused("kl x other", 1, "column 2 (b)");
}

#[test]
fn rows_and_a_picture() {
    let folder = Folder::standard();
    folder.text("custom --phi v/(u+v)/*<&>*/ both.csv --by kind --rows rows.csv --plot plot.svg");
    let table = folder.read("rows.csv");
    let picture = folder.read("plot.svg");
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(
        (lines.len(), lines[0], &lines[1][..4], &lines[2500][..7]),
        (2501, "sample,row,contribution,log_ratio", "Y,1,", "X,2500,")
    );
    assert!(
        picture.contains("/*&lt;&amp;&gt;*/")
            && picture.contains("95% interval")
            && picture.matches("<circle").count() > 8
    );
}

#[test]
fn no_output_overwrites_anything() {
    let folder = Folder::standard();
    let path = |name: &str| folder.0.path().join(name);
    let before = folder.read("x.csv");
    std::fs::hard_link(path("x.csv"), path("link")).unwrap();
    folder.assert_refused("kl y.csv x.csv --rows ./x.csv", 2, "is an input");
    folder.assert_refused("mi x.csv --x 1 --y 2 --rows link", 2, "is an input");
    folder.assert_refused(
        "entropy x.csv --rows out --plot ./out",
        2,
        "both --rows and --plot",
    );
    folder.assert_refused("entropy x.csv --rows -", 2, "name of a file");
    folder.assert_refused("entropy x.csv --plot -", 2, "name of a file");

    let mut from_stdin = folder.command("entropy - --rows x.csv");
    from_stdin.stdin(File::open(path("x.csv")).unwrap());
    let mut to_stdout = folder.command("entropy x.csv --rows printed");
    to_stdout.stdout(File::create(path("printed")).unwrap());
    for mut command in [from_stdin, to_stdout] {
        assert_eq!(command.output().unwrap().status.code(), Some(2));
    }
    assert_eq!(folder.read("x.csv"), before);
    assert!(!path("out").exists() && !path("-").exists());
}

#[test]
fn the_growth_check() {
    let folder = Folder::standard();
    folder.assert_refused(
        "custom --phi 1.0+(v/u-1.0).abs() x.csv y.csv",
        2,
        "\n        ^^^^^^^^^^^^^^^\n",
    );
    // One more than ∫ |f − g| = 4 Φ(√2 / 4) − 2.
    let unchecked = folder.value("custom --phi 1.0+(v/u-1.0).abs() x.csv y.csv --unchecked");
    assert!((unchecked - 1.5527).abs() < 0.1, "{unchecked}");
    let verdicts = ["(-1.0/u).exp()", "(u-v).ln()", "(1.0+u.exp()).recip()"]
        .map(|phi| folder.json(&format!("explain --phi {phi}")));
    assert_eq!(
        verdicts
            .each_ref()
            .map(|result| result["verdict"].to_string()),
        ["\"proved\"", "\"refuted\"", "\"unknown\""]
    );
    assert_eq!(verdicts[0]["kappa"].to_string(), "[null,0.0]");
    insta::assert_snapshot!(
        folder.text("explain --phi (u/v).powf(0.25) --beta 3 --dimension 2 --gaussians 2")
    );
}

#[test]
fn pipes() {
    let folder = Folder::standard();
    let mut child = folder
        .command("entropy -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(folder.read("x.csv").as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());

    let input = File::open(folder.0.path().join("x.csv")).unwrap();
    let piped = folder
        .command("entropy - --json")
        .stdin(input)
        .output()
        .unwrap();
    let piped: Value = serde_json::from_slice(&piped.stdout).unwrap();
    assert_eq!(number(&piped["value"]), folder.value("entropy x.csv"));
    assert!(folder.text("completions bash").contains("henze-penrose"));
}

#[test]
fn total_variation_and_overlap() {
    let folder = Folder::standard();
    // 2 Φ(√½ / 2) − 1, with a standard error of 0.02.
    let distance = folder.value("tv x.csv y.csv");
    assert!((distance - 0.2763).abs() < 0.07, "{distance}");
    assert!((folder.value("overlap x.csv y.csv") + distance - 1.0).abs() < 1e-12);
}

#[test]
fn a_column_of_log_densities_stands_for_the_second_sample() {
    let line =
        |[a, b]: [f64; 2]| format!("{a},{},{b},x\n", -(a * a + b * b) / 8.0 - (4.0 * TAU).ln());
    let draws = format!(
        "a,prior,b,chain\n0.1,,0.2,x\n{}",
        text(&rows(2000, 0.0, 1), line)
    );
    let folder = Folder::with(&[("draws.csv", draws.as_bytes())]);
    let gain = folder.json("kl draws.csv --ln-g prior --rows rows.csv");
    // From N(0, 4I) to N(0, I), with a standard error of 0.017.
    assert!(
        (number(&gain["value"]) - (4f64.ln() - 0.75)).abs() < 0.06,
        "{gain}"
    );
    assert_eq!(
        (number(&gain["m"]), number(&gain["dimension"])),
        (2000.0, 2.0)
    );
    assert!(
        folder
            .read("rows.csv")
            .starts_with("sample,row,contribution,log_ratio\nX,2,")
    );

    folder.assert_refused("kl draws.csv draws.csv --ln-g prior", 2, "only one file");
    folder.assert_refused("entropy draws.csv --ln-g prior", 2, "takes only one");
    folder.assert_refused("l2 draws.csv --ln-g prior", 2, "draw a sample");
    folder.assert_refused("kl draws.csv --ln-g chain", 2, "chain");
}

/// Draws from N(0, 4 I), each with the weight that makes them N(0, I).
fn weighted_lines(line: impl Fn(f64, [f64; 2]) -> String) -> String {
    let weighted = |[a, b]: [f64; 2]| line((-1.5 * (a * a + b * b)).exp(), [2.0 * a, 2.0 * b]);
    text(&rows(4000, 0.0, 1), weighted)
}

#[test]
fn weights_are_read_by_name_or_from_a_samplers_own_file() {
    let with_header = |header: &str, line: fn(f64, [f64; 2]) -> String| {
        format!("{header}\n{}", weighted_lines(line))
    };
    let folder = Folder::with(&[("run.paramnames", b"a\t\\alpha\nb\t\\beta\nsum*\ts\n")]);
    folder.write(
        "w.csv",
        with_header("a,b,w", |w, [a, b]| format!("{a},{b},{w:e}\n")),
    );
    folder.write(
        "ln.csv",
        with_header("a,b,w", |w, [a, b]| format!("{a},{b},{}\n", w.ln())),
    );
    folder.write(
        "cobaya.1.txt",
        with_header(
            "# weight minuslogpost a b minuslogprior chi2",
            |w, [a, b]| format!("  {w:e} {} {a} {b} 1.5 {}\n", a * a + b * b, a * a),
        ),
    );
    folder.write(
        "run_1.txt",
        weighted_lines(|w, [a, b]| format!("{w:e} {} {a} {b} {}\n", a * a + b * b, a + b)),
    );
    let expected = folder.json("entropy w.csv --weights w");
    let value = number(&expected["value"]);
    assert!((value - 1.0 - TAU.ln()).abs() < 0.08, "{expected}");
    // Kish's count gives the first share, and no estimate of the entropy beats the second.
    let share = number(&expected["effective_rows"][0]) / 4000.0;
    assert!((7.0 / 16.0..343.0 / 400.0).contains(&share), "{share}");
    for file in ["ln.csv --log-weights w", "cobaya.1.txt", "run_1.txt"] {
        let found = folder.value(&format!("entropy {file}"));
        assert!((found - value).abs() < 1e-9, "{file}: {found}");
    }
    assert!(
        folder
            .text("entropy run_1.txt")
            .contains("(sum) of run_1.txt is a derived parameter")
    );
    assert!(folder.value("mi run_1.txt --x a --y sum") > 0.25);
    folder.assert_refused("entropy ln.csv --weights w", 1, "negative");
}

#[test]
fn a_column_that_may_be_a_weight_is_not_taken_in_silence() {
    let lines = weighted_lines(|w, [a, b]| format!("{a},{b},{w:e}\n"));
    let folder = Folder::with(&[("x.csv", format!("a,b,weight\n{lines}").as_bytes())]);
    assert!(folder.text("entropy x.csv").contains("--weights"));
}

#[test]
fn stans_output_opens_as_it_is() {
    let draws = rows(600, 0.0, 1);
    let lines = text(&draws, |[a, b]| {
        format!("{},0.9,0,{a},{b}\n", -a * a - b * b)
    });
    let stan = format!(
        "# model = m\n#   seed = 1\nlp__,accept_stat__,divergent__,mu,tau\n\
         # Adaptation terminated\n# 0.9, 1.1\n{lines}# \n#  Elapsed Time: 0.01 seconds\n"
    );
    let folder = Folder::with(&[
        ("stan.csv", stan.as_bytes()),
        ("x.csv", plain(&draws).as_bytes()),
    ]);
    assert_eq!(
        folder.value("entropy stan.csv"),
        folder.value("entropy x.csv")
    );
}

#[test]
fn transfer_entropy_over_lags_with_a_gap_a_test_and_a_plot() {
    // yₜ = xₜ₋₂ + noise, which is ln(2) / 2 at lag 2 and nothing at any other.
    let steps = rows(2000, 0.0, 1);
    let line = |step: usize| match step {
        700 => format!("{},\n", steps[step][0]),
        _ => format!(
            "{},{}\n",
            steps[step][0],
            steps[step - 2][0] + steps[step][1]
        ),
    };
    let file = format!("x,y\n{}", String::from_iter((2..2000).map(line)));
    let folder = Folder::with(&[("s.csv", file.as_bytes())]);
    let question = "s.csv --source x --target y";

    let found = folder.json(&format!(
        "te {question} --lag 2 --history 1 --permutations 199"
    ));
    assert!(
        (number(&found["value"]) - 2f64.ln() / 2.0).abs() < 0.06,
        "{found}"
    );
    assert_eq!(
        ["m", "lag", "history"].map(|key| number(&found[key])),
        [1994.0, 2.0, 1.0]
    );
    assert!(number(&found["p_value"]) < 0.01, "{found}");
    let stored: nnfunc::Estimate = serde_json::from_value(found).unwrap();
    assert_eq!(stored.lags.map(|lags| lags.lag), Some(2));

    let table = folder.text(&format!("te {question} --lag 1-3 --plot lags.svg"));
    let results = table
        .lines()
        .filter(|line| line.starts_with("Transfer entropy at lag"));
    assert_eq!(results.count(), 3, "{table}");
    assert!(folder.read("lags.svg").contains("lag (rows)"));
    assert!(folder.value("mi s.csv --x y --y x --lag -2") > 0.28);
    assert!(folder.value("ais s.csv --target y") < 0.02);
    folder.assert_refused(&format!("te {question} --lag 0"), 2, "at least 1");
}

#[test]
fn an_empty_row_between_trials_changes_nothing() {
    let trial =
        |name: &str, seed| text(&rows(200, 0.0, seed), |[a, b]| format!("{name},{a},{b}\n"));
    let file = |between: &str| format!("trial,x,y\n{}{between}{}", trial("a", 1), trial("b", 2));
    let folder = Folder::with(&[]);
    let value = |between: &str| {
        folder.write("s.csv", file(between));
        folder.value("te s.csv --source x --target y --trials trial")
    };
    assert_eq!(value(",,\n"), value(""));
    folder.write("s.csv", file(",1,2\n"));
    folder.assert_refused("ais s.csv --target y --trials trial", 1, "row 201");
}

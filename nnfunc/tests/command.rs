//! The command, run as a user runs it.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::Value;
use std::io::Write;
use std::process::{Command, Output, Stdio};

/// A folder that the command runs in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    /// Two files whose KL is ¼, and one that holds both as groups.
    fn standard() -> Self {
        let (x, y) = (rows(1500, 0.0, 1), rows(1000, 0.5, 2));
        let both = format!(
            "a,b,kind\n{}{}",
            text(&y, |[a, b]| format!("{a},{b},late\n")),
            text(&x, |[a, b]| format!("{a},{b},early\n"))
        );
        Self::with(&[
            ("x.csv", plain(&x).as_bytes()),
            ("y.csv", plain(&y).as_bytes()),
            ("both.csv", both.as_bytes()),
        ])
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nnfunc"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    fn text(&self, arguments: &str) -> String {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(arguments).output().unwrap();
        assert!(
            status.success() && stderr.is_empty(),
            "{arguments}: {}",
            String::from_utf8_lossy(&stderr)
        );
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    fn value(&self, arguments: &str) -> f64 {
        self.json(arguments)["value"].as_f64().unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, code: i32, cause: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code)
                && message.contains(cause)
                && output.stdout.is_empty(),
            "{arguments}: {message}"
        );
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn rows(count: usize, shift: f64, seed: u64) -> Vec<[f64; 2]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count)
        .map(|_| [(); 2].map(|()| shift + rng.sample::<f64, _>(StandardNormal)))
        .collect()
}

fn text(rows: &[[f64; 2]], line: impl FnMut([f64; 2]) -> String) -> String {
    rows.iter().copied().map(line).collect()
}

fn plain(rows: &[[f64; 2]]) -> String {
    text(rows, |[a, b]| format!("{a},{b}\n"))
}

fn npy(kind: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{kind}', 'fortran_order': {}, 'shape': ({shape}), }}",
        if fortran { "True" } else { "False" }
    );
    b"\x93NUMPY\x01\x00\x76\x00"
        .iter()
        .copied()
        .chain(format!("{header:117}\n").bytes())
        .chain(data)
        .collect()
}

#[test]
fn a_result_as_json_and_as_text() {
    let folder = Folder::standard();
    let result = folder.json("kl x.csv y.csv");
    assert!(
        result["interval"][0].as_f64() < Some(0.25)
            && Some(0.25) < result["interval"][1].as_f64()
            && result["standard_error"].as_f64() < Some(0.05)
    );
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
    let (folder, entropy, affinity) = (
        Folder::standard(),
        (std::f64::consts::TAU).ln() + 1.0,
        (-0.0625f64).exp(),
    );
    let truths = [
        ("entropy x.csv", entropy),
        ("entropy x.csv --order 2", (4.0 * std::f64::consts::PI).ln()),
        (
            "entropy x.csv --order 2 --tsallis",
            1.0 - 0.25 / std::f64::consts::PI,
        ),
        ("custom --phi -u.ln() x.csv", entropy),
        ("cross-entropy x.csv y.csv", entropy + 0.25),
        ("jeffreys x.csv y.csv", 0.5),
        ("renyi --order 0.75 x.csv y.csv", 0.1875),
        ("tsallis --order 0.5 x.csv y.csv", 2.0 - 2.0 * affinity),
        ("js x.csv y.csv", 0.0589),
        ("hellinger x.csv y.csv", 1.0 - affinity),
        ("bhattacharyya x.csv y.csv", 0.0625),
        ("triangular x.csv y.csv", 0.2239),
        ("henze-penrose x.csv y.csv", 0.1120),
        (
            "l2 x.csv y.csv",
            (1.0 - affinity * affinity) / std::f64::consts::TAU,
        ),
        ("kl x.csv y.csv --method debiased-weighted --k 20,15", 0.25),
        ("mi x.csv --x 1 --y 2", 0.0),
        ("mi both.csv --x a,b --y kind", 0.0567),
        ("mi both.csv --x a --y b --given kind", 0.0),
        ("total-correlation x.csv", 0.0),
    ];
    for (arguments, truth) in truths {
        let result = folder.json(arguments);
        let [value, error] = ["value", "standard_error"].map(|key| result[key].as_f64().unwrap());
        assert!(
            (value - truth).abs() < 4.0 * error && error < 0.03 + 0.25 * truth.min(0.8),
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
    folder.assert_refused(
        "entropy both.csv --columns 2-3",
        1,
        "column 3 (kind) holds no numbers",
    );
    folder.assert_refused("kl x.csv y.csv --rows ./y.csv", 2, "is an input");
    folder.assert_refused("kl x.csv", 2, "two samples");
    folder.assert_refused("entropy nowhere.csv", 2, "nowhere.csv");
    folder.assert_refused("entropy x.csv --k 5", 2, "chooses its own ranks");
}

#[test]
fn files_as_people_save_them() {
    let x = rows(300, 0.0, 1);
    let (clean, mut index) = (plain(&x), 0..);
    let utf16 = format!(
        "\u{feff}länge\thöhe\r\n{}",
        text(&x, |[a, b]| format!("{a}\t{b}\r\n"))
    )
    .encode_utf16()
    .flat_map(u16::to_le_bytes)
    .collect();
    let files: Vec<Vec<u8>> = vec![
        format!(
            "\u{feff}\"länge\",\"höhe\"\r\n{},\r\n",
            clean.replace('\n', "\r\n")
        )
        .into(),
        utf16,
        [
            &b"l\xe4nge;h\xf6he\n"[..],
            clean.replace(',', ";").replace('.', ",").as_bytes(),
        ]
        .concat(),
        format!("# a b\n{}", text(&x, |[a, b]| format!("{a:25} {b:25}\n"))).into(),
        clean.replace('\n', "\r").into(),
        clean.replace(',', "\t").replace('.', ",").into(),
        clean.replacen(',', "\t", 100).replace(',', "  ").into(),
        format!("Run 7\n\na,b\n{clean}# the end\n").into(),
        format!("0,1\n{clean}").into(),
        format!("2019,2020\n{clean}").into(),
        format!(
            "colour,a,b\n{}",
            text(&x, |[a, b]| format!("#ff0,{a},{b}\n"))
        )
        .into(),
        format!(
            "id,a,b\n#{}Total,1.5,2.5\n",
            text(&x, |[a, b]| format!("p,{a},{b}\n"))
        )
        .into(),
        format!(
            ",a,b\n{}",
            text(&x, |[a, b]| format!("{},{a},{b}\n", index.next().unwrap()))
        )
        .into(),
        format!(
            "a,b\nNA,NA\n{},1\nn/a,2\na,b\n{}",
            plain(&x[..100]),
            plain(&x[100..])
        )
        .into(),
        format!(
            "a,when,b,\n{}",
            text(&x, |[a, b]| format!("{a:e},2024-01-02,\"{b}\",\n"))
        )
        .into(),
        npy(
            "<f8",
            false,
            "300, 2",
            x.as_flattened()
                .iter()
                .flat_map(|value| value.to_le_bytes()),
        ),
        npy(
            ">f8",
            true,
            "300, 2",
            [0, 1]
                .iter()
                .flat_map(|&column| x.iter().flat_map(move |row| row[column].to_be_bytes())),
        ),
    ];
    let expected = Folder::with(&[("x", clean.as_bytes())]).value("entropy x");
    for file in files {
        assert_eq!(
            Folder::with(&[("x", &file)]).value("entropy x"),
            expected,
            "{}",
            String::from_utf8_lossy(&file[..80])
        );
    }
}

#[test]
fn arrays_of_every_real_type() {
    let values: Vec<u8> = rows(300, 0.0, 1)
        .iter()
        .map(|row| (60.0 + 12.0 * row[0]) as u8)
        .collect();
    macro_rules! of {
        ($kind:literal, $convert:expr, $bytes:ident) => {
            npy(
                $kind,
                false,
                "300,",
                values.iter().flat_map(|&value| $convert(value).$bytes()),
            )
        };
    }
    let files = [
        of!("<f8", f64::from, to_le_bytes),
        of!(">f4", f32::from, to_be_bytes),
        of!("<f2", npyz::half::f16::from, to_le_bytes),
        of!("<i8", i64::from, to_le_bytes),
        of!(">i2", i16::from, to_be_bytes),
        of!("<u4", u32::from, to_le_bytes),
        of!("|u1", u8::from, to_le_bytes),
    ];
    let results = files.map(|file| Folder::with(&[("x", &file)]).value("entropy x"));
    assert_eq!(results, [results[0]; 7]);
}

#[test]
fn faults_in_a_file_are_named() {
    let x = rows(100, 0.0, 1);
    let (start, end) = (plain(&x[..50]), plain(&x[50..]));
    let faults: [(Vec<u8>, &str); 13] = [
        (
            format!("a,b\n{start}1.2.3,1\n{end}").into(),
            "line 52 has \"1.2.3\" in column 1 (a)",
        ),
        (
            format!("a,b\nabout 2,1\n{start}").into(),
            "line 2 has \"about 2\"",
        ),
        (format!("0.5,oops\n{start}").into(), "line 1 has \"oops\""),
        (format!("{start}1.5\n{end}").into(), "line 51 has 1 cells"),
        (
            format!("{start}1.5,2,3\n{end}").into(),
            "line 51 has more than",
        ),
        (
            text(&x, |[a, _]| format!("{a:.3}\n").replace('.', ",")).into(),
            "decimal marks",
        ),
        (
            text(&x, |[a, b]| {
                format!("{:.3}\t{:.3}\n", a + 6.0, b + 6.0).replace('.', ",")
            })
            .into(),
            "--decimal",
        ),
        (Vec::new(), "empty"),
        (
            ("0.5,".repeat(900) + "0.25\n").repeat(2).into(),
            "transposed",
        ),
        (npy("<f8", false, "100, 2", [0; 80]), "cut short"),
        (
            npy("<f8", false, "1000000000000, 3", []),
            "beyond the limits",
        ),
        (npy("<f8", false, "4294967296, 4294967296", []), ""),
        (npy("<c16", false, "100,", [0; 1600]), "real numbers"),
    ];
    faults.iter().for_each(|(file, cause)| {
        Folder::with(&[("x", file)]).assert_refused("entropy x", 1, cause)
    });
}

#[test]
fn headers_are_matched_by_name() {
    let (x, y) = (rows(300, 0.0, 1), rows(300, 0.5, 2));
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
    let (table, picture) = (folder.read("rows.csv"), folder.read("plot.svg"));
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
fn the_growth_check() {
    let folder = Folder::standard();
    folder.assert_refused(
        "custom --phi 1.0+(v/u-1.0).abs() x.csv y.csv",
        2,
        "\n        ^^^^^^^^^^^^^^^\n",
    );
    assert!(folder.value("custom --phi 1.0+(v/u-1.0).abs() x.csv y.csv --unchecked") > 1.0);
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
    assert!(folder.text("completions bash").contains("henze-penrose"));
}

//! A folder to run the command in, and rows for its files.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::Value;
use std::process::{Command, Output};

/// A folder that the command runs in.
pub(crate) struct Folder(pub(crate) tempfile::TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    /// Two files whose KL is ¼, and one that holds both as groups.
    pub(crate) fn standard() -> Self {
        let x = rows(1500, 0.0, 1);
        let y = rows(1000, 0.5, 2);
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

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nnfunc"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    pub(crate) fn text(&self, arguments: &str) -> String {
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

    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    pub(crate) fn value(&self, arguments: &str) -> f64 {
        number(&self.json(arguments)["value"])
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, arguments: &str, code: i32, cause: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code)
                && message.contains(cause)
                && output.stdout.is_empty(),
            "{arguments}: {message}"
        );
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

pub(crate) fn rows(count: usize, shift: f64, seed: u64) -> Vec<[f64; 2]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count)
        .map(|_| [(); 2].map(|()| shift + rng.sample::<f64, _>(StandardNormal)))
        .collect()
}

pub(crate) fn text(rows: &[[f64; 2]], line: impl FnMut([f64; 2]) -> String) -> String {
    rows.iter().copied().map(line).collect()
}

pub(crate) fn plain(rows: &[[f64; 2]]) -> String {
    text(rows, |[a, b]| format!("{a},{b}\n"))
}

pub(crate) fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

//! Checks that writing `--rows` and `--plot` loses nothing.

use super::failure::{Failure, Result};
use super::file_args::STANDARD_STREAM;
use same_file::Handle;
use std::path::{Path, PathBuf};

/// Refuses to write over an input, over the printed result, or twice to one file.
pub(super) fn check(
    inputs: &[PathBuf],
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let mut taken: Vec<(Place, &str)> = Vec::new();
    for input in inputs {
        let place = if input.as_os_str() == STANDARD_STREAM {
            Handle::stdin().ok().map(Place::Existing)
        } else {
            Place::of(input)
        };
        taken.extend(place.map(|place| (place, "is an input, so it will not be overwritten")));
    }
    let printed = Handle::stdout().ok().map(Place::Existing);
    taken.extend(printed.map(|place| (place, "is where the result is printed; name another file")));

    for output in outputs {
        let output = output.as_ref();
        if output.as_os_str() == STANDARD_STREAM {
            return Err(Failure::usage(
                "--rows and --plot need the name of a file, since the result goes to standard output",
            ));
        }
        let Some(place) = Place::of(output) else {
            continue;
        };
        if let Some((_, fault)) = taken.iter().find(|other| other.0 == place) {
            return Err(Failure::usage(format!("{} {fault}", output.display())));
        }
        taken.push((
            place,
            "is given to both --rows and --plot; name a file for each",
        ));
    }
    Ok(())
}

/// A regular file, by whatever path or link it is reached.
#[derive(PartialEq)]
enum Place {
    Existing(Handle),
    New(PathBuf),
}

impl Place {
    /// `None` for a pipe or a device, where nothing is overwritten, and for a folder that does not exist.
    fn of(path: &Path) -> Option<Self> {
        if path.exists() {
            return path
                .is_file()
                .then(|| Handle::from_path(path).ok().map(Self::Existing))?;
        }
        let path = std::path::absolute(path).ok()?;
        Some(Self::New(
            path.parent()?.canonicalize().ok()?.join(path.file_name()?),
        ))
    }
}

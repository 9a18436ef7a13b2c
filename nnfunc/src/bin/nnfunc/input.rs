//! From the files and the options that name columns and groups, to samples.

use crate::args::{SampleFiles, Sides};
use crate::failure::{Failure, Result};
use crate::groups;
use crate::table::{Cells, Source, Table, Wanted, same_name};
use nnfunc::Samples;
use std::sync::Arc;

pub(crate) struct Input {
    pub(crate) samples: Vec<View>,
    /// What to call each column that is used.
    pub(crate) names: Vec<String>,
    pub(crate) notes: Vec<String>,
}

/// Some rows and columns of a table.
pub(crate) struct View {
    table: Arc<Table>,
    /// Which of the command's files it is.
    file: usize,
    columns: std::ops::Range<usize>,
    /// `None` for all rows.
    rows: Option<Vec<u32>>,
    pub(crate) title: String,
}

impl View {
    fn len(&self) -> usize {
        self.rows.as_ref().map_or(self.table.len(), Vec::len)
    }

    /// The file, and the position among its data rows.
    pub(crate) fn origin(&self, row: usize) -> (usize, usize) {
        (
            self.file,
            self.rows.as_ref().map_or(row, |rows| rows[row] as usize),
        )
    }

    /// A number for each row's label, if this is one column of text.
    pub(crate) fn labels(&self) -> Option<Vec<u32>> {
        let is_label = matches!(
            &self.table.columns[self.columns.clone()],
            [Cells {
                labels: Some(_),
                ..
            }]
        );
        is_label.then(|| {
            (0..self.len())
                .map(|row| self.value(row, 0) as u32)
                .collect()
        })
    }
}

impl Samples for View {
    fn shape(&self) -> std::result::Result<(usize, usize), nnfunc::Error> {
        Ok((self.len(), self.columns.len()))
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self.table.columns[self.columns.start + column].values[self.origin(row).1]
    }
}

impl Input {
    /// `count` samples: a file for each, or groups of one file.
    pub(crate) fn samples(request: &SampleFiles, count: usize) -> Result<Self> {
        check_files(request, count)?;
        let mut sources = request
            .files
            .iter()
            .map(|path| Source::open(path, request.dialect))
            .collect::<Result<Vec<_>>>()?;
        let by = request
            .by
            .as_deref()
            .map(|by| sources[0].find_one(by))
            .transpose()?;
        let mut notes = Vec::new();
        let chosen = choose_columns(&sources, request.columns.as_deref(), by, &mut notes)?;
        let names = chosen[0]
            .iter()
            .map(|&column| sources[0].label(column))
            .collect();

        let mut samples = Vec::new();
        for (file, (source, chosen)) in sources.drain(..).zip(chosen).enumerate() {
            let numbers = chosen.iter().map(|&column| Wanted {
                column,
                as_label: false,
            });
            let (name, columns) = (source.name.clone(), 0..chosen.len());
            let by_name = by.map(|by| source.label(by));
            let table = Arc::new(source.read(
                &Vec::from_iter(numbers.chain(by.map(|column| Wanted {
                    column,
                    as_label: true,
                }))),
                &mut notes,
            )?);
            let view = |rows: Option<Vec<u32>>, title: &str| {
                let title = format!(
                    "{title}, {} rows in dimension {}",
                    rows.as_ref().map_or(table.len(), Vec::len),
                    columns.len()
                );
                View {
                    table: Arc::clone(&table),
                    file,
                    columns: columns.clone(),
                    rows,
                    title,
                }
            };
            let complete = complete_rows(&table, &name, &mut notes);
            match by_name {
                None => samples.push(view(complete, &name)),
                Some(by) => {
                    let cells = &table.columns[chosen.len()];
                    for group in groups::choose(cells, request.groups.as_deref(), count, &by)? {
                        let mut rows = complete
                            .clone()
                            .unwrap_or_else(|| (0..table.len() as u32).collect());
                        rows.retain(|&row| {
                            group
                                .codes
                                .binary_search(&(cells.values[row as usize] as usize))
                                .is_ok()
                        });
                        samples.push(view(
                            Some(rows),
                            &format!("{:?} in column {by}", group.name),
                        ));
                    }
                    let others = complete.map_or(table.len(), |rows| rows.len())
                        - samples.iter().map(View::len).sum::<usize>();
                    notes.extend(
                        (others > 0).then(|| {
                            format!("{others} rows are in other groups, and were left out")
                        }),
                    );
                }
            }
        }
        Ok(Self {
            samples,
            names,
            notes,
        })
    }

    /// Two or three sets of columns of the same rows. Text becomes a number for each label.
    pub(crate) fn sides(request: &Sides) -> Result<Self> {
        let source = Source::open(&request.file, request.dialect)?;
        let groups = [&request.x[..], &request.y]
            .into_iter()
            .chain(request.given.as_deref())
            .map(|list| source.find(list))
            .collect::<Result<Vec<_>>>()?;
        let all = groups.concat();
        if let Some(index) = (0..all.len()).find(|&index| all[..index].contains(&all[index])) {
            let name = source.label(all[index]);
            return Err(Failure::usage(format!(
                "column {name} is on two sides, and its information about itself is infinite"
            )));
        }
        let names: Vec<_> = all.iter().map(|&column| source.label(column)).collect();
        let wanted: Vec<_> = all
            .iter()
            .map(|&column| Wanted {
                column,
                as_label: !source.is_numeric(column),
            })
            .collect();
        let (name, mut notes, mut end) = (source.name.clone(), Vec::new(), 0);
        let table = Arc::new(source.read(&wanted, &mut notes)?);
        let rows = complete_rows(&table, &name, &mut notes);
        let view = |group: &Vec<usize>| {
            let columns = end..end + group.len();
            end = columns.end;
            let title = format!(
                "column{} {}",
                if group.len() > 1 { "s" } else { "" },
                names[columns.clone()].join(", ")
            );
            View {
                table: Arc::clone(&table),
                file: 0,
                columns,
                rows: rows.clone(),
                title,
            }
        };
        Ok(Self {
            samples: groups.iter().map(view).collect(),
            names,
            notes,
        })
    }
}

fn check_files(request: &SampleFiles, count: usize) -> Result<()> {
    let fault = match (request.files.len(), count, &request.by) {
        (2, _, Some(_)) => "--by splits one file, but two were given",
        (2, 1, _) => "this takes one sample, but two files were given",
        (1, 2, None) => {
            "this compares two samples: give a second file, or split the first with --by"
        }
        (2, ..) if request.files.iter().all(|path| path.as_os_str() == "-") => {
            "only one sample can come from standard input"
        }
        _ => return Ok(()),
    };
    Err(Failure::usage(fault))
}

/// The columns to use in each file, in matching order.
fn choose_columns(
    sources: &[Source],
    list: Option<&str>,
    by: Option<usize>,
    notes: &mut Vec<String>,
) -> Result<Vec<Vec<usize>>> {
    let mut choose = |source: &Source| {
        let mut chosen =
            list.map_or_else(|| source.measurements(by, notes), |list| source.find(list))?;
        chosen.retain(|&column| Some(column) != by);
        match chosen.iter().find(|&&column| !source.is_numeric(column)) {
            Some(&column) => Err(Failure::data(format!(
                "{}: column {} holds no numbers",
                source.name,
                source.label(column)
            ))),
            None => Ok(chosen),
        }
    };
    let first = choose(&sources[0])?;
    let [x, y] = sources else {
        return Ok(vec![first]);
    };
    let (Some(names), Some(others)) = (x.names(), y.names()) else {
        return Ok(vec![first, choose(y)?]);
    };

    let namesake = |column: usize| {
        let earlier = names[..column]
            .iter()
            .filter(|name| same_name(name, &names[column]))
            .count();
        (0..others.len())
            .filter(|&other| same_name(&others[other], &names[column]))
            .nth(earlier)
    };
    let missing = |has: &Source, column: usize, lacks: &Source| {
        let (label, advice) = (
            has.label(column),
            "files with headers are matched by name, so rename it or choose --columns",
        );
        Failure::data(format!(
            "{} has column {label}, but {} has no such column of numbers; {advice}",
            has.name, lacks.name
        ))
    };
    let matched = |&column: &usize| {
        namesake(column)
            .filter(|&other| y.is_numeric(other))
            .ok_or_else(|| missing(x, column, y))
    };
    let second: Vec<_> = first.iter().map(matched).collect::<Result<_>>()?;
    if list.is_none()
        && let Some(&extra) = choose(y)?.iter().find(|column| !second.contains(column))
    {
        return Err(missing(y, extra, x));
    }
    Ok(vec![first, second])
}

/// The rows without a missing value, or `None` if that is all of them.
fn complete_rows(table: &Table, name: &str, notes: &mut Vec<String>) -> Option<Vec<u32>> {
    table
        .columns
        .iter()
        .any(|cells| cells.values.iter().any(|value| value.is_nan()))
        .then(|| {
            let is_complete = |&row: &u32| {
                table
                    .columns
                    .iter()
                    .all(|cells| !cells.values[row as usize].is_nan())
            };
            let rows: Vec<_> = (0..table.len() as u32).filter(is_complete).collect();
            notes.push(format!(
                "{} of the {} rows of {name} have a missing value, and were left out",
                table.len() - rows.len(),
                table.len()
            ));
            rows
        })
}

//! The information in every pair of columns.

use super::batches::each;
use super::frame::Frame;
use super::scores::Operand;
use crate::ratio::Context;
use crate::report::Version;
use crate::report::tables::adjust;
use crate::{Error, Estimator, InformationMatrix, MAX_COLUMNS, Result, Table};

impl Estimator {
    /// What each of the `columns` tells of each other one, beyond what any `given` ones of the same rows do. Columns are
    /// taken as by [`rank`](Self::rank).
    ///
    /// # Errors
    ///
    /// If the rows are too few, or there are more than [`MAX_COLUMNS`] columns.
    pub fn matrix(&self, columns: &Table, given: Option<&Table>) -> Result<InformationMatrix> {
        let headings = columns.headings();
        if headings.len() > MAX_COLUMNS {
            return Err(Error::TooLarge {
                rows: columns.row_count(),
                columns: headings.len(),
            });
        }
        let frame = Frame::new(self, columns, None, given)?;
        let all = frame.columns();
        let given = frame.given();
        let count = frame.scored.len();
        let context = Context::new(&frame.table, &self.settings);
        let (singles, pairs) = context.split(2.0 / (count + 2) as f64);
        let operands = each(singles, count, |task, context| {
            Operand::target(&all[frame.scored[task].index], &given, context)
        })?;

        let tasks = Vec::from_iter((0..count).flat_map(|b| (0..b).map(move |a| [a, b])));
        let mut scores = each(pairs, tasks.len(), |task, context| {
            let [a, b] = tasks[task];
            operands[a].score(&operands[b], &given, &frame.table, context)
        })?;
        adjust(&mut scores);

        let mut places = vec![None; headings.len()];
        for (place, entry) in frame.scored.iter().enumerate() {
            if let Some(column) = headings
                .iter()
                .position(|heading| *heading == entry.heading)
            {
                places[column] = Some(place);
            }
        }
        Ok(InformationMatrix {
            version: Version,
            columns: headings.to_vec(),
            unscored: frame.unscored.clone(),
            notes: frame.notes.clone(),
            places,
            scores,
        })
    }
}

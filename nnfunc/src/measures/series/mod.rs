//! Information between time series. Each is an ordinary information between columns at different lags.

mod history;
mod question;

pub use question::Lagged;

use crate::data::{Shifted, Source, Timeline, Window, least_rows};
use crate::{Error, Estimate, Estimator, MAX_COLUMNS, Note, Result, Test, note};

/// The most lags in one call.
const MOST_LAGS: usize = 10_000;

impl Estimator {
    /// Estimates an information between time series.
    ///
    /// [`Estimate::m`] is the number of steps that have their whole past. Local values are the
    /// [`contributions`](Self::contributions), each at the row of the target's new value.
    ///
    /// # Errors
    ///
    /// If the lag or a history is out of range, too few steps have their past, or those cannot give an estimate.
    pub fn lagged(&self, question: &Lagged<'_>) -> Result<Estimate> {
        Ok(self.over_lags(question, [question.lag])?.remove(0))
    }

    /// The same at each of these `lags`, with one history for all.
    ///
    /// # Errors
    ///
    /// As for [`lagged`](Self::lagged), or if there are more than 10,000 lags.
    pub fn over_lags(
        &self,
        question: &Lagged<'_>,
        lags: impl IntoIterator<Item = isize>,
    ) -> Result<Vec<Estimate>> {
        let lags = Vec::from_iter(lags.into_iter().take(MOST_LAGS + 1));
        if lags.len() > MOST_LAGS {
            return Err(Error::Setting("there may be at most 10,000 lags"));
        }
        let (timeline, history) = self.with_history(question, &lags)?;
        let count = lags.len();
        let at_lag = |(index, &lag): (usize, &isize)| {
            let lags = question.lags(lag, history);
            let rows = Rows::new(&timeline, question.sides(lags))?;
            let mut estimate = match self
                .for_part(index, count)
                .information_among(&rows, question)
            {
                Err(Error::InfiniteInformation { column }) if count > 1 => {
                    return Err(Error::InfiniteAtLag { lag, column });
                }
                result => result?,
            };
            rows.restore_steps(&mut estimate);
            estimate.name = question.title(lag);
            estimate.lags = Some(lags);
            if question.has_open_history() {
                estimate.notes.push(Note::History { values: history });
            }
            estimate.notes = note::ranked(estimate.notes);
            Ok(estimate)
        };
        lags.iter().enumerate().map(at_lag).collect()
    }

    /// Tests whether an information between time series is zero, against so many `surrogates` that keep each series' own
    /// dependence.
    ///
    /// # Errors
    ///
    /// As for [`lagged`](Self::lagged).
    pub fn test_lagged(&self, question: &Lagged<'_>, surrogates: usize) -> Result<Test> {
        let (timeline, history) = self.with_history(question, &[question.lag])?;
        let sides = question.sides(question.lags(question.lag, history));
        self.for_part(0, 1)
            .test_among(&Rows::new(&timeline, sides)?, surrogates)
    }

    /// The same test for each of the `estimates` that [`over_lags`](Self::over_lags) gave, at its lag and with its history.
    ///
    /// # Errors
    ///
    /// As for [`lagged`](Self::lagged).
    pub fn test_over_lags(
        &self,
        question: &Lagged<'_>,
        estimates: &[Estimate],
        surrogates: usize,
    ) -> Result<Vec<Test>> {
        let timeline = Timeline::new(&question.series(), &self.settings.names)?;
        let test = |(index, estimate): (usize, &Estimate)| {
            let lags = estimate
                .lags
                .ok_or(Error::Setting("the estimates must be about time series"))?;
            let rows = Rows::new(&timeline, question.sides(lags))?;
            self.for_part(index, estimates.len())
                .test_among(&rows, surrogates)
        };
        estimates.iter().enumerate().map(test).collect()
    }

    fn test_among(&self, rows: &Rows<'_>, surrogates: usize) -> Result<Test> {
        rows.with_sources(|sources| self.test_sides(sources, surrogates))
    }

    /// The series, and the history to use at these `lags`.
    fn with_history<'a>(
        &self,
        question: &'a Lagged<'_>,
        lags: &[isize],
    ) -> Result<(Timeline<'a>, usize)> {
        question.check(lags)?;
        let timeline = Timeline::new(&question.series(), &self.settings.names)?;
        // The choice can be cancelled, but counts for no share of the progress.
        let history = match question.history {
            Some(history) => history,
            None => history::choose(
                &self.for_part(0, usize::MAX).contributions(false),
                &timeline,
                question,
            )?,
        };
        Ok((timeline, history))
    }

    /// For one of so many estimates on shifted columns, which have their names already.
    fn for_part(&self, index: usize, parts: usize) -> Self {
        let mut settings = self.settings.part(index, parts);
        settings.names.clear();
        Self { settings }
    }

    fn information_among(&self, rows: &Rows<'_>, question: &Lagged<'_>) -> Result<Estimate> {
        let mut sides = rows.sides();
        for side in &mut sides {
            side.is_past_given = question.is_past_given();
        }
        super::information_of_sides(self, &sides)
    }
}

/// The steps that have all the values that two or three sides ask for.
struct Rows<'a> {
    timeline: &'a Timeline<'a>,
    sides: Vec<Vec<Window>>,
    places: Vec<u32>,
}

impl<'a> Rows<'a> {
    fn new(timeline: &'a Timeline<'a>, sides: Vec<Vec<Window>>) -> Result<Self> {
        let windows = sides.concat();
        let places = timeline.complete(&windows);
        let needed = least_rows(0);
        if places.len() < needed {
            let reach = windows
                .iter()
                .map(|window| window.lags.end().unsigned_abs());
            return Err(Error::TooShortForLags {
                rows: places.len(),
                reach: reach.max().unwrap_or(0),
                needed,
            });
        }
        let width = |window: &Window| window.lags.clone().count() * timeline.width(window.series);
        for side in &sides {
            let columns = side.iter().map(width).sum();
            if columns > MAX_COLUMNS {
                let rows = places.len();
                return Err(Error::TooLarge { rows, columns });
            }
        }
        Ok(Self {
            timeline,
            sides,
            places,
        })
    }

    fn sides(&self) -> Vec<Shifted<'_>> {
        let side = |windows: &Vec<Window>| self.timeline.rows(&self.places, windows);
        self.sides.iter().map(side).collect()
    }

    fn with_sources<R>(&self, work: impl FnOnce(&[&dyn Source]) -> R) -> R {
        let sides = self.sides();
        work(&Vec::from_iter(
            sides.iter().map(|side| side as &dyn Source),
        ))
    }

    /// Puts each local value at the caller's row.
    fn restore_steps(&self, estimate: &mut Estimate) {
        for found in &mut estimate.contributions {
            let mut by_row = vec![None; self.timeline.len()];
            for (&place, &contribution) in self.places.iter().zip(&*found) {
                by_row[self.timeline.row(place) as usize] = contribution;
            }
            *found = by_row;
        }
    }
}

//! The constants that were set by measurement. `validation/planted.py` checks them on real tables, and
//! `validation/textbook.py` on known laws.

// The model.

pub(crate) use crate::inference::FOLDS;

/// With fewer rows, a fold has too few for neighbours.
pub(crate) const LEAST_ROWS: usize = 3 * FOLDS;

/// The basis is chosen by models that each learn from three quarters of at most so many rows.
pub(crate) const SELECTION_ROWS: usize = 4096;

/// The rows that the chosen basis is fitted to. A model's error falls as one over their number, and the standard error as
/// the root of all the rows, so this keeps the two in step. In few columns a model needs few parameters.
pub(crate) fn fitted_rows(rows: usize, columns: usize) -> usize {
    SELECTION_ROWS.max(((rows as f64).sqrt() * 14.0 * columns.min(10) as f64) as usize)
}

/// Each category is a parameter, so many of them call for more rows.
pub(crate) const FITTED_ROWS_PER_CATEGORY: usize = 200;

/// From so many rows, one model chooses the basis for all. It has seen few of the rows that the others predict.
pub(crate) const LEAST_ROWS_FOR_PILOT: usize = 4 * SELECTION_ROWS;

/// The rows that the curvature of a loss is measured on.
pub(crate) const CURVATURE_ROWS_PER_PARAMETER: f64 = 20.0;
pub(crate) const LEAST_CURVATURE_ROWS: f64 = 256.0;

/// The landmarks of the first bumps, which are then doubled for as long as that helps.
pub(crate) fn first_landmarks(columns: usize) -> usize {
    (16 * columns).min(64)
}

pub(crate) const MOST_LANDMARKS: usize = 512;

/// The rows' standard deviation in widths of the first bumps, and the factors by which that is then lowered or raised.
pub(crate) const FIRST_SHARPNESS: f64 = 0.8;
pub(crate) const WIDER: f64 = 0.45;
pub(crate) const SHARPER: f64 = 2.5;

/// How far a new metric may mix the columns: at first, once the columns are found, and when landmarks are added.
pub(crate) const FIRST_MIXING: f64 = 0.3;
pub(crate) const LATER_MIXING: f64 = 0.9;
pub(crate) const GROWING_MIXING: f64 = 0.6;

/// The frequency, in radians for each standard deviation, that is assumed of a pattern in the residuals.
pub(crate) const MISSED_FREQUENCY: f64 = 3.0;

/// What the held-out rows must gain in all, in nats, for a richer kind of basis or the raw values to be preferred.
pub(crate) const LEAST_ADVANTAGE: f64 = 1.0;

/// A number's location is tried on several scales, of which one may gain by chance. So each fold must gain so many nats.
pub(crate) const HANDICAP_OF_LOCATION: f64 = 0.7;

/// A move is repeated if it gained this share of a standard error, or more if a fit is dear: that share again for every
/// so many training rows times squared landmarks.
pub(crate) const WORTHWHILE_SHARE: f64 = 0.1;
pub(crate) const CHEAP_WORK: f64 = 1.5e8;

/// The excess χ² in one coordinate's residuals that calls for bumps, where they are not tried anyway.
pub(crate) const SCREENED_EXCESS: f64 = 16.0;

/// More columns than this are summarised: by so many principal components, and at most so many single columns.
pub(crate) const MOST_MODELLED_COLUMNS: usize = 128;
pub(crate) const COMPONENTS: usize = 16;
pub(crate) const MOST_SINGLE_COLUMNS: usize = 32;

/// So many of the commonest categories of a column have a coordinate each, so that they can interact with other columns.
pub(crate) const MOST_FLAGS: usize = 16;

/// Among dependent rows, a model is fitted again, at most so many times, if its residuals show the rows to be worth this
/// multiple of what it assumed.
pub(crate) const MOST_REFITS: usize = 2;
pub(crate) const REFITTING_RATIO: f64 = 1.6;

// The neighbours.

/// From so many rows on, the work that only checks or repeats a result is done when something calls for it.
pub(crate) const MANY_ROWS: usize = 30_000;

pub(crate) const MOST_SEARCHED_AXES: usize = 16;

/// The usual spread of a model's true error about the one that it expects: these shares of that error, and of the
/// neighbours' noise. The second keeps an estimate near zero from being drawn to exactly zero.
pub(crate) const SPREAD_PER_EXPECTED: f64 = 0.3;
pub(crate) const SPREAD_PER_NOISE: f64 = 0.8;

/// An error beyond the expected one of so many standard errors calls for a closer look, and so many make it gross.
pub(crate) const SUSPECT_SCORE: f64 = 2.2;
pub(crate) const GROSS_SCORE: f64 = 2.8;

/// The same for the gaps.
pub(crate) const SUSPECT_GAPS_SCORE: f64 = 2.0;
pub(crate) const GAPS_SCORE: f64 = 4.0;

/// Neighbours are often mutual, so on noise the mean of the gaps varies this many times more than its rows suggest.
pub(crate) const MUTUAL_GAPS_FACTOR: f64 = 1.2;

/// A gross error of so many nats calls for a second model, whose bumps start with this sharpness and so many landmarks.
pub(crate) const FINER_SURPLUS: f64 = 0.02;
pub(crate) const FINE_SHARPNESS: f64 = 3.0;
pub(crate) const FINE_LANDMARKS: usize = 256;

/// It has several times the parameters of the first, and so is fitted to this multiple of the rows.
pub(crate) const FINE_ROWS_FACTOR: usize = 4;

/// A number may have no noise at all if its residuals' correlations with the nearest neighbour's add up to this.
pub(crate) const NOISELESS_LIKENESS: f64 = 0.6;

// The error budget.

/// The unresolved error is this share of what the prior expects between the landmarks, since real signals are smoother
/// than its draws.
pub(crate) const UNRESOLVED_PER_OMITTED: f64 = 0.6;

/// It is at most this multiple of the expected error. A model with few landmarks has shown that more do not help.
pub(crate) fn most_unresolved_per_expected(landmarks: usize) -> f64 {
    2.0 * (landmarks as f64 / MOST_LANDMARKS as f64).sqrt()
}

/// The landmarks omit the finest detail, which differs between neighbours so many times more than the whole signal does.
pub(crate) const UNSHARED_PER_VARIOGRAM: f64 = 12.0;

/// The variance of a model's error, as multiples of the neighbours' noise and of the expected error over the rows.
pub(crate) const VARIANCE_PER_NOISE: f64 = 0.7;
pub(crate) const VARIANCE_PER_EXPECTED: f64 = 2.0;

/// Standard errors on both sides, and more below, as shares of the unresolved error.
pub(crate) const ERROR_OF_UNRESOLVED: f64 = 0.5;
pub(crate) const BELOW_PER_UNRESOLVED: f64 = 0.35;

/// Standard errors above, as shares of the expected error, of what the products add to it, and of what the gaps add.
pub(crate) const ABOVE_PER_EXPECTED: f64 = 0.9;
pub(crate) const ABOVE_PER_SURPLUS: f64 = 0.4;
pub(crate) const LEAST_ABOVE_PER_GAPS: f64 = 0.1;

/// The same if the fewest neighbours show the most, so that still fewer might show more.
pub(crate) const ABOVE_PER_RISING_GAPS: f64 = 0.7;

/// From fewer rows than this, no model learns where a class lies.
pub(crate) const LEAST_CLASS_ROWS: f64 = 8.0;

/// A label whose loss is less than so many times the expected error may have no noise.
pub(crate) const SHARP_BORDER_RATIO: f64 = 12.0;

/// The standard errors above for what is too faint to show, as multiples of the resolution of the neighbours, and of that
/// of a slope in each column.
pub(crate) const FAINT_PER_RESOLUTION: f64 = 0.15;
pub(crate) const FAINT_PER_SLOPES: f64 = 1.5;

/// Of the information that may be owed to a poor model of the given columns, this share is taken off, and this one is a
/// standard error on each side.
pub(crate) const OWED_TAKEN_OFF: f64 = 0.9;
pub(crate) const ERROR_PER_OWED: f64 = 0.45;

/// A kink in φ is spread over at least this share of the log ratios' root mean square, and at most so far, on each side.
pub(crate) const KINK_WINDOW_PER_SPREAD: f64 = 0.5;
pub(crate) const WIDEST_KINK_WINDOW: f64 = 1.5;

// The tails of a ratio.

/// The cost of a model's error stops growing at this share of the log ratio at which a row's own score does.
pub(crate) const COSTED_PER_TRUSTED: f64 = 0.6;

/// A model may take a log ratio past what the rows show by this share of that, or at least by so much.
pub(crate) const TAIL_ROOM: f64 = 0.75;
pub(crate) const LEAST_TAIL_ROOM: f64 = 4.0;

/// The share of what it adds there by which it may overshoot.
pub(crate) const TAIL_OVERSHOOT: f64 = 0.3;

/// With a larger share of a sample beyond the other, nothing bounds the ratio there.
pub(crate) const MOST_SHARE_BEYOND: f64 = 0.3;

/// In a tail that thins smoothly, about as many rows lie beyond the other sample's last one as between each two before it.
/// So many times more mean that the other sample has ended.
pub(crate) const WALL_CONTRAST: f64 = 25.0;

/// Nothing bounds an unbounded sum whose terms are so uneven that it rests on fewer rows than this, by Kish's count.
pub(crate) const LEAST_CARRIERS: f64 = 20.0;

// The grids of two columns. `validation/columns.py rank` checks these.

/// The share of a round's gain that the next is forecast to have. It is ¼ for a smooth density of bounded support, 0.4 for
/// a normal one, and ½ at an edge. Measuring it for each pair added more noise than it took bias away.
pub(crate) const DECAY: f64 = 0.45;

/// The standard deviation of a round's gain about its forecast, as a share of that.
pub(crate) const FORECAST_ERROR: f64 = 1.0;

/// A gain that is so many standard deviations above its forecast is as likely as not to have found finer structure.
pub(crate) const SURPRISING_SCORE: f64 = 3.6;

/// Standard errors on both sides, and more above, as shares of all that was forecast.
pub(crate) const ERROR_OF_FORECASTS: f64 = 0.25;
pub(crate) const ABOVE_PER_FORECASTS: f64 = 0.6;

/// A model does better if more than so many standard errors are forecast to lie below the finest cells. The second is for
/// a last round that gained at most the next constant's share of an earlier one.
pub(crate) const MOST_TAILS_PER_ERROR: [f64; 2] = [3.0, 12.0];
pub(crate) const MOST_DECAY: f64 = 0.85;

/// The cells of dependent rows vary together. Their χ² has up to this share more variance than its dispersion gives it.
pub(crate) const VARIANCE_OF_DEPENDENT_CELLS: f64 = 0.4;

// An entropy, column by column. `validation/entropy.py` checks these.

/// It takes a model for each column, which needs rows and time.
pub(crate) const LEAST_CHAINED_ROWS: usize = 100;
pub(crate) const LEAST_CHAINED_ROWS_PER_COLUMN: usize = 10;
pub(crate) const LEAST_CHAINED_ROWS_PER_CATEGORY: usize = 20;
pub(crate) const MOST_CHAINED_COLUMNS: usize = 40;

/// Two estimates of an entropy are compared at so many standard errors above their values.
pub(crate) const CAUTION_OF_ENTROPIES: f64 = 2.0;

/// The standard error for dependence that was not found: this multiple of the geometric mean of what was found beyond a
/// normal law of the scores, and of what the links allow for. It is small if either the law is simple or the models fit.
pub(crate) const UNFOUND_DEPENDENCE: f64 = 0.8;

/// It covers part of what the links allow for, so they keep this share.
pub(crate) const SHARE_OF_LINKS_BIAS: f64 = 0.5;

/// Another functional weighs the rows otherwise than Shannon's, so its correction has this relative standard error.
pub(crate) const ERROR_OF_BORROWED_CORRECTION: f64 = 0.3;

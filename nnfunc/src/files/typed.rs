//! A column of a file whose format says what type its values have.

use crate::data::labels::Dictionary;
use crate::data::tables::Cells;

pub(super) enum Value<'a> {
    Missing,
    Float(f64),
    Integer(i128),
    Text(&'a str),
}

/// Collects a column's values, as numbers or as labels.
pub(super) struct Column {
    values: Vec<f64>,
    /// If there is one, `values` are its codes.
    dictionary: Option<Dictionary>,
}

impl Column {
    /// A column that is given text must be one of labels.
    pub(super) fn new(is_labels: bool) -> Self {
        Self {
            values: Vec::new(),
            dictionary: is_labels.then(Dictionary::default),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value<'_>) {
        let stored = match (&mut self.dictionary, value) {
            (None, Value::Float(float)) => float,
            (None, Value::Integer(integer)) => integer as f64,
            (None, _) => f64::NAN,
            (Some(dictionary), value) => code(dictionary, &value),
        };
        self.values.push(stored);
    }

    pub(super) fn finish(mut self) -> Cells {
        self.values.shrink_to_fit();
        match self.dictionary {
            Some(dictionary) => Cells::text(dictionary.finish(self.values)),
            None => Cells::numbers(self.values),
        }
    }
}

fn code(dictionary: &mut Dictionary, value: &Value<'_>) -> f64 {
    match *value {
        Value::Text(text) => dictionary.code(text).into(),
        Value::Integer(integer) => dictionary.code(&integer.to_string()).into(),
        // Adding zero turns −0 into 0.
        Value::Float(float) if !float.is_nan() => {
            dictionary.code(&(float + 0.0).to_string()).into()
        }
        Value::Float(_) | Value::Missing => f64::NAN,
    }
}

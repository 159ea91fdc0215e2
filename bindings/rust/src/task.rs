use std::ffi::c_void;
use std::ptr;

use crate::ffi::{Texts, c_text, row_count, slice};
use crate::{Error, Predictions, Result, panics};

handle! {
    /// The targets to predict, and how to validate on them. Features stay with the caller.
    pub Task, pautoml_task, pautoml_task_free, pautoml_task_copy
}

constants! {
    /// Which values of a metric are better.
    Direction {
        Lower = PAUTOML_LOWER_IS_BETTER,
        Unknown = PAUTOML_DIRECTION_UNKNOWN,
        Higher = PAUTOML_HIGHER_IS_BETTER,
    }
}

/// What a custom metric is computed from.
#[derive(Clone, Copy, Debug)]
pub struct Scored<'a> {
    /// Rows of the task.
    pub rows: &'a [u32],
    /// For each of them, a probability a class or one value.
    pub predictions: &'a [f64],
    /// A class for each of them; empty for regression.
    pub decisions: &'a [i32],
}

unsafe extern "C" fn measure<F: Fn(Scored<'_>) -> f64>(
    data: *mut c_void,
    rows: *const u32,
    count: usize,
    predictions: *const f64,
    decisions: *const i32,
) -> f64 {
    // SAFETY: `data` is what `add_metric` boxed, and the arrays have `count` rows.
    unsafe {
        let (metric, outputs) = &*data.cast::<(F, usize)>();
        let scored = Scored {
            rows: slice(rows, count),
            predictions: slice(predictions, count * outputs),
            decisions: slice(decisions, count),
        };
        panics::guard(f64::NAN, || metric(scored))
    }
}

impl Task {
    /// `labels` are in `0..classes`. The positive class of two starts as the rarer.
    pub fn classification(labels: &[i32], classes: usize) -> Result<Self> {
        create!(Task, pautoml_task_create_classification(labels.as_ptr(), labels.len(), classes))
    }

    pub fn regression(targets: &[f64]) -> Result<Self> {
        create!(Task, pautoml_task_create_regression(targets.as_ptr(), targets.len()))
    }

    pub fn set_weights(&mut self, weights: &[f64]) -> Result<()> {
        call!(pautoml_task_set_weights(self.0, weights.as_ptr(), weights.len()))
    }

    pub fn set_class_names(&mut self, names: &[impl AsRef<str>]) -> Result<()> {
        call!(pautoml_task_set_class_names(self.0, Texts::new(names)?.as_ptr(), names.len()))
    }

    pub fn set_target_name(&mut self, name: &str) -> Result<()> {
        call!(pautoml_task_set_target_name(self.0, c_text(name)?.as_ptr()))
    }

    pub fn set_positive_class(&mut self, label: usize) -> Result<()> {
        call!(pautoml_task_set_positive_class(self.0, label))
    }

    /// The classes' shares in real use, if the rows were downsampled.
    pub fn set_class_shares(&mut self, shares: &[f64]) -> Result<()> {
        call!(pautoml_task_set_class_shares(self.0, shares.as_ptr(), shares.len()))
    }

    /// Each row's group of people, in `0..count`, for the `gap:` metrics.
    pub fn set_cohorts(&mut self, cohorts: &[i32], count: usize) -> Result<()> {
        call!(pautoml_task_set_cohorts(self.0, cohorts.as_ptr(), cohorts.len(), count))
    }

    /// For predicting run times.
    pub fn set_feature_count(&mut self, features: usize) -> Result<()> {
        call!(pautoml_task_set_feature_count(self.0, features))
    }

    /// Rows of one group are never on both sides of a fold.
    pub fn set_groups(&mut self, groups: &[i64]) -> Result<()> {
        call!(pautoml_task_set_groups(self.0, groups.as_ptr(), groups.len()))
    }

    /// No row trains for one that is earlier or at the same time.
    pub fn set_times(&mut self, times: &[f64]) -> Result<()> {
        call!(pautoml_task_set_times(self.0, times.as_ptr(), times.len()))
    }

    pub fn set_fold_count(&mut self, folds: usize) -> Result<()> {
        call!(pautoml_task_set_fold_count(self.0, folds))
    }

    pub fn set_holdout(&mut self, validation_share: f64) -> Result<()> {
        call!(pautoml_task_set_holdout(self.0, validation_share))
    }

    pub fn add_fold(&mut self, training: &[u32], validation: &[u32]) -> Result<()> {
        call!(pautoml_task_add_fold(
            self.0,
            training.as_ptr(),
            training.len(),
            validation.as_ptr(),
            validation.len()
        ))
    }

    /// A metric of your own, usable wherever one is named. NaN means undefined. Copies of the task
    /// share the closure.
    pub fn add_metric<F>(&mut self, name: &str, direction: Direction, metric: F) -> Result<()>
    where
        F: Fn(Scored<'_>) -> f64 + Send + Sync + 'static,
    {
        let name = c_text(name)?;
        let data = Box::into_raw(Box::new((metric, self.output_count()))).cast();
        let destroy = panics::destroy::<(F, usize)>;
        call!(pautoml_task_add_metric(
            self.0,
            name.as_ptr(),
            direction as _,
            Some(measure::<F>),
            data,
            Some(destroy)
        ))
        // SAFETY: after a failure the closure is still ours.
        .inspect_err(|_| unsafe { destroy(data) })
    }

    /// Computes metrics for the task's first rows. With no decisions, the most probable classes
    /// are taken.
    pub fn score(&self, metrics: &[impl AsRef<str>], predicted: &Predictions) -> Result<Vec<f64>> {
        let rows = row_count(&predicted.values, self.output_count())?;
        let decisions = match predicted.decisions.len() {
            0 => ptr::null(),
            count if count == rows => predicted.decisions.as_ptr(),
            count => return Err(Error::argument(format!("{rows} rows have {count} decisions"))),
        };
        let names = Texts::new(metrics)?;
        let mut values = vec![0.0; names.len()];
        call!(pautoml_metrics_compute(
            self.0,
            names.as_ptr(),
            names.len(),
            ptr::null(),
            rows,
            predicted.values.as_ptr(),
            decisions,
            values.as_mut_ptr()
        ))?;
        Ok(values)
    }

    pub fn row_count(&self) -> usize {
        get!(pautoml_task_row_count(self.0))
    }

    /// Numbers in one row's prediction: a probability a class, or one value.
    pub fn output_count(&self) -> usize {
        get!(pautoml_task_output_count(self.0))
    }

    /// Empty for regression.
    pub fn class_names(&self) -> Vec<String> {
        names!(pautoml_task_class_count, pautoml_task_class_name, self.0)
    }

    pub fn positive_class(&self) -> usize {
        get!(pautoml_task_positive_class(self.0))
    }

    /// Empty for regression.
    pub fn labels(&self) -> &[i32] {
        // SAFETY: the task holds one for each row, or none.
        unsafe { slice(crate::sys::pautoml_task_labels(self.0), self.row_count()) }
    }
}

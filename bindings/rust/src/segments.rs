use crate::ffi::{Buffer, Texts, found, row_count, slice};
use crate::{Direction, Pool, Result, sys};

constants! {
    /// How questions are made and learned from.
    Mode {
        /// One ensemble at many decision rules, chosen pairs, a monotone network.
        Default = PAUTOML_PREFERENCE_DEFAULT,
        /// As published: every model, random pairs, a network with hidden layers.
        Paper = PAUTOML_PREFERENCE_PAPER,
    }
}

handle! {
    /// The outcomes that a person can be shown. Each is a solution with its metrics.
    pub Segments, pautoml_segments, pautoml_segments_free
}

impl Segments {
    /// `extra_metrics`, such as "latency", join those that the mode brings.
    pub fn new(pool: &Pool, mode: Mode, extra_metrics: &[&str]) -> Result<Self> {
        let extra = Texts::new(extra_metrics)?;
        create!(Segments, pautoml_segments_create(pool.0, mode as _, extra.as_ptr(), extra.len()))
    }

    /// Outcomes that are only metric values, laid out `[segments][metrics]`.
    pub fn from_values(metrics: &[(&str, Direction)], values: &[f64]) -> Result<Self> {
        let count = row_count(values, metrics.len())?;
        let names = Texts::with_gaps(metrics.iter().map(|metric| Some(metric.0)))?;
        let directions: Vec<_> = metrics.iter().map(|metric| metric.1 as _).collect();
        create!(
            Segments,
            pautoml_segments_from_values(
                names.as_ptr(),
                directions.as_ptr(),
                names.len(),
                values.as_ptr(),
                count
            )
        )
    }

    pub fn count(&self) -> usize {
        get!(pautoml_segments_count(self.0))
    }

    pub fn metrics(&self) -> Vec<String> {
        names!(pautoml_segments_metric_count, pautoml_segments_metric_name, self.0)
    }

    /// In the order of [`metrics`](Self::metrics). Empty if out of range.
    pub fn values(&self, segment: usize) -> &[f64] {
        let count = get!(pautoml_segments_metric_count(self.0));
        // SAFETY: a segment has one for each metric, and never changes.
        unsafe { slice(sys::pautoml_segments_values(self.0, segment), count) }
    }

    /// One of a segment's metrics, by name.
    pub fn value(&self, segment: usize, metric: &str) -> Option<f64> {
        let index = self.metrics().iter().position(|name| name == metric)?;
        self.values(segment).get(index).copied()
    }

    pub fn incumbent(&self) -> Option<usize> {
        found(get!(pautoml_segments_incumbent(self.0)))
    }

    /// Such as "per 1,000 rows, misses 9 fraud and raises 24 false alarms".
    pub fn describe(&self, segment: usize) -> Result<String> {
        Ok(create!(Buffer, pautoml_segments_describe(self.0, segment))?.to_text())
    }

    /// Counts of validation rows, as `[true class][decided class]`.
    pub fn confusion(&self, segment: usize) -> Result<Vec<Vec<f64>>> {
        let classes = get!(pautoml_task_class_count(sys::pautoml_segments_task(self.0)));
        let mut counts = vec![0.0; classes * classes];
        call!(pautoml_segments_confusion(self.0, segment, counts.as_mut_ptr(), counts.len()))?;
        Ok(counts.chunks(classes.max(1)).map(Vec::from).collect())
    }

    /// For each validation row, the class decided or the value predicted.
    pub fn predictions(&self, segment: usize) -> Result<Vec<f64>> {
        let mut count = 0;
        get!(pautoml_segments_rows(self.0, &mut count));
        let mut predictions = vec![0.0; count];
        call!(pautoml_segments_predictions(self.0, segment, predictions.as_mut_ptr(), count))?;
        Ok(predictions)
    }
}

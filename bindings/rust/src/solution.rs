use std::ptr;

use crate::ffi::{c_text, found, row_count, string};
use crate::{Objective, Result, Task};

/// What a model or a solution says of some rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    /// For each row in turn, a calibrated probability a class, or one value.
    pub values: Vec<f64>,
    /// Classes under the decision rule, which need not be the most probable. Empty for regression.
    pub decisions: Vec<i32>,
}

/// One model that a solution needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub config: String,
    /// `None` if it is trained on every row, or was made elsewhere.
    pub fold: Option<usize>,
    pub seed: u64,
    pub weight: f64,
}

/// A metric as it is expected on new rows, with a 95% interval.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub metric: String,
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub incumbent: Option<f64>,
}

handle! {
    /// Which models to run, how to combine them, and how to decide.
    pub Solution, pautoml_solution, pautoml_solution_free, pautoml_solution_copy
}
stored!(
    Solution,
    pautoml_solution_save,
    pautoml_solution_load,
    pautoml_solution_serialize,
    pautoml_solution_deserialize
);

impl Solution {
    pub(crate) fn raw_members(&self) -> impl Iterator<Item = &crate::sys::pautoml_member> {
        // SAFETY: a member is the solution's own, and NULL follows the last.
        (0..).map_while(|index| unsafe {
            crate::sys::pautoml_solution_member(self.0, index).as_ref()
        })
    }

    pub fn members(&self) -> Vec<Member> {
        self.raw_members()
            .map(|member| Member {
                // SAFETY: the solution owns the text.
                config: unsafe { string(member.config) },
                fold: found(member.fold),
                seed: member.seed,
                weight: member.weight,
            })
            .collect()
    }

    pub fn estimates(&self) -> Vec<Estimate> {
        // SAFETY: an estimate and its text are the solution's own, and NULL follows the last.
        (0..)
            .map_while(|index| unsafe {
                let estimate = crate::sys::pautoml_solution_estimate(self.0, index).as_ref()?;
                Some(Estimate {
                    metric: string(estimate.metric),
                    value: estimate.value,
                    low: estimate.low,
                    high: estimate.high,
                    incumbent: Some(estimate.incumbent).filter(|value| !value.is_nan()),
                })
            })
            .collect()
    }

    /// Numbers in one row's prediction.
    pub fn output_count(&self) -> usize {
        get!(pautoml_solution_output_count(self.0))
    }

    /// Empty for regression.
    pub fn class_names(&self) -> Vec<String> {
        names!(pautoml_solution_output_count, pautoml_solution_class_name, self.0)
    }

    /// The decision rule in words.
    pub fn rule(&self) -> String {
        text!(pautoml_solution_rule_description(self.0)).unwrap_or_default().into_owned()
    }

    /// Combines the members' predictions, which are laid out `[members][rows][outputs]`.
    pub fn predict(&self, members: &[f64]) -> Result<Predictions> {
        let width = get!(pautoml_solution_member_count(self.0)) * self.output_count();
        let rows = row_count(members, width)?;
        self.fill(rows, |values, decisions| {
            call!(pautoml_solution_predict(
                self.0,
                members.as_ptr(),
                members.len(),
                rows,
                values,
                decisions
            ))
        })
    }

    /// Gives `predict` room for `rows` predictions and, if there are classes, decisions.
    pub(crate) fn fill(
        &self,
        rows: usize,
        predict: impl FnOnce(*mut f64, *mut i32) -> Result<()>,
    ) -> Result<Predictions> {
        let decides = !get!(pautoml_solution_class_name(self.0, 0)).is_null();
        let mut values = vec![0.0; rows.saturating_mul(self.output_count())];
        let mut decisions = vec![0; if decides { rows } else { 0 }];
        let room = if decides { decisions.as_mut_ptr() } else { ptr::null_mut() };
        predict(values.as_mut_ptr(), room)?;
        Ok(Predictions { values, decisions })
    }
}

handle! {
    /// Candidates' validation predictions, from which any objective is solved with no training.
    pub Pool, pautoml_pool, pautoml_pool_free
}

impl Pool {
    /// Candidates predict these `rows` of the task, or all of them.
    pub fn new(task: &Task, rows: Option<&[u32]>) -> Result<Self> {
        let (rows, count) =
            rows.map_or((ptr::null(), task.row_count()), |rows| (rows.as_ptr(), rows.len()));
        create!(Pool, pautoml_pool_create(task.0, rows, count))
    }

    /// The rows that candidates predict.
    pub fn rows(&self) -> &[u32] {
        let mut count = 0;
        let rows = get!(pautoml_pool_rows(self.0, &mut count));
        // SAFETY: the pool holds this many, and they never change.
        unsafe { crate::ffi::slice(rows, count) }
    }

    /// `latency`, in seconds a row, and `bytes` serve the metrics "latency" and "size".
    pub fn add(
        &mut self,
        name: &str,
        predictions: &[f64],
        latency: Option<f64>,
        bytes: Option<f64>,
    ) -> Result<()> {
        let [latency, bytes] = [latency, bytes].map(|cost| cost.unwrap_or(f64::NAN));
        call!(pautoml_pool_add(
            self.0,
            c_text(name)?.as_ptr(),
            predictions.as_ptr(),
            predictions.len(),
            latency,
            bytes
        ))
    }

    /// The model in use today, which questions and estimates are set against.
    pub fn set_incumbent(&mut self, predictions: &[f64]) -> Result<()> {
        call!(pautoml_pool_set_incumbent(self.0, predictions.as_ptr(), predictions.len()))
    }

    /// The best ensemble, calibration and decision rule.
    pub fn solve(&self, objective: &Objective) -> Result<Solution> {
        create!(Solution, pautoml_pool_solve(self.0, objective.0))
    }
}

//! The default learners, and the models that they make.

use std::sync::Arc;

use crate::ffi::{c_text, pointer_to};
use crate::{ColumnType, Matrix, Predictions, Ref, Result, Search, Solution, Space, Table, Task};

handle! {
    /// All that prediction needs. Many threads may predict with one.
    pub Model, pautoml_model, pautoml_model_free
}
stored!(
    Model,
    pautoml_model_save,
    pautoml_model_load,
    pautoml_model_serialize,
    pautoml_model_deserialize
);

impl Model {
    /// The common job in one call, on every core.
    pub fn fit(table: &Table, target: &str, metric: Option<&str>, seconds: f64) -> Result<Self> {
        let (target, metric) = (c_text(target)?, metric.map(c_text).transpose()?);
        create!(Model, pautoml_fit(table.0, target.as_ptr(), pointer_to(metric.as_ref()), seconds))
    }

    /// Matches columns by name, ignoring extra ones.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        let rows = table.row_count();
        self.solution().fill(rows, |values, decisions| {
            call!(pautoml_model_predict(self.0, table.0, rows, values, decisions))
        })
    }

    /// Class names, members, the decision rule and the expected metrics.
    pub fn solution(&self) -> Ref<'_, Solution> {
        lend!(Solution, pautoml_model_solution(self.0))
    }

    /// The columns that it needs.
    pub fn columns(&self) -> Vec<(String, ColumnType)> {
        let names = names!(pautoml_model_column_count, pautoml_model_column_name, self.0);
        let types = (0..names.len())
            .map(|column| ColumnType::from_raw(get!(pautoml_model_column_type(self.0, column))));
        names.into_iter().zip(types).collect()
    }

    /// Text of your own, saved with the model.
    pub fn set_note(&mut self, key: &str, text: &str) -> Result<()> {
        call!(pautoml_model_set_note(self.0, c_text(key)?.as_ptr(), c_text(text)?.as_ptr()))
    }

    pub fn note(&self, key: &str) -> Option<String> {
        text!(pautoml_model_note(self.0, c_text(key).ok()?.as_ptr())).map(String::from)
    }
}

handle!(AutoMl, pautoml_automl, pautoml_automl_free);

/// Marks a [`Search`] over the default learners.
#[derive(Debug)]
pub struct DefaultLearners {
    automl: Ref<'static, AutoMl>,
    table: Arc<Table>,
}

impl DefaultLearners {
    /// Their pipeline steps and hyperparameters. Its starting points are the columns of the prior.
    pub fn space(classification: bool) -> Result<Space> {
        create!(Space, pautoml_learners_space(classification.into()))
    }

    /// A copy of the embedded error matrix.
    pub fn prior(classification: bool) -> Result<Matrix> {
        create!(Matrix, pautoml_learners_prior(classification.into()))
    }
}

impl Search<'_, DefaultLearners> {
    /// Every column but the task's target is a feature. Pass an `Arc<Table>` to keep the table.
    pub fn with_default_learners(
        table: impl Into<Arc<Table>>,
        task: &Task,
        seconds: f64,
    ) -> Result<Self> {
        let table = table.into();
        let automl = create!(AutoMl, pautoml_automl_create(table.0, task.0, seconds))?;
        Self::over(automl, table)
    }

    /// The same over only the starting points of `catalog`, with no prior.
    pub fn with_catalog(
        table: impl Into<Arc<Table>>,
        task: &Task,
        catalog: &Space,
    ) -> Result<Self> {
        let table = table.into();
        let automl = create!(AutoMl, pautoml_automl_create_catalog(table.0, task.0, catalog.0))?;
        Self::over(automl, table)
    }

    fn over(automl: AutoMl, table: Arc<Table>) -> Result<Self> {
        let trainer = DefaultLearners { automl: Ref::new(AutoMl(automl.0)), table: table.clone() };
        // A pair is dropped in order, so the table outlives its borrower.
        Self::wrap(get!(pautoml_automl_search(automl.0)), (automl, table), trainer)
    }

    /// Spends the budget.
    pub fn run(&mut self) -> Result<()> {
        call!(pautoml_search_run(self.raw()))
    }

    /// The model of the best solution so far. It outlives the search.
    pub fn model(&mut self) -> Result<Model> {
        create!(Model, pautoml_automl_model(self.trainer.automl.0))
    }

    /// How much log loss or RMSE rises when each column is shuffled; NaN where `seconds` ran out.
    pub fn importance(&mut self, seconds: f64) -> Result<Vec<(String, f64)>> {
        let names = self.trainer.table.column_names();
        let mut rises = vec![0.0; names.len()];
        call!(pautoml_automl_importance(
            self.trainer.automl.0,
            seconds,
            rises.as_mut_ptr(),
            rises.len()
        ))?;
        Ok(names.into_iter().zip(rises).collect())
    }
}

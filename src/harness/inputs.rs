//! Checks that a command's inputs have different scenario names.

use std::collections::HashMap;

use crate::model::InputError;

/// The scenarios' names so far, each with the number of its input.
#[derive(Default)]
pub(super) struct ScenarioNames(HashMap<String, usize>);

impl ScenarioNames {
    /// Adds the next input's name. Rows, charts and CI reports tell scenarios apart by name alone.
    pub fn add(&mut self, name: &str) -> Result<(), InputError> {
        let number = self.0.len() + 1;
        let Some(earlier) = self.0.insert(name.into(), number) else { return Ok(()) };
        let error = InputError::new(format!(
            "inputs {earlier} and {number} are both named `{name}`, so their results could not be \
             told apart"
        ));
        let help = "set `name` in one scenario file, rename one file, or give each its own command";
        Err(error.with_help(help))
    }
}

//! `waybench schema`.

use clap::Args;

use super::console::{Console, Exit};
use crate::model::Error;
use crate::scenario::SCHEMA;

/// Print the JSON Schema of scenario files, for an editor to check and complete them
#[derive(Args)]
#[command(after_help = "Examples:
  waybench schema > scenario.schema.json    then begin a scenario with this line:
                                            #:schema ./scenario.schema.json")]
pub(super) struct Arguments {}

impl Arguments {
    pub fn execute(self) -> Result<Exit, Error> {
        // The schema is the command's only output, so --quiet does not suppress it.
        Console { quiet: false }.print(SCHEMA)?;
        Ok(Exit::Fine)
    }
}

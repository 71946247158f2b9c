//! `waybench init`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Console, Exit};
use crate::model::{Error, InputError};
use crate::report::printable;
use crate::results::shell_word;
use crate::scenario::SCHEMA;

const STARTER: &str = include_str!("starter.toml");
const SCHEMA_FILE: &str = "scenario.schema.json";

/// Write a commented starter scenario and its JSON Schema, never over another file
#[derive(Args)]
#[command(after_help = "Examples:
  waybench init                         writes scenario.toml
  waybench init levels/harbour.toml     or under a name of your own")]
pub(super) struct Arguments {
    /// The file to write, or a folder for scenario.toml
    #[arg(default_value = "scenario.toml")]
    file: PathBuf,
}

impl Arguments {
    pub fn execute(self, console: Console) -> Result<Exit, Error> {
        let path = self.path()?;
        fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(Error::writing(&path))?;
        let starter = format!("#:schema ./{SCHEMA_FILE}\n{STARTER}");
        write_new(&path, &starter).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                let error = InputError::new(format!("{} is there already", path.display()));
                error.with_help("name another file, as in `waybench init other.toml`").into()
            }
            _ => Error::writing(&path)(error),
        })?;
        // Scenarios in one folder share the schema, so it may exist already.
        let schema = path.with_file_name(SCHEMA_FILE);
        if let Err(error) = write_new(&schema, SCHEMA)
            && error.kind() != ErrorKind::AlreadyExists
        {
            fs::remove_file(&path).ok();
            return Err(Error::writing(schema)(error));
        }
        let name = printable(&shell_word(&path.to_string_lossy()));
        console.print(&format!(
            "Wrote {name}, which editors check against {SCHEMA_FILE}. Edit it, then:\
             \n\n  waybench inspect {name}\n  waybench run {name}\n"
        ))?;
        Ok(Exit::Fine)
    }

    /// The file to write. It must end in `.toml`, or it would not be read as a scenario.
    fn path(self) -> Result<PathBuf, InputError> {
        let names_folder = self.file.to_string_lossy().ends_with(std::path::is_separator);
        match self.file.extension() {
            _ if names_folder || self.file.is_dir() => Ok(self.file.join("scenario.toml")),
            None => Ok(self.file.with_extension("toml")),
            Some(extension) if extension.eq_ignore_ascii_case("toml") => Ok(self.file),
            Some(_) => {
                Err(InputError::new(format!("{} is no scenario's name", self.file.display()))
                    .with_help("end it with .toml"))
            }
        }
    }
}

/// Creates a file that must not exist yet, and deletes it again if writing fails.
fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
    drop(file);
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

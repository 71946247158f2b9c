//! A stress campaign or a sweep, read back with its manifest.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;
use crate::results::ranking::{RankedRun, RankingRow, ranking};
use crate::results::reach::{Reach, ReachOfRun, reach};
use crate::results::shard::Manifest;
use crate::results::{PlugInKind, Situations};

#[derive(Serialize)]
pub(crate) struct StoredCampaign<Row> {
    /// Without a manifest, the rows may be incomplete.
    manifest: Option<Manifest>,
    rows: Vec<Row>,
    /// These two are empty for a sweep.
    ranking: Vec<RankingRow>,
    reach: Vec<Reach>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StressRow {
    claims: Name,
    pattern: String,
    threads: usize,
    seed: String,
    agents: u64,
    routes: u64,
    grants: Option<u64>,
    conflicts: Option<u64>,
    grants_per_s: Option<f64>,
    tick_max_ns: Option<u64>,
    wait_p99_ticks: Option<u64>,
    wait_max_ticks: Option<u64>,
    fairness: Option<f64>,
    outcome: String,
    rule: String,
    audit: String,
    grants_checked: Option<u64>,
    machine: Name,
    /// Files of the first release have none of these.
    detector: Option<Name>,
    vehicles: Option<u64>,
    credits: Option<u64>,
    pathfinder: Option<Name>,
    searches: Option<u64>,
    detail: Option<Name>,
    stderr: Option<Name>,
    advice: Option<Name>,
    warning: Option<Name>,
    passed_over_ticks: Option<u32>,
    has_rules: Option<bool>,
    #[serde(skip_serializing)]
    reached: Option<String>,
}

impl StressRow {
    /// `None` in a file that does not have the situations.
    fn reach(&self) -> Option<ReachOfRun<'_>> {
        let (kind, name) = match (&self.detector, &self.pathfinder) {
            (Some(name), _) => (PlugInKind::Detector, name),
            (_, Some(name)) => (PlugInKind::Pathfinder, name),
            _ => (PlugInKind::Claims, &self.claims),
        };
        let listed = self.reached.as_deref().unwrap_or_default();
        let reached = Situations::named(kind, |text| listed.split(" | ").any(|it| it == text));
        let (failed, has_rules) = (!self.rule.is_empty(), self.has_rules?);
        Some(ReachOfRun { kind, name: &name.0, failed, has_rules, reached })
    }
}

impl<Row: DeserializeOwned> StoredCampaign<Row> {
    pub fn read(folder: &Path, file: &Path) -> Result<Self, InputError> {
        let rows = rows::all(file)?;
        let manifest = folder.join(Manifest::FILE).exists().then(|| Manifest::read(folder));
        let manifest = manifest.transpose()?.filter(|it| file.ends_with(it.csv_name()));
        if let Some(manifest) = &manifest
            && let Some(finished) = &manifest.finished
        {
            rows::check_count(file, rows.len() as u64, finished.rows)?;
            manifest.records(folder)?;
        }
        Ok(Self { manifest, rows, ranking: Vec::new(), reach: Vec::new() })
    }
}

impl StoredCampaign<StressRow> {
    pub fn summarised(mut self, file: &Path) -> Result<Self, InputError> {
        let (mut rows, mut runs) = (self.rows.iter(), Vec::new());
        rows::each_record(file, |record, header| {
            runs.extend(rows.next().map(|row| RankedRun {
                claims: &row.claims.0,
                pattern: &row.pattern,
                threads: row.threads,
                failed: !row.rule.is_empty(),
                measures: record.deserialize(header).ok(),
            }));
            Ok(())
        })?;
        self.ranking = ranking(&runs);
        self.reach = reach(&Vec::from_iter(self.rows.iter().filter_map(StressRow::reach)));
        Ok(self)
    }
}

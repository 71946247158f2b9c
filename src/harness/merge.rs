//! The shards of one campaign, joined into the file that one machine would have written.

use std::path::{Path, PathBuf};

use csv::StringRecord;

use crate::model::{Error, InputError};
use crate::results::{CsvFile, Folder, Manifest, Merged, Output, Shard, ShardVerdict};

/// The most missing shards that an error lists.
const MAX_LISTED: usize = 20;

struct ShardFolder {
    folder: PathBuf,
    manifest: Manifest,
    verdict: ShardVerdict,
}

/// Each path is a shard's folder or a file in it. `shards` must not be empty.
pub(crate) fn merge(shards: &[PathBuf], output: &Output) -> Result<Merged, Error> {
    let mut parts =
        shards.iter().map(|path| ShardFolder::open(path)).collect::<Result<Vec<_>, _>>()?;
    parts.iter().try_for_each(|part| part.check_matches(&parts[0]))?;
    parts.sort_by_key(|part| part.manifest.shard.index);
    check_each_once(&parts)?;
    let tables = parts.iter().map(|part| part.manifest.records(&part.folder));
    let tables = tables.collect::<Result<Vec<_>, _>>()?;
    let header = tables[0].first().cloned().unwrap_or_default();
    if let Some(differing) = tables.iter().position(|table| table.first() != Some(&header)) {
        return Err(parts[differing].mismatch(&parts[0], "its columns differ").into());
    }

    let mut manifest = parts[0].manifest.clone();
    (manifest.shard, manifest.finished) = (Shard::WHOLE, None);
    manifest.reproducers =
        parts.iter().flat_map(|part| part.manifest.reproducers.clone()).collect();
    let folder = Folder::open(output, &manifest.kind, &[Manifest::FILE])?;
    let file = folder.path().join(manifest.csv_name());
    check_destination(&file, folder.path(), &parts, output.force)?;
    let mut merged = CsvFile::create(&file, &header.iter().collect::<Vec<_>>().join(","))?;
    let mut records: Vec<_> = tables.iter().flat_map(|table| table.iter().skip(1)).collect();
    records.sort_by_cached_key(|record| place_in_campaign(&manifest, &header, record));
    for &record in &records {
        // The shard already escaped any cell that a spreadsheet would run as a formula.
        merged.cells(record)?;
    }
    folder.commit([merged.close()?])?;

    let verdict = parts.iter().map(|part| part.verdict).fold(ShardVerdict::Passed, Ord::max);
    // `sweep` and `stress` store the level under different keys.
    let level = ["--audit", "audit"].iter().find_map(|key| manifest.settings.get(*key));
    let is_audited = level.is_none_or(|level| level != "off");
    manifest.finish(folder.path(), verdict)?;
    let worst = parts.iter().filter(|part| part.verdict == verdict).map(|part| part.folder.clone());
    let (shards, worst) = (parts.len() as u64, worst.collect());
    Ok(Merged { file, rows: records.len() as u64, shards, verdict, is_audited, worst })
}

/// A key that sorts rows as an unsplit campaign runs them.
fn place_in_campaign(manifest: &Manifest, header: &StringRecord, row: &StringRecord) -> [u64; 6] {
    let cell =
        |name: &str| header.iter().zip(row).find(|(it, _)| *it == name).map_or("", |it| it.1);
    let setting = |name: &str| manifest.settings.get(name).map_or("", String::as_str);
    let number = |text: &str| text.parse::<u64>().unwrap_or(0);
    let place = |axis| setting(axis).split(',').position(|it| it == cell(axis)).unwrap_or(0) as u64;
    match manifest.kind.as_str() {
        "sweep" => [number(cell("job")), 0, 0, 0, 0, 0],
        _ => {
            let seed = number(cell("seed")).wrapping_sub(number(setting("seed")));
            [
                seed,
                place("pattern"),
                place("threads"),
                place("claims"),
                place("detector"),
                place("pathfinder"),
            ]
        }
    }
}

impl ShardFolder {
    fn open(path: &Path) -> Result<Self, InputError> {
        let refuse = |cause: &str, help: &str| {
            Err(InputError::new(format!("{} {cause}", path.display())).with_help(help))
        };
        let folder = match path.parent().filter(|_| path.is_file()) {
            Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
            parent => parent.unwrap_or(path),
        };
        if !path.exists() {
            return refuse("does not exist", "name each shard's folder");
        }
        if !folder.join(Manifest::FILE).exists() {
            let help = "a shard is the whole --out folder of a `sweep` or `stress` that has ended";
            let cause = format!("is unfinished, or no shard: it lacks {}", Manifest::FILE);
            return refuse(&cause, help);
        }
        let manifest = Manifest::read(folder)?;
        if path.is_file() && !path.ends_with(manifest.csv_name()) && !path.ends_with(Manifest::FILE)
        {
            return refuse("is not its folder's shard", "keep each shard in a folder of its own");
        }
        let Some(verdict) = manifest.finished.as_ref().map(|finished| finished.verdict) else {
            let help = match manifest.kind.as_str() {
                "sweep" => "run the same command again to finish it",
                _ => "run the same command again, with --force",
            };
            let cause = format!("shard {} was stopped, or is still running", manifest.shard);
            return refuse(&format!("is unfinished: {cause}"), help);
        };
        Ok(Self { folder: folder.into(), manifest, verdict })
    }

    fn check_matches(&self, first: &Self) -> Result<(), InputError> {
        let [ours, theirs] = [self, first].map(|part| part.manifest.shard.count);
        let split = (ours != theirs).then(|| format!("it is one of {ours} shards, not {theirs}"));
        let difference = first.manifest.difference(&self.manifest).or(split);
        difference.map_or(Ok(()), |difference| Err(self.mismatch(first, &difference)))
    }

    fn mismatch(&self, first: &Self, difference: &str) -> InputError {
        let [ours, theirs] = [self, first].map(|part| part.folder.display());
        InputError::new(format!("{ours} does not match {theirs}: {difference}"))
            .with_help("run every shard with the same build, input and options")
    }
}

/// `parts` must be sorted by index, and belong to one campaign.
fn check_each_once(parts: &[ShardFolder]) -> Result<(), InputError> {
    let repeated = parts.array_windows().find(|[a, b]| a.manifest.shard == b.manifest.shard);
    if let Some([a, b]) = repeated {
        let (shard, one, other) = (a.manifest.shard, a.folder.display(), b.folder.display());
        let error = InputError::new(format!("shard {shard} is repeated: {one} and {other}"));
        return Err(error.with_help("name each shard once"));
    }
    let count = parts[0].manifest.shard.count;
    let is_absent =
        |index: &u32| parts.binary_search_by_key(index, |it| it.manifest.shard.index).is_err();
    let missing = (1..=count).filter(is_absent).take(MAX_LISTED);
    let missing: Vec<_> = missing.map(|index| Shard { index, count }.to_string()).collect();
    let cause = match count as usize - parts.len() {
        0 => return Ok(()),
        1 => format!("shard {} is missing", missing[0]),
        2..=MAX_LISTED => format!("shards {} are missing", missing.join(", ")),
        all => format!("shards {} and {} more are missing", missing.join(", "), all - MAX_LISTED),
    };
    Err(InputError::new(cause).with_help("run what is missing, and name every shard's folder"))
}

fn check_destination(
    file: &Path,
    folder: &Path,
    parts: &[ShardFolder],
    force: bool,
) -> Result<(), InputError> {
    let real = |folder: &Path| folder.canonicalize().ok();
    let cause = if parts.iter().any(|part| real(&part.folder) == real(folder)) {
        format!("{} is one of the shards", folder.display())
    } else if file.exists() && !force {
        format!("{} holds earlier results", file.display())
    } else {
        return Ok(());
    };
    Err(InputError::new(cause).with_help("choose another folder with --out"))
}

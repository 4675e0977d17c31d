//! Writes a result folder so that whatever ends a run, every finished row is kept.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::manifest::Manifest;
use super::published::{Published, chart_files, is_plain_name, not_ours};
use super::records::{DeterminantBin, Sample, WorstRay};
use super::row::{Row, Status};
use super::saved::{
    CHARTS, DETERMINANTS, IMAGES, MANIFEST, REPORT, ROWS, SAMPLES, WORST_RAYS, read_manifest,
};
use super::table;
use crate::base::files::{check_not_inputs, remove, write_bytes};
use crate::base::{Error, Result};
use crate::tracer::device_record::ProgramRecord;

/// The operating system holds the lock, so a killed run leaves none behind, only the empty file.
const LOCK: &str = ".lock";
/// The rows come first, so that they are removed first and never meet a new manifest.
const TABLES: [&str; 4] = [ROWS, SAMPLES, WORST_RAYS, DETERMINANTS];

/// A row with its lines in the other tables.
#[derive(Debug, Clone, Default)]
pub struct FinishedRow {
    pub row: Row,
    pub samples: Vec<Sample>,
    pub worst_rays: Vec<WorstRay>,
    pub determinants: Vec<DeterminantBin>,
}

pub struct FolderWriter {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// The rows that an earlier run finished.
    pub kept: HashSet<usize>,
    _lock: File,
}

/// What must be equal for two runs to share a folder, each with a name for messages.
pub fn identity(manifest: &Manifest) -> [(&'static str, String); 5] {
    let devices = manifest
        .devices
        .iter()
        .map(|device| format!("{} {}\n", device.name, device.driver));
    let programs = manifest.devices.iter().flat_map(|device| &device.program);
    [
        ("plan", manifest.plan.to_string()),
        (
            "input file",
            manifest
                .inputs
                .iter()
                .map(|input| input.sha256.as_str())
                .collect(),
        ),
        ("device or driver", devices.collect()),
        (
            "build of an outside program, or of a file that its command names",
            programs.flat_map(ProgramRecord::hashes).collect(),
        ),
        ("build of raygauge", manifest.build.clone()),
    ]
}

/// Takes `folder` for this process alone, for as long as the file lives.
pub fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let path = folder.join(LOCK);
    // Windows cannot lock a file that is open only for appending.
    let file = File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .open(&path)
        .map_err(Error::writing(&path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::in_file(
            folder,
            "another run is writing here; wait, or choose another --out",
        )),
        Err(TryLockError::Error(cause)) => Err(Error::writing(&path)(cause)),
    }
}

/// Refuses a folder in which a user's file stands where the report or an image is to go.
fn check_room(folder: &Path, old: &Manifest, new: &Manifest) -> Result<Published> {
    for image in &new.images {
        let path = folder.join(IMAGES).join(&image.file);
        if path.exists() && old.images.iter().all(|own| own.file != image.file) {
            return Err(not_ours(&path));
        }
    }
    Published::read(folder)
}

/// The files that a run put in `folder`, and none that a user added.
fn own_files(folder: &Path, old: &Manifest, report: &Published) -> Vec<PathBuf> {
    let mut files = Vec::from(TABLES.map(|name| folder.join(name)));
    files.extend(
        report
            .charts
            .iter()
            .flat_map(|name| chart_files(folder, name)),
    );
    let images = old.images.iter().filter(|image| is_plain_name(&image.file));
    files.extend(images.map(|image| folder.join(IMAGES).join(&image.file)));
    // The report lists the charts, so it goes after them.
    files.push(folder.join(REPORT));
    files
}

impl FolderWriter {
    /// Starts a folder, or resumes the same study in it.
    pub fn open(folder: &Path, mut manifest: Manifest, overwrite: bool) -> Result<Self> {
        let _lock = lock(folder)?;
        if !folder.join(MANIFEST).exists() {
            if let Some(name) = TABLES
                .iter()
                .chain(&[REPORT, CHARTS, IMAGES])
                .find(|name| folder.join(name).exists())
            {
                return Err(Error::in_file(
                    folder,
                    format!(
                        "it is no result folder, yet has its own `{name}`; choose another --out"
                    ),
                ));
            }
        } else if let (old, false) = (read_manifest(folder)?, overwrite) {
            check_room(folder, &old, &manifest)?;
            if let Some(((part, _), _)) = identity(&old)
                .iter()
                .zip(identity(&manifest))
                .find(|(old, new)| **old != *new)
            {
                return Err(Error::in_file(
                    folder,
                    format!(
                        "it holds results from another {part}; choose another --out, or replace them with --overwrite"
                    ),
                ));
            }
            manifest = Manifest {
                date: old.date,
                devices: old.devices,
                drift: old.drift,
                ..manifest
            };
        } else {
            let old = read_manifest(folder)?;
            let files = own_files(folder, &old, &check_room(folder, &old, &manifest)?);
            let inputs = manifest
                .inputs
                .iter()
                .map(|input| PathBuf::from(&input.path));
            check_not_inputs(files.iter(), &Vec::from_iter(inputs))?;
            files.iter().try_for_each(|path| remove(path))?;
        }
        let mut writer = Self {
            folder: folder.to_owned(),
            manifest,
            kept: HashSet::new(),
            _lock,
        };
        writer.save_manifest()?;
        writer.kept = writer.tidy(|row| row.status != Status::Failed)?;
        Ok(writer)
    }

    pub fn save_manifest(&self) -> Result<()> {
        let json =
            serde_json::to_string_pretty(&self.manifest).map_err(Error::writing(&self.folder))?;
        write_bytes(&self.folder.join(MANIFEST), (json + "\n").as_bytes())
    }

    /// The row is written last, so it is there only if everything else is.
    pub fn add(&self, finished: &FinishedRow) -> Result<()> {
        self.append(SAMPLES, &finished.samples)?;
        self.append(WORST_RAYS, &finished.worst_rays)?;
        self.append(DETERMINANTS, &finished.determinants)?;
        self.append(ROWS, std::slice::from_ref(&finished.row))
    }

    /// Rewrites the tables in the plan's order with only whole rows to `keep`, and says which.
    pub fn tidy(&self, keep: impl Fn(&Row) -> bool) -> Result<HashSet<usize>> {
        let kept = self.rewrite(ROWS, |row: &Row| keep(row).then_some(row.row))?;
        let if_kept = |row: usize| kept.contains(&row).then_some(row);
        self.rewrite(SAMPLES, |sample: &Sample| if_kept(sample.row))?;
        self.rewrite(WORST_RAYS, |ray: &WorstRay| if_kept(ray.row))?;
        self.rewrite(DETERMINANTS, |bin: &DeterminantBin| if_kept(bin.row))?;
        Ok(kept)
    }

    /// Keeps the records for which `row` gives a number.
    fn rewrite<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        row: impl Fn(&T) -> Option<usize>,
    ) -> Result<HashSet<usize>> {
        let path = self.folder.join(name);
        let mut records: Vec<T> = if path.exists() {
            table::read(&path)?
        } else {
            Vec::new()
        };
        records.retain(|record| row(record).is_some());
        records.sort_by_key(&row);
        write_bytes(
            &path,
            &table::encode(&records, true).map_err(Error::writing(&path))?,
        )?;
        Ok(records.iter().filter_map(row).collect())
    }

    fn append<T: Serialize>(&self, name: &str, records: &[T]) -> Result<()> {
        let path = self.folder.join(name);
        let append = || -> std::io::Result<()> {
            // Windows gives fewer rights to a file that is open only for appending.
            let mut file = File::options().write(true).open(&path)?;
            let is_empty = file.seek(SeekFrom::End(0))? == 0;
            file.write_all(&table::encode(records, is_empty)?)?;
            file.sync_data()
        };
        if records.is_empty() {
            Ok(())
        } else {
            append().map_err(Error::writing(&path))
        }
    }
}

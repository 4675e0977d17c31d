//! Writes a result folder so that whatever ends a run, every finished row is kept.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::manifest::Manifest;
use super::published::{Published, chart_files, is_plain_name, not_ours};
use super::records::{DeterminantBin, Sample, WorstRay};
use super::row::{Row, Status};
use super::saved::{
    CHARTS, DETERMINANTS, IMAGES, MANIFEST, REPORT, ROWS, SAMPLES, WORST_RAYS,
    check_self_contained, read_manifest,
};
use super::table::{SavedTable, append};
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::system::device_record::ProgramRecord;
use crate::system::files::{check_no_link, check_not_inputs, remove, write_bytes};

/// The operating system holds the lock, so a killed run leaves none behind, only the empty file.
const LOCK: &str = ".lock";
/// The rows come first, so that they are removed first and never meet a new manifest.
const TABLES: [&str; 4] = [ROWS, SAMPLES, WORST_RAYS, DETERMINANTS];
/// Holds a numbered result folder for each run whose rows were set aside.
const EARLIER: &str = "earlier";

/// What becomes of the rows that a folder already holds.
#[derive(Clone, Copy, PartialEq)]
pub enum SavedRows {
    /// They count for this run, which must be the same in every way.
    Reuse,
    /// They move to a folder of their own. This run must have the same plan.
    SetAside,
    Replace,
}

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
    /// Failed rows that a user has written beside. Each keeps its line until its retry ends.
    annotated: HashSet<usize>,
    _lock: File,
}

/// What must be equal for two runs to share a folder, each with a name for messages. The plan is first.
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
    check_no_link(&path)?;
    check_self_contained(folder)?;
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

/// A run's images, relative to its folder.
fn image_files(manifest: &Manifest) -> impl Iterator<Item = PathBuf> {
    let images = manifest
        .images
        .iter()
        .filter(|image| is_plain_name(&image.file));
    images.map(|image| Path::new(IMAGES).join(&image.file))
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
    files.extend(image_files(old).map(|image| folder.join(image)));
    files.extend(report.decks.iter().cloned());
    // The report lists the charts, so it goes after them.
    files.push(folder.join(REPORT));
    files
}

/// Refuses a folder whose results this run may neither continue nor set aside.
fn check_same(folder: &Path, old: &Manifest, new: &Manifest, saved: SavedRows) -> Result<()> {
    let parts = identity(old).into_iter().zip(identity(new));
    let mut compared = parts.take(match saved {
        SavedRows::Reuse => usize::MAX,
        SavedRows::SetAside => 1,
        SavedRows::Replace => 0,
    });
    let has_program = new.devices.iter().any(|device| device.program.is_some());
    let advice = match has_program && old.plan == new.plan {
        true => "leave out --resume to measure afresh",
        false => "choose another --out, or replace them with --overwrite",
    };
    match compared.find(|(old, new)| old != new) {
        Some(((part, _), _)) => Err(Error::in_file(
            folder,
            format!("it holds results from another {part}; {advice}"),
        )),
        None => Ok(()),
    }
}

/// Copies all that `plot` cannot make again to the next folder under [`EARLIER`].
fn set_aside(folder: &Path, old: &Manifest, listener: &Listener) -> Result<()> {
    if !folder
        .join(ROWS)
        .metadata()
        .is_ok_and(|rows| rows.len() > 0)
    {
        return Ok(());
    }
    let parent = folder.join(EARLIER);
    check_no_link(&parent)?;
    let entries = fs::read_dir(&parent).into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    let copy = parent.join((u64::from(numbers.max().unwrap_or(0)) + 1).to_string());
    // The manifest goes last, so that only a whole copy is a result folder.
    let names = TABLES.map(PathBuf::from).into_iter();
    for name in names.chain(image_files(old)).chain([MANIFEST.into()]) {
        let path = folder.join(&name);
        if path.exists() {
            let bytes = fs::read(&path).map_err(|cause| Error::in_file(&path, cause))?;
            write_bytes(&copy.join(name), &bytes)?;
        }
    }
    listener.note(format!(
        "Your tracer may have changed, so it is measured afresh. The earlier rows are now in {}; --resume keeps rows in use instead.",
        copy.display()));
    Ok(())
}

impl FolderWriter {
    /// Starts a folder, or resumes the same study in it.
    pub fn open(
        folder: &Path,
        mut manifest: Manifest,
        saved: SavedRows,
        listener: &Listener,
    ) -> Result<Self> {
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
        } else {
            let old = read_manifest(folder)?;
            let report = check_room(folder, &old, &manifest)?;
            check_same(folder, &old, &manifest, saved)?;
            if saved == SavedRows::Reuse {
                manifest = Manifest {
                    date: old.date,
                    devices: old.devices,
                    drift: old.drift,
                    added: old.added,
                    ..manifest
                };
            } else {
                let files = own_files(folder, &old, &report);
                let inputs = manifest
                    .inputs
                    .iter()
                    .map(|input| PathBuf::from(&input.path));
                check_not_inputs(files.iter(), &Vec::from_iter(inputs))?;
                if saved == SavedRows::SetAside {
                    set_aside(folder, &old, listener)?;
                }
                files.iter().try_for_each(|path| remove(path))?;
            }
        }
        let mut writer = Self {
            folder: folder.to_owned(),
            manifest,
            kept: HashSet::new(),
            annotated: HashSet::new(),
            _lock,
        };
        writer.save_manifest()?;
        writer.drop_failed_rows()?;
        Ok(writer)
    }

    /// Leaves the rows that are not to be measured again, and notes which those are.
    fn drop_failed_rows(&mut self) -> Result<()> {
        let rows = SavedTable::<Row>::read_if_any(&self.folder.join(ROWS))?;
        for line in &rows.lines {
            if line.record.status != Status::Failed {
                self.kept.insert(line.record.row);
            } else if rows.is_annotated(line) {
                self.annotated.insert(line.record.row);
            }
        }
        let is_kept = |row| self.kept.contains(&row);
        self.tidy_others(is_kept)?;
        self.rewrite(
            ROWS,
            |row: &Row| row.row,
            |row| is_kept(row) || self.annotated.contains(&row),
        )
    }

    pub fn save_manifest(&self) -> Result<()> {
        let json =
            serde_json::to_string_pretty(&self.manifest).map_err(Error::writing(&self.folder))?;
        write_bytes(&self.folder.join(MANIFEST), (json + "\n").as_bytes())
    }

    /// The row is written last, so it is there only if everything else is.
    pub fn add(&self, finished: &FinishedRow) -> Result<()> {
        append(&self.folder.join(SAMPLES), &finished.samples)?;
        append(&self.folder.join(WORST_RAYS), &finished.worst_rays)?;
        append(&self.folder.join(DETERMINANTS), &finished.determinants)?;
        let path = self.folder.join(ROWS);
        let row = &finished.row;
        if self.annotated.contains(&row.row) {
            let mut rows = SavedTable::<Row>::read(&path)?;
            if let Some(line) = rows
                .lines
                .iter_mut()
                .find(|line| line.record.row == row.row)
            {
                line.record = row.clone();
                return rows.write(&path);
            }
        }
        append(&path, std::slice::from_ref(row))
    }

    /// Puts the tables in the plan's order.
    pub fn tidy(&self) -> Result<()> {
        self.rewrite(ROWS, |row: &Row| row.row, |_| true)?;
        self.tidy_others(|_| true)
    }

    fn tidy_others(&self, keep: impl Fn(usize) -> bool) -> Result<()> {
        self.rewrite(SAMPLES, |sample: &Sample| sample.row, &keep)?;
        self.rewrite(WORST_RAYS, |ray: &WorstRay| ray.row, &keep)?;
        self.rewrite(DETERMINANTS, |bin: &DeterminantBin| bin.row, &keep)
    }

    /// Leaves the whole lines of the rows to `keep`, in order.
    fn rewrite<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        row_of: fn(&T) -> usize,
        keep: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let path = self.folder.join(name);
        let mut table = SavedTable::read_if_any(&path)?;
        table.lines.retain(|line| keep(row_of(&line.record)));
        table.lines.sort_by_key(|line| row_of(&line.record));
        table.write(&path)
    }
}

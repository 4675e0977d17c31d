//! Reads a result folder.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::manifest::{FORMAT_VERSION, Image, Manifest};
use super::published::is_plain_name;
use super::row::Row;
use super::table;
use crate::base::{Error, Result};
use crate::plan::axes::Axis;
use crate::system::files::check_no_link;

pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const ROWS: &str = "results.csv";
pub(crate) const SAMPLES: &str = "samples.csv";
pub(crate) const WORST_RAYS: &str = "worst_rays.csv";
pub(crate) const DETERMINANTS: &str = "determinants.csv";
pub(crate) const DECKS: [&str; 2] = ["slides.pdf", "slides.pptx"];
pub(crate) const CHARTS: &str = "charts";
pub const CHART_FORMATS: [&str; 4] = ["svg", "png", "pdf", "csv"];
pub(crate) const IMAGES: &str = "images";
pub(crate) const REPORT: &str = "report.html";

/// The saved rows of a study, finished or not.
#[derive(Debug, Clone)]
pub struct Results {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) rows: Vec<Row>,
    pub(crate) notes: Vec<String>,
}

impl Results {
    /// Opens a result folder of this or any earlier release.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let manifest = read_manifest(folder)?;
        let (mut rows, headings) = table::read_with_headings::<Row>(&folder.join(ROWS))?;
        for &axis in Axis::ALL {
            if !headings.iter().any(|heading| heading == axis.word()) {
                rows.iter_mut().for_each(|row| row.set_absent_axis(axis));
            }
        }
        // Earlier releases kept the threads only in the manifest, and believed any time.
        for row in &mut rows {
            let device = manifest.devices.iter().find(|one| one.name == row.device);
            row.threads = row.threads.or(device.and_then(|device| device.threads()));
            row.refuse_impossible_time();
        }
        Ok(Self {
            folder: folder.to_owned(),
            manifest,
            rows,
            notes: Vec::new(),
        })
    }

    /// One row for each configuration.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// What the run assumed, ignored or left out. A folder that is opened later has none.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// `None` if an unfinished run has yet to render it.
    pub(crate) fn read_image(&self, image: &Image) -> Result<Option<Vec<u8>>> {
        if !is_plain_name(&image.file) {
            let cause = format!(
                "the image `{}` is not a file in the folder `{IMAGES}`",
                image.file
            );
            return Err(Error::in_file(&self.folder.join(MANIFEST), cause));
        }
        let path = self.folder.join(IMAGES).join(&image.file);
        match std::fs::read(&path) {
            Ok(png) => Ok(Some(png)),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::in_file(&path, cause)),
        }
    }

    /// The records of one of the tables beside `results.csv`.
    pub(crate) fn table<T: serde::Serialize + DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<Vec<T>> {
        table::read(&self.folder.join(name))
    }
}

/// Result folders are passed around, so none of the names that we use in one may lead out of it.
pub(crate) fn check_self_contained(folder: &Path) -> Result<()> {
    let tables = [ROWS, SAMPLES, WORST_RAYS, DETERMINANTS];
    let mut names = tables
        .into_iter()
        .chain([MANIFEST, CHARTS, IMAGES, REPORT])
        .chain(DECKS);
    names.try_for_each(|name| check_no_link(&folder.join(name)))
}

pub(crate) fn read_manifest(folder: &Path) -> Result<Manifest> {
    check_self_contained(folder)?;
    let path = folder.join(MANIFEST);
    let bytes = std::fs::read(&path).map_err(|cause| {
        Error::in_file(
            folder,
            format!("not a result folder: cannot read {MANIFEST}: {cause}"),
        )
    })?;
    let manifest: Manifest =
        serde_json::from_slice(&bytes).map_err(|cause| Error::in_file(&path, cause))?;
    match manifest.format_version {
        0 => Err(Error::in_file(
            &path,
            "not a raygauge manifest: it has no format_version",
        )),
        1..=FORMAT_VERSION => Ok(manifest),
        newer => Err(Error::in_file(
            &path,
            format!(
                "format {newer} is newer than this release's {FORMAT_VERSION}; upgrade raygauge"
            ),
        )),
    }
}

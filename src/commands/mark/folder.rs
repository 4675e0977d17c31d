//! The folder of a class's marks: the spreadsheet, the page of the class and a page for each file.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::pages::{class_page, feedback_page};
use super::{MarkedClass, MarkedFile};
use crate::base::saved_word::guard;
use crate::base::{Error, Result};
use crate::course::checks::COURSE_CHECKS;
use crate::system::files::{check_no_link, hex, remove, write_bytes, write_whole};

pub const MARKS_FILE: &str = "marks.csv";
pub const CLASS_PAGE: &str = "class.html";
const FEEDBACK: &str = "feedback";
const COLUMNS: [&str; 5] = ["file", "mark", "bug", "reason", "page"];
/// Of a file's name, in that of its page.
const MOST_LETTERS: usize = 48;

impl MarkedFile {
    /// Within the folder. Files of one name, or of names that differ only in signs, differ in the digits.
    pub fn page(&self) -> String {
        let plain = |letter: char| {
            if letter.is_alphanumeric() {
                letter
            } else {
                '-'
            }
        };
        let start = self.file.chars().count().saturating_sub(MOST_LETTERS);
        let name = String::from_iter(self.file.chars().skip(start).map(plain));
        format!(
            "{FEEDBACK}/{}-{}.html",
            name.trim_matches('-'),
            &hex(Sha256::new().chain_update(&self.file))[..8]
        )
    }
}

/// Before any work. A teacher may have changed the marks by hand, so they are never replaced unasked.
pub fn check_free(folder: &Path, overwrite: bool) -> Result<()> {
    for path in [MARKS_FILE, CLASS_PAGE, FEEDBACK].map(|name| folder.join(name)) {
        check_no_link(&path)?;
        if path.exists() && !overwrite {
            return Err(Error::in_file(
                &path,
                "this is there already; choose another --out, or add --overwrite",
            ));
        }
    }
    std::fs::create_dir_all(folder).map_err(Error::writing(folder))
}

/// The pages that earlier marks in `folder` list.
fn earlier_pages(folder: &Path) -> Vec<PathBuf> {
    let rows = csv::Reader::from_path(folder.join(MARKS_FILE))
        .into_iter()
        .flat_map(csv::Reader::into_records);
    let page = |row: csv::StringRecord| {
        let cell = Path::new(row.get(COLUMNS.len() - 1)?)
            .strip_prefix(FEEDBACK)
            .ok()?;
        Some(folder.join(FEEDBACK).join(cell.file_name()?))
    };
    rows.flatten().filter_map(page).collect()
}

impl MarkedClass {
    pub fn save(&self, folder: &Path) -> Result<()> {
        earlier_pages(folder)
            .iter()
            .try_for_each(|path| remove(path))?;
        let path = folder.join(MARKS_FILE);
        write_whole(&path, |file| {
            self.write_table(&mut csv::Writer::from_writer(file))
                .map_err(Error::writing(&path))
        })?;
        for one in &self.files {
            write_bytes(&folder.join(one.page()), feedback_page(one).0.as_bytes())?;
        }
        write_bytes(&folder.join(CLASS_PAGE), class_page(self).0.as_bytes())
    }

    fn write_table(&self, table: &mut csv::Writer<impl std::io::Write>) -> csv::Result<()> {
        table.write_record(
            COLUMNS
                .into_iter()
                .chain(COURSE_CHECKS.iter().map(|check| check.name)),
        )?;
        for one @ MarkedFile { file, marking } in &self.files {
            let first = marking.mistakes.first();
            let cells = [
                guard(file),
                marking
                    .mark
                    .map(|mark| mark.to_string())
                    .unwrap_or_default(),
                first.map_or("", |found| found.name).into(),
                guard(first.map_or("", |found| &found.text)),
                one.page(),
            ];
            let standings = COURSE_CHECKS.iter().map(|check| {
                let marked = marking
                    .checks
                    .iter()
                    .find(|marked| marked.sighting.check.name == check.name);
                marked
                    .and_then(|marked| marked.standing)
                    .map_or("", |standing| standing.word())
            });
            table.write_record(cells.iter().map(String::as_str).chain(standings))?;
        }
        Ok(table.flush()?)
    }
}

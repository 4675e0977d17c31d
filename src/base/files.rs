//! Hashes files, and writes them without losing any.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Error, Result};

pub fn hex(hash: Sha256) -> String {
    hash.finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

pub fn hash_file(path: &Path) -> Result<String> {
    let hash = || -> std::io::Result<String> {
        let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
        let mut hash = Sha256::new();
        while let bytes @ [_, ..] = file.fill_buf()? {
            hash.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(hex(hash))
    };
    hash().map_err(|cause| Error::in_file(path, cause))
}

/// Whether both paths lead to one file or folder that exists.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Refuses to write over a file that the command reads.
pub fn check_not_inputs<'a>(
    outputs: impl Iterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    for output in outputs {
        if inputs.iter().any(|input| is_same_file(input, output)) {
            return Err(Error::in_file(
                output,
                "this is also an input, and would be lost; choose another name",
            ));
        }
    }
    Ok(())
}

/// Leaves either the old file or the whole new one, whatever happens on the way.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if path.exists() && (!path.is_file() || path.is_symlink()) {
        return write(&mut File::create(path).map_err(Error::writing(path))?);
    }
    // The name is always the same, so the next write clears away what a killed run left.
    // `File::create` gives the user's usual permissions, where `tempfile`'s own are private.
    let mut partial = tempfile::Builder::new()
        .prefix(path.file_name().unwrap_or_default())
        .rand_bytes(0)
        .suffix(".partial")
        .make_in(folder, |name| File::create(name))
        .map_err(Error::writing(path))?;
    let value = write(partial.as_file_mut())?;
    partial
        .as_file()
        .sync_data()
        .map_err(Error::writing(path))?;
    partial.persist(path).map_err(Error::writing(path))?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows.csv");
        fs::write(&path, "old").unwrap();
        let usual_permissions = path.metadata().unwrap().permissions();
        let write_then = |outcome: Result<()>| {
            write_whole(&path, |file| {
                file.write_all(b"new").unwrap();
                outcome
            })
        };

        assert!(write_then(Err(Error::Failed("the disk is full".into()))).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

        fs::write(
            folder.path().join("rows.csv.partial"),
            "left by a killed run",
        )
        .unwrap();
        write_then(Ok(())).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(path.metadata().unwrap().permissions(), usual_permissions);
    }
}

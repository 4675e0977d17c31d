//! Hashes files, and writes them without losing any.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use super::pipes;
use crate::base::error::STANDARD_INPUT;
use crate::base::source::InputFile;
use crate::base::{Error, Result};

/// Ends the name of a file that is still being written. No user's file is likely to have it.
const PARTIAL: &str = ".raygauge-partial";

impl InputFile {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(Self {
            sha256: hash_file(path)?,
            path: path.display().to_string(),
        })
    }
}

pub fn hex(hash: Sha256) -> String {
    format!("{:02x}", hash.finalize().iter().format(""))
}

pub fn hash_file(path: &Path) -> Result<String> {
    let hash = || -> std::io::Result<String> {
        let mut file = BufReader::with_capacity(1 << 20, pipes::open(path)?);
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

/// Where `path` leads, however it is spelt and whether or not it exists yet.
fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut so_far = PathBuf::new();
    for part in absolute.components() {
        so_far.push(part);
        match (part, so_far.canonicalize()) {
            // On Windows, a drive without its root means that drive's current folder.
            (Component::Prefix(_), _) => {}
            (_, Ok(real)) => so_far = real,
            (Component::ParentDir, Err(_)) => {
                so_far.pop();
                so_far.pop();
            }
            _ => {}
        }
    }
    so_far
}

/// Whether both paths lead to one file or folder.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    resolved(a) == resolved(b)
}

/// Refuses to write over a file that the command reads.
pub fn check_not_inputs<'a>(
    outputs: impl Iterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    for output in outputs {
        let is_output = |input: &PathBuf| match input == STANDARD_INPUT {
            true => is_same_file("/dev/stdin".as_ref(), output),
            false => is_same_file(input, output),
        };
        if output.is_file() && inputs.iter().any(is_output) {
            return Err(Error::in_file(
                output,
                "this is also an input, and would be lost; choose another name",
            ));
        }
    }
    Ok(())
}

/// Refuses a link or a device at `path`, or directly inside it. This is for the names that we choose
/// in a folder that may have come from someone else, who could aim them at any file of the user's.
pub fn check_no_link(path: &Path) -> Result<()> {
    let check = |path: &Path| match path.symlink_metadata() {
        Ok(found) if !found.is_file() && !found.is_dir() => Err(Error::in_file(
            path,
            "this is a link or a device, which could lead outside its folder; remove it and try again",
        )),
        _ => Ok(()),
    };
    check(path)?;
    if path.is_dir() {
        let unreadable = |cause| Error::in_file(path, cause);
        for entry in fs::read_dir(path).map_err(unreadable)? {
            check(&entry.map_err(unreadable)?.path())?;
        }
    }
    Ok(())
}

/// Leaves either the old file or the whole new one, whatever happens on the way.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let old = path.metadata().ok();
    // A device or a pipe cannot be replaced, and /dev/stdout must not be.
    if pipes::is_open_stream(path) || old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&mut File::create(path).map_err(Error::writing(path))?);
    }
    let permissions = old.map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        let cause = std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only");
        return Err(Error::writing(path)(cause));
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    // A link stays a link, and the file behind it is replaced.
    let target = resolved(path);
    let mut partial = partial_for(&target).map_err(Error::writing(path))?;
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to set.
        partial.as_file().set_permissions(permissions).ok();
    }
    let value = write(partial.as_file_mut())?;
    let synced = partial.as_file().sync_data();
    synced.map_err(Error::writing(path))?;
    partial.persist(target).map_err(Error::writing(path))?;
    Ok(value)
}

/// A new file beside `target` that no other command can have open. Those that killed commands left
/// there are cleared away.
fn partial_for(target: &Path) -> std::io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    let prefix = format!("{}.", target.file_name().unwrap_or_default().display());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().display().to_string();
        // A writer locks its file before its first byte, and holds the lock for as long as it lives.
        let is_abandoned = name.starts_with(&prefix)
            && name.ends_with(PARTIAL)
            && (entry.metadata()).is_ok_and(|file| file.is_file() && file.len() > 0)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if is_abandoned {
            fs::remove_file(entry.path()).ok();
        }
    }
    // `File::create_new` gives the user's usual permissions, where `tempfile`'s own are private.
    let partial = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(PARTIAL)
        .make_in(folder, |name| File::create_new(name))?;
    // Some file systems have no locks. Nothing is cleared away on those.
    partial.as_file().try_lock().ok();
    Ok(partial)
}

/// [`write_whole`] for bytes that are all known.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, |file| {
        file.write_all(bytes).map_err(Error::writing(path))
    })
}

/// For one run of another process. It goes when it is dropped.
pub fn scratch_folder() -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("raygauge-").tempdir();
    folder.map_err(Error::writing(&std::env::temp_dir()))
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(path)(cause)),
        _ => Ok(()),
    }
}

/// These words as they must be typed in a shell.
pub(crate) fn shell_command(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(Error::input)
}

#[cfg(test)]
mod tests {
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
            folder.path().join("rows.csv.a1B2c3.raygauge-partial"),
            "left by a killed run",
        )
        .unwrap();
        write_then(Ok(())).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(path.metadata().unwrap().permissions(), usual_permissions);
    }

    #[test]
    fn two_writers_of_one_file_each_leave_it_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows.csv");
        write_whole(&path, |file| {
            file.write_all(b"first, ").unwrap();
            write_bytes(&path, b"the second, which is longer").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"the second, which is longer");
            file.write_all(b"whole").map_err(Error::writing(&path))
        })
        .unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"first, whole");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_file_is_known_under_any_spelling_before_it_exists() {
        let folder = tempfile::tempdir().unwrap();
        let same = |a, b| is_same_file(&folder.path().join(a), &folder.path().join(b));
        assert!(same("a.obj", "./a.obj") && same("new/a.obj", "new/deep/../a.obj"));
        assert!(!same("a.obj", "new/a.obj") && !same("a.obj", "b.obj"));
    }

    #[cfg(unix)]
    #[test]
    fn links_permissions_and_neighbours_survive_a_write() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [real, link, draft] =
            ["real", "link", "real.partial"].map(|name| folder.path().join(name));
        fs::write(&real, "old").unwrap();
        fs::write(&draft, "mine").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&real, &link).unwrap();

        let failed = write_whole(&link, |_| Err::<(), _>(Error::Failed("full".into())));
        assert!(failed.is_err());
        assert_eq!(fs::read(&real).unwrap(), b"old");

        write_bytes(&link, b"new").unwrap();
        assert!(link.is_symlink() && draft.exists());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);

        fs::set_permissions(&real, fs::Permissions::from_mode(0o400)).unwrap();
        assert!(write_bytes(&real, b"newer").is_err());
        assert_eq!(fs::read(&real).unwrap(), b"new");
    }
}

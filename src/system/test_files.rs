//! Input files for the tests of readers.

use std::fmt::Debug;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::base::{Error, Result};

/// Gives `read` a file with this name and content, in a folder of its own.
pub fn with_file<T>(name: &str, content: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    read(&path)
}

/// Asserts that the outcome blames the input, names the file and says `expected`.
#[track_caller]
pub fn assert_refused<T: Debug>(outcome: Result<T>, name: &str, expected: &str) {
    match outcome {
        Err(Error::Input(message)) if message.contains(name) && message.contains(expected) => {}
        other => panic!("expected a refusal of {name} with \"{expected}\", got {other:?}"),
    }
}

/// Every truncation of `sound`, then seeded copies with a few bytes or words changed.
pub fn damaged(sound: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    const WORDS: [&str; 12] = [
        "-",
        "0",
        "9",
        "99999",
        "4294967295",
        "18446744073709551615",
        "nan",
        "e999",
        "\n",
        "\"",
        "\\\n",
        " ",
    ];
    let mut random = Pcg64::seed_from_u64(6);
    let truncations = (0..sound.len()).map(|length| sound[..length].to_vec());
    truncations.chain((0..1500).map(move |_| {
        let mut bytes = sound.to_vec();
        for _ in 0..random.random_range(1..=3) {
            let at = random.random_range(0..bytes.len());
            let word = WORDS[random.random_range(0..WORDS.len())];
            match random.random_range(0..6) {
                0 => bytes[at] = random.random(),
                1 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                2 => drop(bytes.remove(at)),
                3 => drop(bytes.splice(at..at, word.bytes())),
                // Changing only a number gets past the syntax, to counts and indices.
                _ => {
                    if let Some(digit) = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()) {
                        bytes.splice(digit..=digit, word.bytes());
                    }
                }
            }
        }
        bytes
    }))
}

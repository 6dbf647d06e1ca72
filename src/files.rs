//! Reading and writing the user's files.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::text::problem::Source;

/// For lists, baselines and JSON. YAML has a lower limit of its own.
const MAX_BYTES: u64 = 256 << 20;

/// Drops a byte order mark and turns UTF-16 into UTF-8. Other bytes pass unchanged.
pub fn decoded(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| {
        format!("cannot read {}", path.display())
    })?))
}

pub fn read_bytes(name: &str, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decoded(reader)
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{name} is larger than the limit of 256 MiB"
    );
    Ok(bytes)
}

pub fn source_from(name: &str, reader: impl Read) -> Result<Arc<Source>> {
    let bytes = read_bytes(name, reader)?;
    let source = Source::file(name, String::from_utf8_lossy(&bytes).into_owned());
    match std::str::from_utf8(&bytes) {
        Ok(_) => Ok(source),
        Err(error) => {
            let place = source.place(error.valid_up_to()..error.valid_up_to() + 1);
            Err(place
                .problem("this is not UTF-8")
                .help("save the file as UTF-8")
                .into())
        }
    }
}

pub fn read_source(path: &Path) -> Result<Arc<Source>> {
    source_from(&path.to_string_lossy(), open(path)?)
}

/// Replaces the file whole or not at all, keeping its permissions and any link to it.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    write(path, contents, true)
}

/// As `write_atomically`, but fails if the file exists.
pub fn create(path: &Path, contents: &[u8]) -> Result<()> {
    write(path, contents, false)
}

fn write(path: &Path, contents: &[u8], may_replace: bool) -> Result<()> {
    let write = || -> io::Result<()> {
        // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
        if may_replace && path.exists() && !path.is_file() {
            return fs::write(path, contents);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let directory = path.parent().unwrap_or(&path);
        fs::create_dir_all(directory)?;
        // `File::create_new` follows the umask, where a temporary file would be private.
        let mut file =
            tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&path) {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(contents)?;
        if may_replace {
            file.persist(&path)
        } else {
            file.persist_noclobber(&path)
        }?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

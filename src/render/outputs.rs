//! The `GITHUB_OUTPUT` file. Every output passes through here.

use std::{fs::File, io::Write};

use anyhow::{Context, Result};
use bstr::ByteSlice;

/// Collects outputs, and writes all of them or none.
pub struct Outputs {
    file: File,
    pending: Vec<u8>,
}

impl Outputs {
    pub fn open(path: &str) -> Result<Self> {
        let file = File::options().append(true).create(true).open(path);
        Ok(Self {
            file: file.with_context(|| format!("cannot write to {path} (GITHUB_OUTPUT)"))?,
            pending: Vec::new(),
        })
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<[u8]>) {
        let value = value.as_ref();
        let pieces: &[&[u8]] = if value.find_byteset("\r\n").is_none() {
            &[name.as_bytes(), b"=", value, b"\n"]
        } else {
            // Longer than any line of the value that starts like it, so that no line can close it early.
            let longest = value
                .lines()
                .filter(|line| line.starts_with(b"END"))
                .map(<[u8]>::len)
                .max();
            let end = format!("END{}", "_".repeat(longest.unwrap_or(0)));
            &[
                name.as_bytes(),
                b"<<",
                &end.clone().into_bytes(),
                b"\n",
                value,
                b"\n",
                &end.into_bytes(),
                b"\n",
            ]
        };
        pieces
            .iter()
            .for_each(|piece| self.pending.extend_from_slice(piece));
    }

    pub fn commit(mut self) -> Result<()> {
        let length = self.file.metadata()?.len();
        let written = self.file.write_all(&self.pending);
        written
            .inspect_err(|_| drop(self.file.set_len(length)))
            .context("cannot write to GITHUB_OUTPUT")
    }
}

//! `check`.

use anyhow::Result;

use super::Exit;
use crate::check::{self, Inputs, Subject};
use crate::render::{self, console::Console};
use crate::text::problem::Severity;

pub fn run(inputs: &Inputs, console: &Console) -> Result<Exit> {
    let findings = check::audit(&Subject::new(inputs)?);
    render::check::show(console, &findings, inputs.config.tests.len())?;
    Ok(Exit::green_if(findings.count(Severity::Error) == 0))
}

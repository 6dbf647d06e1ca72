//! One reader for each ecosystem, from its manifests to workspaces.

mod cargo;
mod go;
mod maven;
mod npm;
mod pom;
mod python;

use super::{Kind, Manifests, Workspace};

pub fn read(kind: Kind, manifests: &Manifests) -> Vec<Workspace> {
    match kind {
        Kind::Cargo => cargo::read(manifests),
        Kind::Npm => npm::read(manifests),
        Kind::Maven => maven::read(manifests),
        Kind::Go => go::read_packages(manifests),
        Kind::GoModule => go::read_modules(manifests),
        Kind::Python => python::read(manifests),
    }
}

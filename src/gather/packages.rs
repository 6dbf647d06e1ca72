//! Reads what a package graph needs, in two rounds: manifests and symlinks, then sources. With no checkout
//! each round is one request.

use std::{
    collections::BTreeMap,
    hash::Hash,
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::Result;
use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use crate::change::Change;
use crate::packages::graph::{Graph, Member};
use crate::packages::manifest::{self, Document, Format};
use crate::packages::scan::{self, Aliases, Mention, Scan, Syntax};
use crate::packages::{File, Kind, Manifests, Packages, Settings, Side, Tree, Workspace, readers};
use crate::repo::{self, Contents, Oid, Snapshot};
use crate::tree::TreeEntry;

const MAX_MANIFESTS: usize = 100_000;
const MAX_BYTES_OF_ALL_MANIFESTS: u64 = 256 << 20;
const MAX_SOURCES: usize = 1_000_000;

/// What has been made of each blob, so that a second graph costs only what differs from the first.
#[derive(Default)]
pub struct Cache {
    documents: HashMap<(Oid, Format), Document>,
    /// None for a source that is too large to read.
    mentions: HashMap<(Oid, Syntax), Option<Vec<Mention>>>,
}

#[derive(Clone, Copy)]
pub struct Sides<'s> {
    pub head: &'s Snapshot<'s>,
    pub base: Option<&'s Snapshot<'s>>,
}

/// What the graph must be able to answer.
#[derive(Clone, Copy)]
pub enum Question<'q> {
    /// What these changes affect. Sources that could not add to that are not read.
    About(&'q [Change]),
    AnyPath,
}

/// The graph for a config's package entries: the union of the head's and the base's. None if it has none.
pub fn read(
    settings: &Settings,
    sides: Sides,
    question: Question,
    cache: &mut Cache,
) -> Result<Option<Packages>> {
    let kinds = settings.kinds();
    if kinds.is_empty() {
        return Ok(None);
    }
    read_kinds(settings, &kinds, sides, question, cache, |_| false).map(Some)
}

/// The graph of every package of these kinds that a wildcard or the config names.
pub fn read_all(settings: &Settings, kinds: &[Kind], head: &Snapshot) -> Result<Packages> {
    let sides = Sides { head, base: None };
    let cache = &mut Cache::default();
    read_kinds(
        settings,
        kinds,
        sides,
        Question::AnyPath,
        cache,
        |package| !package.is_nested,
    )
}

/// The workspaces of each of these kinds, as their manifests declare them. No source is read.
pub fn workspaces(head: &Snapshot, kinds: &[Kind]) -> Result<Vec<(Kind, Workspace)>> {
    let (sides, mut cache) = (Sides { head, base: None }, Cache::default());
    let mut tree = sides.tree()?;
    cache.read_manifests(sides, &mut tree, kinds)?;
    let mut found = Vec::new();
    for &kind in kinds {
        let workspaces = readers::read(kind, &cache.manifests(&tree, kind, Side::Head));
        found.extend(workspaces.into_iter().map(|workspace| (kind, workspace)));
    }
    Ok(found)
}

fn read_kinds(
    settings: &Settings,
    kinds: &[Kind],
    sides: Sides,
    question: Question,
    cache: &mut Cache,
    is_also_wanted: impl Fn(&Member) -> bool,
) -> Result<Packages> {
    let mut tree = sides.tree()?;
    cache.read_manifests(sides, &mut tree, kinds)?;
    let (mut graph, aliases) = declare(&tree, kinds, cache)?;
    let named = graph.apply(settings)?;

    let settled = match question {
        Question::About(changes) => graph.settled_by(&graph.entrances(settings, changes)?),
        Question::AnyPath => Vec::new(),
    };
    let others = graph
        .packages
        .iter()
        .filter(|package| is_also_wanted(package));
    let wanted = named
        .iter()
        .flatten()
        .map(|&id| &graph.packages[id])
        .chain(others);
    let wanted = wanted.map(|package| package.tested).collect();
    let mut scan = Scan::new(graph, &tree, aliases, settings.scan);
    scan.start_from(wanted, settled);
    cache.run(&mut scan, sides)?;
    Ok(Packages::new(scan.graph, named))
}

fn declare(tree: &Tree, kinds: &[Kind], cache: &Cache) -> Result<(Graph, Aliases)> {
    let (mut graph, mut aliases) = (Graph::default(), Aliases::default());
    for &kind in kinds {
        let differs = |file: &File| file.only_in.is_some() && kind.shapes_layout(&file.path);
        let base = tree.files.iter().any(differs).then_some(Side::Base);
        let mut previous = Vec::new();
        for side in [Side::Head].into_iter().chain(base) {
            let manifests = cache.manifests(tree, kind, side);
            if kind == Kind::Npm {
                aliases.add(&manifests);
            }
            let workspaces = readers::read(kind, &manifests);
            if manifests.has_too_many_edges() {
                return Err(too_many(&format!("{} edges", manifest::MAX_EDGES)));
            }
            if workspaces != previous {
                graph.declare(kind, side, &workspaces, tree);
            }
            previous = workspaces;
        }
    }
    Ok((graph, aliases))
}

impl<'s> Sides<'s> {
    fn tree(self) -> Result<Tree<'s>> {
        let base = self.base.map(Snapshot::entries).transpose()?;
        Ok(Tree::new(self.head.entries()?, base))
    }

    /// The head may be the working tree, which has nothing to fetch and cannot fetch for the base.
    fn fetch<'f>(self, files: impl Iterator<Item = &'f File<'f>>) -> repo::Result<()> {
        let head_is_commit = self.head.commit().is_some();
        let stored = files.filter(|file| head_is_commit || file.only_in == Some(Side::Base));
        let entries: Vec<&TreeEntry> = stored.map(|file| file.entry).collect();
        self.base.unwrap_or(self.head).prefetch(&entries)
    }

    /// Gives each file's contents to `parse`, once for each blob and way of reading it.
    fn parse<How: Copy + Eq + Hash + Sync, T: Send>(
        self,
        files: &[(&File, How)],
        limit: u64,
        parse: impl Fn(How, Contents) -> T + Sync,
    ) -> repo::Result<Vec<((Oid, How), T)>> {
        let mut seen = HashSet::default();
        let mut batches: HashMap<(How, bool), Vec<&TreeEntry>> = HashMap::default();
        for &(file, how) in files {
            if seen.insert((file.entry.id, how)) {
                batches
                    .entry((how, file.is_in(Side::Head)))
                    .or_default()
                    .push(file.entry);
            }
        }
        let mut parsed = Vec::new();
        for ((how, is_in_head), entries) in batches {
            let snapshot = self.base.filter(|_| !is_in_head).unwrap_or(self.head);
            let take = |entry: &TreeEntry, contents: Contents| (entry.id, parse(how, contents));
            let results = snapshot.read(&entries, limit, take)?.into_iter();
            parsed.extend(results.map(|(id, result)| ((id, how), result)));
        }
        Ok(parsed)
    }
}

impl Cache {
    /// A symlink's target is kept as a text document.
    fn read_manifests(&mut self, sides: Sides, tree: &mut Tree, kinds: &[Kind]) -> Result<()> {
        let mut wanted = Vec::new();
        for file in &tree.files {
            if file.is_link() {
                wanted.push((file, Format::Text));
            } else if let Some(format) = kinds.iter().find_map(|kind| kind.format_of(&file.path)) {
                wanted.push((file, format));
            }
        }
        if wanted.len() > MAX_MANIFESTS {
            return Err(too_many(&format!("{MAX_MANIFESTS} manifests and symlinks")));
        }
        wanted.retain(|(file, format)| !self.documents.contains_key(&(file.entry.id, *format)));
        sides.fetch(wanted.iter().map(|(file, _)| *file))?;

        let total = AtomicU64::new(0);
        let parse = |format, contents: Contents| match contents {
            Contents::Bytes(bytes)
                if total.fetch_add(bytes.len() as u64, Ordering::Relaxed)
                    <= MAX_BYTES_OF_ALL_MANIFESTS =>
            {
                Document::parse(format, bytes)
            }
            _ => Document::Unreadable("it is larger than the limit of 4 MiB".to_owned()),
        };
        let parsed = sides.parse(&wanted, manifest::MAX_BYTES, parse)?;
        if total.into_inner() > MAX_BYTES_OF_ALL_MANIFESTS {
            return Err(too_many("256 MiB of manifests"));
        }
        self.documents.extend(parsed);

        let links = tree.files.iter().filter(|file| file.is_link());
        let links: Vec<&TreeEntry> = links.map(|file| file.entry).collect();
        for link in links {
            if let Some(Document::Text(target)) = self.documents.get(&(link.id, Format::Text)) {
                tree.add_link(&link.path.to_str_lossy(), target);
            }
        }
        Ok(())
    }

    fn manifests<'a>(&'a self, tree: &'a Tree, kind: Kind, side: Side) -> Manifests<'a> {
        let mut documents = BTreeMap::new();
        for file in tree.files.iter().filter(|file| file.is_in(side)) {
            let Some(format) = kind.format_of(&file.path) else {
                continue;
            };
            // A manifest that is a link can be read if it leads to another manifest.
            let target = || {
                let ends = tree.follow(&file.path).ends;
                let mut targets = ends.iter().flat_map(|end| tree.at(end));
                targets.find(|target| {
                    target.is_in(side) && kind.format_of(&target.path) == Some(format)
                })
            };
            let real = if file.is_link() { target() } else { Some(file) };
            let document = real.and_then(|real| self.documents.get(&(real.entry.id, format)));
            documents.insert(&*file.path, document.unwrap_or(&Document::Link));
        }
        Manifests::new(tree, side, documents)
    }

    fn run(&mut self, scan: &mut Scan, sides: Sides) -> Result<()> {
        let (mut count, mut has_fetched) = (0, false);
        loop {
            let sources = scan.next_sources();
            if sources.is_empty() {
                return Ok(());
            }
            count += sources.len();
            if count > MAX_SOURCES {
                return Err(too_many(&format!("{MAX_SOURCES} sources to scan")));
            }
            let unread: Vec<(&File, Syntax)> = sources
                .iter()
                .map(|source| (source.file, source.syntax))
                .filter(|(file, syntax)| !self.mentions.contains_key(&(file.entry.id, *syntax)))
                .collect();
            // What these files lead to is not known yet, and asking again later would be another request.
            let is_missing = |(file, _): &(&File, Syntax)| !sides.head.is_at_hand(file.entry);
            if !has_fetched && unread.iter().any(is_missing) {
                sides.fetch(scan.candidates())?;
                has_fetched = true;
            }
            let parse = |syntax, contents: Contents| match contents {
                Contents::Bytes(bytes) => Some(scan::mentions(syntax, bytes)),
                Contents::TooLarge => None,
            };
            self.mentions
                .extend(sides.parse(&unread, scan::MAX_SOURCE_BYTES, parse)?);
            for source in &sources {
                let mentions = &self.mentions[&(source.file.entry.id, source.syntax)];
                scan.add(source, mentions.as_deref());
            }
        }
    }
}

/// No graph means no diff, so the run is full and does not fail.
fn too_many(limit: &str) -> anyhow::Error {
    repo::Error::Unavailable(format!("the package graph is past the limit of {limit}")).into()
}

//! Runs contenders in turn, and prints their median times as rows of a table.

use std::{
    cell::Cell,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

type Run<'a> = Box<dyn Fn(&Timer) -> Option<String> + 'a>;

pub struct Contender<'a> {
    name: &'a str,
    /// Runs one process through the timer, and returns its answer if that can be compared.
    run: Run<'a>,
}

impl<'a> Contender<'a> {
    pub fn new(name: &'a str, run: impl Fn(&Timer) -> Option<String> + 'a) -> Self {
        Self {
            name,
            run: Box::new(run),
        }
    }
}

#[derive(Default)]
pub struct Timer {
    /// GNU time writes the peak memory here. Such a run is not timed.
    memory_file: Option<tempfile::NamedTempFile>,
    elapsed: Cell<Duration>,
}

impl Timer {
    pub fn command(&self, program: &str) -> Command {
        let Some(file) = &self.memory_file else {
            return Command::new(program);
        };
        let mut command = Command::new("/usr/bin/time");
        command
            .args(["--quiet", "--format=%M", "--output"])
            .arg(file.path())
            .arg(program);
        command
    }

    pub fn run(&self, command: &mut Command) {
        self.run_expecting(command, 0);
    }

    pub fn run_expecting(&self, command: &mut Command, code: i32) {
        let started = Instant::now();
        let status = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap();
        self.elapsed.set(started.elapsed());
        assert_eq!(status.code(), Some(code), "{command:?}");
    }
}

/// The first contender is ours.
pub fn race<const N: usize>(work: &str, rounds: usize, contenders: [Contender; N]) {
    let weighing = Timer {
        memory_file: Some(tempfile::NamedTempFile::new().unwrap()),
        ..Timer::default()
    };
    let answer = (contenders[0].run)(&weighing);
    let kibibytes: f64 = std::fs::read_to_string(weighing.memory_file.unwrap())
        .unwrap()
        .trim()
        .parse()
        .unwrap();

    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter().zip(&mut times) {
            let timer = Timer::default();
            let theirs = (contender.run)(&timer);
            assert!(
                theirs.is_none() || theirs == answer,
                "{work}: {} answers {theirs:?}, not {answer:?}",
                contender.name
            );
            times.push(timer.elapsed.get());
        }
    }
    let medians = times.map(|mut times| {
        times.sort();
        times[rounds / 2].as_secs_f64() * 1000.0
    });
    let mut ours = format!(
        "| {work} | {:.1} ms | {:.0} MB |",
        medians[0],
        kibibytes * 1024.0 / 1e6
    );
    if N == 1 {
        println!("{ours} | | |");
    }
    for (peer, median) in contenders.iter().zip(medians).skip(1) {
        println!(
            "{ours} {} | {median:.1} ms | {:.1} |",
            peer.name,
            median / medians[0]
        );
        ours = "| | | |".to_owned();
    }
}

//! A seeded mutation fuzzer for the parsers and the model loader.
//!
//! Each case is written to disk before it is tried. So whatever ends the run (a panic, a stack overflow, the cap on
//! memory or the watchdog) leaves the case that caused it in the folder that the run names.

mod mutate;
mod targets;

use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use clap::builder::PossibleValuesParser;
use nix::sys::resource::{UsageWho, getrusage};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::mutate::mutate;
use self::targets::{Case, TARGETS, Target};

/// The MiB that the allocator may have reserved and not used.
const RESERVED: u64 = 1024;

/// The most cases that are kept to be mutated further.
const CORPUS: usize = 500;

/// What to fuzz, and for how long.
#[derive(clap::Args)]
pub struct Args {
    /// The targets [default: all].
    #[arg(value_parser = PossibleValuesParser::new(TARGETS.iter().map(|target| target.name)))]
    targets: Vec<String>,
    /// The time for each target.
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// Fixes the sequence of cases.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The cap on memory, in MiB.
    #[arg(long, default_value_t = 1024)]
    memory: u64,
    /// The seconds that one case may take.
    #[arg(long, default_value_t = 20)]
    patience: u64,
}

/// Fuzzes each target in turn.
pub fn run(args: &Args) -> anyhow::Result<()> {
    // The allocator reserves address space long before it uses it, so this only stops a case that runs away.
    let room = (args.memory + RESERVED) << 20;
    rlimit::Resource::DATA.set(room, room)?;
    // The cases are too small to gain from threads.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    for target in TARGETS.iter().filter(|t| args.targets.is_empty() || args.targets.iter().any(|name| name == t.name)) {
        let folder = crate::options::workspace().join("target/fuzz").join(target.name);
        fs::create_dir_all(&folder)?;
        println!("{}: a failing case stays in {}", target.name, folder.display());
        let (counts, seconds) = crate::usage::cpu_time(|| fuzz(target, &folder, args));
        let (tried, accepted) = counts?;
        println!("{}: {tried} cases in {seconds:.0} CPU seconds, {accepted} accepted, no failure", target.name);
        fs::remove_dir_all(&folder)?;
    }
    Ok(())
}

/// Counts the cases tried, and those that the target accepted.
fn fuzz(target: &Target, folder: &Path, args: &Args) -> anyhow::Result<(u64, u64)> {
    let (mut corpus, mut random, alive) =
        ((target.seeds)()?, ChaCha8Rng::seed_from_u64(args.seed), watchdog(Duration::from_secs(args.patience)));
    let attempt = |case: &Case| -> anyhow::Result<bool> {
        alive.send(())?;
        for (name, bytes) in case {
            overwrite(&folder.join(name), &(target.seal)(bytes))?;
        }
        let accepted = (target.run)(folder).is_ok();
        let used =
            getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as u64 >> if cfg!(target_os = "macos") { 20 } else { 10 };
        anyhow::ensure!(used <= args.memory, "a case took {used} MiB");
        Ok(accepted)
    };
    for seed in &corpus {
        anyhow::ensure!(attempt(seed)?, "a seed is refused: {:?}", (target.run)(folder));
    }
    let (seeds, started, mut tried, mut accepted) = (corpus.len(), Instant::now(), 0, 0);
    while started.elapsed().as_secs() < args.seconds {
        let among = if random.random() { &corpus[..seeds] } else { &corpus[..] };
        let mut case = among.choose(&mut random).expect("every target has a seed").clone();
        for _ in 0..random.random_range(1..4) {
            let file = random.random_range(0..case.len());
            mutate(&mut case[file].1, target.words, &mut random);
        }
        tried += 1;
        if attempt(&case)? {
            accepted += 1;
            if corpus.len() == CORPUS {
                corpus.swap_remove(random.random_range(seeds..CORPUS));
            }
            corpus.push(case);
        }
    }
    Ok((tried, accepted))
}

/// Unlike emptying a file first, this does not make the file system flush it.
fn overwrite(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = fs::File::options().write(true).create(true).truncate(false).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

/// Ends the process unless it is sent a sign of life in time, or dropped.
fn watchdog(patience: Duration) -> mpsc::Sender<()> {
    let (alive, signs) = mpsc::channel();
    thread::spawn(move || {
        if std::iter::repeat_with(|| signs.recv_timeout(patience)).find_map(Result::err)
            == Some(RecvTimeoutError::Timeout)
        {
            eprintln!("a case took more than {patience:?}");
            process::exit(1);
        }
    });
    alive
}

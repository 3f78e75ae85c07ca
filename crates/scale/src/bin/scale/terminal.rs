//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use scale_report::safe;
use serde::Serialize;

/// A mistake in the call, as against a failure: the exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// Writes a result to standard output, through a buffer.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Writes one line of JSON.
pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// Says something on standard error.
pub fn note(message: impl Display) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", safe(&message.to_string()));
}

/// Reports an error, and gives the exit status. A reader that closed the pipe has what it wanted.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(|e: &io::Error| e.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    format!("error: {error:#}").lines().for_each(note);
    let is_wrong_call = error.is::<WrongCall>() || matches!(error.downcast_ref(), Some(scale::Error::Wording(_)));
    ExitCode::from(if is_wrong_call { 2 } else { 1 })
}

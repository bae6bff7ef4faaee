//! Runs a command confined in the current directory, and prints the result as JSON.
//!
//! ```text
//! cargo run --example confine -- 'echo hello > note.txt; curl example.invalid'
//! ```

use std::error::Error;

use run_script::{RunOptions, run_script};

fn main() -> Result<(), Box<dyn Error>> {
    let command = std::env::args().nth(1).ok_or("give a shell command as the only argument")?;
    let result = run_script(&command, &RunOptions::new().trusted(false))?;
    println!("{}", serde_json::to_string(&result)?);
    Ok(())
}

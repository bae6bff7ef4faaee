//! The Rust example of the manual. As a doctest it could not be skipped where there is no backend.

use std::error::Error;

use super::world::World;

const PAGE: &str = include_str!("../../../docs/confinement.md");

super::checks! {
    NAMESPACES the_example_of_the_manual_works "own-network" "curl";
}

fn the_example_of_the_manual_works(world: &World) {
    assert_examples_are_these();
    std::fs::create_dir(world.yard.join("my-app")).unwrap();
    confine().unwrap();
}

fn confine() -> Result<(), Box<dyn Error>> {
    use run_script::{RunOptions, run_script};

    let options = RunOptions::new().project("my-app").trusted(false);
    let result = run_script("echo hello > note.txt; curl https://example.invalid", &options)?;
    assert_eq!(result.written("note.txt"), Some(&b"hello\n"[..]));
    assert!(!std::fs::exists("my-app/note.txt")?);
    assert_eq!(result.egress.unwrap()[0].to_string(), "example.invalid:443");
    Ok(())
}

/// Fails unless each Rust example of the page stands in this file, but for white space.
fn assert_examples_are_these() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let examples: Vec<_> = PAGE.split("```rust\n").skip(1).collect();
    assert_eq!(examples.len(), 1);
    for (example, _) in examples.iter().filter_map(|rest| rest.split_once("```")) {
        assert!(squeezed(include_str!("manual.rs")).contains(&squeezed(example)), "{example}");
    }
}

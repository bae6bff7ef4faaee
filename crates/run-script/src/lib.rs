//! Run a shell command with a deadline and bounded capture, confined and recorded.

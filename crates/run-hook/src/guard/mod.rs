//! Firing a battery of dangerous and harmless calls at a guard.

mod battery;

pub use battery::{Battery, BatteryError, GuardCase};

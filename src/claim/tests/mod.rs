//! Drives each strategy through seeded rounds of claims, releases and reloads.

mod drive;
mod faults;
mod judge;
mod sound;

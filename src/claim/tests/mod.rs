//! Drives each strategy through seeded rounds of claims, releases and reloads.

mod drive;
mod judge;
mod sound;

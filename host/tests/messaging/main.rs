//! The real binary, driven over pipes as a browser drives it.

mod browser;
mod caching;
mod endurance;
mod faults;
mod models;
mod requests;
mod scheduling;
mod tracks;

//! End-to-end tests, in one binary to save linking. They give commands through a POSIX shell.
#![cfg(unix)]

mod architecture;
mod bad_input;
mod calibration;
mod changed_models;
mod commands;
mod contract;
mod desk;
mod folders;
mod format;
mod guides;
mod main_job;
mod mutation;
mod names;
mod prediction;
mod readings;
mod resume;
mod sweep;

//! End-to-end tests, in one binary to save linking. They give commands through a POSIX shell.
#![cfg(unix)]

mod architecture;
mod assumptions;
mod bad_input;
mod calibration;
mod changed_models;
mod commands;
mod comparison;
mod contract;
mod desk;
mod faults;
mod fitting;
mod folders;
mod format;
mod forms;
mod guides;
mod main_job;
mod mutation;
mod names;
mod overwrite;
mod prediction;
mod readings;
mod resume;
mod signals;
mod sweep;

//! Reads tables of readings as people keep them, for porepinn.

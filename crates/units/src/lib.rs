//! Physical units and dimensions for porepinn.

//! Shapes, named boundaries and samplers for porepinn.

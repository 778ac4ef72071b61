//! Neural networks that carry derivatives, for porepinn.

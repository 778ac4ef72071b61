//! The model API, case files and the model registry of porepinn.

//! Recipes, calibration and uncertainty for porepinn.

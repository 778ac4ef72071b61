//! Links every built-in porepinn model. A crate that is not named here is not linked, and its models
//! are not registered.

use porepinn_brinkman_forchheimer as _;
use porepinn_consolidation as _;
use porepinn_dual_porosity as _;
use porepinn_layered_soil as _;
use porepinn_transient_dual_porosity as _;
use porepinn_triple_porosity as _;
use porepinn_well_test as _;

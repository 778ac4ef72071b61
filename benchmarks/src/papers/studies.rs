//! The papers' studies: each a case, its variants, and the figures that were published for them.

use super::charts::{self, Draw};

/// What the studies of one paper share.
pub struct Paper {
    /// The settings that shrink the published budget.
    pub small: &'static str,
    /// The two measures of error that it prints.
    pub measures: [&'static str; 2],
}

const DANN: &Paper = &Paper {
    small: "points=256 boundary_points=64 interface_points=64 adam_steps=400 quasi_newton_steps=800",
    measures: ["mean_absolute", "rms"],
};

const L_LAAF: &Paper = &Paper {
    small: "points=256 boundary_points=32 initial_points=32 adam_steps=1500",
    measures: ["relative_l2", "max"],
};

/// Stands for a figure that the paper does not give.
const NONE: f64 = f64::NAN;

pub struct Variant {
    pub label: String,
    pub settings: String,
    /// The published loss.
    pub loss: f64,
    /// The published errors of each field, in the paper's two measures.
    pub errors: Vec<(&'static str, [f64; 2])>,
}

pub struct Study {
    pub name: &'static str,
    pub title: &'static str,
    pub case: &'static str,
    pub paper: &'static Paper,
    pub variants: Vec<Variant>,
    pub draw: Draw,
    /// The number of seeds, unless the user chooses them.
    pub seeds: u64,
}

fn variant(label: &str, settings: &str) -> Variant {
    Variant { label: label.into(), settings: settings.into(), loss: NONE, errors: Vec::new() }
}

const DUAL: [&str; 4] = ["velocity", "p", "p_fracture", "p_matrix"];
const TRIPLE: [&str; 5] = ["velocity", "p", "p_fracture", "p_microfracture", "p_matrix"];

fn ablations() -> Vec<Variant> {
    let columns = [
        ("non-adaptive", "activation=swish point_weights=false", 5.16e-6, [1.76e-6, 6.46e-5, 5.20e-6, 4.28e-4]),
        ("adaptive Swish", "point_weights=false", 4.02e-6, [2.21e-6, 6.67e-5, 3.87e-6, 4.14e-4]),
        ("adaptively weighted", "activation=swish", 4.72e-6, [1.81e-6, 5.03e-5, 2.36e-6, 1.03e-6]),
        ("DANN", "", 3.97e-6, [1.20e-6, 4.98e-5, 2.29e-6, 5.77e-7]),
    ];
    let column = |(label, settings, loss, errors): (_, _, _, [f64; 4])| {
        let errors = DUAL.into_iter().zip(errors.map(|error| [NONE, error])).collect();
        Variant { loss, errors, ..variant(label, &format!("recipe=dann {settings}")) }
    };
    columns.map(column).into()
}

/// Each field's L1 and L2 errors with adaptive Swish, tanh and sigmoid.
const TABLE_3: [[f64; 6]; 4] = [
    [7.01e-7, 1.76e-6, 1.32e-6, 3.01e-6, 1.53e-6, 4.17e-6],
    [2.72e-5, 6.46e-5, 4.72e-5, 1.02e-4, 7.27e-5, 1.60e-4],
    [1.03e-6, 3.20e-6, 1.61e-6, 4.17e-6, 1.99e-6, 4.24e-6],
    [7.13e-7, 1.77e-6, 1.34e-6, 4.18e-6, 8.73e-7, 3.21e-6],
];
const TABLE_4: [[f64; 6]; 5] = [
    [8.01e-7, 1.99e-6, 9.16e-7, 2.28e-6, 9.80e-7, 2.88e-6],
    [2.43e-5, 4.69e-5, 3.13e-5, 7.07e-5, 3.59e-5, 8.23e-5],
    [1.45e-6, 4.18e-6, 2.37e-6, 1.08e-5, 2.89e-6, 1.10e-5],
    [4.21e-7, 1.84e-6, 9.72e-7, 3.29e-6, 1.02e-6, 4.93e-6],
    [4.34e-6, 7.36e-6, 5.45e-6, 8.94e-6, 5.31e-6, 8.81e-6],
];
const TABLE_5: [[f64; 6]; 5] = [
    [1.30e-4, 1.76e-4, 2.76e-4, 3.28e-4, 1.31e-3, 1.78e-3],
    [5.68e-4, 8.47e-4, 6.29e-4, 1.07e-3, 5.27e-3, 7.74e-3],
    [1.04e-6, 1.06e-5, 2.81e-6, 1.53e-5, 1.16e-5, 1.42e-5],
    [1.68e-6, 2.65e-6, 2.47e-6, 4.07e-6, 7.47e-6, 1.07e-5],
    [1.29e-6, 2.19e-6, 1.48e-6, 3.38e-6, 4.07e-6, 5.88e-6],
];

fn activations(fields: &[&'static str], table: &[[f64; 6]]) -> Vec<Variant> {
    let columns = [(0, "adaptive Swish", ""), (2, "tanh", "activation=tanh"), (4, "sigmoid", "activation=sigmoid")];
    let column = |(first, label, settings): (usize, _, _)| {
        let errors = fields.iter().zip(table).map(|(&field, row)| (field, [row[first], row[first + 1]])).collect();
        Variant { errors, ..variant(label, &format!("recipe=dann {settings}")) }
    };
    columns.map(column).into()
}

fn collocations() -> Vec<Variant> {
    let partial = |part| variant(part, &format!("recipe=dann collocation={part}"));
    vec![variant("whole", "recipe=dann"), partial("observed"), partial("unseen")]
}

fn point_counts(full: bool) -> Vec<Variant> {
    let counts: &[usize] = if full { &[16, 64, 256, 1000, 4000] } else { &[16, 64, 256] };
    counts.iter().map(|count| variant(&format!("{count} points"), &format!("recipe=dann points={count}"))).collect()
}

/// The loss weight and the errors of the best plain and the best L-LAAF network.
type Best = [(f64, [f64; 2]); 2];

const LARGE_STRAIN: Best = [(0.5, [1.1e-3, 0.011]), (0.9, [2.15e-4, 0.0026])];
const NONLINEAR: Best = [(0.8, [1.09e-3, 0.011]), (0.9, [2.2e-4, 0.003])];
const RECIPES: [&str; 2] = ["plain", "l-laaf"];

fn weighted(recipe: &str, weight: f64, more: &str) -> Variant {
    variant(&format!("{recipe}, w = {weight}"), &format!("recipe={recipe} loss_weight={weight} {more}"))
}

fn best(table: Best, more: &str) -> Vec<Variant> {
    RECIPES.iter().zip(table).map(|(recipe, (weight, _))| weighted(recipe, weight, more)).collect()
}

fn published(table: Best) -> Vec<Variant> {
    best(table, "").into_iter().zip(table).map(|(own, row)| Variant { errors: vec![("u", row.1)], ..own }).collect()
}

fn loss_weights(full: bool) -> Vec<Variant> {
    let weights = || (1..10).step_by(if full { 1 } else { 4 }).map(|tenths| f64::from(tenths) / 10.0);
    RECIPES.iter().flat_map(|recipe| weights().map(|weight| weighted(recipe, weight, ""))).collect()
}

#[rustfmt::skip]
pub fn studies(full: bool) -> Vec<Study> {
    let study = |paper, name, title, case, variants, draw: Draw| Study { name, title, case, paper, variants, draw, seeds: 1 };
    let dann = |name, title, case, variants| study(DANN, name, title, case, variants, charts::convergence);
    let laaf = |name, title, case, variants, draw: Draw| study(L_LAAF, name, title, case, variants, draw);
    let stability = |name, case| Study {
        seeds: if full { 3 } else { 2 },
        ..laaf(name, "Error over loss weight and seed", case, loss_weights(full), charts::stability)
    };
    let profiles = |name, case, table| laaf(name, "Profiles at step 500", case, best(table, "adam_steps=500"), charts::profiles);
    let inverse = |name, case, table| laaf(name, "Inverse convergence", case, best(table, ""), charts::parameters);
    let (dual, large, nonlinear) = ("dual-porosity-uc", "large-strain", "nonlinear-consolidation");
    vec![
        dann("dann-table-2", "DANN Table 2, ablations", dual, ablations()),
        dann("dann-collocation", "Where the equations are enforced", dual, collocations()),
        dann("dann-table-3", "DANN Table 3, activations", dual, activations(&DUAL, &TABLE_3)),
        dann("dann-table-4", "DANN Table 4, activations", "triple-porosity-uc", activations(&TRIPLE, &TABLE_4)),
        dann("dann-table-5", "DANN Table 5, activations", "triple-porosity-3d", activations(&TRIPLE, &TABLE_5)),
        dann("dann-cavity", "DANN Figure 13, losses", "dual-porosity-cavity", activations(&[], &[])),
        study(DANN, "dann-theorem-3", "DANN Theorem 3, true and training error", dual, point_counts(full), charts::generalisation),
        laaf("consolidation-table-1", "L-LAAF Table 1", large, published(LARGE_STRAIN), charts::convergence),
        laaf("consolidation-table-2", "L-LAAF Table 2", nonlinear, published(NONLINEAR), charts::convergence),
        stability("large-strain-stability", large),
        stability("nonlinear-stability", nonlinear),
        profiles("large-strain-profiles", large, LARGE_STRAIN),
        profiles("nonlinear-profiles", nonlinear, NONLINEAR),
        inverse("large-strain-inverse", "large-strain-inverse", LARGE_STRAIN),
        inverse("nonlinear-inverse", "nonlinear-consolidation-inverse", NONLINEAR),
    ]
}

//! Where a problem's patches must end, and how to make and change them.

mod adapt;
mod contact;
mod cover;
mod cut;
mod features;
mod pole;
mod scan;
mod switches;

use std::sync::{Arc, OnceLock};

use porepinn_physics::expr::{Binary, Node, Unary};
use porepinn_physics::geometry::Surface;
use porepinn_physics::{Ansatz, Error, Expr, Locus, Problem, Role, Symbol, TIME, Term};

pub use adapt::Change;
pub(crate) use contact::Face;
use cut::Cut;
pub(crate) use cut::dot;
use features::Features;
pub use pole::Pole;
pub(crate) use switches::freeze;
use switches::{argument, changes_sign};

use crate::formula::axes_of;
use crate::kernel::jets_of;
use crate::{Atlas, Bounds};

/// A problem's boundaries, jumps, narrow features and likely singular places.
pub struct Layout<'a> {
    /// The problem.
    pub problem: &'a Problem,
    /// What its patches share.
    pub atlas: Arc<Atlas>,
    /// Each term as an expression of outputs and of the fitted parameters.
    pub(crate) terms: Vec<Expr>,
    /// The highest derivative of each output in the equations, in space and in time.
    pub(crate) orders: Vec<(u8, u8)>,
    cuts: Vec<Cut>,
    /// By place.
    features: Vec<Features>,
    sites: Vec<[f64; 2]>,
    poles: Vec<OnceLock<Option<Pole>>>,
}

fn refuse(problem: &Problem, term: &Term, step: Expr, reason: &str) -> Error {
    let names = |symbol| match symbol {
        Symbol::Output(output, _) => {
            let has = |trial: &Expr| jets_of(*trial).any(|jet| jet == Symbol::Output(output, [0; 4]));
            let field = problem.ansatz(porepinn_physics::Inputs::Raw).trials.iter().position(has);
            problem.symbol_name(Symbol::Field(field.unwrap_or(0), [0; 4]))
        }
        _ => problem.symbol_name(symbol),
    };
    Error::new(format!("`{}` has the jump `{}`, {reason}", term.name, step.to_text(&names))).at(&term.name)
}

/// The steps in an expression, less those that only give the slope of a bend beside them.
fn steps(expr: Expr) -> Vec<(Expr, Expr)> {
    let nodes = Expr::walk(&[expr], |_| false);
    let is_step = |node: &Expr| matches!(node.node(), Node::Unary(Unary::Step, _));
    let bends: Vec<_> = nodes.iter().filter(|node| !is_step(node)).filter_map(|node| argument(*node)).collect();
    let own = nodes.iter().copied().filter(is_step).filter_map(|node| Some((node, argument(node)?)));
    own.filter(|(_, argument)| !bends.contains(argument) && !bends.contains(&-*argument)).collect()
}

/// Refuses the jumps that no face between patches can stand for.
fn check_jumps(problem: &Problem, term: &Term, expr: Expr, extent: &Bounds) -> Result<(), Error> {
    let values = problem.values();
    let guess = |symbol| if let Symbol::Parameter(index) = symbol { Some(values[index].into()) } else { None };
    let is_met =
        |argument: Expr| axes_of(argument).is_some_and(|axes| !axes.is_empty()) && changes_sign(argument, extent);
    if let Some((step, _)) = steps(expr).into_iter().find(|(_, a)| axes_of(*a).is_none() && is_met(a.substitute(guess)))
    {
        return Err(refuse(
            problem,
            term,
            step,
            "whose place depends on a fitted parameter; fix that parameter, or smooth the jump with tanh",
        ));
    }
    let flux = |node: Expr| if let Node::Binary(Binary::Jump, flux, _) = node.node() { Some(flux) } else { None };
    let fluxes = |expr: Expr| Expr::walk(&[expr], |_| false).into_iter().filter_map(flux);
    for outer in fluxes(expr).filter(|_| term.role == Role::Equation) {
        if let Some((step, _)) = steps(outer).into_iter().find(|(_, argument)| jets_of(*argument).next().is_some()) {
            return Err(refuse(
                problem,
                term,
                step,
                "which moves with the solution and is differentiated; smooth it with tanh",
            ));
        }
        if let Some((step, _)) = fluxes(outer).flat_map(steps).find(|(_, argument)| is_met(*argument)) {
            return Err(refuse(
                problem,
                term,
                step,
                "which is differentiated twice; write the term as div(k*grad(p)), or make a field of the product",
            ));
        }
    }
    Ok(())
}

/// A box around a place, with time.
fn extent(problem: &Problem, place: usize) -> Bounds {
    let (place, (start, end)) = (&problem.places[place], problem.axes.time.unwrap_or_default());
    let (region, facets) =
        (Bounds::from(problem.bounds(place.region)), place.surface().into_iter().flat_map(Surface::facets));
    let space = match place.locus {
        Locus::Pinned(point) => (point, point).into(),
        Locus::Periodic(..) => region,
        _ => facets
            .filter_map(|facet| Bounds::from(facet.bounds()).with(TIME, start, end).common(&region))
            .reduce(|a, b| a.hull(&b))
            .unwrap_or(region),
    };
    space.with(TIME, start, if matches!(place.locus, Locus::Initial) { start } else { end })
}

impl<'a> Layout<'a> {
    /// Finds them all, or names a jump that cannot be treated.
    pub fn new(problem: &'a Problem, ansatz: Ansatz) -> Result<Self, Error> {
        let mut layout = Self::whole(problem, ansatz);
        let (domain, dimension) = (layout.atlas.domain, problem.axes.dimension());
        let boundaries = problem.regions.iter().map(|region| Surface::whole(&region.shape));
        layout.cuts = boundaries
            .flat_map(|surface| surface.facets().map(|facet| Cut::of(facet, dimension)).collect::<Vec<_>>())
            .collect();
        let mut found = Vec::new();
        for (term, expr) in problem.terms.iter().zip(&mut layout.terms) {
            let extent = extent(problem, term.place);
            check_jumps(problem, term, *expr, &extent)?;
            // A first state, or a condition on a flat wall, jumps only along its own place.
            let flatten = |argument: Expr| {
                let is_timed = axes_of(argument).is_some_and(|axes| axes.len() > 1 && axes.contains(&TIME));
                argument.substitute(|symbol| match symbol {
                    Symbol::Coordinate(axis) if is_timed && extent.size(axis) == 0.0 => Some(extent.low[axis].into()),
                    _ => None,
                })
            };
            *expr = expr.rewrite(|node, operands| match (node.node(), operands) {
                (Node::Unary(function @ (Unary::Step | Unary::Abs), _), &[a]) => Some(flatten(a).apply(function)),
                (Node::Binary(Binary::Max, ..), &[a, b]) if axes_of(b - a).is_some() && flatten(b - a) != b - a => {
                    let side = flatten(b - a).step();
                    Some(side * b + (1.0 - side) * a)
                }
                _ => None,
            });
            for switch in Expr::walk(&[*expr], |_| false).into_iter().filter_map(argument) {
                let is_data = axes_of(switch).is_some_and(|axes| !axes.is_empty());
                if is_data && !found.contains(&switch) && changes_sign(switch, &domain) {
                    let often = || {
                        refuse(
                            problem,
                            term,
                            switch.step(),
                            "which changes too often to be followed; smooth it, or average it",
                        )
                    };
                    layout.cuts.extend(
                        switches::cuts(switch, &domain).ok_or_else(often)?.into_iter().filter(|cut| cut.meets(&domain)),
                    );
                    found.push(switch);
                }
            }
        }
        layout.atlas = Arc::new(Atlas::new(layout.atlas.ansatz.clone(), domain, found));
        layout.find_features(&problem.values());
        if dimension == 2 {
            layout.sites = pole::sites(&layout.cuts, &domain);
            layout.poles = layout.sites.iter().map(|_| OnceLock::new()).collect();
        }
        Ok(layout)
    }

    /// Finds the narrow features anew, for other values of the parameters.
    pub fn find_features(&mut self, parameters: &[f64]) {
        let problem = self.problem;
        let features = |place| {
            let own = problem.terms.iter().zip(&self.terms).filter(|(term, _)| term.place == place);
            let guess =
                |symbol| if let Symbol::Parameter(index) = symbol { Some(parameters[index].into()) } else { None };
            Features::new(own.map(|(_, expr)| expr.substitute(guess)), extent(problem, place))
        };
        self.features = (0..problem.places.len()).map(features).collect();
    }

    /// A layout that knows of nothing but the regions, for one patch in each.
    pub fn whole(problem: &'a Problem, ansatz: Ansatz) -> Self {
        let fixed = |symbol| match symbol {
            Symbol::Parameter(index) if !problem.parameters[index].fitted => {
                Some(problem.parameters[index].value.into())
            }
            _ => None,
        };
        let terms: Vec<_> =
            problem.terms.iter().map(|term| ansatz.apply(term.residual - term.source).substitute(fixed)).collect();
        let mut orders = vec![(0, 0); ansatz.outputs()];
        for symbol in Expr::symbols(&terms) {
            if let Symbol::Output(output, [x, y, z, time]) = symbol {
                orders[output] = ((x + y + z).max(orders[output].0), time.max(orders[output].1));
            }
        }
        let atlas = Arc::new(Atlas::new(ansatz, problem.joint_bounds(0..problem.regions.len()).into(), Vec::new()));
        Self {
            problem,
            atlas,
            terms,
            orders,
            cuts: Vec::new(),
            features: Vec::new(),
            sites: Vec::new(),
            poles: Vec::new(),
        }
    }

    /// Whether the problem has initial conditions.
    pub fn has_start(&self) -> bool {
        self.problem.terms.iter().any(|term| matches!(self.problem.places[term.place].locus, Locus::Initial))
    }

    /// Whether no term has a second derivative in time.
    pub fn is_first_order(&self) -> bool {
        self.orders.iter().all(|order| order.1 < 2)
    }

    /// Whether some jump moves in time, so that no set of patches suits every window.
    pub fn is_moving(&self) -> bool {
        self.cuts.iter().any(|cut| cut.axes.len() > 1 && cut.axes.contains(&TIME))
    }

    /// The times at which data jump or bend, then the last time.
    pub fn breaks(&self) -> Vec<f64> {
        let (domain, timed) =
            (&self.atlas.domain, self.cuts.iter().filter_map(Cut::aligned).filter(|cut| cut.0 == TIME));
        let mut times: Vec<_> = timed.map(|cut| cut.1).chain([domain.high[TIME]]).collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by(|next, last| *next - *last < domain.margin(TIME));
        times
    }

    /// The pole about a site, if there is room for one. A periodic side has none, for it would need a twin.
    fn pole(&self, site: usize) -> Option<&Pole> {
        let is_clear = |pole: &Pole| {
            let ring = pole.rims().last().map_or(Bounds::ALL, |rim| rim.extent);
            self.problem.places.iter().all(|place| match &place.locus {
                Locus::Periodic(surface, shift) => surface
                    .facets()
                    .map(|facet| Cut::of(facet, 2).extent)
                    .all(|side| !side.touches(&ring) && !side.shifted(shift).touches(&ring)),
                _ => true,
            })
        };
        self.poles[site]
            .get_or_init(|| Pole::about(self.sites[site], &self.sites, &self.cuts, &self.atlas.domain).filter(is_clear))
            .as_ref()
    }
}

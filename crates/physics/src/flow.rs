//! Operators that models of free flow over porous rock share.

use serde::Deserialize;

use crate::geometry::Surface;
use crate::quadrature::Gauss;
use crate::{Builder, Error, Expr, RegionBuilder, TIME, Tap};

/// The stress on the interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Stress {
    /// ν ∇u - p I, as in the DANN paper.
    #[default]
    Gradient,
    /// ν (∇u + ∇uᵀ) - p I.
    Symmetric,
}

/// The law of slip along the interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum SlipLaw {
    /// Friction on the free flow's velocity alone.
    #[default]
    Saffman,
    /// Friction on its velocity relative to the Darcy flux.
    BeaversJoseph,
}

/// The `options` of a case with an interface.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Coupling {
    /// The stress.
    pub stress: Stress,
    /// The law of slip.
    pub slip_law: SlipLaw,
}

/// The velocity `u`, `v`, `w` and the pressure over density `p` of an incompressible flow.
pub fn incompressible(region: RegionBuilder, dimension: usize) -> (Vec<Expr>, Expr) {
    let velocity = region.vector("velocity", &["u", "v", "w"][..dimension], "m/s");
    region.equation("continuity", Expr::divergence(&velocity));
    (velocity, region.field("p", "m2/s2"))
}

/// One network of pores in the rock.
#[derive(Clone, Copy, Debug)]
pub struct Continuum {
    /// Its name, such as `matrix`.
    pub name: &'static str,
    /// Its pressure.
    pub pressure: Expr,
    /// Its permeability.
    pub permeability: Expr,
}

/// Navier-Stokes flow in the region `free`, beside Darcy flow in the region `porous`.
pub struct CoupledFlow<'a> {
    model: &'a Builder<'a>,
    free: RegionBuilder<'a>,
    porous: RegionBuilder<'a>,
    space: Vec<Expr>,
    time: Option<Expr>,
    velocity: Vec<Expr>,
    pressure: Expr,
    nu: Expr,
    mu: Expr,
}

impl<'a> CoupledFlow<'a> {
    /// Adds the two regions and the free flow, steady unless `time` is given.
    pub fn new(model: &'a Builder<'a>, time: Option<Expr>) -> Result<Self, Error> {
        let space = model.space("m")?;
        let (free, porous) = (model.region("free")?, model.region("porous")?);
        let (nu, mu) = (model.positive("nu", "1 m2/s"), model.positive("mu", "1 Pa s"));
        let (velocity, pressure) = incompressible(free, space.len());
        for (axis, &component) in velocity.iter().enumerate() {
            let gradient = component.gradient(space.len());
            let viscous = Expr::divergence(&gradient.iter().map(|&slope| nu * slope).collect::<Vec<_>>());
            let change = time.map_or(0.0.into(), |time| component.d(time));
            let residual = change - viscous + Expr::dot(&velocity, &gradient) + pressure.along(axis);
            free.equation(&format!("momentum {}", ["x", "y", "z"][axis]), residual);
        }
        Ok(Self { model, free, porous, space, time, velocity, pressure, nu, mu })
    }

    /// Adds the pressure `p_NAME`, the permeability `k_NAME` and the Darcy flux `flux_NAME_x`, ….
    pub fn continuum(&self, name: &'static str) -> Continuum {
        let pressure = self.porous.field(&format!("p_{name}"), "Pa");
        let permeability = self.model.positive(&format!("k_{name}"), "1 m2");
        let continuum = Continuum { name, pressure, permeability };
        for (flux, axis) in self.flux(continuum).into_iter().zip(["x", "y", "z"]) {
            self.porous.quantity(&format!("flux_{name}_{axis}"), "m/s", flux);
        }
        continuum
    }

    /// The Darcy flux, -k/μ ∇p.
    pub fn flux(&self, continuum: Continuum) -> Vec<Expr> {
        let gradient = continuum.pressure.gradient(self.space.len());
        gradient.into_iter().map(|slope| -(continuum.permeability / self.mu) * slope).collect()
    }

    /// The flow from `coarse` into `fine`, which the finer one's permeability limits.
    pub fn exchange(&self, shape_factor: Expr, coarse: Continuum, fine: Continuum) -> Expr {
        shape_factor * fine.permeability / self.mu * (coarse.pressure - fine.pressure)
    }

    /// Adds the balance of mass of a continuum that loses `outflow` to the others. With time it
    /// also adds the parameter `storage_NAME`.
    pub fn balance(&self, continuum: Continuum, outflow: Expr) {
        let stored = self.time.map_or(0.0.into(), |time| {
            self.model.positive(&format!("storage_{}", continuum.name), "1 /Pa") * continuum.pressure.d(time)
        });
        self.porous.equation(continuum.name, stored + Expr::divergence(&self.flux(continuum)) + outflow);
    }

    /// Completes the model with fractures and a matrix.
    pub fn dual_porosity(&self) -> Result<(), Error> {
        let (fracture, matrix) = (self.continuum("fracture"), self.continuum("matrix"));
        let exchange = self.exchange(self.model.positive("shape_factor", "1 /m2"), fracture, matrix);
        self.balance(fracture, exchange);
        self.balance(matrix, -exchange);
        self.couple(fracture, &[matrix])
    }

    /// Adds the interface, where only `fracture` meets the free flow and the `others` are sealed.
    pub fn couple(&self, fracture: Continuum, others: &[Continuum]) -> Result<(), Error> {
        let Self { model, free, porous, velocity, .. } = self;
        let coupling: Coupling = model.options()?;
        let (rho, slip) = (model.positive("rho", "1 kg/m3"), model.bounded("slip", "1", 0.0, f64::INFINITY));
        let (normal, flux) = (model.normal(), self.flux(fracture));
        let along = |a: &[Expr], b: &[Expr]| {
            let slopes: Vec<_> = velocity.iter().map(|u| Expr::dot(&u.gradient(b.len()), b)).collect();
            Expr::dot(a, &slopes)
        };
        let viscous = |direction: &[Expr]| match coupling.stress {
            Stress::Gradient => self.nu * along(direction, &normal),
            Stress::Symmetric => self.nu * (along(direction, &normal) + along(&normal, direction)),
        };
        for other in others {
            free.interface(*porous, &format!("no exchange, {}", other.name), -Expr::dot(&self.flux(*other), &normal));
        }
        let crossing = Expr::dot(velocity, &normal);
        free.interface(*porous, "mass", crossing - Expr::dot(&flux, &normal));
        free.interface(*porous, "normal force", self.pressure - viscous(&normal) - fracture.pressure / rho);
        for tangent in model.tangents() {
            let sliding = match coupling.slip_law {
                SlipLaw::Saffman => Expr::dot(velocity, &tangent),
                SlipLaw::BeaversJoseph => Expr::dot(velocity, &tangent) - Expr::dot(&flux, &tangent),
            };
            let friction = slip * self.nu / fracture.permeability.sqrt();
            free.interface(*porous, "slip", viscous(&tangent) + friction * sliding);
        }
        let shape = |region: &RegionBuilder| model.draft.borrow().problem.regions[region.index].shape.clone();
        let (free_shape, porous_shape) = (shape(free), shape(porous));
        let unit = ["m/s", "m2/s", "m3/s"][self.space.len() - 1];
        let surfaces = [
            ("interface_flow", Surface::between(&free_shape, &porous_shape)),
            ("mass_balance", Surface::whole(&free_shape)),
        ];
        for (name, surface) in surfaces {
            let nodes = surface.quadrature(&Gauss::new(16).over(0.0, 1.0).collect::<Vec<_>>());
            model.sum(name, unit, self.time.as_slice(), &[(*free, crossing)], move |point, taps| {
                for &(mut sample, weight) in &nodes {
                    sample.point[TIME] = point[TIME];
                    taps.push(Tap { part: 0, sample, weight });
                }
            });
            model.on_request(name);
        }
        Ok(())
    }
}

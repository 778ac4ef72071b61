//! A problem's names: what text may refer to, and how expressions are printed.

use porepinn_expr::{Expr, Scope, Symbol, Value};

use porepinn_geometry::Point;

use super::{Problem, Quantity, Term};

/// A number without the last digits that a change of unit disturbs.
pub fn show(value: f64) -> String {
    let rounded: f64 = format!("{value:.12e}").parse().unwrap_or(value);
    format!("{rounded:?}").trim_end_matches(".0").into()
}

impl Problem {
    /// The name of a symbol. A field whose name other regions share is prefixed by its region.
    pub fn symbol_name(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Coordinate(axis) => self.axes.name(axis),
            Symbol::Normal(axis) => format!("n{}", self.axes.name(axis)),
            Symbol::Tangent(which, axis) => format!("tangent{}_{}", which + 1, self.axes.name(axis)),
            Symbol::Parameter(index) => self.parameters[index].name.clone(),
            Symbol::Output(index, _) => format!("network.{index}"),
            Symbol::Field(index, _) => {
                let field = &self.fields[index];
                match self.fields.iter().filter(|other| other.name == field.name).count() {
                    1 => field.name.clone(),
                    _ => format!("{}.{}", self.regions[field.region].name, field.name),
                }
            }
        }
    }

    /// An expression as text.
    pub fn text(&self, expr: Expr) -> String {
        expr.to_text(&|symbol| self.symbol_name(symbol))
    }

    /// The coordinates of a point that a quantity has, in the user's units.
    pub fn point_text(&self, quantity: &Quantity, point: &Point) -> String {
        let coordinate = |&axis: &usize| {
            let unit = &self.axes.units[axis];
            format!("{} = {} {unit}", self.axes.name(axis), show(unit.from_si(point[axis]))).trim_end().to_string()
        };
        quantity.axes.iter().map(coordinate).collect::<Vec<_>>().join(", ")
    }

    /// A term as an equation.
    pub fn equation_text(&self, term: &Term) -> String {
        let right = if term.source.is_zero() { "0" } else { "(manufactured source)" };
        format!("{} = {right}", self.text(term.residual))
    }

    /// The coordinates, the parameters and the fields of `regions`.
    pub fn scope(&self, regions: &[usize]) -> Scope {
        let scalar = |symbol: Symbol| Value::Scalar(symbol.into());
        let field = |index| Expr::from(Symbol::Field(index, [0; 4]));
        let symbols = (self.axes.present().into_iter().map(Symbol::Coordinate))
            .chain((0..self.parameters.len()).map(Symbol::Parameter));
        let mut names: Vec<_> = symbols.map(|symbol| (self.symbol_name(symbol), scalar(symbol))).collect();
        let scalars = self.fields.iter().enumerate().map(|(i, f)| (&f.name, i, Value::Scalar(field(i))));
        let vectors = self.groups.iter().filter(|group| group.name != self.fields[group.fields.start].name);
        let vectors = vectors
            .map(|group| (&group.name, group.fields.start, Value::Vector(group.fields.clone().map(field).collect())));
        let visible: Vec<_> =
            scalars.chain(vectors).filter(|entry| regions.contains(&self.fields[entry.1].region)).collect();
        for (name, index, value) in &visible {
            let region = &self.regions[self.fields[*index].region].name;
            names.push((format!("{region}.{name}"), value.clone()));
            if visible.iter().filter(|other| other.0 == *name).count() == 1 {
                names.push(((*name).clone(), value.clone()));
            }
        }
        Scope { dimension: self.axes.dimension(), axes: self.axes.names, names }
    }
}

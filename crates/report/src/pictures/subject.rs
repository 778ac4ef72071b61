//! One quantity as pictures need it: its extent, its axes, and its values in the user's units.

use porepinn_physics::{Point, Problem, Quantity, Readings, Region, TIME};
use porepinn_solver::predict;

use crate::chart::{MOST_POINTS, thin};
use crate::draw::Scale;
use crate::text::{label, measure};
use crate::{Axis, Run, Series, Style};

/// The quantity that marks a well test.
pub(super) const DRAWDOWN: &str = "drawdown";

/// The name of the readings that are gross errors.
pub(super) const LEFT_OUT: &str = "left out";

/// A radius that spans this ratio, or that of a well test, is logarithmic, and so is time beside it.
const WIDE_RATIO: f64 = 300.0;

/// Where a logarithmic axis begins, as a share of its end, if its coordinate starts at zero. With
/// readings it begins at the first, or at ten times this if that comes sooner.
const EARLY: f64 = 1e-4;

/// The most points that are evaluated between two looks at whether to stop.
const BATCH: usize = 512;

/// A point in SI, and the value read there in the user's unit.
pub(super) type Reading = (Point, f64);

/// A quantity of a run.
pub(super) struct Subject<'a> {
    pub run: &'a Run<'a>,
    pub problem: &'a Problem,
    pub quantity: &'a Quantity,
    /// The readings that were fitted, those left out as gross errors, and those held out.
    pub readings: Vec<Reading>,
    pub outliers: Vec<Reading>,
    held_out: Vec<Reading>,
    /// The corners of a box around its regions, with time.
    pub bounds: (Point, Point),
}

impl<'a> Subject<'a> {
    pub fn new(run: &'a Run, quantity: &'a Quantity) -> Self {
        let problem = run.problem;
        let own = |set: &Readings, is_wanted: &dyn Fn(usize) -> bool| {
            let Readings { points, values, .. } = set.select(|row| set.quantity == quantity.name && is_wanted(row));
            points
                .into_iter()
                .zip(values)
                .map(|(point, value)| (point, quantity.unit.from_si(value)))
                .collect::<Vec<_>>()
        };
        let is_gross = |set: usize, row| {
            run.solution.misfits.get(set).is_some_and(|misfit| misfit.outliers.binary_search(&row).is_ok())
        };
        let [readings, outliers] = [false, true].map(|wanted| {
            problem
                .readings
                .iter()
                .enumerate()
                .flat_map(|(index, set)| own(set, &|row| is_gross(index, row) == wanted))
                .collect()
        });
        let held_out = run.held_out.iter().flat_map(|set| own(set, &|_| true)).collect();
        let bounds = problem.joint_bounds(quantity.parts.iter().map(|part| part.0));
        Self { run, problem, quantity, readings, outliers, held_out, bounds }
    }

    pub fn name(&self) -> &'a str {
        &self.quantity.name
    }

    pub fn label(&self) -> String {
        label(self.name(), &self.quantity.unit)
    }

    pub fn regions(&self) -> impl Iterator<Item = &'a Region> {
        self.quantity.parts.iter().map(|part| &self.problem.regions[part.0])
    }

    /// Its axes of space.
    pub fn space(&self) -> Vec<usize> {
        self.quantity.axes.iter().copied().filter(|&axis| axis != TIME).collect()
    }

    pub fn is_timed(&self) -> bool {
        self.quantity.axes.contains(&TIME)
    }

    /// Whether an axis is the depth of a column.
    pub fn is_depth(&self, axis: usize) -> bool {
        self.problem.axes.dimension() == 1 && self.problem.axes.names[axis] == Some('z')
    }

    /// A coordinate's axis, with its unit.
    pub fn axis(&self, axis: usize) -> Axis {
        let (axes, (min, max)) = (&self.problem.axes, self.bounds);
        let is_wide = min[0] > 0.0 && max[0] > WIDE_RATIO * min[0];
        let radial = axes.names[0] == Some('r') && (is_wide || self.problem.quantity(DRAWDOWN).is_ok());
        Axis {
            log: radial && (axis == 0 || axis == TIME),
            reversed: self.is_depth(axis),
            ..Axis::linear(label(&axes.name(axis), &axes.units[axis]))
        }
    }

    /// The extent along a coordinate's usual axis, in the user's unit.
    pub fn scale(&self, axis: usize) -> Scale {
        self.scale_on(axis, &self.axis(axis))
    }

    /// The extent along a coordinate, on any axis.
    pub fn scale_on(&self, axis: usize, drawn: &Axis) -> Scale {
        let (mut low, high) = (self.bounds.0[axis], self.bounds.1[axis]);
        if drawn.log && low <= 0.0 {
            let read = self.problem.readings.iter().flat_map(|set| &set.points).map(|point| point[axis]);
            low = read
                .filter(|&at| at > 0.0)
                .reduce(f64::min)
                .map_or(EARLY * high, |first| first.min(10.0 * EARLY * high));
        }
        Scale::tight(drawn, [low, high].map(|end| self.problem.axes.units[axis].from_si(end)))
    }

    /// A point's coordinate in the user's unit.
    pub fn coordinate(&self, point: &Point, axis: usize) -> f64 {
        self.problem.axes.units[axis].from_si(point[axis])
    }

    /// A point with one coordinate changed to a value in the user's unit.
    pub fn moved(&self, mut point: Point, axis: usize, value: f64) -> Point {
        point[axis] = self.problem.axes.units[axis].to_si(value);
        point
    }

    /// Points spread evenly over a scale, along the axis that it measures.
    pub fn line(&self, through: Point, axis: usize, scale: &Scale, count: usize) -> Vec<Point> {
        (0..count).map(|step| self.moved(through, axis, scale.value(step as f64 / (count - 1) as f64))).collect()
    }

    /// Some coordinates of a point as text, such as "z = 5 m".
    pub fn place(&self, point: &Point, axes: &[usize]) -> String {
        let all = &self.problem.axes;
        let part = |&axis: &usize| format!("{} = {}", all.name(axis), measure(point[axis], &all.units[axis]));
        axes.iter().map(part).collect::<Vec<_>>().join(", ")
    }

    /// Values in the user's unit, found in batches so that a stop acts soon. After one they are NaN.
    fn batched(&self, points: &[Point], find: impl Fn(&[Point]) -> Option<Vec<f64>>) -> Option<Vec<f64>> {
        let mut values = Vec::with_capacity(points.len());
        for batch in points.chunks(BATCH).take_while(|_| !(self.run.stop)()) {
            values.extend(find(batch)?.into_iter().map(|value| self.quantity.unit.from_si(value)));
        }
        values.resize(points.len(), f64::NAN);
        Some(values)
    }

    pub fn fit(&self, points: &[Point]) -> Vec<f64> {
        let surrogate = &self.run.solution.surrogate;
        self.batched(points, |points| Some(predict(self.problem, surrogate, self.quantity, points))).unwrap_or_default()
    }

    pub fn deviation(&self, points: &[Point]) -> Option<Vec<f64>> {
        let (surrogate, posterior) = (&self.run.solution.surrogate, self.run.solution.posterior.as_ref()?);
        self.batched(points, |points| Some(posterior.deviation(self.problem, surrogate, self.quantity, points)))
    }

    pub fn truth(&self, points: &[Point]) -> Option<Vec<f64>> {
        self.run.truth.values(self.name(), &[])?;
        self.batched(points, |points| self.run.truth.values(self.name(), points))
    }

    /// Values at points, against one of their coordinates.
    pub fn against(&self, axis: usize, points: &[Point], values: Vec<f64>) -> Vec<(f64, f64)> {
        points.iter().map(|point| self.coordinate(point, axis)).zip(values).collect()
    }

    /// The fit along an axis, with its 95% band if there is one.
    pub fn curve(&self, name: &str, axis: usize, points: &[Point]) -> Series {
        let fit = self.fit(points);
        let Run { solution, stop, .. } = self.run;
        let reaches = solution
            .posterior
            .iter()
            .filter(|_| !stop())
            .flat_map(|own| own.band(self.problem, &solution.surrogate, self.quantity, points));
        let reaches = reaches.map(|own| own.map(|reach| self.quantity.unit.from_si(reach)));
        let band = fit.iter().zip(reaches).map(|(value, [below, above])| (value - below, value + above)).collect();
        Series { band, ..Series::new(name, Style::Line, self.against(axis, points, fit)) }
    }

    /// The known solution along an axis, from a few of the points because it can be slow.
    pub fn known(&self, axis: usize, points: &[Point]) -> Option<Series> {
        let points = thin(points, 80);
        Some(Series::new("", Style::Dashed, self.against(axis, &points, self.truth(&points)?)))
    }

    /// Readings against one of their coordinates.
    pub fn dots(&self, name: &str, axis: usize, readings: &[Reading]) -> Series {
        let dot = |(point, value): Reading| (self.coordinate(&point, axis), value);
        Series::new(name, Style::Dots, thin(readings, MOST_POINTS).into_iter().map(dot))
    }

    /// The readings that were not fitted, of one place or of all, against one of their coordinates.
    pub fn unfitted(&self, axis: usize, place: Option<&Point>) -> impl Iterator<Item = Series> {
        let of = |(name, style, readings): (&str, Style, &Vec<Reading>)| {
            let own: Vec<_> = readings
                .iter()
                .filter(|own| place.is_none_or(|place| own.0[..TIME] == place[..TIME]))
                .copied()
                .collect();
            Series { style, ..self.dots(name, axis, &own) }
        };
        let all = [("held out", Style::Dots, &self.held_out), (LEFT_OUT, Style::Aside, &self.outliers)].map(of);
        all.into_iter().filter(|series| !series.points.is_empty())
    }

    /// The readings of each place in order of time, if there are at most `most` places.
    pub fn stations(&self, most: usize) -> Option<Vec<Vec<Reading>>> {
        let mut stations: Vec<Vec<Reading>> = Vec::new();
        for &reading in &self.readings {
            match stations.iter().position(|station| station[0].0[..TIME] == reading.0[..TIME]) {
                Some(index) => stations[index].push(reading),
                None if stations.len() == most => return None,
                None => stations.push(vec![reading]),
            }
        }
        stations.iter_mut().for_each(|station| station.sort_by(|a, b| a.0[TIME].total_cmp(&b.0[TIME])));
        stations.sort_by(|a, b| a[0].0[0].total_cmp(&b[0].0[0]));
        Some(stations)
    }
}

/// A caption that explains whichever of bands, dots and the known solution these series hold.
pub(super) fn explain(series: &[Series]) -> String {
    let any = |test: fn(&Series) -> bool| series.iter().any(|series| !series.points.is_empty() && test(series));
    let parts = [
        (any(|series| !series.band.is_empty()), "The shaded band is the 95% interval."),
        (any(|series| series.style == Style::Dots), "Dots are readings."),
        (
            any(|series| series.style == Style::Aside),
            "Those left out are gross errors; any beyond the axes lie at their edge.",
        ),
        (any(|series| series.name.is_empty()), "Dashed black is the known solution."),
    ];
    parts.iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join(" ")
}

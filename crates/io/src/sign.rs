//! Which way the readings of a column count, and from where.

use porepinn_physics::{Point, Quantity, TIME};

use crate::Error;
use crate::headers::Use;
use crate::rows::Rows;

/// Readings under a header such as `head`, which could be levels or changes of level.
#[derive(Clone, Debug)]
pub struct Level {
    /// The parameter from which levels count.
    pub datum: String,
    /// A first guess of it in SI, if they are levels.
    pub guess: Option<f64>,
    /// Whether they were all read at one place.
    pub is_one_place: bool,
}

#[derive(Default)]
pub(crate) struct Sense {
    pub is_reversed: bool,
    pub level: Option<Level>,
    pub assumed: Option<String>,
}

/// Judges readings, of which there is at least one, that have had their column's sign applied.
pub(crate) fn sense(
    rows: &Rows,
    quantity: &Quantity,
    used: &Use,
    read: &[(&(usize, Point), f64)],
) -> Result<Sense, Error> {
    let (name, header) = (&quantity.name, &rows.table.columns()[used.column].name);
    let values = || read.iter().map(|reading| reading.1);
    let is_negative = quantity.positive && values().sum::<f64>() < -0.9 * values().map(f64::abs).sum::<f64>();
    if used.is_negated {
        return Ok(Sense::default());
    } else if used.sign > 0.0 {
        let assumed = is_negative
            .then(|| format!("`{name}` is positive here and its readings are not, so their sign is changed"));
        return Ok(Sense { is_reversed: is_negative, level: None, assumed });
    }

    // The header says outright that the readings count the other way.
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let first = read.iter().min_by(|a, b| a.0.1[TIME].total_cmp(&b.0.1[TIME])).map_or(0.0, |reading| reading.1);
    let datum = quantity.datum.clone().filter(|_| rows.source.datum.is_none());
    if is_negative && (datum.is_none() || first > 0.3 * least) {
        return Err(Error::input(format!(
            "{}: the column `{header}` rises, where this case has it fall; check the sign of the load or rate or, if it holds `{name}`, give --column {name}={}",
            rows.source.file,
            used.column + 1
        )));
    }
    let Some(datum) = datum else {
        return Ok(Sense {
            assumed: Some(format!("the column `{header}` is `{name}` with its sign changed")),
            ..Sense::default()
        });
    };
    // A change starts near zero and goes one way. Without a known way, a level is far from zero.
    let are_levels = if quantity.positive { least < -0.1 * (most - least) } else { first.abs() > 3.0 * (most - least) };
    let assumed = format!(
        "the column `{header}` is taken as a change from the start, and so as `{name}` with its sign changed; for levels give --fit {datum} or --datum"
    );
    let place =
        |reading: &(&(usize, Point), f64)| reading.0.1[..TIME].iter().map(|at| at.to_bits()).collect::<Vec<_>>();
    let is_one_place = read.iter().all(|reading| place(reading) == place(&read[0]));
    let level = Level { datum, guess: are_levels.then_some(-first), is_one_place };
    Ok(Sense { is_reversed: false, level: Some(level), assumed: Some(assumed) })
}

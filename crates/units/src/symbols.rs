//! The known unit symbols and their sizes.

use crate::Dimension;

const LENGTH: Dimension = Dimension::LENGTH;
const MASS: Dimension = Dimension::MASS;
const TIME: Dimension = Dimension::TIME;
const PRESSURE: Dimension = Dimension::PRESSURE;
const AREA: Dimension = Dimension::new(2.0, 0.0, 0.0);
const VOLUME: Dimension = Dimension::new(3.0, 0.0, 0.0);
const FLOW: Dimension = Dimension::new(3.0, 0.0, -1.0);
const FORCE: Dimension = Dimension::new(1.0, 1.0, -2.0);
const VISCOSITY: Dimension = Dimension::new(-1.0, 1.0, -1.0);
const DIFFUSIVITY: Dimension = Dimension::new(2.0, 0.0, -1.0);

const INCH: f64 = 0.0254;
const FOOT: f64 = 0.3048;
const DAY: f64 = 86_400.0;
/// The Julian year.
const YEAR: f64 = 365.25 * DAY;
const GRAVITY: f64 = 9.80665;
const POUND: f64 = 0.453_592_37;
const PSF: f64 = POUND * GRAVITY / (FOOT * FOOT);
const ATMOSPHERE: f64 = 101_325.0;
/// 1 cP × 1 cm/s under 1 atm/cm.
const DARCY: f64 = 1e-7 / ATMOSPHERE;
/// The US gallon.
const GALLON: f64 = 231.0 * INCH * INCH * INCH;
const BARREL: f64 = 42.0 * GALLON;
const CUBIC_FOOT: f64 = FOOT * FOOT * FOOT;
/// The pressure under a metre of mercury of the conventional density.
const MERCURY: f64 = 13_595.1 * GRAVITY;

/// Spellings, the usual one first; the size in SI; the dimension.
pub(crate) type Symbol = (&'static [&'static str], f64, Dimension);

const SYMBOLS: &[Symbol] = &[
    (&["m", "metre", "metres", "meter", "meters"], 1.0, LENGTH),
    (&["dm", "decimetre", "decimetres", "decimeter", "decimeters"], 0.1, LENGTH),
    (&["cm", "centimetre", "centimetres", "centimeter", "centimeters"], 1e-2, LENGTH),
    (&["mm", "millimetre", "millimetres", "millimeter", "millimeters"], 1e-3, LENGTH),
    (
        &["um", "\u{b5}m", "\u{3bc}m", "micron", "microns", "micrometre", "micrometres", "micrometer", "micrometers"],
        1e-6,
        LENGTH,
    ),
    (&["km", "kilometre", "kilometres", "kilometer", "kilometers"], 1e3, LENGTH),
    (&["yd", "yard", "yards"], 3.0 * FOOT, LENGTH),
    (&["ft", "foot", "feet"], FOOT, LENGTH),
    (&["in", "inch", "inches"], INCH, LENGTH),
    (&["ms", "msec", "millisecond", "milliseconds"], 1e-3, TIME),
    (&["s", "sec", "secs", "second", "seconds"], 1.0, TIME),
    (&["min", "mins", "minute", "minutes"], 60.0, TIME),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0, TIME),
    (&["d", "day", "days"], DAY, TIME),
    (&["week", "weeks", "wk", "wks"], 7.0 * DAY, TIME),
    (&["month", "months"], YEAR / 12.0, TIME),
    (&["yr", "yrs", "year", "years", "y", "a"], YEAR, TIME),
    (&["kg"], 1.0, MASS),
    (&["g"], 1e-3, MASS),
    (&["mg"], 1e-6, MASS),
    (&["t", "Mg", "tonne", "tonnes"], 1e3, MASS),
    (&["lb", "lbm"], POUND, MASS),
    (&["N"], 1.0, FORCE),
    (&["mN"], 1e-3, FORCE),
    (&["kN"], 1e3, FORCE),
    (&["MN"], 1e6, FORCE),
    (&["kgf"], GRAVITY, FORCE),
    (&["lbf"], POUND * GRAVITY, FORCE),
    (&["Pa", "pascal", "pascals"], 1.0, PRESSURE),
    (&["mPa"], 1e-3, PRESSURE),
    (&["hPa"], 1e2, PRESSURE),
    (&["kPa", "kilopascal", "kilopascals"], 1e3, PRESSURE),
    (&["MPa", "megapascal", "megapascals"], 1e6, PRESSURE),
    (&["GPa"], 1e9, PRESSURE),
    (&["bar", "bars", "bara", "barg"], 1e5, PRESSURE),
    (&["mbar", "millibar", "millibars"], 1e2, PRESSURE),
    (&["psi", "psia", "psig"], 144.0 * PSF, PRESSURE),
    (&["psf"], PSF, PRESSURE),
    (&["ksf"], 1e3 * PSF, PRESSURE),
    (&["tsf"], 2e3 * PSF, PRESSURE),
    (&["atm"], ATMOSPHERE, PRESSURE),
    (&["mmHg"], MERCURY * 1e-3, PRESSURE),
    (&["inHg"], MERCURY * INCH, PRESSURE),
    (&["mH2O"], 1e3 * GRAVITY, PRESSURE),
    (&["cmH2O"], 10.0 * GRAVITY, PRESSURE),
    (&["mmH2O"], GRAVITY, PRESSURE),
    (&["ftH2O"], 1e3 * GRAVITY * FOOT, PRESSURE),
    (&["inH2O"], 1e3 * GRAVITY * INCH, PRESSURE),
    (&["ha", "hectare", "hectares"], 1e4, AREA),
    (&["acre", "acres"], 43_560.0 * FOOT * FOOT, AREA),
    (&["D", "darcy", "darcies"], DARCY, AREA),
    (&["mD", "millidarcy", "millidarcies"], 1e-3 * DARCY, AREA),
    (&["L", "l", "litre", "litres", "liter", "liters"], 1e-3, VOLUME),
    (&["mL", "ml", "cc"], 1e-6, VOLUME),
    (&["ML", "Ml"], 1e3, VOLUME),
    (&["gal", "gallon", "gallons"], GALLON, VOLUME),
    (&["bbl", "STB", "barrel", "barrels"], BARREL, VOLUME),
    (&["scf", "cf"], CUBIC_FOOT, VOLUME),
    // In the oilfield M is the Roman thousand.
    (&["Mscf", "Mcf"], 1e3 * CUBIC_FOOT, VOLUME),
    (&["MMscf", "MMcf"], 1e6 * CUBIC_FOOT, VOLUME),
    (&["bpd", "bopd", "bwpd"], BARREL / DAY, FLOW),
    (&["cfs"], CUBIC_FOOT, FLOW),
    (&["lps"], 1e-3, FLOW),
    (&["lpm"], 1e-3 / 60.0, FLOW),
    (&["MGD"], 1e6 * GALLON / DAY, FLOW),
    (&["gpm"], GALLON / 60.0, FLOW),
    (&["gpd"], GALLON / DAY, FLOW),
    (&["P", "poise"], 0.1, VISCOSITY),
    (&["cP"], 1e-3, VISCOSITY),
    (&["St"], 1e-4, DIFFUSIVITY),
    (&["cSt"], 1e-6, DIFFUSIVITY),
    (&["%", "percent", "pct"], 1e-2, Dimension::NONE),
];

fn exactly(spelling: &str) -> Option<&'static Symbol> {
    SYMBOLS.iter().find(|symbol| symbol.0.contains(&spelling))
}

/// The symbol spelled exactly so or, failing that, all that differ from it only in letter case.
pub(crate) fn candidates(spelling: &str) -> Vec<&'static Symbol> {
    if let Some(exact) = exactly(spelling) {
        return vec![exact];
    }
    SYMBOLS.iter().filter(|symbol| symbol.0.iter().any(|known| known.eq_ignore_ascii_case(spelling))).collect()
}

/// Whether a spelling begins with the M of mega where the symbol has the m of milli. Text that is
/// all capitals, as some loggers write, says nothing of case.
pub(crate) fn mistakes_mega_for_milli(spelling: &str, &(spellings, size, _): &Symbol) -> bool {
    let base = spellings[0].strip_prefix('m').and_then(exactly);
    let is_milli = base.is_some_and(|base| (1e3 * size / base.1 - 1.0).abs() < 1e-9);
    is_milli
        && spelling.eq_ignore_ascii_case(spellings[0])
        && spelling.starts_with('M')
        && spelling.contains(char::is_lowercase)
}

pub(crate) fn listing() -> String {
    SYMBOLS.iter().map(|symbol| symbol.0[0]).collect::<Vec<_>>().join(" ")
}

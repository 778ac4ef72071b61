//! Measures against handbook values, and the parser against arbitrary text.

use porepinn_units::{Dimension, Unit, parse_measure};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn measures_convert_to_si() {
    for (text, expected, si) in [
        ("1e-9", 1e-9, "1"),
        ("5 %", 0.05, "1"),
        ("5 [-]", 5.0, "1"),
        ("2 m²/yr", 6.337_617e-8, "m2/s"),
        ("50mD", 4.934_616e-14, "m2"),
        ("4e-3 /kPa", 4e-6, "1/Pa"),
        ("4 1/KPA", 4e-3, "1/Pa"),
        ("−1 Min", -60.0, "s"),
        ("1 psi", 6894.757, "Pa"),
        ("1 tsf", 95_760.52, "Pa"),
        ("1 mH2O", 9806.65, "Pa"),
        ("1 gpm", 6.309_02e-5, "m3/s"),
        ("1 mPa·s", 1e-3, "Pa s"),
        ("1 kg/(m s)", 1.0, "Pa s"),
        ("1 cm2.s-1", 1e-4, "m2/s"),
        ("1 g/cm^3", 1e3, "kg/m3"),
        ("1 Mpa", 1e6, "Pa"),
        ("1 MM", 1e-3, "m"),
        ("1 ms", 1e-3, "s"),
        ("1 dm3", 1e-3, "m3"),
        ("1 L/s", 1e-3, "m3/s"),
        ("1 STB/d", 1.840_131e-6, "m3/s"),
        ("1 bpd", 1.840_131e-6, "m3/s"),
        ("1 Mscf", 28.316_85, "m3"),
        ("1 MMscf", 28_316.85, "m3"),
        ("1 cfs", 2.831_685e-2, "m3/s"),
        ("1 MGD", 4.381_264e-2, "m3/s"),
        ("1 psia", 6894.757, "Pa"),
        ("1 mmHg", 133.322_4, "Pa"),
        ("1 in Hg", 3386.389, "Pa"),
        ("86.4 Millimetres per day", 1e-6, "m/s"),
        ("60 L/min/m", 1e-3, "m2/s"),
    ] {
        let (value, unit) = parse_measure(text).unwrap();
        let unit = unit.unwrap_or_default();
        assert!((unit.to_si(value) / expected - 1.0).abs() < 1e-6, "{text}");
        assert_eq!(unit.dimension().to_string(), si, "{text}");
    }
}

#[test]
fn faults_are_explained() {
    for (text, words) in [
        ("1 mpa", "mPa or MPa"),
        ("1 Mm3/yr", "could mean a million"),
        ("1 Mbar", "write mbar"),
        ("1 furlong", "not a known unit"),
        ("1 kg/m s", "brackets"),
        ("1,5 m", "decimal point"),
        ("1e999", "finite"),
        ("10 100 m", "no number"),
        ("1 km999", "too large"),
        ("1 ((((((((((m))))))))))", "nested"),
    ] {
        assert!(parse_measure(text).unwrap_err().to_string().contains(words), "{text}");
    }
    assert!("D".parse::<Unit>().unwrap().expect(Dimension::TIME).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn si_units_read_back(halves in prop::array::uniform3(-8..8_i32)) {
        let [length, mass, time] = halves.map(|half| f64::from(half) / 2.0);
        let unit = Unit::si(Dimension { length, mass, time });
        prop_assert_eq!(unit.to_string().parse::<Unit>().unwrap(), unit);
    }

    #[test]
    fn no_text_panics(text in "1[-+0-9.eE msPaH2O()/*^²µ·%]{0,16}") {
        let _ = parse_measure(&text);
    }
}

//! Values as colours, in an embedded PNG.

use base64::Engine;

use super::{Mark, Scale};

/// The number of colours. The palette's first entry comes before them, and is clear.
const LEVELS: u8 = 255;

/// A perceptually uniform colour map for each kind of value.
#[derive(Clone, Copy)]
pub(crate) enum Ramp {
    Value,
    Error,
    Uncertainty,
}

/// Which value gets which colour.
pub(crate) struct Shading {
    pub scale: Scale,
    pub ramp: Ramp,
}

impl Shading {
    /// An image of a function of the fractions across and up. NaN is left clear.
    pub fn image(&self, (columns, rows): (u32, u32), value: impl Fn(f64, f64) -> f64) -> Mark {
        let centre = |index: u32, count: u32| (f64::from(index) + 0.5) / f64::from(count);
        let level = |pixel: u32| {
            let fraction =
                self.scale.fraction(value(centre(pixel % columns, columns), 1.0 - centre(pixel / columns, rows)));
            if fraction.is_nan() { 0 } else { 1 + (fraction.clamp(0.0, 1.0) * f64::from(LEVELS - 1)).round() as u8 }
        };
        let levels: Vec<_> = (0..columns * rows).map(level).collect();
        let png = self.encode((columns, rows), &levels).unwrap_or_default();
        Mark::Image(format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png)))
    }

    fn encode(&self, (columns, rows): (u32, u32), levels: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
        let gradient = match self.ramp {
            Ramp::Value => colorous::VIRIDIS,
            Ramp::Error => colorous::MAGMA,
            Ramp::Uncertainty => colorous::CIVIDIS,
        };
        let colours = (0..LEVELS).flat_map(|level| gradient.eval_rational(level.into(), LEVELS.into()).into_array());
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, columns, rows);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette([255; 3].into_iter().chain(colours).collect::<Vec<_>>());
        encoder.set_trns(vec![0]);
        encoder.set_filter(png::Filter::Up);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(levels)?;
        writer.finish()?;
        Ok(bytes)
    }
}

//! One trainable weight for each point, as in the DANN paper.

use crate::Loss;

impl Loss {
    /// The weight of each point, block by block.
    pub fn attention(&self) -> Vec<f64> {
        self.groups.iter().flat_map(|group| &group.attention[..group.count]).copied().collect()
    }

    /// Sets those weights.
    pub fn set_attention(&mut self, weights: &[f64]) {
        let slots = self.groups.iter_mut().flat_map(|group| &mut group.attention[..group.count]);
        slots.zip(weights).for_each(|(slot, weight)| *slot = *weight);
    }

    /// The derivative of the loss by each of them, at the last evaluation.
    pub fn attention_gradient(&self, gradient: &mut Vec<f64>) {
        gradient.clear();
        gradient.extend(self.groups.iter().flat_map(|group| group.squares().into_iter().take(group.count)));
    }
}

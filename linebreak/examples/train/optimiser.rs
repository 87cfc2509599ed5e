//! Adam with decoupled weight decay.

const WEIGHT_DECAY: f32 = 0.05;

pub struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        Self { means: vec![0.0; parameters], squares: vec![0.0; parameters], steps: 0 }
    }

    pub fn step(&mut self, parameters: &mut [f32], gradients: &[f32], rate: f32) {
        self.steps += 1;
        let decay = 1.0 - rate * WEIGHT_DECAY;
        let rate = rate * (1.0 - 0.99_f32.powi(self.steps)).sqrt() / (1.0 - 0.9_f32.powi(self.steps));
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((parameter, gradient), (mean, square)) in parameters.iter_mut().zip(gradients).zip(moments) {
            // The tiny terms keep unused parameters' moments from decaying into slow denormal numbers.
            *mean += 0.1 * (gradient - *mean) + 1e-20;
            *square += 0.01 * (gradient * gradient - *square) + 1e-20;
            *parameter = *parameter * decay - rate * *mean / (square.sqrt() + 1e-4);
        }
    }
}

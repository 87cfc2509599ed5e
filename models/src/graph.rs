//! An ONNX file run as it is, on the CPU, by `rten`.

use rten::{Dimension, Model, ModelOptions, NodeId, Value, ValueOrView};

use crate::{ModelError, ModelFile};

/// Row-major numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Tensor {
    /// The length of the last axis.
    pub fn width(&self) -> usize {
        self.shape.last().copied().unwrap_or(1)
    }
}

/// What a graph is given for one of its inputs.
pub enum Input {
    Integers(Vec<usize>, Vec<i32>),
    Numbers(Tensor),
}

pub struct Graph {
    model: Model,
    name: String,
}

impl Graph {
    pub fn load(file: &ModelFile) -> Result<Self, ModelError> {
        Self::load_with(file, &ModelOptions::with_all_ops())
    }

    /// Slower to run, but no operator is fused away, so every value in the file can be asked for.
    pub fn load_unfused(file: &ModelFile) -> Result<Self, ModelError> {
        Self::load_with(file, ModelOptions::with_all_ops().enable_optimization(false))
    }

    fn load_with(file: &ModelFile, options: &ModelOptions) -> Result<Self, ModelError> {
        crate::framing::check(file)?;
        let model = match file {
            ModelFile::Path(path) => options.load_file(path),
            ModelFile::Embedded { bytes, .. } => options.load_static_slice(bytes),
        };
        let model = model.map_err(|error| file.error(format!("not a whole ONNX model that can be run ({error})")))?;
        Ok(Self { model, name: file.to_string() })
    }

    pub fn expect_inputs(&self, names: &[&str]) -> Result<(), ModelError> {
        names.iter().try_for_each(|name| self.node(name).map(drop))
    }

    /// The length of an input's axis, if the graph fixes it.
    pub fn fixed_length(&self, input: &str, axis: usize) -> Option<usize> {
        match self.model.node_info(self.model.find_node(input)?)?.shape()?.get(axis)? {
            Dimension::Fixed(length) => Some(*length),
            Dimension::Symbolic(_) => None,
        }
    }

    /// The graph's first output.
    pub fn run(&self, inputs: Vec<(&str, Input)>) -> Result<Tensor, ModelError> {
        let output = self.model.output_ids().first().ok_or_else(|| self.error("the graph has no output"))?;
        Ok(self.compute(inputs, &[*output])?.remove(0))
    }

    /// Any values inside the graph. Only the operators that they need are run.
    pub fn evaluate(&self, inputs: Vec<(&str, Input)>, names: &[&str]) -> Result<Vec<Tensor>, ModelError> {
        self.compute(inputs, &names.iter().map(|name| self.node(name)).collect::<Result<Vec<_>, _>>()?)
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> ModelError {
        ModelError::new(&self.name, problem)
    }

    fn node(&self, name: &str) -> Result<NodeId, ModelError> {
        self.model.find_node(name).ok_or_else(|| self.error(format!("not the expected model: it has no `{name}`")))
    }

    fn compute(&self, inputs: Vec<(&str, Input)>, outputs: &[NodeId]) -> Result<Vec<Tensor>, ModelError> {
        let feed = |(name, input)| {
            let value = match input {
                Input::Integers(shape, values) => {
                    Value::from_shape(shape, values).map_err(|error| self.error(error))?
                }
                Input::Numbers(tensor) => {
                    Value::from_shape(tensor.shape, tensor.values).map_err(|error| self.error(error))?
                }
            };
            Ok((self.node(name)?, ValueOrView::from(value)))
        };
        let inputs = inputs.into_iter().map(feed).collect::<Result<_, ModelError>>()?;
        let values = self.model.run(inputs, outputs, None);
        let values = values.map_err(|error| self.error(format!("the graph does not run ({error})")))?;
        values.into_iter().map(|value| tensor(value).ok_or_else(|| self.error("a value is quantised"))).collect()
    }
}

/// Booleans and integers become numbers too: masks come as any of the three.
fn tensor(value: Value) -> Option<Tensor> {
    use rten_tensor::prelude::*;
    match value {
        Value::FloatTensor(tensor) => Some(Tensor { shape: tensor.shape().to_vec(), values: tensor.into_data() }),
        Value::Int32Tensor(tensor) => {
            Some(Tensor { shape: tensor.shape().to_vec(), values: tensor.iter().map(|&value| value as f32).collect() })
        }
        _ => None,
    }
}

/// The inputs of an encoder graph: each sequence padded to `length`, with the padding masked out.
pub fn token_inputs(sequences: &[&[u32]], length: usize, pad: u32) -> Vec<(&'static str, Input)> {
    let (mut ids, mut mask) = (Vec::new(), Vec::new());
    for sequence in sequences {
        ids.extend((0..length).map(|at| *sequence.get(at).unwrap_or(&pad) as i32));
        mask.extend((0..length).map(|at| i32::from(at < sequence.len())));
    }
    let shape = vec![sequences.len(), length];
    vec![("input_ids", Input::Integers(shape.clone(), ids)), ("attention_mask", Input::Integers(shape, mask))]
}

//! Computes the side values that an outline names, by running the graph.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Unrecognised;
use super::outline::{self, Curve, Epsilon, Mask, Outline, Scores};
use crate::{Activation, Attention, Encoder, Graph, Linear, Matrix, Norm, Step, Tensor, token_inputs};

/// Exporters hide a score by adding -10,000 or less.
const HIDDEN_BELOW: f32 = -1000.0;

pub fn resolve(outline: &Outline, graph: &Graph, max_tokens: usize) -> Result<Encoder, Unrecognised> {
    let mut resolver = Resolver::new(outline, graph, max_tokens)?;
    let embeddings = resolver.matrix(resolver.constant(&outline.embeddings)?)?;
    let positions = resolver.positions(&outline.added, embeddings.columns)?;
    let steps = outline.steps.iter().map(|step| resolver.step(step)).collect::<Result<_, _>>()?;
    Ok(Encoder { embeddings, positions, max_tokens, steps })
}

struct Resolver<'a> {
    graph: &'a Graph,
    tokens: usize,
    /// Values that may depend on the input's length, computed for one sequence of full length.
    tables: HashMap<&'a str, Tensor>,
    head_size: usize,
    reaches: HashMap<(&'a str, Mask), Option<usize>>,
    matrices: Vec<Arc<[f16]>>,
    rotations: Vec<Arc<[[f32; 2]]>>,
}

impl<'a> Resolver<'a> {
    fn new(outline: &'a Outline, graph: &'a Graph, tokens: usize) -> Result<Self, Unrecognised> {
        let mut names: BTreeSet<&str> = outline.added.iter().map(String::as_str).collect();
        let mut queries = None;
        for step in &outline.steps {
            if let outline::Step::Attention { scores, .. } = step {
                names.insert(queries.get_or_insert(scores.queries.as_str()));
                names.extend(scores.factors.iter().map(|(name, _)| name.as_str()));
                names.extend(scores.masks.iter().map(|(name, _)| name.as_str()));
                names.extend(scores.rotation.iter().flatten().map(String::as_str));
            }
        }
        let queries = queries.ok_or(Unrecognised("it has no attention layer"))?;
        let names = Vec::from_iter(names);
        let values = graph
            .evaluate(token_inputs(&[&vec![0; tokens]], tokens, 0), &names)
            .map_err(|_| Unrecognised("its masks or tables cannot be computed"))?;
        let tables: HashMap<_, _> = names.into_iter().zip(values).collect();
        let head_size = tables[queries].width();
        Ok(Self { graph, tokens, tables, head_size, reaches: HashMap::new(), matrices: vec![], rotations: vec![] })
    }

    fn step(&mut self, step: &'a outline::Step) -> Result<Step, Unrecognised> {
        Ok(match step {
            outline::Step::Norm(norm) => Step::Norm(self.norm(norm)?),
            outline::Step::Dense { linear, curve } => {
                Step::Dense { linear: self.linear([linear])?, activation: activation(*curve) }
            }
            outline::Step::Attention { norm, qkv, scores, out } => Step::Attention {
                norm: norm.as_ref().map(|norm| self.norm(norm)).transpose()?,
                qkv: self.linear(qkv)?,
                attention: self.attention(scores)?,
                out: self.linear([out])?,
            },
            outline::Step::FeedForward { norm, up, curve, down } => Step::FeedForward {
                norm: norm.as_ref().map(|norm| self.norm(norm)).transpose()?,
                up: self.linear([up])?,
                activation: activation(*curve),
                down: self.linear([down])?,
            },
        })
    }

    fn constant(&self, name: &str) -> Result<Tensor, Unrecognised> {
        let mut values = self.graph.evaluate(vec![], &[name]).map_err(|_| Unrecognised("a weight is not constant"))?;
        Ok(values.remove(0))
    }

    fn vector(&self, name: Option<&String>) -> Result<Option<Vec<f32>>, Unrecognised> {
        name.map(|name| Ok(self.constant(name)?.values)).transpose()
    }

    fn matrix(&mut self, tensor: Tensor) -> Result<Matrix, Unrecognised> {
        let [rows, columns] = tensor.shape[..] else { return Err(Unrecognised("a weight is not a matrix")) };
        let mut values = vec![f16::ZERO; tensor.values.len()];
        values.convert_from_f32_slice(&tensor.values);
        Ok(Matrix { rows, columns, values: shared(&mut self.matrices, values) })
    }

    /// Layers that read the same input, side by side as one.
    fn linear(&mut self, parts: impl IntoIterator<Item = &'a outline::Linear>) -> Result<Linear, Unrecognised> {
        let (mut matrices, mut bias, mut has_bias) = (Vec::new(), Vec::new(), false);
        for part in parts {
            let weights = self.constant(&part.weights)?;
            let weights = if part.transposed { transposed(&weights) } else { weights };
            has_bias |= part.bias.is_some();
            bias.extend(self.vector(part.bias.as_ref())?.unwrap_or_else(|| vec![0.0; weights.width()]));
            matrices.push(weights);
        }
        let shape = matrices[0].shape.clone();
        let (rows, columns) = match shape[..] {
            [rows, columns] if matrices.iter().all(|matrix| matrix.shape == shape) => (rows, columns),
            _ => return Err(Unrecognised("its projections differ in shape")),
        };
        let mut values = Vec::with_capacity(rows * columns * matrices.len());
        for row in 0..rows {
            matrices.iter().for_each(|matrix| values.extend_from_slice(&matrix.values[row * columns..][..columns]));
        }
        let weights = self.matrix(Tensor { shape: vec![rows, columns * matrices.len()], values })?;
        Ok(Linear { weights, bias: has_bias.then_some(bias) })
    }

    fn norm(&self, norm: &outline::Norm) -> Result<Norm, Unrecognised> {
        let epsilon = match &norm.epsilon {
            Epsilon::Attribute(epsilon) => *epsilon,
            Epsilon::Value(name) => scalar(&self.constant(name)?)?,
        };
        Ok(Norm { scale: self.constant(&norm.scale)?.values, bias: self.vector(norm.bias.as_ref())?, epsilon })
    }

    fn positions(&self, added: &[String], width: usize) -> Result<Option<Vec<f32>>, Unrecognised> {
        let mut sum = vec![0.0; self.tokens * width];
        for table in added.iter().map(|name| &self.tables[name.as_str()].values) {
            if ![width, sum.len()].contains(&table.len()) {
                return Err(Unrecognised("its position embeddings have an unknown shape"));
            }
            sum.iter_mut().zip(table.iter().cycle()).for_each(|(sum, value)| *sum += value);
        }
        Ok((!added.is_empty()).then_some(sum))
    }

    fn attention(&mut self, scores: &'a Scores) -> Result<Attention, Unrecognised> {
        let mut scale = 1.0;
        for (name, power) in &scores.factors {
            scale *= scalar(&self.tables[name.as_str()])?.powi(*power);
        }
        let reaches = scores.masks.iter().map(|(name, mask)| self.reach(name, *mask)).collect::<Result<Vec<_>, _>>()?;
        let rotation = scores.rotation.as_ref().map(|[cos, sin]| self.rotation(cos, sin)).transpose()?;
        Ok(Attention { head_size: self.head_size, scale, reach: reaches.into_iter().flatten().min(), rotation })
    }

    /// With no padding in the input, all that a mask may still hide is what lies outside a band.
    fn reach(&mut self, name: &'a str, mask: Mask) -> Result<Option<usize>, Unrecognised> {
        if let Some(reach) = self.reaches.get(&(name, mask)) {
            return Ok(*reach);
        }
        let shows = |value: &f32| match mask {
            Mask::Added => *value > HIDDEN_BELOW,
            Mask::TrueShows => *value != 0.0,
            Mask::TrueHides => *value == 0.0,
        };
        let (values, tokens) = (&self.tables[name].values, self.tokens);
        let reach = values.iter().position(|value| !shows(value)).map(|hidden| hidden.saturating_sub(1));
        let is_band = |reach: usize| {
            values.len().is_multiple_of(tokens * tokens)
                && values.chunks(tokens).zip((0..tokens).cycle()).all(|(row, query)| {
                    row.iter().enumerate().all(|(key, value)| shows(value) == (key.abs_diff(query) <= reach))
                })
        };
        if !reach.is_none_or(is_band) {
            return Err(Unrecognised("its attention mask is not a band"));
        }
        self.reaches.insert((name, mask), reach);
        Ok(reach)
    }

    /// The graph's own tables, not ones made from its base: an f16 export rounds late angles by up to half a radian.
    fn rotation(&mut self, cos: &str, sin: &str) -> Result<Arc<[[f32; 2]]>, Unrecognised> {
        let (cos, sin, size) = (&self.tables[cos].values, &self.tables[sin].values, self.head_size);
        if cos.len() != self.tokens * size || sin.len() != cos.len() {
            return Err(Unrecognised("its rotary tables have an unknown shape"));
        }
        // Such an export also rounds the tables to f16, a cast that `rten` leaves out.
        let turn = |at: usize| [cos[at], sin[at]].map(|value| f16::from_f32(value).to_f32());
        let table = (0..cos.len()).filter(|at| at % size < size / 2).map(turn).collect();
        Ok(shared(&mut self.rotations, table))
    }
}

/// Exporters copy what layers share; equal values are made one again.
fn shared<T: PartialEq>(known: &mut Vec<Arc<[T]>>, values: Vec<T>) -> Arc<[T]> {
    known.iter().find(|known| known[..] == values).cloned().unwrap_or_else(|| {
        let values = Arc::from(values);
        known.push(Arc::clone(&values));
        values
    })
}

fn scalar(tensor: &Tensor) -> Result<f32, Unrecognised> {
    match tensor.values[..] {
        [value] => Ok(value),
        _ => Err(Unrecognised("a scale is not a single number")),
    }
}

fn transposed(matrix: &Tensor) -> Tensor {
    let columns = matrix.width();
    let values = (0..columns).flat_map(|column| matrix.values.iter().skip(column).step_by(columns)).copied().collect();
    Tensor { shape: matrix.shape.iter().rev().copied().collect(), values }
}

fn activation(curve: Curve) -> Activation {
    match curve {
        Curve::Straight => Activation::None,
        Curve::Relu => Activation::Relu,
        Curve::Erf => Activation::Gelu,
        Curve::Tanh => Activation::GeluTanh,
    }
}

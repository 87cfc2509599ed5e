//! Finds an encoder's steps in a graph, walking back from the output. Side values are named, not yet computed.

use rten_onnx::onnx::ModelProto;

use super::topology::{Node, TOKENS, Topology};

/// Far above any real export. They keep the walk linear in the size of the graph.
const MAX_STEPS: usize = 512;
const MAX_OPERATORS_BETWEEN_PRODUCTS: usize = 128;

pub type Name = String;

pub struct Outline {
    pub embeddings: Name,
    /// Side values added to the embeddings: positions and token types.
    pub added: Vec<Name>,
    pub steps: Vec<Step>,
}

pub enum Step {
    Norm(Norm),
    Dense { linear: Linear, curve: Curve },
    Attention { norm: Option<Norm>, qkv: Vec<Linear>, scores: Scores, out: Linear },
    FeedForward { norm: Option<Norm>, up: Linear, curve: Curve, down: Linear },
}

pub struct Linear {
    pub weights: Name,
    pub transposed: bool,
    pub bias: Option<Name>,
}

pub struct Norm {
    pub scale: Name,
    pub bias: Option<Name>,
    pub epsilon: Epsilon,
}

pub enum Epsilon {
    Attribute(f32),
    Value(Name),
}

/// The operator that gives an activation its shape.
#[derive(Clone, Copy)]
pub enum Curve {
    Straight,
    Relu,
    Erf,
    Tanh,
}

/// All that happens between the projections and the softmax.
pub struct Scores {
    /// The queries, split into heads. Only their shape matters.
    pub queries: Name,
    /// Each factor, with the power (1 or -1) that it is raised to.
    pub factors: Vec<(Name, i32)>,
    pub masks: Vec<(Name, Mask)>,
    /// RoPE's cosines and sines.
    pub rotation: Option<[Name; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mask {
    Added,
    TrueShows,
    TrueHides,
}

/// The error says what was not recognised.
pub fn outline(model: ModelProto) -> Result<Outline, &'static str> {
    let graph = model.graph.as_ref().ok_or("the file holds no graph")?;
    let walk = Walk(Topology::new(graph).ok_or("its operators are out of order")?);
    let mut stream = graph.output.first().and_then(|output| output.name.as_deref()).ok_or("it has no output")?;
    let mut steps = Vec::new();
    while steps.len() < MAX_STEPS {
        if let Some((embeddings, added)) = walk.embedding(stream) {
            steps.reverse();
            return Ok(Outline { embeddings, added, steps });
        }
        let (step, input) = walk.step(stream).ok_or("it has a layer of an unknown kind")?;
        steps.push(step);
        stream = input;
    }
    Err("it has too many layers")
}

struct Walk<'a>(Topology<'a>);

/// The operators that lead to a value from the nearest linear layers.
struct Region<'a> {
    nodes: Vec<Node<'a>>,
    /// Those layers' outputs.
    starts: Vec<&'a str>,
}

// Each matcher takes a value, and gives what made it together with that part's input.
impl<'a> Walk<'a> {
    fn step(&self, value: &'a str) -> Option<(Step, &'a str)> {
        let norm = self.norm(value).map(|(norm, input)| (Step::Norm(norm), input));
        norm.or_else(|| self.residual_block(value)).or_else(|| self.dense(value))
    }

    fn embedding(&self, mut value: &'a str) -> Option<(Name, Vec<Name>)> {
        let mut added = Vec::new();
        while let Some((rest, side)) = self.0.peel(value, "Add").filter(|_| added.len() < 4) {
            added.push(side.into());
            value = rest;
        }
        let (ids, table) = self.0.peel(value, "Gather")?;
        (self.0.source(ids) == TOKENS).then(|| (table.into(), added))
    }

    fn linear(&self, value: &'a str) -> Option<(Linear, &'a str)> {
        let (product, added) = self.with_bias(value);
        let node = self.0.producer(product).filter(|node| matches!(node.op(), "MatMul" | "Gemm"))?;
        let (input, weights) = self.0.operands(node).filter(|(input, _)| *input == node.input(0))?;
        let transposed = node.attribute("transB").is_some_and(|flag| flag.i == Some(1));
        Some((Linear { weights: weights.into(), transposed, bias: added.or(optional(node.input(2))) }, input))
    }

    fn with_bias(&self, value: &'a str) -> (&'a str, Option<Name>) {
        self.0.peel(value, "Add").map_or((value, None), |(rest, bias)| (rest, Some(bias.into())))
    }

    fn norm(&self, value: &'a str) -> Option<(Norm, &'a str)> {
        let (scaled, bias) = self.with_bias(value);
        if let Some(node) = self.0.made_by(scaled, "LayerNormalization") {
            let epsilon = Epsilon::Attribute(node.attribute("epsilon").and_then(|epsilon| epsilon.f).unwrap_or(1e-5));
            let norm = Norm { scale: node.input(1).into(), bias: bias.or(optional(node.input(2))), epsilon };
            return Some((norm, node.input(0)));
        }
        // Before opset 17 it is spelled out: (x - mean) / sqrt(variance + epsilon) * scale.
        let (normalised, scale) = self.0.peel(scaled, "Mul")?;
        let quotient = self.0.made_by(normalised, "Div")?;
        let centred = self.0.made_by(quotient.input(0), "Sub")?;
        let (_, epsilon) = self.0.peel(self.0.made_by(quotient.input(1), "Sqrt")?.input(0), "Add")?;
        Some((Norm { scale: scale.into(), bias, epsilon: Epsilon::Value(epsilon.into()) }, centred.input(0)))
    }

    fn dense(&self, value: &'a str) -> Option<(Step, &'a str)> {
        let region = self.region(value)?;
        let (linear, input) = self.linear(region.only_start()?)?;
        Some((Step::Dense { linear, curve: region.curve()? }, input))
    }

    fn residual_block(&self, value: &'a str) -> Option<(Step, &'a str)> {
        let sum = self.0.made_by(value, "Add")?;
        let (left, right) = (sum.input(0), sum.input(1));
        [(left, right), (right, left)].into_iter().find_map(|(x, branch)| Some((self.branch(branch, x)?, x)))
    }

    fn branch(&self, value: &'a str, stream: &'a str) -> Option<Step> {
        let (last, inner) = self.linear(value)?;
        let region = self.region(inner)?;
        let (first, input) = self.linear(region.starts.first()?)?;
        let is_stream = |value| self.0.source(value) == self.0.source(stream);
        let norm = if is_stream(input) { None } else { Some(self.norm(input).filter(|(_, x)| is_stream(x))?.0) };
        if let Some(softmax) = region.find("Softmax") {
            let (qkv, scores) = self.attention(&region, softmax)?;
            return Some(Step::Attention { norm, qkv, scores, out: last });
        }
        region.only_start()?;
        Some(Step::FeedForward { norm, up: first, curve: region.curve()?, down: last })
    }

    /// The projections (one for all, or queries, keys and values) and what is done to the scores.
    fn attention(&self, whole: &Region<'a>, softmax: Node<'a>) -> Option<(Vec<Linear>, Scores)> {
        let region = self.region(softmax.input(0))?;
        let product = region.find("MatMul")?;
        let (query, key) = (self.region(product.input(0))?.only_start()?, self.region(product.input(1))?.only_start()?);
        let starts = match whole.starts.len() {
            1 => vec![query],
            3 => vec![query, key, whole.starts.iter().find(|start| ![query, key].contains(start))?],
            _ => return None,
        };
        let qkv = starts.into_iter().map(|start| Some(self.linear(start)?.0)).collect::<Option<_>>()?;

        let rotation = region.nodes.iter().find_map(|node| self.rotation(*node));
        let (mut factors, mut masks) = (Vec::new(), Vec::new());
        for &node in &region.nodes {
            match (node.op(), self.0.operands(node)) {
                ("Mul", Some((_, side))) if !self.is_rotation_term(node, &region) => factors.push((side.into(), 1)),
                ("Div", Some((_, side))) => factors.push((side.into(), -1)),
                ("Add", Some((_, side))) => masks.push((side.into(), Mask::Added)),
                ("Where", Some(_)) => masks.push((node.input(0).into(), Mask::TrueShows)),
                ("Where", None) => masks.push((node.input(0).into(), Mask::TrueHides)),
                _ => {}
            }
        }
        Some((qkv, Scores { queries: product.input(0).into(), factors, masks, rotation }))
    }

    /// `x * cos + concat(-second half, first half) * sin`
    fn rotation(&self, sum: Node<'a>) -> Option<[Name; 2]> {
        let terms = [self.0.peel(sum.input(0), "Mul")?, self.0.peel(sum.input(1), "Mul")?];
        let turned = terms.iter().position(|(x, _)| self.0.made_by(x, "Concat").is_some())?;
        (sum.op() == "Add").then(|| [terms[1 - turned].1.into(), terms[turned].1.into()])
    }

    fn is_rotation_term(&self, product: Node<'a>, region: &Region<'a>) -> bool {
        let mut sums = region.nodes.iter().filter(|sum| self.rotation(**sum).is_some());
        sums.any(|sum| sum.inputs().any(|term| self.0.producer(term) == Some(product)))
    }

    fn region(&self, end: &'a str) -> Option<Region<'a>> {
        let mut region = Region { nodes: Vec::new(), starts: Vec::new() };
        let mut pending = vec![end];
        while let Some(value) = pending.pop().map(|value| self.0.source(value)) {
            let node = self.0.producer(value)?;
            if self.linear(value).is_some() {
                region.starts.extend(Some(value).filter(|value| !region.starts.contains(value)));
            } else if !region.nodes.contains(&node) {
                region.nodes.push(node);
                pending.extend(self.0.token_inputs(node));
            }
            let too_large = region.nodes.len() + region.starts.len() + pending.len() > MAX_OPERATORS_BETWEEN_PRODUCTS;
            if too_large || matches!(node.op(), "LayerNormalization" | "ReduceMean") {
                return None;
            }
        }
        Some(region)
    }
}

impl<'a> Region<'a> {
    fn find(&self, op: &str) -> Option<Node<'a>> {
        self.nodes.iter().copied().find(|node| node.op() == op)
    }

    fn only_start(&self) -> Option<&'a str> {
        (self.starts.len() == 1).then(|| self.starts[0])
    }

    fn curve(&self) -> Option<Curve> {
        let is_tanh = |gelu: Node| gelu.attribute("approximate").is_some_and(|how| how.s.as_deref() == Some("tanh"));
        let curve = self.nodes.iter().find_map(|&node| match node.op() {
            "Relu" => Some(Curve::Relu),
            "Tanh" => Some(Curve::Tanh),
            "Gelu" if is_tanh(node) => Some(Curve::Tanh),
            "Gelu" | "Erf" => Some(Curve::Erf),
            _ => None,
        });
        curve.or(self.nodes.is_empty().then_some(Curve::Straight))
    }
}

fn optional(input: &str) -> Option<Name> {
    (!input.is_empty()).then(|| input.into())
}

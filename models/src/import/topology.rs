//! An ONNX graph's wiring, and which of its values carry the tokens.

use std::collections::{HashMap, HashSet};

use rten_onnx::onnx::{AttributeProto, GraphProto, NodeProto};

pub const TOKENS: &str = "input_ids";

/// Operators that pass their first input's numbers on unchanged.
const TRANSPARENT: [&str; 9] =
    ["Cast", "CastLike", "Dropout", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"];

pub struct Topology<'a> {
    /// The values that depend on which tokens were given, and not merely on how many, with the operator that
    /// makes each. All others are side values: weights, masks and tables.
    producers: HashMap<&'a str, Node<'a>>,
    /// For a token value, the same numbers before any reshaping, transposing or casting.
    sources: HashMap<&'a str, &'a str>,
}

#[derive(Clone, Copy)]
pub struct Node<'a>(&'a NodeProto);

impl<'a> Topology<'a> {
    /// None unless the operators are in order and each value is made once, which rules out cycles.
    pub fn new(graph: &'a GraphProto) -> Option<Self> {
        let mut topology = Self { producers: HashMap::new(), sources: HashMap::from([(TOKENS, TOKENS)]) };
        let mut seen = HashSet::from([TOKENS]);
        for node in graph.node.iter().map(Node) {
            seen.extend(node.inputs());
            let carries_tokens = topology.token_inputs(node).next().is_some();
            let passed_on = TRANSPARENT.contains(&node.op()).then(|| topology.source(node.input(0)));
            for output in node.0.output.iter().filter(|output| !output.is_empty()) {
                if !seen.insert(output) {
                    return None;
                }
                if carries_tokens {
                    topology.producers.insert(output, node);
                    topology.sources.insert(output, passed_on.unwrap_or(output));
                }
            }
        }
        Some(topology)
    }

    pub fn carries_tokens(&self, value: &str) -> bool {
        self.sources.contains_key(value)
    }

    pub fn source(&self, value: &'a str) -> &'a str {
        self.sources.get(value).copied().unwrap_or(value)
    }

    /// The operator that computed a token value.
    pub fn producer(&self, value: &'a str) -> Option<Node<'a>> {
        self.producers.get(self.source(value)).copied()
    }

    /// The same, if it is an `op`.
    pub fn made_by(&self, value: &'a str, op: &str) -> Option<Node<'a>> {
        self.producer(value).filter(|node| node.op() == op)
    }

    pub fn token_inputs(&self, node: Node<'a>) -> impl Iterator<Item = &'a str> {
        let read = match node.op() {
            "Shape" | "Size" => 0,
            op if TRANSPARENT.contains(&op) => 1,
            _ => usize::MAX,
        };
        node.inputs().take(read).filter(|input| self.carries_tokens(input))
    }

    /// The operands of a binary operator that has one of each kind: the token value, then the side value.
    pub fn operands(&self, node: Node<'a>) -> Option<(&'a str, &'a str)> {
        let (left, right) = (node.input(0), node.input(1));
        match (self.carries_tokens(left), self.carries_tokens(right)) {
            (true, false) => Some((left, right)),
            (false, true) => Some((right, left)),
            _ => None,
        }
    }

    /// If `value` is a token value combined by `op` with a side value: both of them.
    pub fn peel(&self, value: &'a str, op: &str) -> Option<(&'a str, &'a str)> {
        self.operands(self.made_by(value, op)?)
    }
}

impl<'a> Node<'a> {
    pub fn op(self) -> &'a str {
        self.0.op_type.as_deref().unwrap_or_default()
    }

    /// Empty if it is left out, as in ONNX itself.
    pub fn input(self, index: usize) -> &'a str {
        self.0.input.get(index).map_or("", String::as_str)
    }

    pub fn inputs(self) -> impl Iterator<Item = &'a str> {
        self.0.input.iter().map(String::as_str)
    }

    pub fn attribute(self, name: &str) -> Option<&'a AttributeProto> {
        self.0.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

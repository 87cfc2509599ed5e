//! Spells out the operators that ONNX Runtime's transformer optimiser fuses, so that the outline needs no cases.

use rten_onnx::onnx::{AttributeProto, NodeProto};

pub fn unfuse(mut node: NodeProto) -> Vec<NodeProto> {
    let input = |at: usize| node.input.get(at).filter(|name| !name.is_empty()).cloned();
    let made = |part: &str| format!("{}/{part}", node.output.first().map_or("", String::as_str));
    let mut nodes = Vec::new();
    let mut add = |left: Option<String>, right: Option<String>, sum: String| {
        let Some(right) = right else { return left };
        let (input, output) = (vec![left?, right], vec![sum.clone()]);
        nodes.push(NodeProto { op_type: Some("Add".into()), input, output, ..Default::default() });
        Some(sum)
    };
    let (op, inputs) = match node.op_type.as_deref() {
        // norm(input + skip + bias). Its fourth output is the sum.
        Some("SkipLayerNormalization") => {
            let sum = node.output.get(3).filter(|name| !name.is_empty()).cloned().unwrap_or(made("sum"));
            let biased = add(input(0), input(4), made("biased"));
            ("LayerNormalization", vec![add(biased, input(1), sum), input(2), input(3)])
        }
        Some("BiasGelu" | "FastGelu") => ("Gelu", vec![add(input(0), input(1), made("biased"))]),
        _ => return vec![node],
    };
    if node.op_type.as_deref() == Some("FastGelu") {
        let (name, s) = (Some("approximate".into()), Some("tanh".into()));
        node.attribute.push(AttributeProto { name, s, ..Default::default() });
    }
    node.output.truncate(1);
    let input = inputs.into_iter().map(Option::unwrap_or_default).collect();
    nodes.push(NodeProto { op_type: Some(op.into()), input, ..node });
    nodes
}

//! Checks the lengths in an ONNX file before `rten` reads it.
//!
//! `rten` allocates whatever length a field claims and recurses as deep as messages nest, so one damaged byte can
//! abort the process, which no caller can catch. This pass skips over the weights without reading them.

use std::fs::File;

use rten_onnx::protobuf::{ReadValue, ValueReader};

use crate::{ModelError, ModelFile};

const MAX_DEPTH: usize = 64;

/// The messages of `onnx.proto` that `rten` decodes.
#[derive(Clone, Copy)]
enum Message {
    Model,
    Graph,
    Node,
    Attribute,
    Tensor,
    ValueInfo,
    Type,
    SequenceType,
    TensorType,
    Shape,
    /// One with no message inside it.
    Flat,
}

impl Message {
    fn child(self, field: u64) -> Option<Self> {
        use Message::*;
        Some(match (self, field) {
            (Model, 7) | (Attribute, 6) => Graph,
            (Graph, 1) => Node,
            (Node, 5) => Attribute,
            (Graph | Attribute, 5) => Tensor,
            (Graph, 11..=13) => ValueInfo,
            (ValueInfo, 2) | (SequenceType, 1) => Type,
            (Type, 1) => TensorType,
            (Type, 4) => SequenceType,
            (TensorType, 2) => Shape,
            (Model, 8 | 14) | (Tensor, 13) | (Shape, 1) => Flat,
            _ => return None,
        })
    }
}

pub fn check(file: &ModelFile) -> Result<(), ModelError> {
    let whole = match file {
        ModelFile::Path(path) => {
            let opened = File::open(path).map_err(|error| file.error(error))?;
            let length = opened.metadata().map_err(|error| file.error(error))?.len();
            walk(&mut ValueReader::from_file(opened), Message::Model, length, 0)
        }
        ModelFile::Embedded { bytes, .. } => {
            walk(&mut ValueReader::from_buf(bytes), Message::Model, bytes.len() as u64, 0)
        }
    };
    whole.ok_or_else(|| file.error("not a whole ONNX model: it is cut short, damaged or another kind of file"))
}

/// None unless the fields of `message` end exactly at `end`.
fn walk(reader: &mut impl ReadValue, message: Message, end: u64, depth: usize) -> Option<()> {
    while reader.position() < end && depth < MAX_DEPTH {
        let tag = reader.read_varint().ok()?;
        let (length, child) = match tag & 7 {
            0 => (reader.read_varint().ok().map(|_| 0)?, None),
            1 => (8, None),
            2 => (reader.read_varint().ok()?, message.child(tag >> 3)),
            5 => (4, None),
            _ => return None,
        };
        let field_end = reader.position().checked_add(length).filter(|&field_end| field_end <= end)?;
        match child {
            Some(child) => walk(reader, child, field_end, depth + 1)?,
            None => reader.skip(usize::try_from(length).ok()?).ok()?,
        }
    }
    (reader.position() == end).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_may_not_claim_more_than_the_file_holds() {
        let file = |bytes| ModelFile::Embedded { name: "test", digest: "", bytes };
        // A graph that holds a node that holds a name.
        assert!(check(&file(b"\x3a\x05\x0a\x03\x1a\x01a")).is_ok());
        assert!(check(&file(b"\x3a\x05\x0a\x03\x1a\x01")).is_err());
        assert!(check(&file(b"\x3a\x0b\x0a\x09\x1a\xff\xff\xff\xff\xff\xff\x7fa")).is_err());
    }
}

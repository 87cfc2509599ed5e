//! The model catalog, downloads and ONNX import.

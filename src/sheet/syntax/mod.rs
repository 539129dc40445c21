//! Bytes to text, and text to JSON or XML. The readers of sheets and of levels all go through here.

pub(crate) mod json;
pub(crate) mod node;
pub(crate) mod text;
pub(crate) mod xml;

//! Parses XML, within limits.

use crate::sheet::error::{Result, refuse};
use roxmltree::{Document, Error, ParsingOptions};

/// Parses trimmed `text` that has at most this many tags and attributes in all.
pub(crate) fn parse(text: &str, max_tags: usize, max_attributes: usize) -> Result<Document<'_>> {
    // The parser reserves memory by the counts of these two characters before it reads anything.
    if text.matches('<').count() > max_tags || text.matches('=').count() > max_attributes {
        refuse!(
            TooLarge,
            "it has more than the limit of {max_tags} XML tags, or of {max_attributes} attributes"
        );
    }
    // Old Tiled maps name a DTD, so one is allowed. Entities could expand past every limit.
    if text.contains("<!ENTITY") {
        refuse!(Unsupported, "it declares XML entities");
    }
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    match Document::parse_with_options(text, options) {
        Ok(document) => Ok(document),
        Err(Error::UnexpectedEndOfStream | Error::UnclosedRootNode) => {
            refuse!(Invalid, "the XML is cut off")
        }
        Err(_) if !text.ends_with('>') => refuse!(Invalid, "the XML is cut off"),
        Err(error) => refuse!(Invalid, "the XML is not well formed: {error}"),
    }
}

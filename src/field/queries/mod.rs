//! Finding a field's rows by place. Each query hands the grid a filter, and turns the rows that it finds into ids.

mod collide;
mod contacts;
mod filter;
mod select;

pub use contacts::Contact;
pub use filter::{Filter, Where};
pub use select::Within;

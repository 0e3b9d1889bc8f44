//! Lines as text and Markdown, and the JSON documents as types of their own.

pub mod fix;

//! The integration tests, as one binary so that they link once. Each file is one subject.

mod cases;
mod properties;
mod support;

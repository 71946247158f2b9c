//! The integration tests, as one binary so that they link once. Each file is one subject.

#[cfg(unix)]
mod adapters;
mod advice;
mod audit_log;
mod bad_input;
mod cases;
mod check;
mod ci_reports;
mod claim_rules;
#[cfg(unix)]
mod compare;
mod corpus;
mod courses;
#[cfg(target_os = "linux")]
mod faults;
mod inspect;
#[cfg(target_os = "linux")]
mod interrupts;
mod lap_log;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod plug_ins;
mod promises;
mod properties;
mod races;
mod report;
mod run;
mod schema;
mod stored;
mod stress;
mod support;
mod sweep;
mod usage;
mod variations;
mod walls;
mod work;
#[cfg(unix)]
mod workflow;

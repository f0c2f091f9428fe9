//! Tests of the library through its public interface.

mod answers;
mod classes;
mod evidence;
mod floors;
mod leaks;
mod model;
mod patterns;
mod roles;
mod shards;
mod strata;
mod tables;
mod text;

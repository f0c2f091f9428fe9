//! Tests of the library through its public interface.

mod answers;
mod classes;
mod conditions;
mod damage;
mod evidence;
mod floors;
mod leaks;
mod misfits;
mod model;
mod patterns;
mod roles;
mod score;
mod shards;
mod strata;
mod supplement;
mod tables;
mod text;

//! Maven and Gradle projects, by both routes. Gradle is a large download, so its tests are `ignore`d.

mod config;
mod gradle;
mod maven;
mod packaging;
mod pitest;
mod project;

//! Maven and Gradle projects, by both routes.

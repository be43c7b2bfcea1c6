//! Reports, gates and density.

//! Pull requests, shards and samples.

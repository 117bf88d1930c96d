"""Posts and sightings: `looking` finds their layout, `scanning` reads, and `tally` counts."""

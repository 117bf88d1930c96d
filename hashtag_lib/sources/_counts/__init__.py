"""Count tables: `table_layout` looks at them, and `cells` counts."""

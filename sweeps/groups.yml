# Do girls' and boys' names follow the same law? Each point reads one group of the same input.
notebooks: [03, 04]
parameters:
  data: us-baby-names
grid:
  where:
    sex: [F, M]

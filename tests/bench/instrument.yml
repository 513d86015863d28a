# What ast-grep must at least find before it could add launch checks and ranges.
# Its C++ grammar has no launch, and reads the chevrons as a shift.
id: kernel-launch
language: Cpp
rule:
  kind: binary_expression
  regex: '^[^;]*<<<'
  not:
    inside:
      kind: binary_expression
---
id: function-definition
language: Cpp
rule:
  kind: function_definition

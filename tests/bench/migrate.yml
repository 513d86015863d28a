# The part of the default families that ast-grep can express.
id: tvm-include
language: Cpp
rule: {kind: system_lib_string, regex: '^<tvm/runtime/nvtx\.h>$'}
fix: <tvm/support/cuda/nvtx.h>
---
id: tvm-name
language: Cpp
rule: {kind: type_identifier, regex: ^NVTXScopedRange$}
fix: support::NVTXScopedRange
---
id: nvtx3-include
language: Cpp
rule: {kind: system_lib_string, regex: '^<nvToolsExt\.h>$'}
fix: <nvtx3/nvToolsExt.h>

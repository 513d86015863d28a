# Files are picked by name, since pre-commit has no type for .hip, .tcc, .h.in, configure.ac and
# others. A name without a suffix may be a script, so it is passed too.
- id: nvtx-migrate
  name: nvtx-migrate
  description: Bring NVTX profiling code and its build files up to date.
  entry: nvtx-migrate
  args: ["--"]
  language: python
  # Files that must change together have to reach the same process.
  require_serial: true
  files: &handled |
    (?xi)(^|/)(
      [^/.]+
      | cmakelists\.txt|configure\.in
      | (makefile|(gnumakefile|make|makevars|makedefs)\.)[^/]*
      | [^/]*\.(
        c|cc|cpp|cxx|c\+\+|cu|hip|m|mm|cppm|ixx
        | h|hh|hpp|hxx|h\+\+|cuh|hu|inl|inc|ipp|tcc|tpp|txx|icc|cuinl
        | cmake|mk|mak|make|am|makefile|pro|pri|pc|ac|m4|vcxproj|props|targets
        | sh|bash|zsh|ksh|slurm|sbatch|py|bzl|bazel|build
        | f|for|f90|f95|f03|f08|cuf|rs|go|jl|cs|pyx|pxd
        | bat|cmd|ps1|yml|yaml|toml|cfg|gn|gni|gyp|lua
      )
    )(\.in|\.tpl)?$

- id: nvtx-migrate-check
  name: nvtx-migrate-check
  description: Report NVTX profiling code that is out of date, and write nothing.
  entry: nvtx-migrate --check
  args: ["--"]
  language: python
  require_serial: true
  files: *handled

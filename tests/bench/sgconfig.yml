ruleDirs: []
languageGlobs:
  cpp: ["*.h", "*.cu", "*.cuh", "*.mm"]

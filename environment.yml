# Everything that builds, tests and lints Shoal. `make` turns it into .conda/.
name: shoal
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx >=14,<15
  - cmake >=3.25,<5
  - ninja >=1.11,<2
  - ccache >=4,<5
  # C++ libraries
  - libarrow >=25,<26
  - libarrow-compute >=25,<26
  - libparquet >=25,<26
  - tbb-devel >=2021.8,<2024
  - libhwy >=1.2,<2
  - xxhash >=0.8,<0.9
  - fmt >=11,<13
  - cli11 >=2.4,<3
  # Python
  - python >=3.12,<3.14
  - pip >=24
  - nanobind >=2.4,<3
  - scikit-build-core >=0.10,<2
  - numpy >=2,<3
  - pyarrow >=25,<26
  - pandas >=2.2,<4
  - distributed >=2025
  # Tests and linters
  - gtest >=1.14,<2
  - pytest >=8,<10
  - hypothesis >=6,<7
  - clang-format >=22,<23
  - clang-tools >=22,<23
  - clang-22
  - ruff >=0.12,<1
  - mypy >=1.15,<3

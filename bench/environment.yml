# The R peers. `make bench` puts them in .conda-bench/, so that R's compilers and Arrow stay out of .conda/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base >=4.4,<5
  - r-data.table >=1.17,<2
  - r-collapse >=2.1,<3
  - r-bit64 >=4.5,<5
  # Requests arrive as JSON, and tables travel as Arrow files.
  - r-jsonlite >=1.8,<3
  - r-arrow >=20

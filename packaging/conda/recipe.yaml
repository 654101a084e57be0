# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: halyard
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script: python -m pip install . --no-deps --no-build-isolation
  python:
    entry_points:
      - halyard = halyard.__main__:main

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - cmake >=3.21
    - ninja
  host:
    - python
    - pip
    - scikit-build-core >=0.11
    - libgomp
    - libmd
    - opencl-headers
  run:
    - python
    - numpy >=1.24

tests:
  - python:
      imports:
        - halyard
  - files:
      source:
        - examples/demo/peptide.tpr
    script:
      - halyard mdrun -s examples/demo/peptide.tpr -nsteps 10 -device cpu
      - python -c "import halyard; halyard.Simulation('examples/demo/peptide.tpr', 'cpu').step(10)"

about:
  summary: Molecular dynamics of GROMACS and OpenMM systems on CUDA, OpenCL and the CPU
  license: Apache-2.0
  license_file: LICENSE

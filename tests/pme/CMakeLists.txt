hy_test(pme SOURCES mesh.c fixture.c reference.c LIBRARIES hy_md)

string(JOIN " " defines
  "NX=48 FIRST_X=8 LAST_X=6 LINES_X=16 GROUP_X=128"
  "NY=52 FIRST_Y=13 LAST_Y=4 STRIP=32 GROUP_Y=256"
  "NZ=64 FIRST_Z=8 LAST_Z=8 ROWS=16 GROUP_Z=128"
  "ORDER=4 CAPACITY=1024 COUNT_PITCH=32 SLOW_RADIX=0 GATHER_LANES=4 GROUP=128"
  "LEADS=1 PARTS=1 WINDOW_WORDS=1042983595,-1090519040,1056964608,-1104500053")
hy_compile_test(pme_atoms pme_atoms "${defines} DOMAINS=0")
hy_compile_test(pme_atoms_domains pme_atoms "${defines} DOMAINS=1")
hy_compile_test(pme_reciprocal pme_reciprocal "${defines} DISPERSION=0 TWINS=1 DOMAINS=0")
hy_compile_test(pme_dispersion pme_reciprocal "${defines} DISPERSION=1 TWINS=0 DOMAINS=1")

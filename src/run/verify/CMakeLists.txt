target_sources(hy_run PRIVATE compare.c first_use.c sample.c)

set(sample ${PROJECT_SOURCE_DIR}/examples/demo/peptide.tpr)
set_source_files_properties(sample.c TARGET_DIRECTORY hy_run PROPERTIES
  OBJECT_DEPENDS ${sample} COMPILE_DEFINITIONS HY_SAMPLE_FILE="${sample}")

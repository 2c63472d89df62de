target_sources(sealsim_study PRIVATE
  vector_files.cpp
  vector_set.cpp
)

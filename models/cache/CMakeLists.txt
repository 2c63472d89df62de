target_sources(sealsim_models PRIVATE
  buffers.cpp
  cache.cpp
  cache_fills.cpp
  cache_input.cpp
  cache_lines.cpp
  cache_write_backs.cpp
  miss_registers.cpp
)

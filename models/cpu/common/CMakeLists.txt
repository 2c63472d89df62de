target_sources(sealsim_models PRIVATE
  checkpoint.cpp
  coupled_memories.cpp
  cycle_account.cpp
  host/guest_files.cpp
  host/guest_memory.cpp
  host/host_call_params.cpp
  host/host_folder.cpp
  host/host_services.cpp
  inspect/debug_control.cpp
  inspect/inspectable_core.cpp
  inspect/profile_stream.cpp
  processor_core.cpp
  program_watch.cpp
  retirement_watch.cpp
  run_ahead.cpp
  stack_guard.cpp
)

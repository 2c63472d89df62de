target_sources(sealsim_models PRIVATE
  attacker.cpp
  attacks/forgeries.cpp
  attacks/galois.cpp
  attacks/passive.cpp
  attacks/plain.cpp
  attacks/replays.cpp
  byte_leaks.cpp
  exposure.cpp
  forged_bytes.cpp
  judge.cpp
  leaks.cpp
  places.cpp
  stored_plaintext.cpp
  targets.cpp
)

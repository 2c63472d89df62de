sealsim_add_tests(attack_tests
  attacks_test.cpp
  campaign_test.cpp
  chance_test.cpp
)
target_link_libraries(attack_tests PRIVATE protection_rig sealsim_study)
add_dependencies(attack_tests workloads)

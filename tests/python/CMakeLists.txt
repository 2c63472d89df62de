# The label install keeps this from the sanitizers' run: the program is tested there already.
add_test(NAME python.package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install-and-test"
  "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_BINARY_DIR}/venv"
  "${CMAKE_CURRENT_SOURCE_DIR}/package_test.py")
set_tests_properties(python.package PROPERTIES LABELS install
  ENVIRONMENT "ODD_PARTS=$<TARGET_FILE:odd_parts>"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:sealsim_cli>")
